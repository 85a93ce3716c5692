"""A change to one line of text."""

from collections.abc import Iterable
from typing import NamedTuple

from tracker.check.detectors.base import Detection


class Splice(NamedTuple):
    # From 1. In a notebook, the cells are numbered as one file.
    line: int
    # What stands between the two columns, which count characters.
    start: int
    old: str
    new: str
    # What it mends. None for one that only goes with another.
    hit: Detection | None = None


def spliced(text: str, splices: Iterable[Splice]) -> str | None:
    """None where the line is not what they were made for. Only deletions may overlap."""
    parts, position = [], 0
    for start, old, new in sorted({splice[1:4] for splice in splices}):
        if text[start : start + len(old)] != old or (start < position and new):
            return None
        parts += [text[position:start], new]
        position = max(position, start + len(old))
    return "".join(parts) + text[position:]
