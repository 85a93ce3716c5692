"""A rename, and the splices of single lines that carry it out.

Every edit is a splice, in Python as in settings, so no other byte can change. `ast` gives the places.
LibCST would not do: it cannot read settings or a notebook's magics, and is a hundred times slower.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tracker.check.detectors.base import Detection

Node = ast.stmt | ast.expr | ast.alias | ast.keyword
_LINTER_DIRECTIVE = re.compile(r"# *(?:noqa|type:|pylint:|pyright:)")


class Rename(NamedTuple):
    """A proven successor, for one place in the code."""

    detection: Detection
    of: Literal["keyword", "member", "name"]
    # Two keywords, or two full names.
    old: str
    new: str
    evidence: str
    # The module to import, where importing its package does not load it.
    needs_import: str | None = None


class Splice(NamedTuple):
    # From 1. In a notebook, the cells are numbered as one file.
    line: int
    # In characters, from 0.
    column: int
    old: str
    new: str
    # None for a splice that only goes with another.
    rename: Rename | None = None


@dataclass
class Splicer:
    """Makes splices at the nodes of a syntax tree."""

    lines: Sequence[str]

    def start(self, node: Node) -> int:
        return self._column(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._column(last_line(node), node.end_col_offset or 0)

    def _column(self, line: int, offset: int) -> int:
        """The parser counts bytes."""
        return len(self.lines[line - 1].encode()[:offset].decode(errors="ignore"))

    def replace_start(self, node: Node, old: str, new: str, rename: Rename | None = None) -> Splice:
        return Splice(node.lineno, self.start(node), old, new, rename)

    def replace_attribute(self, node: ast.Attribute, rename: Rename) -> Splice:
        new = rename.new.rpartition(".")[2]
        return Splice(last_line(node), self.end(node) - len(node.attr), node.attr, new, rename)

    def add_after(self, statement: ast.stmt, added: str) -> Splice:
        """Adds a statement: on a line of its own, if the other has one."""
        number = last_line(statement)
        line = self.lines[number - 1]
        indent = self.lines[statement.lineno - 1][: self.start(statement)]
        rest = line[self.end(statement) :].strip()
        if indent.strip() or (rest and not rest.startswith("#")):
            return Splice(number, self.end(statement), "", f"; {added}")
        # What a linter was told of the names goes with them.
        if _LINTER_DIRECTIVE.match(rest):
            added += f"  {rest}"
        return Splice(number, len(line), "", f"\n{indent}{added}")


def last_line(node: Node) -> int:
    return node.end_lineno or node.lineno
