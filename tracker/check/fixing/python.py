"""Edits to Python code: imports, dotted names, members and keywords."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from tracker.check.detectors.base import Detection
from tracker.check.fixing.imports import FromImport, has_star_import, renamed
from tracker.check.fixing.spans import Text, last_line
from tracker.check.fixing.splices import Splice
from tracker.usage.project.project import Project
from tracker.usage.readers.python.source import Source
from tracker.util import syntax
from tracker.util.syntax import last_name


def splices(project: Project, path: Path, source: Source, hits: Sequence[Detection]) -> list[Splice]:
    return list(_File(project, path, source).splices(hits)) if hits else []


class _File:
    def __init__(self, project: Project, path: Path, source: Source) -> None:
        self.project, self.path = project, path
        self.text, self.nodes = Text(source.lines), syntax.walk(source.tree)

    def splices(self, hits: Sequence[Detection]) -> Iterator[Splice]:
        by_statement: dict[tuple[int, int], list[Detection]] = defaultdict(list)
        for hit in hits:
            by_statement[hit.reference.span].append(hit)
        for (first, last), some in by_statement.items():
            nodes = [node for node in self.nodes if first <= getattr(node, "lineno", 0) <= last]
            by_name: dict[str, list[Detection]] = defaultdict(list)
            for hit in some:
                assert hit.successor
                by_name[hit.successor.old].append(hit)
            names = {}
            for old, same in by_name.items():
                assert same[0].successor and same[0].api_change
                if same[0].successor.is_keyword:
                    yield from self._keywords(nodes, same)
                elif "." in same[0].api_change.declaration.name:
                    yield from self._members(nodes, same)
                else:
                    names[old] = same[0]
            yield from self._names(nodes, names)

    def _keywords(self, nodes: list[ast.AST], hits: list[Detection]) -> Iterator[Splice]:
        """One that comes through a dict may go to other calls, too, and is left alone."""
        assert hits[0].successor
        old, new = hits[0].successor[:2]
        calls = [node for node in nodes if isinstance(node, ast.Call) and last_name(node.func) != "dict"]
        found = [one for call in calls for one in call.keywords if one.arg == old]
        is_each_a_hit = len(found) == len({id(hit.reference) for hit in hits})
        if is_each_a_hit and not any(new in hit.reference.keywords for hit in hits):
            yield from (self.text.opening(keyword, old, new, hits[0]) for keyword in found)

    def _members(self, nodes: list[ast.AST], hits: list[Detection]) -> Iterator[Splice]:
        assert hits[0].successor
        old, new = (name.rpartition(".")[2] for name in hits[0].successor[:2])
        found = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr == old]
        if len({ast.dump(node.value) for node in found}) != 1:
            return
        # The old name went by way of a subclass's new one, which these would pass over.
        is_of_a_base = ast.unparse(found[0].value).startswith("super(") or self._full(found[0].value)
        if is_of_a_base and self.project.mentions(rf"\bdef {new}\b"):
            return
        # The object may at times be one of the project's own.
        if not self.project.mentions(rf"(?m)\bdef {old}\b|self\.{old} *[:=](?!=)|^ +{old} *:"):
            yield from (self.text.closing(node, old, new, hits[0]) for node in found)

    def _names(self, nodes: list[ast.AST], hits: dict[str, Detection]) -> Iterator[Splice]:
        for node in nodes if hits else ():
            if isinstance(node, ast.ImportFrom) and not node.level:
                yield from FromImport(self.text, self.nodes, node, self._is_shared).splices(hits)
            elif isinstance(node, ast.Import):
                yield from self._import(node, hits)
            elif isinstance(node, ast.Attribute) and (full := self._full(node)) in hits:
                yield from self._attribute(node, hits[full or ""])

    def _import(self, node: ast.Import, hits: dict[str, Detection]) -> Iterator[Splice]:
        for alias in node.names:
            move = renamed(hits, alias.name)
            if move and (alias.asname or move[0].partition(".")[0] == alias.name.partition(".")[0]):
                yield self.text.opening(alias, alias.name, *move)

    def _attribute(self, node: ast.Attribute, hit: Detection) -> Iterator[Splice]:
        assert hit.successor
        (owner, _, old), (home, _, new) = (name.rpartition(".") for name in hit.successor[:2])
        if owner == home:
            yield self.text.closing(node, old, new, hit)
            return
        written = ast.unparse(node)
        root = written.partition(".")[0]
        bound, statement = self._bindings[root]
        module = hit.successor.needs_import or home
        if node.lineno != last_line(node):
            return
        # A module that the code has not imported may not be loaded.
        is_loaded = not hit.successor.needs_import or self._imports(module, hit)
        if hit.successor.new.startswith(f"{bound}."):
            spelled, top = root + hit.successor.new.removeprefix(bound), bound.partition(".")[0]
        else:
            spelled, top = hit.successor.new, home.partition(".")[0]
            is_loaded = is_loaded and self._bindings.get(top, ("",))[0] == top
        if is_loaded or self._is_free(top):
            yield self.text.opening(node, written, spelled, hit)
            # In a function that takes the package from outside, an import would make its name local.
            beside = self._bindings[top][1] if top in self._bindings else statement
            yield from [] if is_loaded else [self.text.after(beside, f"import {module}")]

    def _imports(self, module: str, hit: Detection) -> bool:
        """Whether it does, or will once its own import of the old module is edited."""
        assert hit.successor
        names = (one.name for node in self.nodes if isinstance(node, ast.Import) for one in node.names)
        return any(f"{name}.".startswith((f"{module}.", f"{hit.successor.old}.")) for name in names)

    def _is_free(self, name: str) -> bool:
        """Whether `import name` would hide nothing."""
        if name in self._bindings:
            return self._bindings[name][0] == name
        if has_star_import(self.nodes):
            return False
        return not any(name in _bound(node) or getattr(node, "id", None) == name for node in self.nodes)

    @cached_property
    def _bindings(self) -> dict[str, tuple[str, ast.stmt]]:
        """The names that only imports bind, and to one thing, each with that and its outermost import."""
        found: dict[str, list[tuple[str, ast.stmt]]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, ast.Import):
                for one in node.names:
                    top = one.name.partition(".")[0]
                    found[one.asname or top].append((one.name if one.asname else top, node))
            elif isinstance(node, ast.ImportFrom) and not node.level:
                for one in node.names:
                    found[one.asname or one.name].append((f"{node.module}.{one.name}", node))
        hidden = {name for node in self.nodes if not isinstance(node, ast.alias) for name in _bound(node)}
        return {
            name: min(some, key=lambda pair: (pair[1].col_offset, pair[1].lineno))
            for name, some in found.items()
            if name not in hidden and len({meaning for meaning, _ in some}) == 1
            # Of several imports in functions, we cannot tell which one a line goes with.
            if len(some) == 1 or any(not statement.col_offset for _, statement in some)
        }

    def _full(self, node: ast.expr) -> str | None:
        if isinstance(node, ast.Attribute):
            owner = self._full(node.value)
            return owner and f"{owner}.{node.attr}"
        return (
            self._bindings[node.id][0] if isinstance(node, ast.Name) and node.id in self._bindings else None
        )

    def _is_shared(self, name: str) -> bool:
        if self.path.name == "__init__.py":
            return True
        stem, others = re.escape(self.path.stem), set(self.project.tree.code) - {self.path}
        return self.project.mentions(rf"(?s)\A(?=.*\b{name}\b)(?=.*\b{stem}\b)", others)


def _bound(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.alias(name, asname):
            return [asname or name.partition(".")[0]]
    return []
