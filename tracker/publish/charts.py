"""The geometry of the site's charts. Templates draw it as SVG."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from tracker.model.changes import GROUPS

WIDTH, HEIGHT = 300, 80


@dataclass(frozen=True)
class Curve:
    points: list[tuple[float, float]]
    low: int
    high: int
    first: date
    last: date
    latest: int


def curve(series: dict[date, int]) -> Curve:
    first, last = min(series), max(series)
    low, high = min(series.values()), max(series.values())
    points = []
    for day, value in series.items():
        x = _share((day - first).days, (last - first).days) * WIDTH
        y = HEIGHT - _share(value - low, high - low) * HEIGHT
        points.append((round(x, 1), round(y, 1)))
    return Curve(points, low, high, first, last, series[last])


def _share(part: int, whole: int) -> float:
    """A series that does not vary is drawn in the middle."""
    return part / whole if whole else 0.5


def stack(counts: Counter[str], most: int) -> list[tuple[str, float, float]]:
    """Each group's part of a bar, with its start and its length in percent."""
    parts = []
    start = 0.0
    for group in GROUPS:
        if length := 100 * counts[group] / (most or 1):
            parts.append((group, round(start, 2), round(length, 2)))
            start += length
    return parts
