"""Whether any repeated text makes a reader's time grow faster than its input. Exits with 1 if one does."""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tracker.check.project import pins
from tracker.classify import Vocabulary, classify_notes
from tracker.errors import InputError
from tracker.notes import changelog
from tracker.publish import markdown

PIECES = ["`", "[", "(", "<", "*", "a", "a.", " ", "\\", "#1 ", "(#1), ", "`a`, ", "remove ", "now "]
PIECES += ["by @", "<a ", "[a](", "1.", "\n", "-", "- a\n", "## 1.0\n", "### Remove a\n", "`a`\n\n", "\\\n"]
PIECES += ["- Remove `a` (#1)\n", "a = '1'\n"]
OPENINGS = {
    "requirements.txt": "a",
    "Dockerfile": "RUN pip install ",
    "env.yml": "dependencies:\n- a",
    "Pipfile": "[packages]\n",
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


def main() -> int:
    worst = 0.0
    for reader in (read_notes, render, read_pins):
        growth = {p: seconds(reader, p, SMALL * FACTOR) / seconds(reader, p, SMALL) for p in PIECES}
        piece = max(growth, key=growth.__getitem__)
        print(f"{reader.__name__}: {FACTOR} times {piece!r} takes {growth[piece]:.1f} times as long")
        worst = max(worst, growth[piece])
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
