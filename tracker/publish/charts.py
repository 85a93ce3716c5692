"""The geometry of the site's charts. Templates draw it as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

WIDTH, HEIGHT = 300, 80


@dataclass(frozen=True)
class Line:
    points: list[tuple[float, float]]
    low: int
    high: int
    first: date
    last: date
    latest: int


def line(series: Sequence[tuple[date, int]]) -> Line:
    (first, _), (last, latest) = series[0], series[-1]
    low, high = min(value for _, value in series), max(value for _, value in series)
    days = (last - first).days
    points = [
        (
            round((day - first).days / days * WIDTH if days else WIDTH / 2, 1),
            round(HEIGHT - (value - low) / (high - low) * HEIGHT if high > low else HEIGHT / 2, 1),
        )
        for day, value in series
    ]
    return Line(points, low, high, first, last, latest)


def stack(counts: dict[str, int], most: int) -> list[tuple[str, float, float]]:
    """Each part of a bar, with its start and its length in percent."""
    parts, start = [], 0.0
    for name, count in counts.items():
        if count:
            parts.append((name, round(start, 2), round(100 * count / most, 2)))
            start += 100 * count / most
    return parts
