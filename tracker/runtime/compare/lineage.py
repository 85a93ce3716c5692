"""Follows an outcome back through the statements that it comes from, to where two runs part."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tracker.runtime.compare.mismatches import Mismatch, Mismatches
from tracker.runtime.compare.reporting import code
from tracker.runtime.compare.traces import Key, Observation, SourceLine, Trace
from tracker.runtime.recorder.origins import NOWHERE
from tracker.runtime.recorder.sketches import LAZY_ARRAY, OPAQUE
from tracker.util.grouping import group_by


class Origin(NamedTuple):
    """What may explain a difference, where no earlier statement has left other contents."""

    # Where a type began to differ.
    form: Mismatch | None = None
    # The statements that made a lazy object which is used, the latest first.
    makers: tuple[Observation, ...] = ()


class Cause(NamedTuple):
    """A statement whose result differs though what it read does not, except perhaps in form."""

    mismatch: Mismatch
    origin: Origin = Origin()


class Lineage:
    def __init__(self, old: Trace, new: Trace, mismatches: Mismatches) -> None:
        self.old, self.new = old.statements, new.statements
        self.mismatches, self.noisy = mismatches.by_statement, mismatches.noisy
        self._order = {key: index for index, key in enumerate(self.old | self.new)}
        self._by_line = group_by(self._order, lambda key: key[:2])
        self._is_root: dict[Key, bool] = {}

    def at(self, test: str, line: SourceLine) -> list[Key]:
        """Returns the recorded executions of the statement that holds a line."""
        path, number = line
        for first_line in range(number, 0, -1):
            if found := self._by_line.get((test, (path, first_line))):
                return found
        return []

    def sources(self, key: Key) -> list[Key]:
        """Returns them from both runs, since one may have taken a branch that the other has not."""
        statements = filter(None, (self.old.get(key), self.new.get(key)))
        return list({source.key: None for statement in statements for source in reversed(statement.sources)})

    def dependents(self, start: Iterable[Key]) -> list[Key]:
        """Returns some statements, and all that come from them."""
        found = dict.fromkeys(start)
        for key in self._order:
            if any(source in found for source in self.sources(key)):
                found[key] = None
        return list(found)

    def ancestors(self, start: Iterable[Key]) -> Iterator[Key]:
        """Yields the nearest first. No difference passes through a statement that came out the same."""
        queue, seen = deque(start), set[Key]()
        while queue:
            for source in self.sources(queue.popleft()):
                if source not in seen:
                    seen.add(source)
                    yield source
                    if not self.is_known_alike(source):
                        queue.append(source)

    def is_known_alike(self, key: Key) -> bool:
        if key in self.mismatches or key in self.noisy or key not in self.old or key not in self.new:
            return False
        statement = self.old[key]
        return statement.is_whole and not _opaque_labels(statement)

    def causes(self, start: list[Key]) -> list[Cause]:
        """Returns the causes of what differs in or before some statements, one for each line."""
        differing = self._differing([*start, *self.ancestors(start)])
        roots = [key for key in differing if self._has_no_differing_source(key)] or differing[:1]
        first_of_line = {key[1]: key for key in reversed(roots)}
        return [
            Cause(self.mismatches[key], self.origin([key], key[1]))
            for key in roots
            if first_of_line[key[1]] == key
        ]

    def _differing(self, keys: Iterable[Key]) -> list[Key]:
        found = {key for key in keys if key in self.mismatches and self.mismatches[key].is_content}
        return sorted(found, key=self._order.__getitem__)

    def _has_no_differing_source(self, key: Key) -> bool:
        if key not in self._is_root:
            self._is_root[key] = not any(self._differing([source]) for source in self.ancestors([key]))
        return self._is_root[key]

    def origin(self, statements: list[Key], at: SourceLine) -> Origin:
        if at == NOWHERE or not statements:
            return Origin()
        if form := self.form_origin(self.ancestors(statements), at):
            # The type of a lazy array is settled where that is made, and shows only where it is read.
            makers = self.makers(form.old.key)[:1]
            is_lazy = any(value.text == LAZY_ARRAY for maker in makers for value in maker.outputs.values())
            return Origin(form if form.old.at != at else None, makers if is_lazy else ())
        return Origin(makers=self.makers(statements[0]))

    def form_origin(self, candidates: Iterable[Key], used_at: SourceLine) -> Mismatch | None:
        """Takes the first candidate that differs, and follows that difference back to its start."""
        key = next((key for key in candidates if key in self.mismatches), None)
        # A table's index has no part in a statement that does not name it.
        if key and self.mismatches[key].label.endswith(".index") and "index" not in code(used_at):
            return None
        while key:
            earlier = [source for source in self.sources(key) if source in self.mismatches]
            earlier = [source for source in earlier if self._order[source] < self._order[key]]
            if not earlier:
                return self.mismatches[key]
            key = earlier[0]
        return None

    def makers(self, key: Key) -> tuple[Observation, ...]:
        """A lazy object differs only when it is used. Returns what made one that a statement uses."""
        if key not in self.old:
            return ()
        sources = [self.old[source] for source in self.sources(key) if source in self.old]
        sources.sort(key=lambda source: self._order[source.key])
        # Of the statements that name one object, the first has made it.
        first_of_name = {}
        for source in reversed(sources):
            first_of_name.update(dict.fromkeys(filter(str.isidentifier, _opaque_labels(source)), source))
        if not first_of_name:
            return ()
        maker = max(first_of_name.values(), key=lambda source: self._order[source.key])
        if self._order[maker.key] >= self._order[key]:
            return ()
        return maker, *self.makers(maker.key)[:7]

    def first_differences(self, skipped: set[Key]) -> Iterator[Mismatch]:
        """Yields the mismatches, of any kind, that no earlier one explains. One for each line."""
        lines = set()
        for key, mismatch in self.mismatches.items():
            if key in skipped or key[1] in lines:
                continue
            earlier = (
                self.mismatches[source] for source in self.ancestors([key]) if source in self.mismatches
            )
            if not any(other.is_content or not mismatch.is_content for other in earlier):
                lines.add(key[1])
                yield mismatch


def _opaque_labels(statement: Observation) -> list[str]:
    return [label for label, value in statement.outputs.items() if value.dtype == OPAQUE]
