"""Edits to keys, flags and dotted names in configuration and command lines."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tracker.check.detectors.base import Hit
from tracker.check.fixing.splices import Splice
from tracker.check.project.project import Project
from tracker.check.readers.python.source import Source
from tracker.errors import InputError
from tracker.util.text import decode, read_text


def splices(project: Project, data: bytes, source: Source | None, hits: Sequence[Hit]) -> Iterator[Splice]:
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
    in_code = re.compile(rf"""["']{old}\\?["']|\.{old}\b""")
    in_document = re.compile(rf"\$\{{[\w.]*\b{old}\b")
    for pattern, files in ((in_code, project.tree.code), (in_document, project.tree.configs)):
        for file in files:
            with suppress(InputError):
                if pattern.search(read_text(file)):
                    return False
    return True
