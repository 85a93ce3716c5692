"""A few numbers that stand for an array, and are close where two arrays are.

An array is cut into parts. Each has a sum with weights of both signs, in which changes do not cancel and
order counts, and a norm that gives its scale. A digest tells whether two arrays are equal to the bit.
"""

from __future__ import annotations

import hashlib
import math
import operator
import random
import sys
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple, Union

PARTS = 32
_WIDTH = 256
# A float of this size counts by its logarithm, or a mask's -1e9 would drown the values beside it.
LARGE = 9999.0
# How much of a text is kept.
PREVIEW = 200
# The dtype of an object whose contents cannot be read.
OPAQUE = "opaque"
# The text of such an object, if it is an array that has not been computed or loaded yet.
LAZY_ARRAY = "lazy array"

Element = Union[float, str]


class Sketch(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    # These are empty where the values cannot be read.
    sums: Sequence[float] = ()
    norms: Sequence[float] = ()
    digest: str = ""
    # A digest of where the large floats are, and NaN and the infinities, which count as 0 in the sums.
    # Where floats stand among texts, it covers the texts too.
    outliers: str = ""
    # For a reader: the start of a value that is not all numbers, and the class that holds the value.
    text: str = ""
    kind: str = ""


def layout(size: int) -> tuple[int, int]:
    """Returns how many rows one part has, and their width."""
    length = max(math.ceil(size / PARTS), 1)
    width = min(length, _WIDTH)
    return math.ceil(length / width), width


@lru_cache(maxsize=256)
def weights(count: int, seed: int) -> list[float]:
    """The first weight is 1, so that a small array is its own sketch. None is near 0."""
    draw = random.Random(seed).random
    return [1.0] + [math.copysign(0.5 + draw(), draw() - 0.5) for _ in range(count - 1)]


def digest(data: Any) -> str:
    if isinstance(data, str):
        data = data.encode(errors="replace")
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def is_float(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


def of_numbers(numbers: Sequence[float], dtype: str, shape: tuple[int, ...]) -> Sketch:
    exact = array("d", numbers)
    values, outliers = exact.tolist(), ""
    if is_float(dtype) and not sum(map(abs, values)) < LARGE:
        marks = bytearray(len(values))
        for index, value in enumerate(values):
            if not abs(value) < LARGE:
                marks[index] = 1 + math.isnan(value) + 2 * (value == math.inf) + 4 * (value == -math.inf)
                values[index] = math.copysign(math.log(abs(value)), value) if math.isfinite(value) else 0
        outliers = digest(marks) if any(marks) else ""
    sums, norms = _project(values)
    return Sketch(dtype, shape, sums, norms, digest(exact), outliers)


def of_array(given: Any, dtype: str) -> Sketch:
    """The same as `of_numbers`, for a NumPy array."""
    numpy = sys.modules["numpy"]
    flat = given.astype("complex128" if given.dtype.kind == "c" else "float64").ravel().view("float64")
    if flat.size <= PARTS:
        return of_numbers(flat.tolist(), dtype, given.shape)
    rows, width = layout(flat.size)
    padded = numpy.zeros(PARTS * rows * width)
    padded[: flat.size] = flat
    outliers = ""
    with numpy.errstate(all="ignore"):
        if is_float(dtype) and not abs(flat).max() < LARGE:
            is_outlier = ~(abs(flat) < LARGE)
            large = flat[is_outlier]
            logarithms = numpy.copysign(numpy.log(abs(large)), large)
            padded[: flat.size][is_outlier] = numpy.where(numpy.isfinite(large), logarithms, 0)
            marks = is_outlier.astype("uint8")
            marks[is_outlier] = 1 + numpy.isnan(large) + 2 * (large == math.inf) + 4 * (large == -math.inf)
            outliers = digest(marks)
        parts = padded.reshape(PARTS, -1)
        sums = parts.reshape(PARTS, rows, width) @ _weight_array(width, 0) @ _weight_array(rows, 1)
        norms = numpy.sqrt(numpy.einsum("ij,ij->i", parts, parts))
    return Sketch(dtype, given.shape, sums.tolist(), norms.tolist(), digest(flat), outliers)


@lru_cache(maxsize=256)
def _weight_array(count: int, seed: int) -> Any:
    return sys.modules["numpy"].array(weights(count, seed))


def _project(values: list[float]) -> tuple[list[float], list[float]]:
    """Returns the weighted sum and the norm of each part."""
    if len(values) <= PARTS:
        return values, list(map(abs, values))
    rows, width = layout(len(values))
    pattern = list(map(math.prod, product(weights(rows, 1), weights(width, 0))))
    sums, norms = [], []
    for start in range(0, PARTS * len(pattern), len(pattern)):
        part = values[start : start + len(pattern)]
        sums.append(sum(map(operator.mul, part, pattern)))
        norms.append(math.hypot(*part))
    return sums, norms
