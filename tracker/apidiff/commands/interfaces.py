"""The commands of one version, each with the flags of all the modules that build its parser."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from tracker.apidiff import fields
from tracker.apidiff.api import bodies
from tracker.apidiff.api.modules import name_of
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.commands.parsers import Option, Parser, has_signs, option_name
from tracker.apidiff.environment import QUOTED

_DEEPEST = 5
# A part of an imported name that says that it may have to do with the command line.
_LEADS = re.compile(
    r"(?:^|[._])(?:arg|args|arguments?|parser?|parsers|cli|options?|opts|commands?|cmd|main|app)(?:$|[._])"
    r"|Args|Arguments|Parser|Command|Opt"
)
_COMMAND_FOLDERS = {"cli", "commands", "scripts"}


@dataclass
class Interface:
    """What one command takes. `Parser` says what the last three mean."""

    options: dict[str, Option] = field(default_factory=dict)
    modules: list[str] = field(default_factory=list)
    # The classes whose fields are its flags.
    parsed: list[Declaration] = field(default_factory=list)
    launches: bool = False
    abbreviates: bool = True
    is_lenient: bool = False

    def find(self, written: str) -> Option | None:
        """Returns the option that a flag, or a key of the command's configuration file, is taken for."""
        # `--compilation-config.level` sets a part of one flag's value.
        name = option_name(written).partition(".")[0]
        if name in self.options:
            return self.options[name]
        negated = self.options.get(name.removeprefix("no_"))
        if negated and not negated.is_switch:
            return negated
        longer = [option for option in self.options.values() if option.name.startswith(name)]
        if len(longer) == 1 and written.startswith("--") and self.abbreviates:
            return longer[0]
        return None


