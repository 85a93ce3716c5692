"""Edits to import statements, and to the names that they bind."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from tracker.check.detectors.base import Detection
from tracker.check.fixing.spans import Text, last_line
from tracker.check.fixing.splices import Splice


def renamed(hits: Mapping[str, Detection], name: str) -> tuple[str, Detection] | None:
    """A full name after the renaming of itself, or of a module that it is in."""
    parts = name.split(".")
    for old in (".".join(parts[:length]) for length in range(len(parts), 0, -1)):
        if (hit := hits.get(old)) and hit.successor:
            return hit.successor.new + name.removeprefix(old), hit
    return None


def has_star_import(nodes: list[ast.AST]) -> bool:
    return any(isinstance(node, ast.alias) and node.name == "*" for node in nodes)


@dataclass
class FromImport:
    text: Text
    nodes: list[ast.AST]
    statement: ast.ImportFrom
    # Whether another file may take a name from this one.
    is_shared: Callable[[str], bool]

    def splices(self, hits: Mapping[str, Detection]) -> Iterator[Splice]:
        statement, module = self.statement, self.statement.module or ""
        moves = {
            alias: move for alias in statement.names if (move := renamed(hits, f"{module}.{alias.name}"))
        }
        homes = {
            alias: moves[alias][0].rpartition(".")[0] if alias in moves else module
            for alias in statement.names
        }
        if not moves or not all(homes.values()):
            return
        stays = module if module in homes.values() else homes[statement.names[0]]
        if stays != module:
            head = re.match(r"from\s+", self.text.lines[statement.lineno - 1][self.text.start(statement) :])
            start = self.text.start(statement) + (head.end() if head else 0)
            yield Splice(statement.lineno, start, module, stays, moves[statement.names[0]][1])
        leaving: dict[str, list[str]] = defaultdict(list)
        for alias, (full, hit) in moves.items():
            name = full.rpartition(".")[2]
            uses = self._uses(alias, name)
            yield from (self.text.opening(reference, alias.name, name) for reference in uses or ())
            written = name if uses is not None else f"{name} as {alias.name}"
            if homes[alias] != stays:
                leaving[homes[alias]].append(f"{written} as {alias.asname}" if alias.asname else written)
                yield self._removal(alias, [one for one in statement.names if homes[one] == stays], hit)
            elif name != alias.name:
                yield self.text.opening(alias, alias.name, written, hit)
        for home, names in leaving.items():
            yield self.text.after(statement, f"from {home} import {', '.join(names)}")

    def _uses(self, alias: ast.alias, new: str) -> list[ast.Name] | None:
        """Those to rename with it. None where the old name has to stay bound, as an alias."""
        old = alias.name
        if alias.asname or new == old:
            return []
        # A star import, here or of this file, may bring the new name with another meaning.
        if has_star_import(self.nodes) or self.is_shared(new):
            return None
        uses = [node for node in self.nodes if isinstance(node, ast.Name) and node.id == old]
        code = "\n".join(re.sub(r"(?:^|\s)#.*", "", line) for line in self.text.lines)
        # Any other mention may be a second binding, a string that is looked up, or the name of a field.
        is_plain = len(re.findall(rf"\b{old}\b", code)) == len(uses) + 1 and not re.search(
            rf"\b{new}\b", code
        )
        is_read = all(isinstance(reference.ctx, ast.Load) for reference in uses)
        is_shown = re.search(rf"\{{\s*{old}\b", code)
        return uses if is_plain and is_read and not is_shown and not self.is_shared(old) else None

    def _removal(self, alias: ast.alias, staying: list[ast.alias], hit: Detection) -> Splice:
        line = self.text.lines[last_line(alias) - 1]
        start, end = self.text.start(alias), self.text.end(alias)
        beside = [one for one in staying if one.lineno == alias.lineno]
        if beside and all(one.col_offset < alias.col_offset for one in beside):
            start = self.text.end(beside[-1])
        elif comma := re.match(r"\s*,\s*", line[end:]):
            end += comma.end()
        return Splice(alias.lineno, start, line[start:end], "", hit)
