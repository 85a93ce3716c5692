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
        text = _excerpt(part, other[number] if comparable else None)
        if not comparable and not failed(other):
            text += f" ({part['dtype']}, shape {part['shape']})"
        shown.append(text)
    return printable(" and ".join(shown[:4]))


def _excerpt(part: dict[str, Any], counterpart: dict[str, Any] | None) -> str:
    """A long array is shown from the first place at which it differs from its counterpart."""
    values, first = part["values"], 0
    if counterpart and len(values) > _SHOWN:
        first = next(iter(_unequal(part, counterpart)), 0)
    items = [f"{value:.6g}" for value in values[first : first + _SHOWN]]
    is_scalar = not part["shape"] and len(values) <= 1
    if is_scalar:
        return items[0] if items else "None"
    if first:
        items.insert(0, "…")
    if len(values) > first + _SHOWN:
        items.append("…")
    return f"[{', '.join(items)}]"
