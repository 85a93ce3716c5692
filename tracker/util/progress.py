"""What the process is doing. Work reports that here, as it would to a logger. `cli/progress.py` shows it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Activity(NamedTuple):
    doing: str
    done: int = 0
    # Zero where there is nothing to count.
    total: int = 0


# The outermost first.
_levels: list[Activity | None] = [None]


def report(doing: str, done: int = 0, total: int = 0) -> None:
    _levels[-1] = Activity(doing, done, total)


def counting(doing: str, items: Collection[T]) -> Iterator[T]:
    """Yields the items, and reports how many are done."""
    for done, item in enumerate(items):
        report(doing, done, len(items))
        yield item


@contextmanager
def stage(doing: str, done: int = 0, total: int = 0) -> Iterator[None]:
    """What is reported within it is shown as a part of this."""
    report(doing, done, total)
    _levels.append(None)
    try:
        yield
    finally:
        _levels.pop()


def current() -> list[Activity]:
    return [activity for activity in _levels if activity]
