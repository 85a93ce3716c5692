"""Whether any repeated text makes a reader's time grow faster than its input. Exits with 1 if one does."""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from speed import TRACKER, measure

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.errors import InputError
from tracker.notes import changelog
from tracker.publish import markdown
from tracker.usage import pins

PIECES = ["`", "[", "(", "<", "*", "a", "a.", " ", "\\", "#1 ", "(#1), ", "`a`, ", "remove ", "now "]
PIECES += ["by @", "<a ", "[a](", "1.", "\n", "-", "- a\n", "## 1.0\n", "### Remove a\n", "`a`\n\n", "\\\n"]
PIECES += ["- Remove `a` (#1)\n", "a = '1'\n"]
OPENINGS = {
    "requirements.txt": "a",
    "Dockerfile": "RUN pip install ",
    "env.yml": "dependencies:\n- a",
    "Pipfile": "[packages]\n",
}
BRANCH = "x{0} = torch.zeros({0})\nif x{0}.sum() > 0:\n    y{0} = x{0}.clamp(0, 1)\n"
FUNCTION = "def f{0}(x):\n    return torch.load(x).clamp(0, {0})\n"
CODE = {
    "one file of assignments and ifs": lambda n: {"a.py": "".join(map(BRANCH.format, range(n)))},
    "one file of functions": lambda n: {"a.py": "".join(map(FUNCTION.format, range(n)))},
    "many files": lambda n: {f"m{k}.py": "".join(map(BRANCH.format, range(10))) for k in range(n // 10)},
    "a table of 10 MB": lambda n: {"a.py": "T = [\n" + f"    ({'1234.5, ' * 12}'a'),\n" * 10 * n + "]"},
}
SMALL, FACTOR = 10_000, 8
# Linear work grows by FACTOR, and quadratic work by its square. This lies between them.
MOST_GROWTH = 24
# Below this, a time is mostly noise.
SHORTEST = 0.005


def read_notes(text: str) -> None:
    for opening in ("- Remove ", "# Breaking\n### "):
        classify_notes(opening + text, "w", "1", Vocabulary("w"))
    changelog.split("# " + text, "w")


def render(text: str) -> None:
    markdown.render("a " + text)
    markdown.inline(text)


def read_pins(text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, opening in OPENINGS.items():
            Path(folder, name).write_text(opening + text)
            pins.read(Path(folder, name))


def seconds(reader: Callable[[str], None], piece: str, length: int) -> float:
    start = time.process_time()
    with suppress(InputError):
        reader(piece * (length // len(piece)))
    return max(time.process_time() - start, SHORTEST)


def checked(files: dict[str, str]) -> tuple[float, float]:
    """The seconds and megabytes of an offline check."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(f"import torch\n{text}")
        upgrade = ["--from", "torch==2.13.0", "--to", "torch==2.14.1"]
        return measure([TRACKER, "check", folder, "--offline", *upgrade])


def code_growth() -> float:
    """Ten times the code, less the time of a check of none."""
    checked({"a.py": ""})
    idle, worst = checked({"a.py": ""})[0], 0.0
    for name, make in CODE.items():
        (small, _), (large, megabytes) = checked(make(1000)), checked(make(10_000))
        growth = (large - idle) / max(small - idle, 0.1)
        print(f"{name}: ten times takes {growth:.1f} times as long, {large:.1f} s and {megabytes:.0f} MB")
        worst = max(worst, growth)
    return worst


def main() -> int:
    worst = code_growth()
    for reader in (read_notes, render, read_pins):
        growth = {p: seconds(reader, p, SMALL * FACTOR) / seconds(reader, p, SMALL) for p in PIECES}
        piece = max(growth, key=growth.__getitem__)
        print(f"{reader.__name__}: {FACTOR} times {piece!r} takes {growth[piece]:.1f} times as long")
        worst = max(worst, growth[piece])
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
