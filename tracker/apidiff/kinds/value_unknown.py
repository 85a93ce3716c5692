"""A word that is passed as a string, and that only the old version's code knows."""

import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import bodies
from tracker.apidiff.api.distribution import OPTION, Distribution
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class ValueUnknown(ApiChange):
    kind = "value-unknown"
    template = "{name} no longer knows the value {old}"
    aspect = "parameter"
    when = "called"
    is_about_a_value = True

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        """Only a call tells which parameter a word belongs to, so the history has none."""
        call = symbol.working_call
        if call is None or call.packages is None:
            return
        for parameter, literal in call.passed(call.old).items():
            word = re.fullmatch(f"'({OPTION})'", literal or "")
            if word and _is_lost_option(word[1], *call.packages):
                yield cls.of_call(symbol, parameter, old=literal)

    def affects(self, reference: Reference) -> Match | None:
        return Match(f"`{self.parameter}` is `{self.old}`", Doubt.INFERRED)


def _is_lost_option(word: str, old: Distribution, new: Distribution) -> bool:
    if word not in old.strings or word in new.strings:
        return False
    return any(bodies.selects_by(old.tree(path), word) for path in old.search(word, r"""["']{}["']"""))
