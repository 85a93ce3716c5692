"""How far apart two values are, as a share of their size."""

import math
from collections.abc import Mapping

from tracker.runtime.scripts.traces import Value

_PRECISIONS = {"bfloat16": 4e-3, "float16": 5e-4, "complex32": 5e-4, "float8": 0.1}


def precision(value: Value) -> float:
    """What one rounding costs. A wider type may hold what was computed in float32."""
    return next((cost for name, cost in _PRECISIONS.items() if value.dtype.startswith(name)), 1e-7)


def scale(value: Value) -> float:
    """The norm of an average part."""
    norms = value.parts()[1]
    return math.hypot(*norms) / math.sqrt(len(norms)) if norms else 0


def gaps(old: Value, new: Value, floor: float = 0) -> list[float]:
    """For each part. A part that is smaller than the average, or than `floor`, is measured against that."""
    (ours, our_norms), (theirs, their_norms) = old.parts(), new.parts()
    floor = max(floor, scale(old), scale(new), 1e-300)
    rows = zip(ours, theirs, our_norms, their_norms, strict=False)
    return [abs(one - other) / max(norm, other_norm, floor) for one, other, norm, other_norm in rows]


def distance(old: Value, new: Value, floor: float = 0) -> float:
    if old == new:
        return 0
    if old[:2] != new[:2]:
        return math.inf
    if not old.numbers or not new.numbers:
        return 0
    gap = max(gaps(old, new, floor))
    is_whole = not any(word in old.dtype for word in ("float", "complex"))
    if old.odd != new.odd or (is_whole and (old.digest != new.digest or gap > 1e-5)):
        return 1
    # Two versions may round the sums themselves otherwise.
    return 0 if old.digest == new.digest and gap < 1e-5 else max(gap, 1e-12)


def farthest(old: Mapping[str, Value], new: Mapping[str, Value]) -> float:
    return max((distance(old[label], new[label]) for label in old if label in new), default=0)
