"""Records what each answer of the differ was worked out from, so that it can be kept until that changes.

A result that is kept in memory must be kept in a `Table`. Otherwise its second user would not seem to
depend on its inputs, and a later check could pass over code that an edit has broken.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, Literal, NamedTuple, TypeVar

T = TypeVar("T")

_NOTHING: Any = object()


class Input(NamedTuple):
    """Something that can differ between two checks of one upgrade."""

    # "module" is the text of one of the project's, "exported" its `__all__` alone, and "attributes" those
    # that the project uses. "package" is what supplies a top-level module. "unseen" is a base class that
    # could not be read, as the two modules that `Namespace.unseen` holds.
    kind: Literal["module", "exported", "attributes", "package", "unseen"]
    name: str = ""


class Inputs:
    """Those of one result. It holds the inputs of its parts by reference, since thousands share them."""

    __slots__ = ("parts",)

    def __init__(self) -> None:
        self.parts: dict[Input | Inputs, None] = {}

    def all(self) -> list[Input]:
        """In the order in which they were first needed."""
        found, seen, pending = [], set[Input | Inputs](), list(reversed(self.parts))
        while pending:
            part = pending.pop()
            if part in seen:
                continue
            seen.add(part)
            if isinstance(part, Inputs):
                pending += reversed(part.parts)
            else:
                found.append(part)
        return found


class InputLog:
    """The two versions of an upgrade share one."""

    def __init__(self) -> None:
        self.current = Inputs()

    def note(self, read: Input) -> None:
        self.current.parts[read] = None

    @contextmanager
    def recording(self) -> Iterator[Inputs]:
        outer, self.current = self.current, Inputs()
        try:
            yield self.current
        finally:
            self.current = outer


class Table(Generic[T]):
    """Keeps results. Whoever gets one also comes to depend on its inputs."""

    def __init__(self, log: InputLog) -> None:
        self._log = log
        self._entries: dict[Hashable, tuple[T, Inputs | None]] = {}

    def get(
        self, key: Hashable, compute: Callable[..., T], *arguments: object, in_a_cycle: T = _NOTHING
    ) -> T:
        """`in_a_cycle` is the result for whoever asks again while it is being computed."""
        log = self._log
        if key not in self._entries:
            outer = log.current
            inputs = log.current = Inputs()
            if in_a_cycle is not _NOTHING:
                self._entries[key] = in_a_cycle, inputs
            try:
                self._entries[key] = compute(*arguments), inputs if inputs.parts else None
            finally:
                log.current = outer
        result, known_inputs = self._entries[key]
        if known_inputs:
            log.current.parts[known_inputs] = None
        return result
