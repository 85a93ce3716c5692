"""A parameter has become positional-only."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import binding
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference


class ParameterByPosition(ApiChange):
    kind = "parameter-by-position"
    template = "{name} no longer takes {parameter} by name"
    aspect = "order"
    when = "passed"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or call.alignment is None or call.is_stub:
            return
        if binding.has_star(call.alignment.new, "**"):
            return
        for name, now in call.alignment.after.items():
            if now.kind == "positional" and binding.takes_by_name(call.alignment.old, name):
                yield cls.of_call(symbol, name)

    def advice(self) -> str:
        return "Pass it by position."

    def affects(self, reference: Reference) -> Match | None:
        assert self.symbol.call
        if self.parameter not in reference.keywords:
            return None
        return self.symbol.call.refusal(f"`{self.parameter}` is passed by name")
