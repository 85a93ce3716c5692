"""A base class has a new abstract method."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.subclasses import Subclass
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class MethodRequired(ApiChange):
    kind = "method-required"
    template = "Subclasses now have to define {name}"
    aspect = "required"
    when = "called"
    is_reversible = False
    is_named_by_its_symbol = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        subclass = symbol.subclass
        if subclass is None or subclass.member:
            return
        after = _abstract(subclass.new)
        if not after:
            return
        before = _abstract(subclass.old)
        if before and symbol.reference:
            return  # A class that left others abstract is a base itself.
        for name, method in after.items():
            if name not in before:
                yield cls(symbol, method, (symbol.new.public_name(method),))

    def affects(self, reference: Reference) -> Match | None:
        return Match(f"this class has no `{self.declaration.name.rpartition('.')[2]}`", Doubt.MAY_NOT_RUN)


def _abstract(subclass: Subclass) -> dict[str, Declaration]:
    methods = {}
    for name, member in subclass.api.namespace.members(subclass.declaration):
        if isinstance(member.definition, Function) and member.definition.abstract:
            methods[name] = member
    return methods
