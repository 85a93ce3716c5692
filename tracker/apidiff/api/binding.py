"""Whether a signature accepts a call, and which parameter each argument goes to."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tracker.apidiff.api.definitions import Function, Parameter

Signature = tuple[Parameter, ...]


class CallShape(NamedTuple):
    positional: int
    keywords: tuple[str, ...]
    # Whether `*args` or `**kwargs` may add more.
    unpacks: bool = False


class BindingError(NamedTuple):
    problem: Literal["position", "unknown", "positional-only", "missing"]
    # None where there are too many positional arguments.
    parameter: str | None
    position: int = 0


def slots(signature: Signature) -> list[str]:
    """The parameters that take positional arguments, in order."""
    return [parameter.name for parameter in signature if parameter.kind in ("positional", "either")]


def takes_by_name(signature: Signature, keyword: str) -> bool:
    return any(p.name == keyword and p.kind in ("either", "keyword") for p in signature)


def has_star(signature: Signature, star: Literal["*", "**"]) -> bool:
    return any(parameter.kind == star for parameter in signature)


def errors(function: Function, call: CallShape) -> list[BindingError]:
    """Why the overload that fits best does not accept the call. Empty where it does."""
    by_overload = [list(_errors(signature, call)) for signature in function.signatures]
    return min(by_overload, key=len, default=[])


def _errors(signature: Signature, call: CallShape) -> Iterator[BindingError]:
    places = slots(signature)
    filled = places[: call.positional]
    if call.positional > len(places) and not has_star(signature, "*"):
        yield BindingError("position", None, len(places))
    for keyword in call.keywords:
        if takes_by_name(signature, keyword):
            if keyword in filled:
                yield BindingError("position", keyword, places.index(keyword))
        elif not has_star(signature, "**"):
            yield BindingError("positional-only" if keyword in places else "unknown", keyword)
    if call.unpacks:
        return
    for parameter in signature:
        is_required = parameter.default is None and parameter.kind not in ("*", "**")
        if is_required and parameter.name not in (*filled, *call.keywords):
            yield BindingError("missing", parameter.name)
