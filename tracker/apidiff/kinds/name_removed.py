"""A function, a class, a variable or a member is gone."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference


class NameRemoved(ApiChange):
    kind = "name-removed"
    template = "{name} is gone"
    ends_route = True

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        removal = symbol.removal
        if removal and not removal.is_a_module and not symbol.is_assigned:
            yield cls(symbol, removal.declaration, symbol.removed_names, is_stored=removal.is_proven)

    def affects(self, reference: Reference) -> Match | None:
        assert self.symbol.removal
        return self.symbol.removal.match(self.symbol.old, self.symbol.new)
