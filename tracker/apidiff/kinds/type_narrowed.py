"""A parameter is declared as a subclass of the class that it used to take."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import routes
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import Callee, ResolvedObject
from tracker.apidiff.api.version import Api
from tracker.apidiff.calls import CallPair
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class TypeNarrowed(ApiChange):
    kind = "type-narrowed"
    template = "{name} now expects a {new} where it took a {old}"
    aspect = "parameter"
    when = "called"
    is_reversible = False

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        call = symbol.working_call
        if call is None or call.old.function.types == call.new.function.types:
            return
        for parameter, given in _given(call):
            before = _declared(call.old_api, call.old, parameter)
            expected = _declared(call.new_api, call.new, parameter)
            if not expected or [new.name for new in expected] == [old.name for old in before]:
                continue
            if all(_is_base(call.new_api, given, subclass) for subclass in expected):
                # Most annotations are narrowed only to say what was always needed.
                doubt = Doubt.INFERRED if call.reference else Doubt.SUSPECTED
                yield cls.of_call(symbol, parameter, old=given.name, new=expected[0].name, doubt=doubt)

    def affects(self, reference: Reference) -> Match | None:
        return Match(f"`{self.parameter}` is a `{self.old}`", Doubt.INFERRED)


def _given(call: CallPair) -> Iterator[tuple[str, Declaration]]:
    """Each parameter with the class of its argument. For the history, with its declared classes."""
    if call.reference is None:
        for parameter, _ in call.old.function.types:
            for declared in _declared(call.old_api, call.old, parameter):
                yield parameter, declared
        return
    for parameter, route in call.by_parameter(call.old, call.reference.objects).items():
        match call.new_api.values(routes.steps(route)):
            case (ResolvedObject(given, instance=True, exact=True),):
                yield parameter, given


def _declared(api: Api, callee: Callee, parameter: str) -> list[Declaration]:
    types = dict(callee.function.types).get(parameter, ())
    return [instance.declaration for instance in api.inference.instances(callee.declaration.module, types)]


def _is_base(api: Api, base: Declaration, subclass: Declaration) -> bool:
    return any(ancestor.place == base.place for ancestor in api.ancestry(subclass)[1:])
