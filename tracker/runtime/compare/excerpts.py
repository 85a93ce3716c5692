"""Shows two values that differ in a form that a person can read: the elements or the words that do."""

import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tracker.runtime.compare import distances
from tracker.runtime.compare.traces import TracedValue
from tracker.runtime.recorder.sketches import Element
from tracker.util.text import printable, shorten

_SHOWN, _WIDTH, _CONTEXT = 4, 160, 60


class Excerpts(NamedTuple):
    old: str
    new: str
    # Such as " in 3 of 40 values".
    extent: str = ""


def of_values(old: TracedValue, new: TracedValue, captures: Sequence[Path]) -> Excerpts:
    """`captures` are the two files with the values' elements, if the second runs came so far."""
    if captures and all(map(Path.exists, captures)):
        old_elements, new_elements = (json.loads(file.read_bytes()) for file in captures)
        if old.dtype == new.dtype == "keys":
            return _of_keys(old_elements, new_elements)
        if found := _of_elements(old, old_elements, new_elements):
            return found
    if old.text or new.text:
        return of_texts(old.text or summary(old), new.text or summary(new))
    # A small array is its own sketch.
    is_small = 0 < len(old.sums) == old.size and not old.outliers and not new.outliers
    return (is_small and _of_elements(old, old.sums, new.sums)) or Excerpts(summary(old), summary(new))


def summary(value: TracedValue) -> str:
    if len(value.sums) == 1 and not value.outliers:
        return _element(value.sums[0])
    if value.outliers and not value.text:
        return "numbers among which some are large, infinite or NaN"
    return shorten(printable(value.text), _WIDTH) or f"a weighted sum of {sum(value.sums):.7g}"


def of_texts(old: str, new: str) -> Excerpts:
    """Starts both a little before the first character that differs."""
    start = len(os.path.commonprefix([old, new])) - _CONTEXT  # noqa: RUF071 - these are no paths.
    if start > 0 and max(len(old), len(new)) > _WIDTH:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    if old.split() == new.split():
        old, new = repr(old), repr(new)
    return Excerpts(*(shorten(printable(" ".join(text.splitlines())), _WIDTH) for text in (old, new)))


def _of_keys(old: list[str], new: list[str]) -> Excerpts:
    if set(old) == set(new):
        return of_texts(" ".join(old), " ".join(new))
    lost, gained = (
        " ".join(key for key in own if key not in other) for own, other in ((old, new), (new, old))
    )
    return of_texts(lost or f"without {gained}", gained or f"without {lost}")


def _of_elements(value: TracedValue, old: Sequence[Element], new: Sequence[Element]) -> Excerpts | None:
    """Returns the first elements that differ much."""
    gaps = list(map(_gap, old, new))
    largest = max(gaps, default=0)
    if not largest:
        return None
    shown = [index for index, gap in enumerate(gaps) if gap >= largest / 4][:_SHOWN]
    if len(old) == len(new) == 1 and not value.shape:
        return of_texts(*(each if isinstance(each, str) else _element(each) for each in (old[0], new[0])))
    extent = ""
    if len(old) > 1:
        numbers = [abs(element) for element in old if not isinstance(element, str) and math.isfinite(element)]
        noise = min(largest / 100, 8 * distances.precision(value) * max(numbers, default=0))
        at_least = "at least " if len(gaps) < value.size else ""
        extent = f" in {at_least}{sum(gap > noise for gap in gaps):,} of {max(value.size, len(old)):,} values"
        if len(old) > _SHOWN and len(value.shape) == 1 and len(old) <= value.size:
            extent += f", such as at position {shown[0]:,}"
    old_text, new_text = (", ".join(_element(elements[index]) for index in shown) for elements in (old, new))
    return of_texts(f"[{old_text}]", f"[{new_text}]")._replace(extent=extent)


def _element(element: Element) -> str:
    if isinstance(element, float):
        return f"{element:.7g}"
    if isinstance(element, str) and element != "None":
        return repr(shorten(element, _CONTEXT))
    return str(element)


def _gap(old: Element, new: Element) -> float:
    if old == new or (old != old and new != new):
        return 0
    if isinstance(old, str) or isinstance(new, str) or not math.isfinite(old - new):
        return math.inf
    return abs(old - new)
