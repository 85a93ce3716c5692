"""What the project's own code does with settings."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from tracker.apidiff import fields
from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.namespace import Declaration
from tracker.check.version_pair import VersionPair
from tracker.usage.modules import PREFIX
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.file import module_name

# Looking for these first is faster than matching the pattern.
_SIGNS = ("Parser(", "arguments(", "cli(", "CLI(", "parse(")
_PARSES_A_CLASS = re.compile(r"(?<!\bArgument)Parser\(|add_(?:class_)?arguments\(|\b(?:cli|CLI|parse)\([A-Z]")


def module_of(apis: VersionPair, file: Path) -> str:
    return module_name(file, apis.own.root, PREFIX).removesuffix(".__init__")


def package_base(apis: VersionPair, owner: Declaration) -> Declaration | None:
    """Returns a package's class itself, or the one from which a class of the project derives."""
    return next((base for base in apis.old.ancestry(owner) if apis.old.supplier(base.module)), None)


class ProjectSettings:
    def __init__(self, apis: VersionPair) -> None:
        self._apis, self._commands = apis, apis.commands[0]
        self.defines, self.reads = cache(self._defines), cache(self._reads)
        self.own_settings = cache(self._own_settings)

    @cached_property
    def filled(self) -> dict[str, list[tuple[Declaration, Path]]]:
        """The packages' classes that it fills from outside the code, by their public names.

        With each come the classes that stand for it, and the files that fill them.
        """
        filled: dict[str, list[tuple[Declaration, Path]]] = {}
        for file in self._apis.own.files.values():
            for owner in self._filled_by(file):
                if base := package_base(self._apis, owner):
                    filled.setdefault(self._apis.old.public_name(base), []).append((owner, file.path))
        return filled

    def _own_settings(self, filled: str) -> set[str]:
        """Returns the fields and flags that the code which fills a class defines itself."""
        api, own = self._apis.old, set[str]()
        for owner, path in self.filled[filled]:
            options = self._commands.interface(module_of(self._apis, path)).options
            own |= {name for name, option in options.items() if not api.supplier(option.module)}
            own |= {name for name, home in fields.of(api, owner).items() if not api.supplier(home.module)}
        return own

    def _filled_by(self, file: ScannedFile) -> Iterator[Declaration]:
        """Yields the classes that a file calls with `**`, or makes a parser of."""
        for name in {reference.route for reference in file.references if reference.more_keywords}:
            route = routes.steps(name)
            if route[-1][:1].isupper() and self._apis.concerns(route[0]):
                yield from (called.declaration for called in self._apis.old.reach(route))
        if any(sign in file.code for sign in _SIGNS) and _PARSES_A_CLASS.search(file.code):
            yield from self._commands.interface(module_of(self._apis, file.path)).parsed

    def _defines(self, name: str) -> bool:
        """Whether it has a flag, or a class with a field, of that name."""
        spelled = re.compile(name.replace("_", "[-_]"))
        for file in self._apis.own.files.values():
            if file.definitions is None or not spelled.search(file.code):
                continue
            for definition in file.definitions.names.values():
                if isinstance(definition, Class) and definition.annotated and name in definition.members:
                    return True
            parser = self._commands.parser(module_of(self._apis, file.path))
            if parser and name in parser.options:
                return True
        return False

    def _reads(self, name: str) -> bool:
        """Whether it names the setting as a key or an attribute."""
        own, quoted = self._apis.own, re.compile(rf"""["']{re.escape(name)}["'](?! *:|\] *=[^=])""")
        return name in own.read or any(quoted.search(file.code) for file in own.files.values())
