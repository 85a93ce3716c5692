"""A parameter, or some of its values, is deprecated: by a docstring, or by what still takes its keyword."""

import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff import keywords, remarks
from tracker.apidiff.kinds.remarked import Remarked
from tracker.apidiff.remarks import Condition
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt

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
            if note.directive != "deprecated":
                continue
            for condition in remarks.conditions(note.text, call.old.function, note.parameters):
                is_vague = condition.when == "passed" and not condition.value and _SOME.search(note.text[:80])
                if condition.parameter:
                    doubt = Doubt.RARELY_MATTERS if is_vague else Doubt.INFERRED
                    yield from cls.where(symbol, note.text, [condition], doubt)
        for keyword in keywords.named(call):
            if warning := keywords.interception(call, keyword):
                change = cls.of_call(symbol, keyword)
                change.condition, change.quote = Condition("passed", keyword), remarks.quotable(warning)
                yield change
