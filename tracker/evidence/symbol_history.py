"""What each change did to the name that a user asks about, and all of that in a sentence."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from tracker.evidence import change_groups, removals
from tracker.evidence.removals import RemovedName, Subject
from tracker.model.changes import Change
from tracker.model.deprecations import Deprecation
from tracker.util.dotted import last_part
from tracker.util.grouping import group_by

_EVENTS = ("removed", "deprecated", "partly deprecated", "changed")


class HistoryStep(NamedTuple):
    change: Change
    label: str
    # The names that it happened to, where it is a deprecation or a removal.
    subjects: Sequence[Subject] = ()
    restored_in: str | None = None


class SymbolHistory:
    def __init__(self, asked: str, changes: Sequence[Change], rows: Sequence[Deprecation]) -> None:
        """`changes` are oldest first, with the parts of groups. `rows` are the name's deprecations."""
        self._asked, self.deprecations = asked, rows
        self._removals = {change.id: self._removed(change) for change in changes}
        for change in changes:
            if change.part_of:
                self._removals.setdefault(change.part_of, []).extend(self._removals[change.id])
        self.steps = [self._step(change) for change in change_groups.joined(changes)]

    def _is_meant(self, subject: Subject) -> bool:
        holds_it = not subject.parameter and self._asked.startswith(f"{subject.symbol}.")
        return holds_it or removals.spells(self._asked, subject.symbol, subject.parameter)

    def _removed(self, change: Change) -> list[RemovedName]:
        read = [removal for removal in removals.removals(change) if self._is_meant(removal.subject)]
        joined = (row for row in self.deprecations if row.removed_by == change.id)
        return read or [RemovedName(Subject(row.symbol or "", row.parameter), change) for row in joined]

    def _step(self, change: Change) -> HistoryStep:
        own = self._removals[change.id]
        if change.private and not any(self._asked.startswith(symbol) for symbol in change.symbols):
            return HistoryStep(change, "private")
        others = [r for r in chain(*self._removals.values()) if r.change.package == change.package]
        if standing := [removal for removal in own if not removals.is_refuted(removal, others)]:
            back = [removal.restored_in for removal in standing]
            return HistoryStep(
                change, "removed", [r.subject for r in standing], back[0] if all(back) else None
            )
        if own:
            return HistoryStep(change, "announced")
        if removals.deprecates(change):
            meant = list(filter(self._is_meant, removals.deprecated(change)))
            return HistoryStep(change, "deprecated" if meant else "partly deprecated", meant)
        if change.kind == "deprecation":
            return HistoryStep(change, "mentioned")
        return HistoryStep(change, "changed" if change.effect else change.kind)

    def summary(self) -> dict[str, str]:
        """A sentence for each package in which something happened to the name."""
        events = [step for step in self.steps if step.label in _EVENTS and step.change.confidence != "low"]
        by_package = group_by(events, lambda step: step.change.package)
        return {package: "; ".join(self._clauses(package, steps)) for package, steps in by_package.items()}

    def advice(self) -> str | None:
        """What to write instead, by the last word on it."""
        endings = [step.change for step in self.steps if step.label in ("removed", "deprecated")]
        return next(filter(None, map(removals.remedy, reversed(endings))), None)

    def _clauses(self, package: str, events: list[HistoryStep]) -> Iterator[str]:
        by_event = group_by(events, lambda step: (step.label, step.change.version))
        for (label, version), steps in by_event.items():
            if label == "changed" and ("removed", version) in by_event:
                continue
            text = f"{label} in {version}{self._which_names(steps)}"
            promises = [step.change.removal_version for step in steps if step.change.removal_version]
            if promises and label != "removed":
                text += f", removal promised for {promises[0]}"
            if all(step.restored_in for step in steps):
                text += f", back in {steps[0].restored_in}"
            yield text
        if any(row.status == "overdue" and row.package == package for row in self.deprecations):
            yield "its removal is overdue"

    def _which_names(self, steps: Sequence[HistoryStep]) -> str:
        """The end of a name may be that of several, and what happened to one did not happen to all."""
        names = []
        for step in steps:
            names += [str(subject) for subject in step.subjects if subject.is_certain]
        if not names or self._asked in names:
            return ""
        shortest = min(names, key=lambda name: (name.count("."), len(name)))
        others = len(set(map(last_part, names))) - 1
        if others:
            return f" ({shortest} and {others} more)"
        return f" ({shortest})"
