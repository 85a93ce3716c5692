"""An argument at some position now goes to another parameter, or to none."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import binding
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference


class ParameterMoved(ApiChange):
    kind = "parameter-moved"
    template = "{name} no longer takes {parameter} in the same position"
    aspect = "order"
    when = "positional"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        """Only the first counts, since all arguments after it shift."""
        call = symbol.working_call
        if call is None or call.alignment is None or call.is_stub:
            return
        alignment = call.alignment
        for name in alignment.old_slots:
            position = alignment.lost_position(name)
            if position is None:
                continue
            if not alignment.is_dropped(name):
                yield cls.of_call(symbol, name, position)
            return
        if binding.has_star(alignment.old, "*") and not binding.has_star(alignment.new, "*"):
            yield cls.of_call(symbol, "*args", len(alignment.new_slots), is_stored=False)

    def affects(self, reference: Reference) -> Match | None:
        assert self.symbol.call and self.parameter
        return self.symbol.call.at_position(self.parameter, self.position)
