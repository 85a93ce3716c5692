"""A subclass overrides a method that the package no longer calls."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Variable
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class OverrideUnused(ApiChange):
    """In the history it is a name that is gone."""

    kind = "override-unused"
    template = "Overrides of {name} are no longer called"
    effect = "silent"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        method = symbol.subclass and symbol.subclass.abandoned
        if method and not isinstance(method.definition, Variable) and not routes.is_property(method):
            yield cls(symbol, method, (symbol.old.public_name(method), method.path))

    def affects(self, reference: Reference) -> Match | None:
        symbol = self.symbol
        if symbol.name in symbol.read_by_project or symbol.new.still_defines(
            self.declaration.module, symbol.name
        ):
            return Match("it is overridden here", Doubt.INFERRED)
        return Match("it is overridden here")
