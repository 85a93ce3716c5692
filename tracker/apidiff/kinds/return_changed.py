"""A function is declared to return another class, which lacks attributes of the old one."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff import removals
from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.routes import CALL
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.util.text import unique


class ReturnChanged(ApiChange):
    kind = "return-changed"
    template = "{name} is now declared to return {new}"
    aspect = "result"
    when = "called"
    is_reversible = False
    ends_route = True
    supersedes = ("name-removed", "field-unread")

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        """For a reference, the symbol is an attribute of the result. For the history, it is the function."""
        if symbol.reference is None:
            function = symbol.route
        elif symbol.is_looked_up and symbol.route[-2:-1] == (CALL,):
            function = symbol.route[:-2]
        else:
            return
        before, after = symbol.old.reach(function), symbol.new.reach(function)
        if not before or not after:
            return
        was, now = before[0].declaration, after[0].declaration
        if not isinstance(was.definition, Function) or not isinstance(now.definition, Function):
            return
        if _are_other_classes(was.definition, now.definition) and _loses_attribute(symbol, function):
            new = " | ".join(unique(now.definition.returns))
            # Most annotations change only to say what was always returned.
            doubt = Doubt.INFERRED if symbol.reference else Doubt.SUSPECTED
            yield cls(symbol, was, symbol.names(was, function), new=new, doubt=doubt)

    def affects(self, reference: Reference) -> Match | None:
        return Match(f"its result has no `{self.symbol.name}`", Doubt.INFERRED)


def _are_other_classes(old: Function, new: Function) -> bool:
    before = {name.rpartition(".")[2] for name in old.returns}
    after = {name.rpartition(".")[2] for name in new.returns}
    return bool(before) and before.isdisjoint(after)


def _loses_attribute(symbol: Symbol, function: routes.Steps) -> bool:
    before, after = symbol.old.values((*function, CALL)), symbol.new.values((*function, CALL))
    if {result.declaration.name for result in before} & {result.declaration.name for result in after}:
        return False
    if symbol.reference is None:
        attributes = before[0].declaration.members if before else {}
        return any(name[0] != "_" and removals.has(symbol.new, after, name) is False for name in attributes)
    had = removals.has(symbol.old, before, symbol.name)
    if had is None:
        # An old type that we cannot see has to be another package's, and not a type variable.
        definition = symbol.old.reach(function)[0].declaration.definition
        had = isinstance(definition, Function) and all("." in name for name in definition.returns)
    return had and removals.has(symbol.new, after, symbol.name) is False
