"""What each change did to the name that a user asks about, and all of that in a sentence."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tracker.evidence import change_groups, removals
from tracker.evidence.removals import Removal, Subject
from tracker.model.changes import Change
from tracker.model.deprecations import Deprecation
from tracker.util.text import unique


class Step(NamedTuple):
    change: Change
    label: str
    # The names that it happened to, where it is a deprecation or a removal.
    subjects: Sequence[Subject] = ()
    restored_in: str | None = None


class Story:
    def __init__(self, asked: str, changes: Sequence[Change], rows: Sequence[Deprecation]) -> None:
        """`changes` are oldest first, with the parts of wholes. `rows` are the name's deprecations."""
        self._asked, self.deprecations = asked, rows
        self._removals = {change.id: self._removed(change) for change in changes}
        for change in changes:
            if change.part_of:
                self._removals.setdefault(change.part_of, []).extend(self._removals[change.id])
        self.steps = [self._step(change) for change in change_groups.joined(changes)]

    def _is_meant(self, subject: Subject) -> bool:
        holds_it = not subject.parameter and self._asked.startswith(f"{subject.symbol}.")
        return holds_it or removals.spells(self._asked, subject.symbol, subject.parameter)

    def _removed(self, change: Change) -> list[Removal]:
        read = [removal for removal in removals.removals(change) if self._is_meant(removal.subject)]
        joined = (row for row in self.deprecations if row.removed_by == change.id)
        return read or [Removal(Subject(row.symbol, row.parameter), change) for row in joined]

    def _step(self, change: Change) -> Step:
        own = self._removals[change.id]
        if change.private and not any(self._asked.startswith(symbol) for symbol in change.symbols):
            return Step(change, "private")
        others = [r for some in self._removals.values() for r in some if r.change.package == change.package]
        if standing := [removal for removal in own if not removals.is_refuted(removal, others)]:
            back = [removal.restored_in for removal in standing]
            return Step(change, "removed", [r.subject for r in standing], back[0] if all(back) else None)
        if own:
            return Step(change, "announced")
        if removals.deprecates(change):
            meant = list(filter(self._is_meant, removals.deprecated(change)))
            return Step(change, "deprecated" if meant else "partly deprecated", meant)
        if change.kind == "deprecation":
            return Step(change, "mentioned")
        return Step(change, "changed" if change.effect else change.kind)

    def summary(self) -> dict[str, str]:
        """For each package that has something to tell."""
        events: dict[str, dict[tuple[str, str], list[Step]]] = defaultdict(lambda: defaultdict(list))
        for step in self.steps:
            tells = step.label in ("removed", "deprecated", "partly deprecated", "changed")
            if tells and step.change.confidence != "low":
                events[step.change.package][step.label, step.change.version].append(step)
        return {package: "; ".join(self._told(package, some)) for package, some in events.items()}

    def _told(self, package: str, events: dict[tuple[str, str], list[Step]]) -> list[str]:
        told = []
        for (label, version), steps in events.items():
            if label == "changed" and ("removed", version) in events:
                continue
            text = f"{label} in {version}{self._whose(steps)}"
            if due := next(filter(None, (step.change.removal_version for step in steps)), None):
                text += f", removal promised for {due}" * (label != "removed")
            if all(step.restored_in for step in steps):
                text += f", back in {steps[0].restored_in}"
            told.append(text)
        if any(row.status == "overdue" and row.package == package for row in self.deprecations):
            told.append("its removal is overdue")
        return told

    def _whose(self, steps: Sequence[Step]) -> str:
        """The end of a name may be that of several, and what happened to one did not happen to all."""
        exact = (one for step in steps for one in step.subjects if one.exact and "*" not in str(one))
        names = sorted(unique(map(str, exact)), key=lambda name: (name.count("."), len(name)))
        if not names or self._asked in names:
            return ""
        distinct = unique(name.rpartition(".")[2] for name in names)
        return f" ({names[0]} and {len(distinct) - 1} more)" if distinct[1:] else f" ({names[0]})"
