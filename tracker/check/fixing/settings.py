"""Edits to keys, flags and dotted names in configuration and command lines."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tracker.check.detectors.base import Detection
from tracker.check.fixing.splices import Splice
from tracker.errors import InputError
from tracker.usage.project.project import Project
from tracker.usage.readers.python.source import Source
from tracker.util.text import decode, read_text

Places = set[tuple[Path, int]]


def splices(
    project: Project, data: bytes, source: Source | None, hits: Sequence[Detection], everywhere: Places
) -> Iterator[Splice]:
    """`everywhere` holds the places in all files that are to be edited."""
    lines = source.lines if source else decode(data).split("\n")
    for hit in hits:
        assert hit.successor
        old, new = hit.successor[:2]
        places = source.places if source else []
        numbers = [n for n, place in enumerate(places, 1) if place[0] == hit.line] if places else [hit.line]
        pattern = _setting(old) if hit.successor.is_keyword else re.compile(rf"(?<![\w.]){re.escape(old)}\b")
        found = [(n, one) for n in numbers for one in pattern.finditer(lines[n - 1].partition(" #")[0])]
        if len(found) != 1 or (hit.successor.is_keyword and not _is_free(project, lines, old, new)):
            continue
        number, match = found[0]
        if hit.successor.is_keyword and _is_overridden(project, hit, _parent(lines, number), everywhere):
            continue
        if hit.successor.is_keyword and "-" in match[0]:
            new = new.replace("_", "-")
        yield Splice(number, match.start(), match[0], new, hit)


def _setting(name: str) -> re.Pattern[str]:
    """As a key or a flag, and not as a variable of the shell or a part of a path."""
    word = name.replace("_", "[-_]")
    return re.compile(rf"""(?<=--){word}(?![\w-])|(?<![\w$/{{-]){word}(?=["']?\s*[:=])""")


def _is_free(project: Project, lines: list[str], old: str, new: str) -> bool:
    """Whether nothing else in the project looks for the old name, and the file does not set the new one."""
    text = "\n".join(lines)
    if _setting(new).search(text):
        return False
    # As `cfg["name"]` and `cfg.name` in code, or `${train.name}` in a document.
    in_code, in_document = rf"""["']{old}\\?["']|\.{old}\b""", rf"\$\{{[\w.]*\b{old}\b"
    return not project.mentions(in_code) and not project.mentions(in_document, project.tree.configs)


def _is_overridden(project: Project, hit: Detection, parent: str, everywhere: Places) -> bool:
    """Whether a merge, another file or a command line sets the same key, and would be left behind."""
    assert hit.successor
    key = _setting(hit.successor.old)
    for file in project.tree.configs:
        with suppress(InputError):
            text = read_text(file)
            lines, merges = text.split("\n"), file == hit.path and "<<:" in text
            for number, line in enumerate(lines, 1) if key.search(text) else ():
                if (file, number) in everywhere or not key.search(line.partition("#")[0]):
                    continue
                is_below = _parent(lines, number) == parent or f"{parent}.{hit.successor.old}" in line
                if merges or (parent and is_below):
                    return True
    return False


def _parent(lines: Sequence[str], number: int) -> str:
    """The key that a line is indented under."""
    depth = len(lines[number - 1]) - len(lines[number - 1].lstrip())
    keys = (re.match(r"""( *)["']?([\w-]+)["']?:""", line) for line in reversed(lines[: number - 1]))
    return next((key[2] for key in keys if key and len(key[1]) < depth), "")
