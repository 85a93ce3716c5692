"""The code cells of a Jupyter notebook, which hold both code and pins."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from tracker.util.text import unix_lines


class Cell(NamedTuple):
    number: int
    lines: list[str]
    # For each of those, its line in the file.
    places: list[int]


class Notebook(NamedTuple):
    # In lower case, and empty where none is stated.
    language: str
    cells: list[Cell]


def read(text: str) -> Notebook:
    try:
        document = json.loads(text)
        sheets = [document] if "cells" in document else document["worksheets"]
        bodies = []
        for sheet in sheets:
            for cell in sheet["cells"]:
                bodies.append((cell["cell_type"], "".join(cell.get("source", cell.get("input", "")))))
        kernel = (document.get("metadata") or {}).get("kernelspec") or {}
        language = str(kernel.get("language") or "").lower()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not a notebook") from error
    cells = []
    starts = _source_lines(text)
    for number, (kind, body) in enumerate(bodies, 1):
        first, is_line_by_line = next(starts, (1, False))
        if kind != "code":
            continue
        lines = unix_lines(body).split("\n")
        places = [first] * len(lines)
        if is_line_by_line:
            places = list(range(first, first + len(lines)))
        cells.append(Cell(number, lines, places))
    return Notebook(language, cells)


def _source_lines(text: str) -> Iterator[tuple[int, bool]]:
    """Yields where in the file each cell's text starts, and whether it goes on there line by line."""
    line, position = 1, 0
    for found in re.finditer(r'(?<!\\)"(?:source|input)":\s*(\[[ \t]*\n)?', text):
        line += text.count("\n", position, found.end())
        position = found.end()
        yield line, bool(found[1])
