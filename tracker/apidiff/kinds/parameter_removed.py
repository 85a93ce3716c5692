"""A function no longer takes a keyword, also one that went through `**kwargs` or a decorator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from tracker.apidiff import keywords
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


@dataclass
class ParameterRemoved(ApiChange):
    kind = "parameter-removed"
    template = "{name} no longer takes {parameter}"
    aspect = "parameter"
    when = "passed"
    affects_settings = True

    # None where only its position is asked about.
    keyword: keywords.LostKeyword | None = None

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None:
            return
        if call.reference is None:
            yield from cls._for_the_history(symbol, call)
            return
        for keyword in keywords.lost(call):
            if keyword.after.status != "ignored":
                change = cls.of_call(symbol, keyword.name, deciding=keyword.before.decided_in)
                change.keyword = keyword
                yield change
        if call.alignment:
            yield from cls._passed_by_position(symbol, call, call.alignment.old_slots)

    @classmethod
    def _for_the_history(cls, symbol: Symbol, call: CallPair) -> Iterator[Self]:
        if call.old.declaration.is_class and call.is_stub:
            return  # Its constructor is our guess from the annotations, which count as names.
        lost = {keyword.name: keyword for keyword in keywords.lost(call)}
        for name in keywords.named(call):
            position = _lost_position(call, name)
            if name not in lost:
                if call.alignment and call.alignment.is_dropped(name):
                    # A decorator knows the word, and may still take it.
                    yield cls.of_call(symbol, name, position, doubt=Doubt.PARTIAL_SOURCES)
            elif lost[name].after.status == "refused":
                yield cls.of_call(symbol, name, position)
            elif lost[name].after.status == "unknown":
                is_gone = not _takes_any_field(call) and not _is_still_known(call, lost[name])
                yield cls.of_call(symbol, name, doubt=Doubt.INFERRED, is_stored=is_gone)

    @classmethod
    def _passed_by_position(cls, symbol: Symbol, call: CallPair, slots: list[str]) -> Iterator[Self]:
        """Only the first counts, since all arguments after it shift."""
        for name in slots[: call.arguments(call.old).positional]:
            if call.alignment and call.alignment.lost_position(name) is not None:
                if call.alignment.is_dropped(name):
                    yield cls.of_call(symbol, name, slots.index(name))
                return

    def affects(self, reference: Reference) -> Match | None:
        call, keyword = self.symbol.call, self.keyword
        assert call and self.parameter
        if keyword is None:
            return call.at_position(self.parameter, self.position)
        passed, deciding = f"`{keyword.name}` is passed", keyword.after.decided_in
        if keyword.after.status == "refused" and not call.new_api.keywords.is_wrapped(deciding):
            is_stub = call.is_stub or deciding.module in call.new_api.namespace.stubs
            if not is_stub or not _is_still_known(call, keyword):
                return Match(passed)
        if not _is_still_known(call, keyword):
            return Match(f"{passed}, and the new version never mentions it", Doubt.INFERRED)
        doubt = Doubt.PARTIAL_SOURCES if keyword.name in keywords.named(call) else Doubt.SUSPECTED
        return Match(f"{passed}; other code may still take it", doubt)


def _lost_position(call: CallPair, name: str) -> int | None:
    if call.alignment is None or not call.alignment.is_dropped(name):
        return None
    return call.alignment.lost_position(name)


def _takes_any_field(call: CallPair) -> bool:
    """Whether it is a dataclass whose base lets it take more than its fields."""
    return any("__init_subclass__" in base.members for base in call.new_api.ancestry(call.new.declaration))


def _is_still_known(call: CallPair, keyword: keywords.LostKeyword) -> bool:
    return call.new_api.still_defines(keyword.before.decided_in.module, keyword.name)
