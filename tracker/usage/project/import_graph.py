"""Follows imports from one part of a project into another, whose code then runs under the importer's pins."""

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from tracker.errors import InputError
from tracker.usage import readers
from tracker.usage.project.project import Project
from tracker.util.text import read_bytes


class ImportGraph:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._files = set(project.tree.code)
        self._imported: dict[Path, set[Path]] = {}

    @cached_property
    def _homes(self) -> dict[str, set[Path]]:
        """For each name, the folders from which a module or a package of that name can be imported."""
        homes = defaultdict(set)
        for path in self._project.tree.code_folders():
            homes[path.name].add(path.parent)
        for file in self._files:
            homes[file.stem].add(file.parent)
        return homes

    def reached(self, starts: Collection[Path]) -> set[Path]:
        """Returns the other files that these import, directly or not."""
        seen = self._files.intersection(starts)
        pending = list(seen)
        while pending and len(seen) < len(self._files):
            file = pending.pop()
            if file not in self._imported:
                self._imported[file] = set(self._imports(file))
            pending += self._imported[file] - seen
            seen |= self._imported[file]
        return seen.difference(starts)

    def _imports(self, file: Path) -> Iterator[Path]:
        try:
            data = read_bytes(file)
            tree = readers.source_of(file, data).tree
        except (InputError, SyntaxError, ValueError, RecursionError, MemoryError):
            return  # The reader names such a file.
        for level, name in _names(tree):
            parts = name.split(".")
            if level:
                homes = list(file.parents[level - 1 : level])
            else:
                homes = self._search(file, parts[0], extends_path=b"sys.path" in data)
            for home in homes:
                for depth in range(1, len(parts) + 1):
                    path = home.joinpath(*parts[:depth])
                    yield from self._files & {path.parent / f"{path.name}.py", path / "__init__.py"}

    def _search(self, file: Path, name: str, extends_path: bool) -> list[Path]:
        """Returns the nearest folder that has a module, or else any from which it may be installed."""
        homes = self._homes.get(name)
        if not homes or name in sys.stdlib_module_names:
            return []
        for folder in file.parents:
            for home in (folder, folder / "src"):
                # In `libs/common/src/common`, the outer folder is only the package's project.
                is_project = not homes.isdisjoint((home / name, home / name / "src"))
                if home in homes and (not is_project or home / name / "__init__.py" in self._files):
                    return [home]
        if name.replace("_", "-") in self._project.exact_pins(file.parent):
            return []  # It comes from the index.
        found = []
        for home in homes:
            is_outermost = home / "__init__.py" not in self._files
            if is_outermost and (extends_path or home / name / "__init__.py" in self._files):
                found.append(home)
        return found


def _names(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Yields each dotted name that may be a module, with the number of dots before it."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                for alias in names:
                    yield 0, alias.name
            case ast.ImportFrom(module=module, names=names, level=level):
                for alias in names:
                    yield level, f"{module or ''}.{alias.name}".lstrip(".")
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ):
                yield 0, name
