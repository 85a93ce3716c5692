"""What the kinds share that rest on the maintainers' own words, and concern the calls that those speak of."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

from tracker.apidiff import defaults, remarks
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.remarks import ANY_CALL, Condition
from tracker.apidiff.symbol import Symbol
from tracker.model.changes import Aspect, Effect
from tracker.model.comparisons import Fact
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.notes import markup


@dataclass
class Remarked(ApiChange):
    effect: ClassVar[Effect | None] = "silent"
    aspect: ClassVar[Aspect | None] = "behaviour"
    when = "called"
    is_reversible = False
    # The title where the words are at hand, which `{quote}` stands for. `template` is for where they are not.
    quoting: ClassVar[str]

    condition: Condition = ANY_CALL

    @classmethod
    def where(
        cls, symbol: Symbol, text: str, conditions: Iterable[Condition], doubt: Doubt | None = Doubt.INFERRED
    ) -> Iterator[Self]:
        """One change for each condition, unless its parameter is gone, which other kinds tell."""
        call = symbol.call
        assert call
        for condition in conditions:
            parameter = condition.parameter
            if parameter is None or call.keeps(parameter):
                position = call.position(parameter)
                change = cls.of_call(symbol, parameter, position, old=condition.value, doubt=doubt)
                change.condition, change.quote = condition, remarks.quotable(text)
                yield change

    @classmethod
    def title(cls, fact: Fact) -> str:
        name = fact.names[0]
        subject = f"`{name}({fact.parameter}=)`" if fact.parameter else f"`{name}`"
        if fact.quote:
            return cls.quoting.format(subject=subject, quote=markup.sentences(fact.quote)[0].rstrip("."))
        return cls.template.format(subject=subject)

    def affects(self, reference: Reference) -> Match | None:
        if self.symbol.call is None:
            return Match("it is used here", self.doubt)
        match = self.condition.match(self.symbol.call)
        return match and match._replace(doubt=match.doubt or self.doubt)

    def advice(self) -> str | None:
        return self.quotation()

    @cached_property
    def fact(self) -> Fact:
        return super().fact.model_copy(update={"when": self.condition.when})


def joined(changes: list[ApiChange]) -> list[ApiChange]:
    """A remark on a default that the signatures show to differ is that change, and bears it out."""
    by_parameter = {change.parameter: change for change in changes if change.kind == "default-changed"}
    kept = []
    for change in changes:
        default = by_parameter.get(change.parameter)
        if default and isinstance(change, Remarked) and change.condition.when == "omitted":
            default.quote, default.doubt = default.quote or change.quote, Doubt.INFERRED
            if default.old and defaults.is_placeholder(default.old):
                stated = remarks.values_of(change.quote or "", change.parameter or "")
                default.old = next((value for value in stated if value != default.new), default.old)
        else:
            kept.append(change)
    return kept
