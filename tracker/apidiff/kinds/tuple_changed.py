"""A function returns a tuple of another length, or no tuple any more."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import bodies, returns
from tracker.apidiff.api.routes import Callee
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference

_ONE_VALUE = "one value"


class TupleChanged(ApiChange):
    kind = "tuple-changed"
    template = "{name} now returns {new_text}"
    aspect = "result"
    when = "called"
    is_reversible = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or not call.has_bodies or (call.reference and not call.reference.taken_apart):
            return
        was, now = _shapes(call.old_api, call.old), _shapes(call.new_api, call.new)
        if not was or not now or min(was) < returns.SOME_TUPLE:
            return
        if now == {returns.NO_TUPLE}:
            yield cls.of_call(symbol, new=_ONE_VALUE, doubt=Doubt.INFERRED)
        elif min(now) >= 0 and not was <= now:
            is_stored = returns.SOME_TUPLE not in was and was.isdisjoint(now)
            yield cls.of_call(symbol, new=f"{min(now)} values", is_stored=is_stored)

    def affects(self, reference: Reference) -> Match | None:
        call, parts = self.symbol.call, reference.taken_apart
        assert call
        if self.new == _ONE_VALUE:
            return Match("its result is taken apart as a tuple", Doubt.INFERRED)
        used_to_fit = not _shapes(call.old_api, call.old).isdisjoint((parts, returns.SOME_TUPLE))
        if parts > 0 and used_to_fit and parts not in _shapes(call.new_api, call.new):
            return Match(f"its result is unpacked into {parts}")
        return None


def _shapes(api: Api, callee: Callee) -> set[int]:
    body = bodies.node(api.namespace, callee.declaration)
    return returns.shapes(body) if isinstance(body, bodies.FunctionNode) else set()
