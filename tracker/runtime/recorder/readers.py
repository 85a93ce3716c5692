"""Makes the sketch of any value that needs no framework's help."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from . import objects
from .objects import MOST_ITEMS, Outline
from .sketches import LAZY_ARRAY, OPAQUE, PARTS, PREVIEW, Element, Sketch, digest, of_array, of_numbers
from .writer import Recorded, TraceWriter

# More than this of an array, which may lie on disk, is not read.
_MOST_ELEMENTS = 50_000_000
_DEEPEST, _MOST_NESTED_ELEMENTS = 6, 2000


class ValueReader:
    def __init__(self, writer: TraceWriter) -> None:
        self.writer = writer
        self.inspector = writer.inspector

    def accepts(self, value: Any) -> bool:
        return True

    def record(self, value: Any) -> Recorded:
        try:
            sketch = self._sketch(value)
        except Exception:  # Such as a placeholder, which stands for an array while a compiler traces.
            sketch = None
        return self.writer.write_value(sketch or Sketch(OPAQUE, (), kind=type(value).__name__), value)

    def elements(self, value: Any, start: int, stop: int) -> Sequence[Element]:
        if type(value) is Outline:
            return list(value.keys)
        return list(islice(self._leaves(value, _DEEPEST, stop), start, stop))

    def _sketch(self, value: Any) -> Sketch | None:
        kind = type(value).__name__
        if type(value) is Outline:
            keys = " ".join(value.keys)
            return Sketch(
                "keys", value.shape, digest=digest(keys), text=keys[:PREVIEW], kind=value.class_name
            )
        category = self.inspector.category(value)
        if category in (objects.ARRAY, objects.TABLE):
            return self._of_array(value)
        if category == objects.OTHER:
            return None
        shape: tuple[int, ...] = ()
        if category == objects.SEQUENCE:
            value = self.inspector.sequence(value)
            shape = (len(value),)
            if len(classes := set(map(type, value))) == 1:
                kind += f" of {classes.pop().__name__}"
        return self._of_leaves(value, shape)._replace(kind=kind)

    def _of_array(self, value: Any) -> Sketch | None:
        if objects.is_lazy(value):
            return Sketch(OPAQUE, (), text=LAZY_ARRAY, kind=type(value).__name__)
        if math.prod(getattr(value, "shape", ())) > _MOST_ELEMENTS:
            self.writer.gap("values", f"arrays of more than {_MOST_ELEMENTS:,} elements")
            return None
        if "numpy" not in sys.modules:
            items = _without_numpy(value)
            return self._of_leaves(items, (len(items),))._replace(kind=type(value).__name__)
        array = _as_array(value)
        if array.dtype.kind in "mM":
            ticks = array.astype(f"{array.dtype.kind}8[ns]")
            text = ", ".join(map(str, ticks.flat[:2]))
            sketch = Sketch("time", array.shape, digest=digest(ticks.tobytes()), text=text)
        elif array.dtype.kind not in "biufc":
            sketch = self._of_leaves(array.ravel()[:MOST_ITEMS].tolist(), array.shape)
        elif array.size <= PARTS and array.dtype.kind != "c":
            sketch = of_numbers(array.ravel().tolist(), _name(array.dtype), array.shape)
        else:
            sketch = of_array(array, _name(array.dtype))
        own_dtype = getattr(value, "dtype", array.dtype)
        if not array.shape and type(value).__name__ == sketch.dtype:
            return sketch._replace(kind=f"{type(value).__module__}.{sketch.dtype}")
        return sketch._replace(kind=f"{type(value).__name__} of {_name(own_dtype)}")

    def _of_leaves(self, value: Any, shape: tuple[int, ...]) -> Sketch:
        """Floats may differ by rounding. All else, and the places of the floats, has to be equal."""
        leaves = value
        if type(value) is not list or not set(map(type, value)) <= {int, float, bool}:
            leaves = list(self.elements(value, 0, MOST_ITEMS))
        if len(leaves) >= MOST_ITEMS:
            self.writer.gap("values", f"the items of a container after the first {MOST_ITEMS:,}")
        kinds = set(map(type, leaves))
        if str not in kinds:
            return of_numbers(leaves, "float" if float in kinds else "int", shape)
        if len(leaves) == 1 and not shape:
            return Sketch("str", shape, digest=digest(leaves[0]), text=leaves[0][:PREVIEW])
        # None and NaN both stand for a missing value.
        if all(type(leaf) is not str or leaf == "None" for leaf in leaves):
            return of_numbers([math.nan if leaf == "None" else leaf for leaf in leaves], "float", shape)
        leaves = ["None" if leaf != leaf else leaf for leaf in leaves]
        floats = [leaf for leaf in leaves if type(leaf) is float]
        exact = digest("\0".join("" if type(leaf) is float else str(leaf) for leaf in leaves))
        sketch = of_numbers(floats, "float", shape)
        preview = ", ".join(map(str, leaves[:8]))[:PREVIEW]
        return sketch._replace(outliers=sketch.outliers + exact, text=preview)

    def _leaves(self, value: Any, depth: int, most: int) -> Iterator[Element]:
        """Yields the numbers and the texts in a value. `most` bounds what is taken of one array."""
        if type(value) in (int, float, bool):
            yield value
            return
        reader, category = self.writer.reader_for(value), self.inspector.category(value)
        if reader is not self:
            yield from reader.elements(value, 0, most)
        elif category == objects.SCALAR:
            yield self.writer.mask(objects.scalar_text(value))
        elif category in (objects.CODE, objects.OTHER) or not depth:
            yield "object"
        elif category in (objects.ARRAY, objects.TABLE):
            yield from self._leaves(_as_list(value, most), depth - 1, most)
        elif category == objects.SEQUENCE:
            for item in self.inspector.sequence(value):
                yield from self._leaves(item, depth - 1, _MOST_NESTED_ELEMENTS)
        else:
            for key, item in self.inspector.items(value):
                yield key
                yield from self._leaves(item, depth - 1, _MOST_NESTED_ELEMENTS)


def _without_numpy(value: Any) -> list[Any]:
    """Returns the bytes of an image, or the items of a column."""
    if hasattr(type(value), "__array_interface__"):
        return list(value.__array_interface__["data"])
    return list(islice(value, MOST_ITEMS))


def _as_list(value: Any, most: int) -> list[Any]:
    if objects.is_lazy(value):
        return []
    if "numpy" not in sys.modules:
        return _without_numpy(value)[:most]
    flat = _as_array(value).ravel()[:most]
    if flat.dtype.kind in "mM":
        flat = flat.astype(f"{flat.dtype.kind}8[us]")
    return list(flat.tolist())


def _as_array(value: Any) -> Any:
    numpy = sys.modules["numpy"]
    # Times with a zone would come as one object each.
    if getattr(getattr(value, "dtype", None), "kind", None) == "M":
        return numpy.asarray(value, dtype="datetime64[ns]")
    # NumPy would first ask for two other protocols, which takes long where a class has `__getattr__`.
    return numpy.asarray(value.__array__() if hasattr(type(value), "__array__") else value)


# NumPy takes long to name a dtype.
_name = lru_cache(maxsize=256, typed=True)(str)
