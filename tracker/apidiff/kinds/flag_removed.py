"""A command no longer takes a flag."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import bodies
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.version import Api
from tracker.apidiff.commands import pair
from tracker.apidiff.commands.pair import CommandPair
from tracker.apidiff.commands.parsers import Option
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class FlagRemoved(ApiChange):
    kind = "flag-removed"
    template = "{name} no longer takes {parameter}"
    aspect = "parameter"
    when = "passed"
    affects_settings = True

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        command = symbol.command
        if command is None or symbol.reference is None:
            return
        for flag in symbol.reference.keywords:
            if option := _lost(command, flag):
                yield cls(symbol, *command.at_fault(option), parameter=command.old_commands.spelled(option))

    @classmethod
    def find_in_package(cls, old: Api, new: Api) -> Iterator[Fact]:
        """A flag that commands share is one fact. A parser that is written anew gives none."""
        names = defaultdict(list)
        for command in sorted(pair.in_package(old, new), key=_prominence):
            if _is_rebuilt(command):
                continue
            for name, option in command.old.options.items():
                if name in command.new.options or len(name) == 1:
                    continue
                flag = command.old_commands.spelled(option)
                # One that is made of a field or a parameter is told as a change of its class or function.
                if (
                    bodies.mentions(old.namespace, option.module, flag)
                    and not option.owner
                    and _lost(command, flag)
                ):
                    names[option.module, flag].append(command.name)
        for (_, flag), commands in names.items():
            yield Fact(what=cls.kind, names=tuple(commands), parameter=flag)

    def affects(self, reference: Reference) -> Match | None:
        command = self.symbol.command
        assert command
        match = Match(f"`{self.parameter}` is passed")
        if _is_rebuilt(command):
            return match.weakened_by(
                Match("most of its argument parser was rewritten", Doubt.PARTIAL_SOURCES)
            )
        return match.weakened_by(command.leniency)


def _lost(command: CommandPair, flag: str) -> Option | None:
    """Returns the old option that took the flag, if no new one does."""
    option = command.option(flag)
    if option is None or command.new.find(flag) or not command.new.options or _has_moved(command, option):
        return None
    return option


def _prominence(command: CommandPair) -> tuple[str, int, int]:
    return command.words[0], len(command.words), -len(command.old.options)


def _is_rebuilt(command: CommandPair) -> bool:
    kept = command.old.options.keys() & command.new.options.keys()
    return 2 * len(kept) < len(command.old.options)


def _has_moved(command: CommandPair, option: Option) -> bool:
    """Whether it is now added in a way that we could not follow: by another module, or from a new field."""
    old, new = command.old_commands, command.new_commands
    if _count_fields(new.api, option) > _count_fields(old.api, option):
        return True
    parsers = map(new.parser, new.adding(option) - old.adding(option))
    return any(parser and option.name in parser.options for parser in parsers)


def _count_fields(api: Api, option: Option) -> int:
    """Returns how many classes of the option's module have a member of its name."""
    if option.module not in api.namespace.modules:
        return 0
    definitions = api.namespace.modules[option.module].names.values()
    return sum(isinstance(owner, Class) and option.name in owner.members for owner in definitions)
