"""Where the nodes of a syntax tree stand in its text."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tracker.check.detectors.base import Detection
from tracker.check.fixing.splices import Splice

Node = ast.stmt | ast.expr | ast.alias | ast.keyword


@dataclass
class Text:
    lines: Sequence[str]

    def start(self, node: Node) -> int:
        return self._column(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._column(last_line(node), node.end_col_offset or 0)

    def _column(self, line: int, offset: int) -> int:
        """The parser counts bytes."""
        return len(self.lines[line - 1].encode()[:offset].decode(errors="ignore"))

    def opening(self, node: Node, old: str, new: str, hit: Detection | None = None) -> Splice:
        return Splice(node.lineno, self.start(node), old, new, hit)

    def closing(self, node: Node, old: str, new: str, hit: Detection | None = None) -> Splice:
        return Splice(last_line(node), self.end(node) - len(old), old, new, hit)

    def after(self, statement: ast.stmt, added: str, hit: Detection | None = None) -> Splice:
        """A new statement: on a line of its own, if the other has one."""
        line = self.lines[last_line(statement) - 1]
        indent = self.lines[statement.lineno - 1][: self.start(statement)]
        rest = line[self.end(statement) :].strip()
        if indent.strip() or (rest and not rest.startswith("#")):
            return Splice(last_line(statement), self.end(statement), "", f"; {added}", hit)
        # What a linter was told of the names goes with them.
        directive = f"  {rest}" if re.match(r"# *(?:noqa|type:|pylint:|pyright:)", rest) else ""
        return Splice(last_line(statement), len(line), "", f"\n{indent}{added}{directive}", hit)


def last_line(node: Node) -> int:
    return node.end_lineno or node.lineno
