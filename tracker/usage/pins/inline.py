"""Pins that a code file states for itself: a script's PEP 723 header, and a notebook's installs."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from tracker.errors import InputError
from tracker.usage.pins import commands, manifests, requirements
from tracker.usage.pins.pin import Pin
from tracker.usage.project import cells
from tracker.util.text import decode, read_bytes

_OPENING = re.compile(r"(?m)^# /// script[ \t]*$")
_SHELL_CELL = re.compile(r"(?m)^%%(?:bash|sh|shell|script|system)\b")
_COMMAND = re.compile(r"[!%]|(?:pip|conda|mamba) ")


def read(path: Path) -> Iterator[Pin]:
    try:
        text = decode(read_bytes(path))
    except InputError:
        return  # Reading its code reports that.
    yield from _notebook(path, text) if path.suffix == ".ipynb" else _header(path, text, 1)


def _header(path: Path, text: str, first: int) -> Iterator[Pin]:
    opening = _OPENING.search(text) if "# /// script" in text else None
    if not opening:
        return
    first += text.count("\n", 0, opening.start())
    below = text[opening.end() + 1 :].split("\n")
    comments = [
        line[1:].removeprefix(" ").rstrip() for line in takewhile(lambda line: line[:1] == "#", below)
    ]
    if "///" not in comments:
        raise InputError(f"{path}:{first}: its script header has no closing `# ///`")
    # Blank lines stand for what comes before, so that every line keeps its number.
    toml = "\n" * first + "\n".join(comments[: comments.index("///")])
    data = manifests.parse_toml(toml, path)
    yield from manifests.declared({"project": data, "tool": data.get("tool")}, path, toml)


def _notebook(path: Path, text: str) -> Iterator[Pin]:
    try:
        notebook = cells.read(text)
    except ValueError:
        return  # Reading its code reports that.
    for cell in notebook.cells:
        body = "\n".join(cell.lines)
        yield from _header(path, body, cell.places[0])
        in_shell = _SHELL_CELL.search(body)
        for number, line in requirements.logical_lines(body):
            if in_shell or _COMMAND.match(line):
                yield from commands.installs(line, path, cell.places[number - 1])
