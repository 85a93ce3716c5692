"""A few numbers that stand for an array, and are close where two arrays are.

An array is cut into parts. Each has a sum with weights of both signs, in which changes do not cancel and
order counts, and a norm that gives its scale. A digest tells whether two arrays are equal to the bit.
"""

from __future__ import annotations

import hashlib
import math
import random
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

PARTS = 32
_WIDTH = 256
# A float of this size counts by its logarithm, or a mask's -1e9 would drown the values beside it.
LARGE = 9999.0


class Sketch(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    # These are empty where the values cannot be read.
    sums: Sequence[float] = ()
    norms: Sequence[float] = ()
    digest: str = ""
    # Of the places of large floats, and of NaN and the infinities, which count as 0 in the sums.
    odd: str = ""


def layout(size: int) -> tuple[int, int]:
    """The rows of one part, and their width."""
    length = max(math.ceil(size / PARTS), 1)
    width = min(length, _WIDTH)
    return math.ceil(length / width), width


@lru_cache(maxsize=256)
def weights(count: int, seed: int) -> list[float]:
    """The first is 1, so that a small array is its own sketch. None is near 0."""
    draw = random.Random(seed).random
    return [1.0] + [math.copysign(0.5 + draw(), draw() - 0.5) for _ in range(count - 1)]


def digest(data: Any) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def is_float(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


def of_numbers(numbers: Sequence[float], dtype: str, shape: tuple[int, ...]) -> Sketch:
    sums, odd = [float(x) for x in numbers], []
    exact = digest(array("d", [x if x == x else 0 for x in sums]))
    for place, x in enumerate(sums if is_float(dtype) else ()):
        if not abs(x) < LARGE:
            odd.append((place, "large" if math.isfinite(x) else str(x)))
            sums[place] = math.copysign(math.log(abs(x)), x) if math.isfinite(x) else 0
    norms = [abs(x) for x in sums]
    if len(numbers) > PARTS:
        rows, width = layout(len(numbers))
        pattern = [down * across for down in weights(rows, 1) for across in weights(width, 0)]
        parts = [sums[start : start + len(pattern)] for start in range(0, PARTS * len(pattern), len(pattern))]
        sums = [sum(x * weight for x, weight in zip(part, pattern)) for part in parts]
        norms = [math.hypot(*part) for part in parts]
    return Sketch(dtype, shape, sums, norms, exact, digest(repr(odd).encode()) if odd else "")
