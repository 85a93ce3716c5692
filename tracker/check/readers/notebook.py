"""A Jupyter notebook, whose cells are read as one Python file."""

import ast
import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from tracker.check.readers.base import Scanned
from tracker.check.readers.python import file
from tracker.check.readers.python.context import Interest
from tracker.check.readers.python.source import Source, describe
from tracker.util.syntax import parse
from tracker.util.text import decode, unix_lines

_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w.]+\?\??$|[\w, ]+=\s*[%!])")
_WRAPS_CODE = re.compile(r"(\s*)%(?:time|timeit|prun)\s+(?:-\w+\s*\d*\s+)*")
_PYTHON_CELL = re.compile(r"\s*%%(?:time|timeit|capture|prun|writefile\s.*\.py)\b")


def accepts(path: Path) -> bool:
    return path.suffix == ".ipynb"


def read(path: Path, data: bytes, interest: Interest) -> Scanned:
    return file.follow(path, source_of(data), interest)


def source_of(data: bytes) -> Source:
    text = decode(data)
    try:
        document = json.loads(text)
        cells = document["cells"] if "cells" in document else document["worksheets"][0]["cells"]
        bodies = [(cell["cell_type"], "".join(cell.get("source", cell.get("input", "")))) for cell in cells]
        language = document.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError("it is not a notebook") from error
    source = Source(ast.Module([], []), [], "")
    plain: list[str] = []
    starts = _source_lines(text)
    for number, (kind, body) in enumerate(bodies, 1):
        first, one_per_line = next(starts, (1, False))
        lines = unix_lines(body).split("\n")
        foreign = lines[0].lstrip().startswith("%%") and not _PYTHON_CELL.match(lines[0])
        if kind != "code" or foreign or not str(language).lower().startswith("python"):
            continue
        try:
            code, tree = _cell(lines)
            source.tree.body += ast.increment_lineno(tree, len(source.lines)).body
        except (SyntaxError, ValueError) as error:
            source.problems.append(f"cell {number}, {describe(error)}")
            code = "\n" * (len(lines) - 1)
        plain.append(code)
        source.lines += lines
        source.places += [(first + offset * one_per_line, number) for offset in range(len(lines))]
    source.code = "\n".join(plain)
    return source


def _source_lines(text: str) -> Iterator[tuple[int, bool]]:
    """Where in the file each cell's text starts, and whether it goes on there line by line."""
    line, position = 1, 0
    for found in re.finditer(r'(?<!\\)"(?:source|input)":\s*(\[[ \t]*\n)?', text):
        line += text.count("\n", position, found.end())
        position = found.end()
        yield line, bool(found[1])


def _cell(lines: list[str]) -> tuple[str, ast.Module]:
    code = textwrap.dedent("\n".join(lines))
    try:
        return code, parse(code)
    except SyntaxError:
        pass
    plain, continued = [], False
    for line in lines:
        line = _WRAPS_CODE.sub(r"\1", line)
        magic = None if continued else _MAGIC.match(line)
        plain.append("" if continued else f"{magic[1]}pass" if magic else line)
        continued = (continued or bool(magic)) and line.endswith("\\")
    code = textwrap.dedent("\n".join(plain))
    return code, parse(code)