class Commands:
    """A command is known by its entry, the module that starts it."""

    def __init__(self, api: Api, follows: Callable[[str], bool]) -> None:
        """`follows` tells whether imports from a top-level module are worth following, which may fetch it."""
        self.api, self._namespace, self._follows = api, api.namespace, follows
        self._parsers: dict[str, Parser | None] = {}
        self._interfaces: dict[str, Interface] = {}
        self._has_signs: dict[str, bool] = {}
        self._adding: dict[tuple[str, str], set[str]] = {}

    def script(self, name: str) -> str | None:
        """Returns the entry of an installed command. It is empty for a program that is no module."""
        for package in self.api.distributions.values():
            if name in package.outline.scripts:
                module, _, function = package.outline.scripts[name].replace(" ", "").partition(":")
                found = self._namespace.lookup(module, function)
                return found.module if found and found.module else module
        return None

    def main(self, module: str) -> str | None:
        """Returns the entry of `python -m module`."""
        if module not in self._namespace.modules:
            return None
        if module in self._namespace.modules.packages:
            return self.main(f"{module}.__main__")
        return module

    def subcommand(self, entry: str, words: Sequence[str]) -> str | None:
        """Returns the module that is named after it, such as `cli/benchmark/serve.py` for `bench serve`."""
        package, beside = self.api.supplier(entry), entry.split(".")[:-1]
        if package is None:
            return None
        fitting = []
        for module in map(name_of, package.paths):
            *folders, name = module.split(".")
            if name != option_name(words[-1]) or (folders != beside and _COMMAND_FOLDERS.isdisjoint(folders)):
                continue
            if all(f".{word}" in module.rpartition(".")[0] for word in words[:-1]):
                fitting.append((folders[: len(beside)] != beside, len(folders), module))
        return min(fitting)[-1] if fitting else None

    def subcommands(self, entry: str) -> Iterator[list[str]]:
        """Yields the words of each subcommand that has a module of its own, beside or below the entry."""
        folder, _, own_name = entry.rpartition(".")
        if _COMMAND_FOLDERS.isdisjoint(folder.split(".")):
            return
        modules = [module for module in self._namespace.modules if module.startswith(f"{folder}.")]
        declared = set()
        for parser in filter(None, map(self.parser, modules)):
            declared |= parser.subcommands
        for module in modules:
            group, _, name = module.removeprefix(f"{folder}.").rpartition(".")
            words = [word for word in sorted(declared) if group.startswith(word)][:1]
            for word in declared & {name, name.replace("_", "-")}:
                # A program may lie beside the subcommands of another.
                is_imported = bodies.mentions(self._namespace, entry, group or name)
                if name != own_name and (is_imported or self.mentions(entry, word)):
                    yield [*words, word]

    def mentions(self, entry: str, word: str) -> bool:
        """Whether a command may have a subcommand that has no module of its own."""
        for module in self.interface(entry).modules:
            texts = [f'"{word}"', f"'{word}'"]
            if bodies.mentions(self._namespace, module, ".command"):  # It names a command after a function.
                texts += [f"def {option_name(word)}(", f"({option_name(word)})"]
            if any(bodies.mentions(self._namespace, module, text) for text in texts):
                return True
        return False

    def spelled(self, option: Option) -> str:
        """Returns the flag as its parser spells it."""
        flag = f"--{option.name}"
        if option.owner or bodies.mentions(self._namespace, option.module, flag):
            return flag
        return flag.replace("_", "-")

    def adding(self, option: Option) -> set[str]:
        """Returns the modules of the option's package that quote it as a flag, and are no programs."""
        key, package = (option.module, option.name), self.api.supplier(option.module)
        if package and key not in self._adding:
            self._adding[key] = set()
            for flag in {f"--{option.name}", f"--{option.name.replace('_', '-')}"}:
                for path in package.search(flag, QUOTED):
                    if not re.search(rb"__main__|add_parser\(", package.content(path)):
                        self._adding[key].add(name_of(path))
        return self._adding.get(key, set())

    def interface(self, entry: str) -> Interface:
        if entry not in self._interfaces:
            interface = self._interfaces[entry] = Interface()
            depths = {entry: 1}
            pending = [entry]
            for module in pending:
                if parser := self.parser(module):
                    self._add(interface, parser)
                    for lead in self._leads(parser):
                        if lead not in depths and depths[module] < _DEEPEST:
                            depths[lead] = depths[module] + 1
                            pending.append(lead)
        return self._interfaces[entry]

    def parser(self, module: str) -> Parser | None:
        if module not in self._parsers:
            files = bodies.files(self._namespace, module)
            self._parsers[module] = next((Parser(module, owner.tree(path)) for owner, path in files), None)
        return self._parsers[module]

    def _add(self, interface: Interface, parser: Parser) -> None:
        options: list[Option] = []
        for owner in self._classes(parser, parser.sources):
            if fields.declared(owner):
                options += [Option(name, parser.module) for name in fields.of(self.api, owner)]
        options += parser.options.values()
        for owner in self._classes(parser, parser.parsed):
            interface.parsed.append(owner)
            for name, home in fields.of(self.api, owner).items():
                options.append(Option(name, home.module, owner=owner))
        for option in options:
            # What the project defines is its own, whichever package has the same.
            if option.name not in interface.options or self._is_local(option.module):
                interface.options[option.name] = option
        interface.abbreviates &= parser.abbreviates
        if not interface.modules or self._is_local(parser.module):
            interface.is_lenient |= parser.is_lenient
        interface.launches |= parser.launches and len(interface.modules) < 2
        interface.modules.append(parser.module)

    def _is_local(self, module: str) -> bool:
        return bool(module) and self.api.supplier(module) is None

    def _imported(self, module: str, origin: str, name: str) -> Declaration | None:
        origin = self._namespace.absolute(module, origin)
        if not self._follows(origin.partition(".")[0]):
            origin = f"{module.rpartition('.')[0]}.{origin}"  # A script's neighbour.
        if origin not in self._namespace.modules:
            return None
        if name in ("", "*"):
            return Declaration(origin, "", None)
        return self._namespace.lookup(origin, name)

    def _classes(self, parser: Parser, names: list[str]) -> Iterator[Declaration]:
        for name in dict.fromkeys(names):
            if not name.rpartition(".")[2][:1].isupper():
                continue
            if name in parser.imports:
                found = self._imported(parser.module, *parser.imports[name])
            else:
                found = self._namespace.resolve(parser.module, name)
            if found and found.is_class:
                yield found

    def _leads(self, parser: Parser) -> Iterator[str]:
        """Yields the imported modules that may add flags."""
        for origin, name in parser.imports.values():
            is_named = _LEADS.search(name or origin)
            if is_named or self._is_local(parser.module):
                found = self._imported(parser.module, origin, name)
                if found and (is_named or self._is_a_local_parser(found.module)):
                    yield found.module

    def _is_a_local_parser(self, module: str) -> bool:
        if module not in self._has_signs:
            files = bodies.files(self._namespace, module) if self._is_local(module) else ()
            self._has_signs[module] = any(has_signs(owner.content(path).decode()) for owner, path in files)
        return self._has_signs[module]
