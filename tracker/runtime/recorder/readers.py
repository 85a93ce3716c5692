"""The values that are read with no framework's help."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Sequence
from typing import Any

from .sketches import LARGE, PARTS, Sketch, digest, is_float, layout, of_numbers, weights
from .tape import Seen, Tape

# More than this of a list, or of an array that may lie on disk, is not read.
_MOST_ITEMS, _MOST_ELEMENTS = 100_000, 50_000_000


class _Reader:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape

    def see(self, thing: Any) -> Seen:
        return Seen(self.tape.value(self.sketch(thing)), thing)

    def sketch(self, thing: Any) -> Sketch:
        raise NotImplementedError


class Plain(_Reader):
    """Reads a float, and a list of numbers."""

    def accepts(self, thing: Any) -> bool:
        if type(thing) is list:
            return bool(thing) and all(type(item) in (int, float) for item in thing[:_MOST_ITEMS])
        return type(thing) is float

    def sketch(self, thing: Any) -> Sketch:
        if type(thing) is float:
            return of_numbers([thing], "float", ())
        dtype = "int" if all(type(item) is int for item in thing[:_MOST_ITEMS]) else "float"
        return of_numbers(thing[:_MOST_ITEMS], dtype, (len(thing),))

    def elements(self, thing: Any, start: int, stop: int) -> Sequence[float]:
        return ([thing] if type(thing) is float else thing[:_MOST_ITEMS])[start:stop]


class Arrays(_Reader):
    """Reads NumPy's arrays, and those of other libraries that turn into them."""

    def accepts(self, thing: Any) -> bool:
        kind = type(thing)
        return "numpy" in sys.modules and all(hasattr(kind, name) for name in ("__array__", "dtype", "shape"))

    def sketch(self, thing: Any) -> Sketch:
        dtype, shape = str(thing.dtype), tuple(map(int, thing.shape))
        if math.prod(shape) > _MOST_ELEMENTS or not re.search("int|float|complex|bool", dtype):
            return Sketch(dtype, shape)
        numpy, flat = sys.modules["numpy"], self._flat(thing)
        if flat.size <= PARTS:
            return of_numbers(flat.tolist(), dtype, shape)
        rows, width = layout(flat.size)
        exact, is_odd = digest(flat), ~(numpy.abs(flat) < LARGE) & is_float(dtype)
        large = flat[is_odd]
        padded = numpy.zeros(PARTS * rows * width)
        padded[: flat.size] = flat
        padded[: flat.size][is_odd] = numpy.nan_to_num(numpy.sign(large) * numpy.log(abs(large)), 0, 0, 0, 0)
        sums = padded.reshape(PARTS, rows, width) @ weights(width, 0) @ weights(rows, 1)
        norms = numpy.linalg.norm(padded.reshape(PARTS, -1), axis=1)
        odd = digest(numpy.packbits([is_odd, numpy.isfinite(flat)])) if is_odd.any() else ""
        return Sketch(dtype, shape, sums.tolist(), norms.tolist(), exact, odd)

    def elements(self, thing: Any, start: int, stop: int) -> Sequence[float]:
        return list(self._flat(thing)[start:stop])

    def _flat(self, thing: Any) -> Any:
        found = sys.modules["numpy"].asarray(thing)
        return found.astype("complex128" if found.dtype.kind == "c" else "float64").ravel().view("float64")
