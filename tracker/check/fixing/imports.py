"""Edits to import statements, and to the names that they bind."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from tracker.check.fixing.bindings import FileBindings
from tracker.check.fixing.splices import Rename, Splice, Splicer, last_line


@dataclass
class ImportEditor:
    splicer: Splicer
    bindings: FileBindings
    # By the old full name.
    renames: Mapping[str, Rename]
    # Whether another file may take a name from this one.
    is_shared: Callable[[str], bool]

    def _renamed(self, name: str) -> tuple[str, Rename | None]:
        """Returns a full name after the rename of itself, or of a module that it is in."""
        prefix = name
        while prefix:
            if rename := self.renames.get(prefix):
                return rename.new + name.removeprefix(prefix), rename
            prefix = prefix.rpartition(".")[0]
        return name, None

    def plain_import(self, statement: ast.Import) -> Iterator[Splice]:
        for alias in statement.names:
            new, rename = self._renamed(alias.name)
            binds_the_same_name = alias.asname or new.partition(".")[0] == alias.name.partition(".")[0]
            if rename and binds_the_same_name:
                yield self.splicer.replace_start(alias, alias.name, new, rename)

    def from_import(self, statement: ast.ImportFrom) -> Iterator[Splice]:
        """The statement keeps its module if any name stays there. Names that leave get new statements."""
        module = statement.module or ""
        by_home: dict[str, list[ast.alias]] = defaultdict(list)
        for alias in statement.names:
            new, _ = self._renamed(f"{module}.{alias.name}")
            by_home[new.rpartition(".")[0]].append(alias)
        if "" in by_home:
            return
        kept_home = module
        if module not in by_home:
            kept_home = next(iter(by_home))
            yield self._replace_module(statement, module, kept_home)
        for home, aliases in by_home.items():
            leaving = []
            for alias in aliases:
                new, rename = self._renamed(f"{module}.{alias.name}")
                imported, uses = self._rebind(alias, new.rpartition(".")[2])
                yield from uses
                if home != kept_home:
                    leaving.append(ast.unparse(ast.alias(imported, alias.asname)))
                    yield self._remove(alias, by_home[kept_home], rename)
                elif imported != alias.name:
                    yield self.splicer.replace_start(alias, alias.name, imported, rename)
            if leaving:
                yield self.splicer.add_after(statement, f"from {home} import {', '.join(leaving)}")

    def _replace_module(self, statement: ast.ImportFrom, old: str, new: str) -> Splice:
        after_from = self.splicer.start(statement) + len("from")
        line = self.splicer.lines[statement.lineno - 1]
        column = len(line) - len(line[after_from:].lstrip())
        _, rename = self._renamed(f"{old}.{statement.names[0].name}")
        return Splice(statement.lineno, column, old, new, rename)

    def _rebind(self, alias: ast.alias, new: str) -> tuple[str, list[Splice]]:
        """Returns what to import in place of a name, and the splices that rename its uses."""
        old = alias.name
        if alias.asname or new == old:
            return new, []
        uses = [node for node in self.bindings.nodes if isinstance(node, ast.Name) and node.id == old]
        if not self._can_rename(uses, old, new):
            return f"{new} as {old}", []
        return new, [self.splicer.replace_start(use, old, new) for use in uses]

    def _can_rename(self, uses: list[ast.Name], old: str, new: str) -> bool:
        # A star import, here or of this file, may bring the new name with another meaning.
        if self.bindings.has_star_import or self.is_shared(new) or self.is_shared(old):
            return False
        code = re.sub(r"(?m)(?:^|[^\S\n])#.*", "", "\n".join(self.splicer.lines))
        # Any other mention may be a second binding, a string that is looked up, or the name of a field.
        if len(re.findall(rf"\b{old}\b", code)) != len(uses) + 1 or re.search(rf"\b{new}\b", code):
            return False
        # An f-string may print the name itself.
        if re.search(rf"\{{\s*{old}\b", code):
            return False
        return all(isinstance(use.ctx, ast.Load) for use in uses)

    def _remove(self, alias: ast.alias, staying: list[ast.alias], rename: Rename | None) -> Splice:
        """Takes a name out with its comma: the one before, if no name stays after it on the line."""
        line = self.splicer.lines[last_line(alias) - 1]
        start, end = self.splicer.start(alias), self.splicer.end(alias)
        neighbours = [other for other in staying if other.lineno == alias.lineno]
        if neighbours and neighbours[-1].col_offset < alias.col_offset:
            start = self.splicer.end(neighbours[-1])
        elif comma := re.match(r"\s*,\s*", line[end:]):
            end += comma.end()
        return Splice(alias.lineno, start, line[start:end], "", rename)
