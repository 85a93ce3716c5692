"""A parameter has lost its default, or is new and has none."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import binding
from tracker.apidiff.api.binding import BindingError
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference


class ParameterRequired(ApiChange):
    kind = "parameter-required"
    template = "{name} now requires {parameter}"
    aspect = "required"
    when = "omitted"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or call.alignment is None or call.is_stub:
            return
        alignment = call.alignment
        formerly = {new: old for old, new in alignment.renamed.items()}
        # An old function with a star may have needed the argument all along.
        had_star = binding.has_star(alignment.old, "*") or binding.has_star(alignment.old, "**")
        for name, now in alignment.after.items():
            was = alignment.before.get(formerly.get(name, name))
            if now.default is None and (was is None or was.default is not None):
                is_stored = was is not None or not had_star
                yield cls.of_call(symbol, name, alignment.new_position(name), is_stored=is_stored)

    def affects(self, reference: Reference) -> Match | None:
        call = self.symbol.call
        assert call
        # A renamed keyword leaves its successor out, too, and that is one change.
        if any(error.problem == "unknown" for error in call.new_errors):
            return None
        if BindingError("missing", self.parameter) not in call.new_errors:
            return None
        return call.refusal(f"`{self.parameter}` is not passed")
