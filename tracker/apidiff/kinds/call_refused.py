"""A function's own checks now raise for the arguments of a call."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff import remarks
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class CallRefused(ApiChange):
    kind = "call-refused"
    template = "{name} now raises {new} for some values of {parameter}"
    aspect = "parameter"
    when = "passed"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        """It takes a call to try, so the history has none."""
        call = symbol.working_call
        if call and call.reference and call.has_bodies and call.is_newly_refused:
            assert call.new_outcome and call.new_outcome.refusal
            yield cls.of_call(
                symbol, call.new_outcome.refusal.parameter, new=call.new_outcome.refusal.exception
            )

    def affects(self, reference: Reference) -> Match | None:
        call = self.symbol.call
        assert call and call.new_outcome and call.new_outcome.refusal
        refusal = call.new_outcome.refusal
        reason = f"it raises for this `{self.parameter}`"
        if message := remarks.quotable(refusal.message):
            reason += f": {message}"
        return Match(reason, None if refusal.is_certain else Doubt.UNKNOWN_ARGUMENTS)
