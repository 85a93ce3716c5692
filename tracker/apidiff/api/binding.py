"""Whether a signature accepts a call, and which parameter each argument goes to."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.signatures import Difference, Signature


class Call(NamedTuple):
    positional: int
    keywords: tuple[str, ...]
    # Whether `*args` or `**kwargs` may add more.
    unpacks: bool = False


def slots(signature: Signature) -> list[str]:
    return [parameter.name for parameter in signature if parameter.kind in ("positional", "either")]


def takes_by_name(signature: Signature, keyword: str) -> bool:
    return any(p.name == keyword and p.kind in ("either", "keyword") for p in signature)


def refusals(function: Function, call: Call) -> list[Difference]:
    """Why the overload that fits best does not accept the call. Empty where it does."""
    return min((list(_refusals(signature, call)) for signature in function.signatures), key=len, default=[])


def _refusals(signature: Signature, call: Call) -> Iterator[Difference]:
    kinds, places = {parameter.kind for parameter in signature}, slots(signature)
    filled = places[: call.positional]
    if call.positional > len(places) and "*" not in kinds:
        yield Difference("parameter-moved", position=len(places))
    unknown = [keyword for keyword in call.keywords if not takes_by_name(signature, keyword)]
    for keyword in call.keywords:
        if keyword in unknown and "**" not in kinds:
            yield Difference("parameter-by-position" if keyword in places else "parameter-removed", keyword)
        elif keyword not in unknown and keyword in filled:
            yield Difference("parameter-moved", keyword, places.index(keyword))
    for parameter in () if call.unpacks else signature:
        needed = parameter.default is None and parameter.kind not in ("*", "**")
        if needed and parameter.name not in (*filled, *call.keywords):
            yield Difference("parameter-required", parameter.name)
