"""A warning of a change to come is gone, which tells that the change is made."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import checks
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference

# How much of a warning is looked for in the new version.
_OPENING = 40


class WarningExpired(ApiChange):
    kind = "warning-expired"
    template = "{name} no longer warns that {parameter} will change, so it probably has"
    effect = "silent"
    aspect = "behaviour"
    when = "called"
    is_reversible = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or call.packages is None or not call.has_bodies:
            return
        if call.old_outcome is None or not call.old_outcome.announced:
            return
        if call.new_outcome is None or call.is_newly_refused:
            return
        parameters = {parameter.name for parameter in call.new.function.signatures[0]}
        for name, warning in call.old_outcome.announced.items():
            still_warns = name in call.new_outcome.announced
            if (
                name in parameters
                and not still_warns
                and not call.packages[1].mentions(warning[:_OPENING], "{}")
            ):
                yield cls.of_call(symbol, name, doubt=Doubt.INFERRED)

    def affects(self, reference: Reference) -> Match | None:
        call = self.symbol.call
        assert call and call.old_outcome and self.parameter
        warning = checks.quotable(call.old_outcome.announced[self.parameter])
        return Match(f"the old version warns for this `{self.parameter}`: {warning}", Doubt.INFERRED)
