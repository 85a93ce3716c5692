"""Whole-process time beside the peers.

python benchmarks/peers.py torchfix TORCHFIX CODE       needs a database with torch's notes
python benchmarks/peers.py ty WHEELS CODE OLD NEW       two versions of torch, whose wheels are in WHEELS
python benchmarks/peers.py pip WHEELS CODE OLD... NEW...  pins, such as torch==2.13.0
python benchmarks/peers.py griffe PYTHON OLD.whl NEW.whl    PYTHON has griffe installed
"""

import os
import shutil
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from scoring import ty_alone
from scoring.services import corpus_server, find_wheel
from speed import TRACKER, measure, median

_GRIFFE = """
import sys, griffe
options = {"allow_inspection": False, "resolve_aliases": True}
old, new = (griffe.load("torch", search_paths=[path], **options) for path in sys.argv[1:])
list(griffe.find_breaking_changes(old, new))
"""


def torchfix(program: str, code: str) -> None:
    lines = sum(file.read_bytes().count(b"\n") for file in Path(code).rglob("*.py"))
    command = [TRACKER, "check", code, "--offline", "--from", "torch==2.5.1", "--to", "torch==2.14.1"]
    ours = median(command, {"TRACKER_CACHE_MB": "0"}, runs=5)
    theirs = measure([program, code])[0]
    print(f"{lines:,} lines: check {ours:.2f} s, TorchFix {theirs:.1f} s ({theirs / ours:.1f} times)")


def ty(wheels: str, code: str, old: str, new: str) -> None:
    """ty is given the sources of the two wheels, and nothing else. Each time is the median of five."""
    with corpus_server(Path(wheels)) as server, tempfile.TemporaryDirectory() as folder:
        os.environ.update(server.env)
        project, data = shutil.copytree(code, Path(folder, "project")), Path(folder, "data")
        files = sorted(project.rglob("*.py"), key=lambda file: file.stat().st_size)
        ours = [TRACKER, "check", project, "--data-dir", data, f"--from=torch=={old}", f"--to=torch=={new}"]
        sources = [unpacked(find_wheel(f"torch=={v}", Path(wheels)), Path(folder, v)) for v in (old, new)]
        first = measure(ours)[0]
        unseen, edited, theirs = [], [], []
        for number in range(5):
            shutil.rmtree(data / "cache" / "code")
            unseen.append(measure(ours))
            with files[len(files) * (2 * number + 1) // 10].open("a") as file:
                file.write("\n\ndef added(x):\n    return x + 1\n")
            edited.append(measure(ours))
            theirs.append(sum(measure(ty_alone.command(project, path, folder))[0] for path in sources))
        lines = sum(file.read_bytes().count(b"\n") for file in files)
    (cached, memory), (again, _), peer = sorted(unseen)[2], sorted(edited)[2], sorted(theirs)[2]
    print(f"{lines:,} lines: ty on both versions {peer:.1f} s; check with nothing cached {first:.1f} s")
    print(f"with the packages cached {cached:.1f} s, {memory:.0f} MB ({cached / peer:.2f} times ty)")
    print(
        f"after an edit {again:.1f} s ({again / peer:.2f} times ty; {again / cached:.2f} of the line above)"
    )


def unpacked(wheel: Path, folder: Path) -> Path:
    with zipfile.ZipFile(wheel) as opened:
        opened.extractall(folder, [name for name in opened.namelist() if name.endswith((".py", ".pyi"))])
    return folder


def pip(wheels: str, code: str, *pins: str) -> None:
    """`pins` are those in use, and then as many targets. The index has to have all that the targets need."""
    old, new = pins[: len(pins) // 2], pins[len(pins) // 2 :]
    with (
        corpus_server(Path(wheels)) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        os.environ.update(server.env | {"PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": ""})
        upgrade = [*(f"--from={pin}" for pin in old), *(f"--to={pin}" for pin in new)]
        ours = measure([TRACKER, "check", code, "--data-dir", f"{folder}/data", *upgrade])[0]
        venv.create(f"{folder}/env", with_pip=True)
        index = ["--no-cache-dir", "--index-url", server.env["TRACKER_INDEX_URL"]]
        installing = measure([f"{folder}/env/bin/pip", "install", *index, *new])[0]
        packages = next(Path(folder).glob("env/lib/*/site-packages"))
        if not any(packages.glob(f"{new[0].partition('==')[0]}-*")):
            raise SystemExit("pip could not install the targets")
        theirs = installing + measure(ty_alone.command(code, str(packages), folder))[0]
    print(f"first check {ours:.1f} s; pip and ty {theirs:.1f} s ({theirs / ours:.1f} times)")


def griffe(python: str, *wheels: str) -> None:
    """Unpacking the wheels, which griffe needs, is not counted against it."""
    ours, our_memory = sorted(measure([TRACKER, "inspect", *wheels]) for _ in range(3))[1]
    with tempfile.TemporaryDirectory() as folder:
        sources = [unpacked(Path(wheel), Path(folder, str(number))) for number, wheel in enumerate(wheels)]
        theirs, their_memory = measure([python, "-c", _GRIFFE, *sources])
    print(
        f"inspect {ours:.1f} s, {our_memory:.0f} MB; griffe {theirs:.1f} s, {their_memory:.0f} MB "
        f"({theirs / ours:.1f} times)"
    )


if __name__ == "__main__":
    {"torchfix": torchfix, "ty": ty, "pip": pip, "griffe": griffe}[sys.argv[1]](*sys.argv[2:])
