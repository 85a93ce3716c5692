"""The modules of one or more packages, each read when it is first asked for."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Protocol

from tracker.apidiff.api.definitions import Class, Definition, Function, Module

_PLAIN_EXPORTS = re.compile(rb"""\n__all__ = \[([\s\w"',]*)\]\s*?(?:\n|$)""")


class Files(Protocol):
    def definitions(self, path: str) -> Module: ...

    def content(self, path: str) -> bytes: ...

    def tree(self, path: str) -> ast.Module: ...

    def block(self, path: str, name: str) -> ast.Module: ...


def name_of(path: str) -> str:
    return path.rpartition(".")[0].replace("/", ".").removesuffix(".__init__")


class Modules(Mapping[str, Module]):
    """`supply` is told of each top-level name that nothing has yet, and may `add` the package that has it."""

    def __init__(self, supply: Callable[[str], None] = lambda _: None) -> None:
        self.packages: set[str] = set()
        # The modules that have nothing but a stub.
        self.stubs: set[str] = set()
        self._supply = supply
        self._paths: dict[str, tuple[Files, list[str]]] = {}
        self._compiled: set[str] = set()
        self._asked: set[str] = set()
        self._read: dict[str, Module] = {}
        self._exported: dict[str, frozenset[str] | None] = {}

    def add(self, files: Files, paths: Iterable[str], compiled: Iterable[str] = ()) -> None:
        """A module that is there already stays."""
        added: dict[str, tuple[Files, list[str]]] = {}
        for path in sorted(paths):  # So `a.py` comes before `a.pyi`.
            added.setdefault(name_of(path), (files, []))[1].append(path)
            if "/__init__.py" in path:
                self.packages.add(name_of(path))
        self.stubs |= {name for name, (_, some) in added.items() if some[0].endswith(".pyi")}
        self._compiled |= set(compiled) - added.keys()
        for name in [*added, *compiled]:
            added.setdefault(name, (files, []))
            while (name := name.rpartition(".")[0]) and name not in self.packages:
                self.packages.add(name)
                added.setdefault(name, (files, []))
        self._paths = added | {
            name: held for name, held in self._paths.items() if held[1] or name not in added
        }

    def files(self, name: str) -> tuple[Files, list[str]]:
        """Whose a module is, and its source and its stub, where it has them."""
        return self._paths[name]

    def exported(self, name: str) -> frozenset[str] | None:
        """Its `__all__`. A plain one is read without the parser: one star import may reach 2,000 modules."""
        if name not in self._exported:
            files, paths = self._paths[name]
            content = files.content(paths[0]) if paths else b""
            listed = _PLAIN_EXPORTS.search(content) if content.count(b"__all__") == 1 else None
            self._exported[name] = (
                frozenset(re.findall(r"\w+", listed[1].decode())) if listed else self[name].exported
            )
        return self._exported[name]

    def gathers(self, name: str) -> bool:
        """Ask after `exported`, which reads every module whose `__all__` is not plain."""
        return name in self._read and self._read[name].gathers

    def __contains__(self, name: object) -> bool:
        root = str(name).partition(".")[0]
        if root and root not in self._paths and root not in self._asked:
            self._asked.add(root)
            self._supply(root)
        return name in self._paths

    def __getitem__(self, name: str) -> Module:
        if name not in self._read:
            files, paths = self._paths[name]
            if not paths:
                return Module({}, open=name in self._compiled)
            first, *stubs = map(files.definitions, paths)
            self._read[name] = _with_stub(first, stubs[-1]) if stubs else first
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def _with_stub(real: Module, stub: Module) -> Module:
    """Beside real code, a stub tells only of what that code supplies out of sight."""
    names = {name: _with_members(own, stub.names.get(name)) for name, own in real.names.items()}
    real = real._replace(stub=stub)
    if real.open or real.stars or "__getattr__" in real.names:
        told = {name: from_stub(definition) for name, definition in stub.names.items()}
        return real._replace(names=told | names, stars=real.stars + stub.stars)
    return real._replace(names=names, possible=real.possible | stub.names.keys())


def _with_members(real: Definition, stub: Definition | None) -> Definition:
    if not isinstance(real, Class) or not isinstance(stub, Class):
        return real
    return real._replace(members={name: from_stub(one) for name, one in stub.members.items()} | real.members)


def from_stub(definition: Definition) -> Definition:
    if isinstance(definition, Class):
        return definition._replace(members={name: from_stub(one) for name, one in definition.members.items()})
    return definition._replace(stub=True) if isinstance(definition, Function) else definition
