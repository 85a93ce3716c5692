"""Whole-process time beside the peers.

python benchmarks/peers.py torchfix TORCHFIX CODE       needs a database with torch's notes
python benchmarks/peers.py griffe PYTHON OLD.whl NEW.whl    PYTHON has griffe installed
"""

import sys
import tempfile
import zipfile
from pathlib import Path

from speed import TRACKER, measure, median

_GRIFFE = """
import sys, griffe
options = {"allow_inspection": False, "resolve_aliases": True}
old, new = (griffe.load("torch", search_paths=[path], **options) for path in sys.argv[1:])
list(griffe.find_breaking_changes(old, new))
"""


def torchfix(program: str, code: str) -> None:
    lines = sum(file.read_bytes().count(b"\n") for file in Path(code).rglob("*.py"))
    ours = median(
        [TRACKER, "check", code, "--offline", "--from", "torch==2.5.1", "--to", "torch==2.14.1"], runs=5
    )
    theirs = measure([program, code])[0]
    print(f"{lines:,} lines: check {ours:.2f} s, TorchFix {theirs:.1f} s ({theirs / ours:.1f} times)")


def griffe(python: str, *wheels: str) -> None:
    """Unpacking the wheels, which griffe needs, is not counted against it."""
    ours, our_memory = sorted(measure([TRACKER, "inspect", *wheels]) for _ in range(3))[1]
    with tempfile.TemporaryDirectory() as folder:
        for number, wheel in enumerate(wheels):
            with zipfile.ZipFile(wheel) as opened:
                opened.extractall(
                    f"{folder}/{number}", [n for n in opened.namelist() if n.endswith((".py", ".pyi"))]
                )
        theirs, their_memory = measure([python, "-c", _GRIFFE, f"{folder}/0", f"{folder}/1"])
    print(
        f"inspect {ours:.1f} s, {our_memory:.0f} MB; griffe {theirs:.1f} s, {their_memory:.0f} MB "
        f"({theirs / ours:.1f} times)"
    )


if __name__ == "__main__":
    {"torchfix": torchfix, "griffe": griffe}[sys.argv[1]](*sys.argv[2:])
