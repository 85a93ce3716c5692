"""A warning of a change to come is gone, which tells that the change is made."""

import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff import remarks
from tracker.apidiff.api.announcements import TO_COME, Announcement
from tracker.apidiff.api.routes import ITEM
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.remarked import Remarked
from tracker.apidiff.remarks import ANY_CALL, Condition
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt


class WarningExpired(Remarked):
    kind = "warning-expired"
    template = "{subject} no longer warns of an upcoming change, which has probably taken effect"
    quoting = "{subject} changes as announced: {quote}"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or call.packages is None:
            return
        for announcement in call.expired:
            if not call.is_newly_refused:
                condition, doubt = _weighed(symbol, call, announcement)
                yield from cls.where(symbol, announcement.text, [condition], doubt)
        if call.is_stub:
            yield from cls._in_docstring(symbol, call)

    @classmethod
    def _in_docstring(cls, symbol: Symbol, call: CallPair) -> Iterator[Self]:
        """Compiled code shows its warnings nowhere else."""
        before, after = call.docstrings
        noted = {note.parameters for note in after.notes}
        for note in before.notes:
            if after.entries and TO_COME.search(note.text) and note.parameters not in noted:
                conditions = remarks.conditions(note.text, call, note.parameters)
                yield from cls.where(symbol, note.text, conditions)


def _weighed(symbol: Symbol, call: CallPair, announcement: Announcement) -> tuple[Condition, Doubt]:
    """A test of a parameter that the text does not name is mostly one that every usual call passes."""
    words = re.findall(r"\w+", announcement.text)
    parameters = [name.removeprefix("self.") for name in announcement.parameters]
    named = [name for name in parameters if name in words]
    passed = call.passed(call.old)
    doubt = Doubt.INFERRED
    if not announcement.is_certain:
        is_singled_out = any(name in passed or "default" in words for name in named)
        # What is said of chained calls concerns an item, and not an object that a variable holds.
        is_ruled_out = "chained" in words and symbol.route[-2:-1] != (ITEM,)
        is_ruled_out |= remarks.concerns_few(announcement.text)
        doubt = Doubt.DEPENDS_ON_DATA if is_singled_out and not is_ruled_out else Doubt.RARELY_MATTERS
    if not parameters:
        return ANY_CALL, doubt
    parameter = (named or parameters)[-1]
    if parameter in passed:
        return Condition("passed", parameter, passed[parameter]), doubt
    return Condition("omitted", parameter), doubt
