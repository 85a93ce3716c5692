"""Keeps, for the variables of one frame, the numbers of the recorded statements that they come from."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from .statements import Statement

Sources = tuple[int, ...]
_MOST_SOURCES = 48


class Bindings:
    def __init__(self, module: Bindings | None = None, local_names: Collection[str] | None = None) -> None:
        """A function's frame has the bindings of its `module`, and its own names."""
        self._module = module or self
        self._local_names = local_names
        # By a variable's name, or by the line of a branch.
        self.sources: dict[str | int, Sources] = {}

    def of(self, names: Iterable[str | int]) -> Sources:
        found: set[int] = set()
        for name in names:
            found.update(self.sources[name] if name in self.sources else self._module.sources.get(name, ()))
        return latest(found)

    def read_by(self, statement: Statement) -> Sources:
        return self.of([*statement.reads, *statement.branches])

    def update(self, statement: Statement, number: int, used: Iterable[str]) -> None:
        """`used` are the objects whose methods the statement has called, which may have changed them."""
        for name in used:
            sources = self._home(name)
            sources[name] = (*sources.get(name, ())[:2], number)
        for name in statement.changes:
            sources = self._home(name)
            sources[name] = (*sources.get(name, ())[:1], number)
        for name in statement.binds:
            self._home(name)[name] = (number,)
        self.sources[statement.line] = (number,)

    def _home(self, name: str) -> dict[str | int, Sources]:
        if self._local_names is None or name in self._local_names:
            return self.sources
        return self._module.sources


def latest(numbers: Iterable[int]) -> Sources:
    return tuple(sorted(set(numbers))[-_MOST_SOURCES:])
