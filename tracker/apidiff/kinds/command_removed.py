"""A command, a subcommand or a module to run is gone."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import bodies
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.commands import pair
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class CommandRemoved(ApiChange):
    kind = "command-removed"
    template = "The command {name} is gone"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        command = symbol.command
        if command is None or not command.is_a_packages:
            return
        change = cls(symbol, Declaration(command.old_entry, "", None), (command.name,))
        module = command.module
        if module and module not in symbol.new.namespace.modules:
            return  # That is `module-removed`, as for an import.
        if command.new_entry is None:
            yield change
        elif module == command.new_entry and _runs(symbol.old, module) and not _runs(symbol.new, module):
            change.doubt = Doubt.INFERRED
            yield change

    @classmethod
    def find_in_package(cls, old: Api, new: Api) -> Iterator[Fact]:
        for command in pair.in_package(old, new):
            # Stored under the name of a module, it would be taken for that module's end.
            if command.new_entry is None and command.name not in old.namespace.modules:
                yield Fact(what=cls.kind, names=(command.name,))

    def affects(self, reference: Reference) -> Match | None:
        no_block = Match("the module is still there, but has no `__main__` block", self.doubt)
        return Match("it is run here").weakened_by(no_block)


def _runs(api: Api, module: str) -> bool:
    return bodies.mentions(api.namespace, module, "__main__")
