"""Edits to Python code: keywords, members and dotted names. `imports` edits the import statements."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.check.fixing.bindings import FileBindings
from tracker.check.fixing.imports import ImportEditor
from tracker.check.fixing.splices import Node, Rename, Splice, Splicer, last_line
from tracker.usage.project.project import Project
from tracker.usage.readers.python.source import Source
from tracker.util import syntax
from tracker.util.grouping import group_by
from tracker.util.syntax import last_name


class PythonEditor:
    def __init__(self, project: Project, path: Path, source: Source) -> None:
        self.project, self.path = project, path
        self.splicer = Splicer(source.lines)
        nodes = syntax.walk(source.tree)
        self.bindings = FileBindings(nodes)
        self._nodes_by_line = group_by(
            (node for node in nodes if isinstance(node, Node)), lambda node: node.lineno
        )

    def splices(self, renames: Sequence[Rename]) -> Iterator[Splice]:
        by_statement: dict[tuple[int, int], dict[str, list[Rename]]] = defaultdict(dict)
        for rename in renames:
            by_statement[rename.detection.reference.span].setdefault(rename.old, []).append(rename)
        for (first, last), by_old_name in by_statement.items():
            nodes = [node for line in range(first, last + 1) for node in self._nodes_by_line.get(line, ())]
            names = {}
            for old, alike in by_old_name.items():
                if alike[0].of == "keyword":
                    yield from self._keywords(nodes, alike)
                elif alike[0].of == "member":
                    yield from self._members(nodes, alike[0])
                else:
                    names[old] = alike[0]
            yield from self._names(nodes, names)

    def _keywords(self, nodes: list[Node], renames: list[Rename]) -> Iterator[Splice]:
        """A keyword that comes through a dict may go to other calls too, and is left alone."""
        rename, keywords = renames[0], []
        for node in nodes:
            if isinstance(node, ast.Call) and last_name(node.func) != "dict":
                keywords += [keyword for keyword in node.keywords if keyword.arg == rename.old]
        # Another call in the statement may have a keyword of that name, which has to stay.
        if len(keywords) == len({id(each.detection.reference) for each in renames}):
            for keyword in keywords:
                yield self.splicer.replace_start(keyword, rename.old, rename.new, rename)

    def _members(self, nodes: list[Node], rename: Rename) -> Iterator[Splice]:
        old, new = rename.old.rpartition(".")[2], rename.new.rpartition(".")[2]
        attributes = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr == old]
        if len({ast.dump(attribute.value) for attribute in attributes}) != 1:
            return
        # The old name went by way of a subclass's new one, which these would pass over.
        owner = attributes[0].value
        is_of_a_base = ast.unparse(owner).startswith("super(") or self.bindings.full_name(owner)
        if is_of_a_base and self.project.mentions(rf"\bdef {new}\b"):
            return
        # The object may at times be one of the project's own.
        if self.project.mentions(rf"(?m)\bdef {old}\b|self\.{old} *[:=](?!=)|^ +{old} *:"):
            return
        for attribute in attributes:
            yield self.splicer.replace_attribute(attribute, rename)

    def _names(self, nodes: list[Node], renames: dict[str, Rename]) -> Iterator[Splice]:
        imports = ImportEditor(self.splicer, self.bindings, renames, self._is_shared)
        for node in nodes:
            if isinstance(node, ast.Import):
                yield from imports.plain_import(node)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from imports.from_import(node)
            elif isinstance(node, ast.Attribute) and (name := self.bindings.full_name(node)) in renames:
                yield from self._dotted_name(node, renames[name])

    def _dotted_name(self, node: ast.Attribute, rename: Rename) -> Iterator[Splice]:
        home = rename.new.rpartition(".")[0]
        if home == rename.old.rpartition(".")[0]:
            yield self.splicer.replace_attribute(node, rename)
            return
        written = ast.unparse(node)
        root = written.partition(".")[0]
        old_import = self.bindings.imported(root)
        if old_import is None or node.lineno != last_line(node):
            return
        package = home.partition(".")[0]
        package_import = self.bindings.imported(package)
        is_loaded = self._is_loaded(rename)
        if rename.new.startswith(f"{old_import.meaning}."):
            new = root + rename.new.removeprefix(old_import.meaning)
        else:
            new = rename.new
            is_loaded = is_loaded and package_import is not None and package_import.meaning == package
        if not is_loaded:
            if not self.bindings.can_import(package):
                return
            # In a function that takes the package from outside, an import would make its name local.
            beside = package_import or old_import
            yield self.splicer.add_after(beside.statement, f"import {rename.needs_import or home}")
        yield self.splicer.replace_start(node, written, new, rename)

    def _is_loaded(self, rename: Rename) -> bool:
        """Whether the new name's module is loaded, or will be once the import of the old one is edited."""
        if not rename.needs_import:
            return True
        prefixes = f"{rename.needs_import}.", f"{rename.old}."
        return any(f"{module}.".startswith(prefixes) for module in self.bindings.modules)

    def _is_shared(self, name: str) -> bool:
        """Whether another file may take a name from this one."""
        if self.path.name == "__init__.py":
            return True
        words = name, *re.findall(r"\w+", self.path.stem)
        holders = [self.project.files_by_word.get(word, set()) for word in words]
        return bool(set.intersection(*sorted(holders, key=len)) - {self.path})
