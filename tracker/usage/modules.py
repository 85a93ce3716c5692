"""The project's own code as modules, so that a name can be followed from one of its files to another."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from tracker.apidiff.api.definitions import Module
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.file import module_name
from tracker.util import syntax

# Every file has a name under this one, whether or not it can be imported.
PREFIX = "__project__"


class ProjectModules:
    def __init__(self, root: Path, files: Sequence[ScannedFile]) -> None:
        self.root, self.files = root, {file.path: file for file in files if file.code}
        self._shadowed: dict[tuple[Path, str], bool] = {}
        self._trees: dict[Path, ast.Module] = {}

    def start(self, file: Path) -> Path:
        """The folder above the file's outermost package, or the one that a script is in."""
        folder = file.parent
        while folder / "__init__.py" in self.files:
            folder = folder.parent
        return folder

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Each file under every path by which it can be imported, unless two scripts' helpers share one."""
        local: dict[str, set[Path]] = defaultdict(set)
        shared = {}
        for file in self.files:
            local[_path(file, self.start(file), "")].add(file)
            for folder, prefix in ((self.root / "src", ""), (self.root, ""), (self.root, PREFIX)):
                if file.is_relative_to(folder):
                    shared[_path(file, folder, prefix)] = file
        return {path: files.pop() for path, files in local.items() if len(files) == 1} | shared

    def shadows(self, file: Path, root: str) -> bool:
        """Whether a file that imports `root` gets a module of the project."""
        if (file.parent, root) not in self._shadowed:
            start = self.start(file)
            found = start / f"{root}.py" in self.files or start / root / "__init__.py" in self.files
            self._shadowed[file.parent, root] = found
        return self._shadowed[file.parent, root]

    def content(self, path: str) -> bytes:
        return self.files[self.paths[path]].code.encode(errors="replace")

    def definitions(self, path: str) -> Module:
        return self.files[self.paths[path]].definitions or Module({}, open=True)

    def tree(self, path: str) -> ast.Module:
        file = self.paths[path]
        if file not in self._trees:
            try:
                self._trees[file] = syntax.parse(self.files[file].code)
            except (SyntaxError, RecursionError):  # Cells that parse alone may not together.
                self._trees[file] = ast.Module([], [])
        return self._trees[file]

    def block(self, path: str, name: str) -> ast.Module:
        return self.tree(path)

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """The modules that define a subclass of each name."""
        found = defaultdict(list)
        for reference in (
            reference
            for file in self.files.values()
            for reference in file.references
            if reference.role == "class"
        ):
            module, _, name = reference.name.rpartition(".")
            found[name].append(module)
        return found

    @cached_property
    def guarded(self) -> set[str]:
        """The functions that the project calls, but only under a guard."""
        calls = {call for file in self.files.values() for call in file.attributes.calls}
        return {name for name, is_guarded in calls if is_guarded and (name, False) not in calls}

    @cached_property
    def written(self) -> set[str]:
        return {name for file in self.files.values() for name in file.attributes.written}

    @cached_property
    def read(self) -> set[str]:
        return {name for file in self.files.values() for name in file.attributes.read}


def _path(file: Path, folder: Path, prefix: str) -> str:
    return module_name(file, folder, prefix).replace(".", "/") + ".py"
