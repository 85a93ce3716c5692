"""Times a training step with the recorder and without. docs/performance.md describes the method."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tracker.runtime import environments
from tracker.runtime.compare.runs import Script, ScriptRunner
from tracker.runtime.isolation.project_copy import InPlace

GOAL, STEPS, WARM_UP = 5, 15, 3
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


def figures(lines: list[str], name: str) -> list[float]:
    return [float(line.split()[1]) for line in lines if line.startswith(f"{name} ")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="an interpreter that has torch")
    environment, ratios = environments.survey(parser.parse_args().python), []
    print("model", "parameters", "plain", "recorded", "ratio", sep="\t")
    for name, parts in MODELS.items():
        with tempfile.TemporaryDirectory() as folder:
            file, recorded = Path(folder, "train.py"), []
            file.write_text(TRAINING.format(*parts, STEPS), "utf-8")
            plain = subprocess.check_output([environment.python, file], text=True).split("\n")
            script = Script([str(file)], steps=STEPS + 1, echo=recorded.append)
            ScriptRunner(environment.python, [], script, InPlace()).run(Path(folder, "run"), 600)
        before, after = (statistics.median(figures(lines, "step")[WARM_UP:]) for lines in (plain, recorded))
        ratios.append(after / before)
        count = figures(plain, "parameters")[0]
        print(name, f"{count:,.0f}", f"{before:.3f} s", f"{after:.3f} s", f"{ratios[-1]:.1f}", sep="\t")
    sys.exit(max(ratios) > GOAL)


if __name__ == "__main__":
    main()
