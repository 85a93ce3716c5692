"""A function, a class, a variable or a member is gone."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.comparisons import Fact
from tracker.model.confidence import Match
from tracker.model.references import Reference
from tracker.util.dotted import last_part


class NameRemoved(ApiChange):
    kind = "name-removed"
    template = "{name} is gone"
    ends_route = True

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        removal = symbol.removal
        if removal and not removal.is_a_module and not symbol.is_assigned:
            change = cls(symbol, removal.declaration, symbol.removed_names, is_stored=removal.is_proven)
            change.old, change.new = removal.lost_base(symbol.old, symbol.new) or (None, None)
            yield change

    @classmethod
    def title(cls, fact: Fact) -> str:
        if fact.old and fact.new:
            return f"`{fact.new}` has lost its base `{fact.old}`, and with it `{last_part(fact.names[0])}`"
        return super().title(fact)

    def affects(self, reference: Reference) -> Match | None:
        assert self.symbol.removal
        return self.symbol.removal.match(self.symbol.old, self.symbol.new)
