"""Readers for the values that need no framework's help."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .sketches import LARGE, PARTS, Sketch, digest, is_float, layout, of_numbers, weights
from .writer import Recorded, TraceWriter

# More than this of a list, or of an array that may lie on disk, is not read.
_MOST_ITEMS, _MOST_ELEMENTS = 100_000, 50_000_000


@dataclass
class NumberReader:
    """Reads a float, and a list of numbers."""

    writer: TraceWriter

    def accepts(self, value: Any) -> bool:
        if type(value) is list:
            return bool(value) and set(map(type, value[:_MOST_ITEMS])) <= {int, float}
        return type(value) is float

    def record(self, value: Any) -> Recorded:
        if type(value) is float:
            return self.writer.write_value(of_numbers([value], "float", ()), value)
        numbers = value[:_MOST_ITEMS]
        dtype = "float" if float in map(type, numbers) else "int"
        return self.writer.write_value(of_numbers(numbers, dtype, (len(value),)), value)

    def elements(self, value: Any, start: int, stop: int) -> Sequence[float]:
        numbers = [value] if type(value) is float else value[:_MOST_ITEMS]
        return numbers[start:stop]


@dataclass
class ArrayReader:
    """Reads NumPy's arrays, and those of other libraries that turn into them."""

    writer: TraceWriter

    def accepts(self, value: Any) -> bool:
        kind = type(value)
        return "numpy" in sys.modules and all(hasattr(kind, name) for name in ("__array__", "dtype", "shape"))

    def record(self, value: Any) -> Recorded:
        return self.writer.write_value(self._sketch(value), value)

    def elements(self, value: Any, start: int, stop: int) -> Sequence[float]:
        return list(self._flat(value)[start:stop])

    def _flat(self, value: Any) -> Any:
        array = sys.modules["numpy"].asarray(value)
        widest = "complex128" if array.dtype.kind == "c" else "float64"
        return array.astype(widest).ravel().view("float64")

    def _sketch(self, value: Any) -> Sketch:
        dtype, shape = str(value.dtype), tuple(map(int, value.shape))
        if math.prod(shape) > _MOST_ELEMENTS or not re.search("int|float|complex|bool", dtype):
            return Sketch(dtype, shape)
        numpy, flat = sys.modules["numpy"], self._flat(value)
        if flat.size <= PARTS:
            return of_numbers(flat.tolist(), dtype, shape)
        rows, width = layout(flat.size)
        padded = numpy.zeros(PARTS * rows * width)
        padded[: flat.size] = flat
        is_outlier = ~(numpy.abs(flat) < LARGE)
        outliers = ""
        if is_float(dtype) and is_outlier.any():
            large = flat[is_outlier]
            logarithms = numpy.sign(large) * numpy.log(abs(large))
            padded[: flat.size][is_outlier] = numpy.nan_to_num(logarithms, nan=0, posinf=0, neginf=0)
            outliers = digest(numpy.packbits([is_outlier, numpy.isfinite(flat)]))
        sums = padded.reshape(PARTS, rows, width) @ weights(width, 0) @ weights(rows, 1)
        norms = numpy.linalg.norm(padded.reshape(PARTS, -1), axis=1)
        return Sketch(dtype, shape, sums.tolist(), norms.tolist(), digest(flat), outliers)
