"""Whether two results differ by more than rounding, and how to show them."""

import math
from typing import Any

from tracker.model.comparisons import What
from tracker.util.text import printable

# Either the arrays of a result, as an adapter describes them, or {"error": the exception's name}.
Result = Any

_SHOWN_VALUES, _SHOWN_ARRAYS = 6, 4


def failed(result: Result) -> bool:
    return isinstance(result, dict)


def _first_mismatch(old: dict[str, Any], new: dict[str, Any]) -> int | None:
    """Returns the first index at which two arrays of one shape differ."""
    scale = max(map(abs, filter(math.isfinite, old["values"])), default=0)
    tolerance = old["tolerance"]
    for index, (left, right) in enumerate(zip(old["values"], new["values"], strict=False)):
        if math.isnan(left) and math.isnan(right):
            continue
        if not math.isclose(left, right, rel_tol=tolerance, abs_tol=tolerance * max(scale, 0.01)):
            return index
    return None


def _same_values(old: Result, new: Result) -> bool:
    return all(index is None for index in map(_first_mismatch, old, new))


def _types(result: Result) -> list[tuple[str, list[int]]]:
    return [(array["dtype"], array["shape"]) for array in result]


def difference(old: Result, new: Result, aspect: str) -> What | None:
    if failed(old):
        return None  # A call that only the new version accepts breaks nobody.
    if failed(new):
        return "run-error"
    same_types = _types(old) == _types(new)
    if same_types and _same_values(old, new):
        return None
    if aspect == "gradient":
        return "run-gradient"
    return "run-value" if same_types else "run-dtype"


def agree(first: Result, second: Result) -> bool:
    return failed(first) == failed(second) and difference(first, second, "value") is None


def near(result: Result, control: Result) -> bool:
    """Whether the same call in higher precision gives the same numbers, where it can be made at all."""
    return failed(result) or failed(control) or _same_values(result, control)


def show(result: Result, other: Result) -> str:
    """Returns enough of a result to see how it differs from `other`."""
    if failed(result):
        return printable(result["error"])
    texts = []
    for number, array in enumerate(result[:_SHOWN_ARRAYS]):
        if failed(other):
            texts.append(_excerpt(array))
        elif _types(result) != _types(other):
            texts.append(f"{_excerpt(array)} ({array['dtype']}, shape {array['shape']})")
        elif len(array["values"]) > _SHOWN_VALUES:
            texts.append(_excerpt(array, _first_mismatch(array, other[number]) or 0))
        else:
            texts.append(_excerpt(array))
    return printable(" and ".join(texts))


def _excerpt(array: dict[str, Any], start: int = 0) -> str:
    values = array["values"]
    items = [f"{value:.6g}" for value in values[start : start + _SHOWN_VALUES]]
    if not array["shape"] and len(values) <= 1:
        return "".join(items) or "None"
    if start:
        items.insert(0, "…")
    if len(values) > start + _SHOWN_VALUES:
        items.append("…")
    return f"[{', '.join(items)}]"
