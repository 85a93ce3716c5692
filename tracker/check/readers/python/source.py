"""A Python file or a notebook as syntax trees."""

import ast
import json
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

from tracker.util.text import decode, decode_python, unix_lines

_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w.]+\?\??$|[\w, ]+=\s*[%!])")
_WRAPS_CODE = re.compile(r"(\s*)%(?:time|timeit|prun)\s+(?:-\w+\s*\d*\s+)*")
_PYTHON_CELL = re.compile(r"\s*%%(?:time|timeit|capture|prun|writefile\s.*\.py)\b")


@dataclass
class Source:
    """A notebook's cells are numbered as one file. `places` gives each line's real line and cell."""

    tree: ast.Module
    lines: list[str]
    places: list[tuple[int, int]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def describe(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return f"line {error.lineno}: {error.msg}" if error.lineno else str(error.msg)
    return (
        "it is nested deeper than the parser's limit"
        if isinstance(error, RecursionError | MemoryError)
        else str(error)
    )


def python(data: bytes) -> Source:
    text = decode_python(data)
    return Source(_parse(text), text.split("\n"))


def notebook(data: bytes) -> Source:
    text = decode(data)
    try:
        document = json.loads(text)
        cells = document["cells"] if "cells" in document else document["worksheets"][0]["cells"]
        bodies = [(cell["cell_type"], "".join(cell.get("source", cell.get("input", "")))) for cell in cells]
        language = document.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError("it is not a notebook") from error
    source = Source(ast.Module([], []), [])
    starts = _source_lines(text)
    for number, (kind, body) in enumerate(bodies, 1):
        first, one_per_line = next(starts, (1, False))
        lines = unix_lines(body).split("\n")
        foreign = lines[0].lstrip().startswith("%%") and not _PYTHON_CELL.match(lines[0])
        if kind != "code" or foreign or not str(language).lower().startswith("python"):
            continue
        try:
            source.tree.body += ast.increment_lineno(_cell(lines), len(source.lines)).body
        except (SyntaxError, ValueError) as error:
            source.problems.append(f"cell {number}, {describe(error)}")
        source.lines += lines
        source.places += [(first + offset * one_per_line, number) for offset in range(len(lines))]
    return source


def _source_lines(text: str) -> Iterator[tuple[int, bool]]:
    """Where in the file each cell's text starts, and whether it goes on there line by line."""
    line, position = 1, 0
    for found in re.finditer(r'(?<!\\)"(?:source|input)":\s*(\[[ \t]*\n)?', text):
        line += text.count("\n", position, found.end())
        position = found.end()
        yield line, bool(found[1])


def _cell(lines: list[str]) -> ast.Module:
    try:
        return _parse(textwrap.dedent("\n".join(lines)))
    except SyntaxError:
        pass
    plain, continued = [], False
    for line in lines:
        line = _WRAPS_CODE.sub(r"\1", line)
        magic = None if continued else _MAGIC.match(line)
        plain.append("" if continued else f"{magic[1]}pass" if magic else line)
        continued = (continued or bool(magic)) and line.endswith("\\")
    return _parse(textwrap.dedent("\n".join(plain)))
