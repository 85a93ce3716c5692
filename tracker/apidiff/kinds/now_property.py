"""A method has become a property."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Function
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference


class NowProperty(ApiChange):
    kind = "now-property"
    template = "{name} is now a property, and is not called"
    when = "called"
    is_reversible = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.definitions is None:
            return
        old, new = symbol.definitions[0].declaration, symbol.definitions[1].declaration
        was_a_method = isinstance(old.definition, Function) and not routes.is_property(old)
        if was_a_method and routes.is_property(new):
            yield cls(symbol, old, symbol.names(old))

    def advice(self) -> str:
        return "Leave out the parentheses."

    def affects(self, reference: Reference) -> Match | None:
        return Match("it is used here") if self.symbol.is_called else None
