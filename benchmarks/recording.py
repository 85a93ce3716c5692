"""Times training steps and test suites with the recorder and without, and measures its memory.

The suites are those of pyfolio-reloaded, category_encoders and empyrical-reloaded, with the copying of the
project. The steps are the median of 12, of a perceptron, a transformer and a convolutional net with ten
million parameters. A recorded statement costs about 0.1 ms, so very short tests slow down most.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from tracker.runtime import environments
from tracker.runtime.compare.runs import Script, ScriptRunner
from tracker.runtime.isolation.project_copy import Isolation, ProjectCopy

STEP_GOAL, SUITE_GOAL, GROWTH_GOAL = 3, 2, 1.1
STEPS, WARM_UP = 15, 3
MODELS = {
    "perceptron, SGD": (
        "nn.Sequential(*(layer for _ in range(10) for layer in (nn.Linear(1000, 1000), nn.ReLU())))",
        "(32, 1000)",
        "SGD",
    ),
    "transformer, AdamW": (
        "nn.TransformerEncoder(nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True), 13)",
        "(4, 64, 256)",
        "AdamW",
    ),
    "convolutions, SGD": (
        "nn.Sequential(*(layer for _ in range(17) for layer in "
        "(nn.Conv2d(256, 256, 3, padding=1), nn.BatchNorm2d(256), nn.ReLU())))",
        "(4, 256, 8, 8)",
        "SGD",
    ),
}
TRAINING = """
import time, torch
from torch import nn
model = {}
inputs, optimizer = torch.randn{}, torch.optim.{}(model.parameters(), lr=1e-3)
print("parameters", sum(parameter.numel() for parameter in model.parameters()))
for _ in range({}):
    start = time.perf_counter()
    optimizer.zero_grad()
    model(inputs).square().mean().backward()
    optimizer.step()
    print("step", time.perf_counter() - start)
"""
LONG_RUN = """
import resource, torch
model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
for step in range({}):
    loss = model(torch.randn(32, 64)).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print("memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@contextmanager
def project_with(code: str) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("train.py").write_text(code, "utf-8")
        yield


def record(python: str, command: list[str]) -> tuple[list[str], int]:
    """Makes one run as `compare` does, guard included. Returns what it prints, and the size of its trace."""
    lines: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        project, run = ProjectCopy(Isolation(), Path(folder)), Path(folder, "run")
        ScriptRunner(python, [], Script(command, echo=lines.append), project).run(run, 3600)
        return lines, (run / "trace").stat().st_size


def figures(lines: list[str], name: str) -> list[float]:
    return [float(line.split()[1]) for line in lines if line.startswith(f"{name} ")]


def steps(python: str) -> bool:
    ratios = []
    print("model", "parameters", "plain", "recorded", "ratio", sep="\t")
    for name, parts in MODELS.items():
        with project_with(TRAINING.format(*parts, STEPS)):
            plain = subprocess.check_output([python, "train.py"], text=True).split("\n")
            recorded, _ = record(python, ["train.py"])
        before, after = (statistics.median(figures(lines, "step")[WARM_UP:]) for lines in (plain, recorded))
        ratios.append(after / before)
        count = figures(plain, "parameters")[0]
        print(name, f"{count:,.0f}", f"{before:.3f} s", f"{after:.3f} s", f"{ratios[-1]:.1f}", sep="\t")
    return max(ratios) <= STEP_GOAL


def memory(python: str) -> bool:
    peaks = []
    print("steps", "peak memory", "trace", sep="\t")
    for count in (5_000, 50_000):
        with project_with(LONG_RUN.format(count)):
            lines, size = record(python, ["train.py"])
        peaks += figures(lines, "memory")
        print(f"{count:,}", f"{peaks[-1] / 1024:.0f} MB", f"{size / 2**20:.1f} MB", sep="\t")
    return peaks[1] <= GROWTH_GOAL * peaks[0]


def suite(python: str, folder: Path, arguments: list[str]) -> bool:
    command = ["-m", "pytest", "-q", *arguments]
    with chdir(folder):
        start = time.perf_counter()
        subprocess.run(
            [python, *command], capture_output=True, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        )
        plain = time.perf_counter() - start
        lines, _ = record(python, command)
        recorded = time.perf_counter() - start - plain
    print(lines[-1])
    print(f"plain {plain:.1f} s", f"recorded {recorded:.1f} s", f"ratio {recorded / plain:.2f}", sep="\t")
    return recorded <= SUITE_GOAL * plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["steps", "memory", "suite"])
    parser.add_argument("python", help="an interpreter that has torch, or what the suite needs")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="the suite's project")
    arguments, for_pytest = parser.parse_known_args()
    python = environments.survey(arguments.python).python
    if arguments.measure == "suite":
        sys.exit(not suite(python, arguments.folder, for_pytest))
    sys.exit(not {"steps": steps, "memory": memory}[arguments.measure](python))


if __name__ == "__main__":
    main()
