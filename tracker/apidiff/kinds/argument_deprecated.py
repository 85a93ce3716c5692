"""A parameter, or some of its values, is deprecated: by a docstring, or by what still takes its keyword."""

import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff import keywords, remarks
from tracker.apidiff.api.announcements import TO_COME
from tracker.apidiff.api.docstrings import Note
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.remarked import Remarked
from tracker.apidiff.remarks import Condition
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt
from tracker.notes import markup

# Words that limit a note to some arguments, which the call does not show.
_SOME = re.compile(r"(?i)\b(?:passing|support for|using|when|if|with|non-\w+|callables?|values|dtypes?)\b")


class ArgumentDeprecated(Remarked):
    kind = "argument-deprecated"
    template = "A use of {subject} is deprecated"
    quoting = "{subject} is deprecated: {quote}"
    effect = None
    aspect = "parameter"

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None:
            return
        for note in call.new_notes:
            if note.directive == "deprecated" and note.parameters:
                for condition in _conditions(call, note):
                    doubt = Doubt.RARELY_MATTERS if _is_vague(call, note, condition) else Doubt.INFERRED
                    yield from cls.where(symbol, note.text, [condition], doubt)
        for keyword in keywords.named(call):
            if warning := keywords.interception(call, keyword):
                change = cls.of_call(symbol, keyword)
                change.condition, change.quote = Condition("passed", keyword), remarks.quotable(warning)
                yield change


def _conditions(call: CallPair, note: Note) -> list[Condition]:
    """The first sentence says what is deprecated. That is seldom the default."""
    opening = "".join(markup.sentences(note.text)[:1])
    conditions = remarks.conditions(opening, call, note.parameters)
    if "default" in opening and TO_COME.search(opening):
        return conditions
    passed = [condition for condition in conditions if condition.when == "passed"]
    return passed or [Condition("passed", name) for name in note.parameters]


def _is_vague(call: CallPair, note: Note, condition: Condition) -> bool:
    """A required parameter is never deprecated as a whole."""
    is_optional = any(p.name == condition.parameter and p.default for p in call.new.function.parameters)
    is_limited = not is_optional or _SOME.search(note.text[:80]) is not None
    return condition.when == "passed" and not condition.value and is_limited
