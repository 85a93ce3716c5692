"""Whether two results differ by more than rounding, and how to show them."""

import math
from typing import Any

from tracker.model.comparisons import What
from tracker.util.text import printable

# Either the parts of a result, as an adapter describes them, or {"error": the exception's name}.
Result = Any

_SHOWN = 6


def failed(result: Result) -> bool:
    return isinstance(result, dict)


def _unequal(old: dict[str, Any], new: dict[str, Any]) -> list[int]:
    """The places at which two arrays of one shape differ."""
    scale = max((abs(value) for value in old["values"] if math.isfinite(value)), default=0)
    tolerance = old["tolerance"]
    return [
        place
        for place, (a, b) in enumerate(zip(old["values"], new["values"], strict=False))
        if not (
            a == b
            or (a != a and b != b)
            or math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance * max(scale, 0.01))
        )
    ]


def _form(result: Result) -> list[tuple[str, list[int]]]:
    return [(part["dtype"], part["shape"]) for part in result]


def difference(old: Result, new: Result, aspect: str) -> What | None:
    """A call that only the new version accepts breaks nobody."""
    if failed(old):
        return None
    if failed(new):
        return "run-error"
    if _form(old) != _form(new):
        return "run-gradient" if aspect == "gradient" else "run-dtype"
    if any(_unequal(a, b) for a, b in zip(old, new, strict=True)):
        return "run-gradient" if aspect == "gradient" else "run-value"
    return None


def agree(first: Result, second: Result) -> bool:
    return failed(first) == failed(second) and difference(first, second, "value") is None


def near(result: Result, control: Result) -> bool:
    """Whether the same call in higher precision gives the same numbers, where it can be made at all."""
    return (
        failed(result)
        or failed(control)
        or not any(_unequal(a, b) for a, b in zip(result, control, strict=False))
    )


def show(result: Result, other: Result) -> str:
    """With enough of it to see how it differs from `other`."""
    if failed(result):
        return printable(result["error"])
    comparable = not failed(other) and _form(result) == _form(other)
    shown = []
    for number, part in enumerate(result):
        values = part["values"]
        first = next(iter(_unequal(part, other[number])), 0) if comparable and len(values) > _SHOWN else 0
        text = ", ".join(f"{value:.6g}" for value in values[first : first + _SHOWN])
        text = (
            f"[{'…, ' * bool(first)}{text}{', …' * (len(values) > first + _SHOWN)}]"
            if part["shape"] or values[1:]
            else text
        )
        form = "" if comparable or failed(other) else f" ({part['dtype']}, shape {part['shape']})"
        shown.append((text or "None") + form)
    return printable(" and ".join(shown[:4]))
