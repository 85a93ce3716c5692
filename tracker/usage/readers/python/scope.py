"""The variables of a function or a module."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tracker.usage.readers.python.values import Value

# For each name that was bound: what it was before, if anything.
Before = dict[str, Value | None]


class Scope(dict[str, Value]):
    """Records what a block binds, since copying all at each branch makes a long file quadratic."""

    _watching: tuple[Before, ...] = ()

    def __setitem__(self, name: str, value: Value) -> None:
        if self._watching:
            self._watching[-1].setdefault(name, self.get(name))
        super().__setitem__(name, value)

    def bind(self, values: Mapping[str, Value | None]) -> None:
        for name, value in values.items():
            if value is not None:
                self[name] = value

    @contextmanager
    def watched(self) -> Iterator[Before]:
        outer, before = self._watching, Before()
        self._watching = (*outer, before)
        yield before
        self._watching = outer
        if outer:
            for name, value in before.items():
                outer[-1].setdefault(name, value)
