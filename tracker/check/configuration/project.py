"""What the project's own code does with settings."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.namespace import Declaration
from tracker.check.configuration import parsers
from tracker.check.configuration.interfaces import Interfaces
from tracker.check.version_pair import VersionPair
from tracker.usage.modules import PREFIX
from tracker.usage.readers.configs.written import plain
from tracker.usage.readers.python.file import module_name

_PARSES_A_CLASS = re.compile(r"(?<!\bArgument)Parser\(|add_(?:class_)?arguments\(|\b(?:cli|CLI|parse)\([A-Z]")


class Code:
    def __init__(self, apis: VersionPair, interfaces: Interfaces) -> None:
        self._sides, self._own, self._interfaces = apis, apis.own, interfaces
        self._defines: dict[str, bool] = {}
        self._reads: dict[str, bool] = {}

    def module(self, file: Path) -> str:
        return module_name(file, self._own.root, PREFIX).removesuffix(".__init__")

    @cached_property
    def fed(self) -> list[tuple[Declaration, str]]:
        """The classes that are filled from outside the code, each with the module that does so."""
        found = list(self._unpacked_into(self._sides.concerns))
        for path, file in self._own.files.items():
            if parsers.SIGNS.search(file.code):
                module = self.module(path)
                parsed = self._interfaces.of(module).parsed if _PARSES_A_CLASS.search(file.code) else ()
                found += ((owner, module) for owner in parsed)
        return list({(*owner[:2], module): (owner, module) for owner, module in found}.values())

    @cached_property
    def unpacked(self) -> list[Declaration]:
        """Those of the packages that move which it calls with `**`. They are much quicker to find."""
        found = self._unpacked_into(self._sides.spans.__contains__)
        return list({owner[:2]: owner for owner, _ in found}.values())

    def _unpacked_into(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[Declaration, str]]:
        for path, file in self._own.files.items():
            for route in dict.fromkeys(
                routes.steps(reference.name) for reference in file.references if reference.more_keywords
            ):
                if route[-1][:1].isupper() and is_wanted(route[0]):
                    things = (thing.declaration for thing in self._sides.old.reach(route))
                    yield from (
                        (one, self.module(path)) for one in things if isinstance(one.definition, Class)
                    )

    def defines(self, name: str) -> bool:
        """Whether it has a flag, or a class with a field, of that name."""
        if name not in self._defines:
            spelled = re.compile(name.replace("_", "[-_]"))
            files = (path for path, file in self._own.files.items() if spelled.search(file.code))
            self._defines[name] = any(self._is_defined_in(self.module(path), name) for path in files)
        return self._defines[name]

    def _is_defined_in(self, module: str, name: str) -> bool:
        modules = self._sides.old.namespace.modules
        held = modules[module].names.values() if module in modules else ()
        if any(name in one.members for one in held if isinstance(one, Class) and one.annotated):
            return True
        option = self._interfaces.of(module).options.get(plain(name))
        return option is not None and option.module == module

    def reads(self, name: str) -> bool:
        """Whether it names the setting as a key or an attribute."""
        if name not in self._reads:
            quoted = re.compile(rf"""["']{re.escape(name)}["'](?! *:|\] *=[^=])""")
            files = self._own.files.values()
            self._reads[name] = name in self._own.read or any(quoted.search(file.code) for file in files)
        return self._reads[name]
