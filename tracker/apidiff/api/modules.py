"""The modules of one or more packages, each read when it is first asked for."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from tracker.apidiff.api.definitions import Class, Definition, Function, Import, ParsedModule
from tracker.apidiff.api.tracking import Input, InputLog, Table

_PLAIN_EXPORTS = re.compile(rb"""\n__all__ = \[([\s\w"',]*)\]\s*?(?:\n|$)""")
_QUOTED_NAME = re.compile(rb"""["'](\w+)["']""")


class Files(Protocol):
    """A package's files, or the project's. `Distribution` says what each method returns."""

    def definitions(self, path: str) -> ParsedModule: ...

    def content(self, path: str) -> bytes: ...

    def tree(self, path: str) -> ast.Module: ...

    def block(self, path: str, name: str) -> ast.Module: ...


class ModuleFiles(NamedTuple):
    owner: Files
    # The source and then the stub, where the module has them.
    paths: list[str]


def name_of(path: str) -> str:
    return path.rpartition(".")[0].replace("/", ".").removesuffix(".__init__")


class Modules(Mapping[str, ParsedModule]):
    """`supply` is called with each top-level name that is missing, and may `add` the package that has it."""

    def __init__(self, supply: Callable[[str], None] = lambda _: None, log: InputLog | None = None) -> None:
        self.log = log or InputLog()
        self.packages: set[str] = set()
        # The modules that have nothing but a stub.
        self.stubs: set[str] = set()
        self._supply = supply
        self._files: dict[str, ModuleFiles] = {}
        self._compiled: set[str] = set()
        self._asked: dict[str, Input] = {}
        # The project's own.
        self._editable: dict[str, Input] = {}
        self._read: dict[str, ParsedModule] = {}
        self._exported: dict[str, frozenset[str] | None] = {}
        self._quoted: Table[set[str]] = Table(self.log)
        self._mentioned: Table[bool] = Table(self.log)

    def add(self, owner: Files, paths: Iterable[str], compiled: Iterable[str] = ()) -> None:
        """A module that already has a file keeps it."""
        added: dict[str, ModuleFiles] = {}
        for path in sorted(paths):  # So `a.py` comes before `a.pyi`.
            name = name_of(path)
            if name not in added and path.endswith(".pyi"):
                self.stubs.add(name)
            if "/__init__.py" in path:
                self.packages.add(name)
            added.setdefault(name, ModuleFiles(owner, [])).paths.append(path)
        self._compiled |= set(compiled) - added.keys()
        no_files = ModuleFiles(owner, [])
        for name in [*added, *compiled]:
            added.setdefault(name, no_files)
            while (name := name.rpartition(".")[0]) and name not in self.packages:
                self.packages.add(name)
                added.setdefault(name, no_files)
        for name, files in self._files.items():
            if files.paths or name not in added:
                added[name] = files
        self._files = added

    def add_editable(self, owner: Files, paths: Sequence[str]) -> None:
        """For files that may have changed by the next check."""
        self.add(owner, paths)
        for name in map(name_of, paths):
            if self._files[name].owner is owner:
                self._editable[name] = Input("module", name)

    def stop_fetching(self) -> None:
        """From now on, a package that is not there yet counts as missing."""
        self._supply = lambda _: None

    def define(self, module: str, name: str, definition: Definition) -> None:
        """Gives a module a name here alone. Other checks and the cache share the parsed records."""
        self._read[module] = self[module]._replace(names=self[module].names | {name: definition})

    def files(self, name: str) -> ModuleFiles:
        if name in self._editable:
            self.log.note(self._editable[name])
        return self._files[name]

    def is_compiled(self, name: str) -> bool:
        return name in self._compiled

    def absolute(self, module: str, target: str) -> str:
        """The full name of the module that `module` imports as `target`, which may start with dots."""
        inner = target.lstrip(".")
        level = len(target) - len(inner)
        if not level:
            return target
        if module in self.packages:
            level -= 1
        parts = module.split(".")
        return ".".join([*parts[: len(parts) - level], inner]).removesuffix(".")

    def imported_path(self, module: str, imported: Import) -> str:
        """The full name of what an import in `module` brings in."""
        return f"{self.absolute(module, imported.module)}.{imported.name or ''}".strip(".")

    def exported(self, name: str) -> frozenset[str] | None:
        """A module's `__all__`."""
        if name in self._editable:
            self.log.note(Input("exported", name))
        if name not in self._exported:
            with self.log.recording():  # The rest of the module makes no difference to whoever asks.
                self._exported[name] = self._read_exported(name)
        return self._exported[name]

    def _read_exported(self, name: str) -> frozenset[str] | None:
        """A plain list is read without the parser, since one star import may reach 2,000 modules."""
        owner, paths = self._files[name]
        if not paths:
            return None
        content = owner.content(paths[0])
        if content.count(b"__all__") == 1 and (plain := _PLAIN_EXPORTS.search(content)):
            return frozenset(re.findall(r"\w+", plain[1].decode()))
        return self[name].exported

    def gathers(self, name: str) -> bool:
        """Whether its `__all__` takes in others. Call `exported` first, which reads each such module."""
        return name in self._read and self._read[name].gathers

    def quoted(self, name: str) -> set[str]:
        """The words that stand alone in quotes in a module."""
        if name not in self:
            return set()
        return self._quoted.get(name, self._find_quoted, name)

    def _find_quoted(self, name: str) -> set[str]:
        owner, paths = self.files(name)
        return set(map(bytes.decode, _QUOTED_NAME.findall(b"\n".join(map(owner.content, paths)))))

    def mentions(self, name: str, text: str) -> bool:
        """Whether a module has this text, and not only as the start of a longer word."""
        return self._mentioned.get((name, text), self._search, name, text)

    def _search(self, name: str, text: str) -> bool:
        pattern = re.escape(text.encode())
        if text[-1].isalnum():
            pattern += rb"\b"
        owner, paths = self.files(name)
        contents = [content for content in map(owner.content, paths) if text.encode() in content]
        return any(re.search(pattern, content) for content in contents)

    def __contains__(self, name: object) -> bool:
        root = str(name).partition(".")[0]
        if root not in self._asked:
            self._asked[root] = Input("package", root)
            if root and root not in self._files:
                self._supply(root)
        self.log.note(self._asked[root])
        return name in self._files

    def __getitem__(self, name: str) -> ParsedModule:
        owner, paths = self.files(name)
        if name not in self._read:
            if not paths:
                return ParsedModule({}, open=name in self._compiled)
            module, *stubs = map(owner.definitions, paths)
            if stubs:
                module = _with_stub(module, stubs[-1])
            self._read[name] = module
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


def _with_stub(real: ParsedModule, stub: ParsedModule) -> ParsedModule:
    """Beside real code, a stub counts only for what that code supplies out of sight."""
    names = dict(real.names)
    for name, definition in real.names.items():
        described = stub.names.get(name)
        if isinstance(definition, Class) and isinstance(described, Class):
            names[name] = definition._replace(members=_all_from_stub(described.members) | definition.members)
    if real.open or real.stars or "__getattr__" in real.names:
        return real._replace(
            stub=stub, names=_all_from_stub(stub.names) | names, stars=real.stars + stub.stars
        )
    return real._replace(stub=stub, names=names, possible=real.possible.union(stub.names))


def from_stub(definition: Definition) -> Definition:
    """The definition, with its functions marked as coming from a stub."""
    if isinstance(definition, Class):
        return definition._replace(members=_all_from_stub(definition.members))
    if isinstance(definition, Function):
        return definition._replace(stub=True)
    return definition


def _all_from_stub(names: dict[str, Definition]) -> dict[str, Definition]:
    return {name: from_stub(definition) for name, definition in names.items()}
