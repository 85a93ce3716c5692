"""The project's own code as modules, so that a name can be followed from one of its files to another."""

import ast
from collections import defaultdict
from collections.abc import Container, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from tracker.apidiff.api.definitions import ParsedModule
from tracker.usage.readers.base import Attributes, ScannedFile
from tracker.usage.readers.python.file import module_name
from tracker.util import syntax
from tracker.util.text import digest

# Every file has a name under this one, whether or not it can be imported.
PREFIX = "__project__"
# A syntax tree takes fifty times the memory of its text.
_KEPT_TREES = 200


class ProjectModules:
    def __init__(self, root: Path, files: Sequence[ScannedFile]) -> None:
        self.root = root
        self.files = {file.path: file for file in files if file.code}
        self._all_files = {file.path for file in files}
        self.shadows = cache(self._shadows)
        self._parse = lru_cache(_KEPT_TREES)(_parse)
        self._content = lru_cache(_KEPT_TREES)(lambda file: self.files[file].code.encode(errors="replace"))
        self._block = lru_cache(_KEPT_TREES)(self._cut_out)
        self._lines = lru_cache(_KEPT_TREES)(lambda file: self.files[file].code.split("\n"))

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Each file under every path by which it can be imported, unless two scripts' helpers share one."""
        local: dict[str, set[Path]] = defaultdict(set)
        shared = {}
        for file in self.files:
            # An empty `__init__.py` does not count here, since scripts beside one still import each other.
            local[_path(file, _import_root(file, self.files), "")].add(file)
            for folder, prefix in ((self.root / "src", ""), (self.root, ""), (self.root, PREFIX)):
                if file.is_relative_to(folder):
                    shared[_path(file, folder, prefix)] = file
        return {path: files.pop() for path, files in local.items() if len(files) == 1} | shared

    def _shadows(self, file: Path, root: str) -> bool:
        """Whether a file that imports `root` gets a module of the project."""
        start = _import_root(file, self._all_files)
        return not self.files.keys().isdisjoint((start / f"{root}.py", start / root / "__init__.py"))

    @cached_property
    def layout(self) -> str:
        """A text that is the same wherever `paths` and `shadows` give the same."""
        return digest(
            self.root, *((str(file), file in self.files) for file in sorted(self._all_files, key=str))
        )

    def content(self, path: str) -> bytes:
        return self._content(self.paths[path])

    def definitions(self, path: str) -> ParsedModule:
        return self.files[self.paths[path]].definitions or ParsedModule({}, open=True)

    def tree(self, path: str) -> ast.Module:
        return self._parse(self.files[self.paths[path]].code) or ast.Module([], [])

    def block(self, path: str, name: str) -> ast.Module:
        return self._block(path, name)

    def _cut_out(self, path: str, name: str) -> ast.Module:
        file = self.paths[path]
        if name not in self.files[file].blocks:
            return ast.Module([], [])
        first, last = self.files[file].blocks[name]
        return self._parse("\n".join(self._lines(file)[first - 1 : last])) or self.tree(path)

    @cached_property
    def attributes(self) -> Attributes:
        """Those of all the files together."""
        merged = Attributes()
        for file in self.files.values():
            merged.read |= file.attributes.read
            merged.written |= file.attributes.written
            merged.calls |= file.attributes.calls
        return merged

    @cached_property
    def guarded(self) -> set[str]:
        """The functions that the project calls, but only under a guard."""
        calls = self.attributes.calls
        return {name for name, _ in calls if (name, False) not in calls}

    @property
    def written(self) -> set[str]:
        return self.attributes.written

    @property
    def read(self) -> set[str]:
        return self.attributes.read


def _import_root(file: Path, files: Container[Path]) -> Path:
    """Returns the folder above the file's outermost package, or the one that a script is in."""
    folder = file.parent
    while folder / "__init__.py" in files:
        folder = folder.parent
    return folder


def _parse(code: str) -> ast.Module | None:
    try:
        return syntax.parse(code)
    except (SyntaxError, RecursionError):  # Cells that parse alone may not together.
        return None


def _path(file: Path, folder: Path, prefix: str) -> str:
    return module_name(file, folder, prefix).replace(".", "/") + ".py"
