"""The flags of one program in one version, gathered from the modules that build its parser."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tracker.apidiff.api import bodies
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.modules import name_of
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.check.configuration import classes, parsers
from tracker.check.configuration.parsers import Flag, Parser
from tracker.check.version_pair import VersionPair

_DEEPEST = 5
# A part of an imported name that says that it may have to do with the command line.
_LEADS = re.compile(
    r"(?:^|[._])(?:arg|args|arguments?|parser?|parsers|cli|options?|opts|commands?|cmd|main|app)(?:$|[._])"
    r"|Args|Arguments|Parser|Command|Opt"
)
_HOMES = {"cli", "commands", "scripts"}


class Option(NamedTuple):
    # Where it is defined.
    module: str
    flag: Flag = Flag()
    # For a field: the class that is parsed.
    owner: Declaration | None = None


@dataclass
class Interface:
    options: dict[str, Option] = field(default_factory=dict)
    modules: list[str] = field(default_factory=list)
    parsed: list[Declaration] = field(default_factory=list)
    launches: bool = False
    abbreviates: bool = True
    is_lenient: bool = False

    def find(self, name: str, is_flag: bool) -> str | None:
        """The option that a parser takes a name for."""
        if name in self.options:
            return name
        negated = self.options.get(name[3:]) if name.startswith("no_") else None
        if negated and not negated.flag.is_switch:
            return name[3:]
        longer = [option for option in self.options if option.startswith(name)]
        return longer[0] if len(longer) == 1 and is_flag and self.abbreviates else None


class Interfaces:
    def __init__(self, apis: VersionPair, api: Api) -> None:
        self._sides, self._side, self._namespace = apis, api, api.namespace
        self._parsers: dict[str, Parser] = {}
        self._made: dict[str, Interface] = {}

    def of(self, entry: str) -> Interface:
        if entry not in self._made:
            made = self._made[entry] = Interface()
            level = [entry] if entry in self._namespace.modules else []
            for _ in range(_DEEPEST):
                for module in level:
                    self._add(made, module)
                led = dict.fromkeys(other for module in level for other in self._leads(module))
                level = [module for module in led if module not in made.modules]
        return self._made[entry]

    def subcommand(self, entry: str, words: list[str]) -> str | None:
        """The module that is named after a subcommand, such as `cli/benchmark/serve.py` for `bench serve`."""
        supplier, beside = self._side.supplier(entry), entry.split(".")[:-1]
        fitting = [
            parts
            for parts in (name_of(path).split(".") for path in (supplier.paths if supplier else ()))
            if parts[-1] == words[-1].replace("-", "_")
            and (not _HOMES.isdisjoint(parts) or parts[:-1] == beside)
            and all(any(part.startswith(word) for part in parts[:-1]) for word in words[:-1])
        ]
        nearest = min(fitting, key=lambda parts: (parts[: len(beside)] != beside, len(parts)), default=None)
        return ".".join(nearest) if nearest else None

    def names(self, entry: str, word: str) -> bool:
        """Whether a program may have a subcommand that has no module of its own."""
        for module in self.of(entry).modules:
            texts = [f'"{word}"', f"'{word}'"]
            if bodies.mentions(self._namespace, module, ".command"):  # Such a decorator names it.
                texts.append(f"def {word.replace('-', '_')}(")
            if any(bodies.mentions(self._namespace, module, text) for text in texts):
                return True
        return False

    def _parser(self, module: str) -> Parser:
        if module not in self._parsers:
            trees = (owner.tree(path) for owner, path in bodies.files(self._namespace, module))
            self._parsers[module] = next(map(parsers.read, trees), Parser())
        return self._parsers[module]

    def _add(self, made: Interface, module: str) -> None:
        parser = self._parser(module)
        for owner in filter(classes.has_fields, self._classes(module, parser.sources)):
            self._offer(made, {name: Option(module) for name in classes.fields(self._side, owner)})
        self._offer(made, {name: Option(module, flag) for name, flag in parser.flags.items()})
        for owner in self._classes(module, parser.parsed):
            made.parsed.append(owner)
            declared = classes.fields(self._side, owner)
            self._offer(made, {name: Option(home.module, owner=owner) for name, home in declared.items()})
        made.abbreviates &= parser.abbreviates
        if not made.modules or self._is_local(module):
            made.is_lenient |= parser.is_lenient
        made.launches |= parser.launches and len(made.modules) < 2
        made.modules.append(module)

    def _offer(self, made: Interface, options: dict[str, Option]) -> None:
        """What the project defines is its own, whichever package has the same."""
        made.options |= {
            name: option
            for name, option in options.items()
            if name not in made.options or self._is_local(option.module)
        }

    def _is_local(self, module: str) -> bool:
        return module.partition(".")[0] in self._sides.local

    def _imported(self, module: str, origin: str, name: str) -> Declaration | None:
        origin = self._namespace.absolute(module, origin)
        if not self._sides.concerns(origin.partition(".")[0]):
            origin = f"{module.rpartition('.')[0]}.{origin}"  # A script's neighbour.
        if origin not in self._namespace.modules:
            return None
        return (
            self._namespace.lookup(origin, name) if name not in ("", "*") else Declaration(origin, "", None)
        )

    def _classes(self, module: str, names: Iterable[str]) -> Iterator[Declaration]:
        imports = self._parser(module).imports
        for name in dict.fromkeys(names):
            if not name.rpartition(".")[2][:1].isupper():
                continue
            if name in imports:
                found = self._imported(module, *imports[name])
            else:
                found = self._namespace.resolve(module, name)
            if found and isinstance(found.definition, Class):
                yield found

    def _leads(self, module: str) -> Iterator[str]:
        for origin, name in self._parser(module).imports.values():
            is_named = _LEADS.search(name or origin) is not None
            found = self._imported(module, origin, name) if is_named or self._is_local(module) else None
            if found and found.module and (is_named or self._has_signs(found.module)):
                yield found.module

    def _has_signs(self, module: str) -> bool:
        files = bodies.files(self._namespace, module) if self._is_local(module) else ()
        return any(parsers.SIGNS.search(owner.content(path).decode()) for owner, path in files)
