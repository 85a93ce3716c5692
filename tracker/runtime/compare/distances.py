"""How far apart two values are, as a share of their size."""

import math
from collections.abc import Mapping

from tracker.runtime.compare.traces import TracedValue
from tracker.runtime.recorder.sketches import is_float

_PRECISIONS = {"bfloat16": 4e-3, "float16": 5e-4, "complex32": 5e-4, "float8": 0.1}


def precision(value: TracedValue) -> float:
    """Returns what one rounding costs. A wider type may hold what was computed in float32."""
    for dtype, cost in _PRECISIONS.items():
        if value.dtype.startswith(dtype):
            return cost
    return 1e-7


def scale(value: TracedValue) -> float:
    """Returns the norm of an average part."""
    norms = value.norms
    return math.hypot(*norms) / math.sqrt(len(norms) or 1)


def part_distances(old: TracedValue, new: TracedValue, floor: float = 0) -> list[float]:
    """A part that is smaller than the average, or than `floor`, is measured against that."""
    floor = max(floor, scale(old), scale(new), 1e-300)
    distances = []
    for old_sum, new_sum, old_norm, new_norm in zip(old.sums, new.sums, old.norms, new.norms, strict=False):
        distances.append(abs(old_sum - new_sum) / max(old_norm, new_norm, floor))
    return distances


def distance(old: TracedValue, new: TracedValue, floor: float = 0) -> float:
    if old == new:
        return 0
    if not old.has_type_of(new):
        return math.inf
    if not old.numbers or not new.numbers:
        return 0
    if old.outliers != new.outliers:
        return 1
    largest = max(part_distances(old, new, floor))
    # Two versions may round the sums themselves otherwise.
    if old.digest == new.digest and largest < 1e-5:
        return 0
    return max(largest, 1e-12) if is_float(old.dtype) else 1


def by_label(old: Mapping[str, TracedValue], new: Mapping[str, TracedValue]) -> dict[str, float]:
    return {label: distance(old[label], new[label]) for label in old if label in new}


def farthest(old: Mapping[str, TracedValue], new: Mapping[str, TracedValue]) -> float:
    return max(by_label(old, new).values(), default=0)
