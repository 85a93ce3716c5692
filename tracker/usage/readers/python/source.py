"""Python code as a syntax tree, with its text."""

import ast
from dataclasses import dataclass, field

from tracker.usage.readers.python import tables
from tracker.util.syntax import parse
from tracker.util.text import decode_python


@dataclass
class Source:
    """A notebook's cells are numbered as one file. `places` gives each line's real line and cell."""

    tree: ast.Module
    lines: list[str]
    # The plain Python that was parsed, line for line with `lines`.
    code: str
    places: list[tuple[int, int]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def describe(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return f"line {error.lineno}: {error.msg}" if error.lineno else str(error.msg)
    if isinstance(error, RecursionError | MemoryError):
        return "it is nested deeper than the parser's limit"
    return str(error)


def python(data: bytes) -> Source:
    text = decode_python(data)
    code = tables.thinned(text)
    return Source(parse(code), text.split("\n"), code)


def plain_code(data: bytes) -> str:
    """Returns the `code` that `python` gives, without parsing it."""
    return tables.thinned(decode_python(data))
