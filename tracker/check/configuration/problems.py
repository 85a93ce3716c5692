"""A setting that the old version takes and the new one does not."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.namespace import Declaration
from tracker.check.configuration import choices, classes
from tracker.check.resolving import calls, names
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.version_pair import VersionPair
from tracker.model.changes import CONFIDENCE_RANK, Confidence
from tracker.model.comparisons import Fact
from tracker.model.references import Reference
from tracker.usage.readers.configs.written import Setting


class Problem(NamedTuple):
    line: int
    broken: Break

    def doubted(self, at_most: Confidence, why: str) -> "Problem":
        if CONFIDENCE_RANK[at_most] <= CONFIDENCE_RANK[self.broken.confidence]:
            return self
        reason = f"{self.broken.reason}; {why}"
        return Problem(self.line, self.broken._replace(confidence=at_most, reason=reason))


def at(line: int, fact: Fact, confidence: Confidence, reason: str, module: str) -> Problem:
    """For what is no definition of Python's. `module` is the one that had it."""
    return Problem(line, Break(fact, confidence, reason, Declaration(module, "", None)))


def reason(setting: Setting) -> str:
    return f"`{setting.written}` is {'passed' if setting.is_flag else 'set'} here"


class Fields:
    """Asks what Python code would be told, so that a field has one change wherever it is set."""

    def __init__(self, apis: VersionPair) -> None:
        self._sides = apis
        self._refusals: dict[tuple[str, str, str], list[Break]] = {}
        self._choices: dict[tuple[str, str, str], tuple[frozenset[str], bool]] = {}

    def base(self, owner: Declaration) -> Declaration | None:
        """A package's class itself, or the one from which a class of the project derives."""
        lineage = self._sides.old.namespace.lineage(owner)[0]
        return next((one for one in lineage if one.module and self._sides.old.supplier(one.module)), None)

    def successor(self, owner: Declaration) -> Declaration | None:
        found = self._sides.new.namespace.at(names.shortest(self._sides.old, owner))
        return found if found and isinstance(found.definition, Class) else None

    def refusals(self, owner: Declaration, field: str) -> list[Break]:
        key = owner.module, owner.name, field
        if key not in self._refusals:
            route = names.shortest(self._sides.old, owner)
            reference = Reference(
                route, 0, "resolved", called=True, keywords={field: None}, more_keywords=True
            )
            self._refusals[key] = [
                broken
                for broken in calls.breaks(self._sides, reference)
                if broken.fact.parameter == field
                and broken.fact.what in ("parameter-removed", "keyword-ignored")
            ]
        return self._refusals[key]

    def problems(self, owner: Declaration, field: str, setting: Setting) -> Iterator[Problem]:
        for broken in self.refusals(owner, field):
            told = broken.reason.replace(f"`{field}` is passed", reason(setting))
            yield Problem(setting.line, broken._replace(reason=told))
        yield from self.unknown_value(owner, field, setting)

    def unknown_value(self, owner: Declaration, field: str, setting: Setting) -> Iterator[Problem]:
        if not setting.value or not any(
            setting.value in old.strings for old, _ in classes.changed(self._sides)
        ):
            return
        lost, is_sure = self._lost(owner, field)
        if setting.value in lost:
            spelled = names.shortest(self._sides.old, owner), f"{owner.module}.{owner.name}"
            fact = Fact(what="value-unknown", names=spelled, parameter=field, old=repr(setting.value))
            told = f"`{setting.written}` is `{setting.value}`"
            yield Problem(setting.line, Break(fact, "high" if is_sure else "medium", told, owner))

    def _lost(self, owner: Declaration, field: str) -> tuple[frozenset[str], bool]:
        key, (old, new) = (owner.module, owner.name, field), (self._sides.old, self._sides.new)
        if key not in self._choices:
            successor = self.successor(owner)
            was = classes.fields(old, owner).get(field)
            now = classes.fields(new, successor).get(field) if successor else None
            before = choices.of(old, was, field)[0] if was else frozenset()
            after, is_sure = choices.of(new, now, field) if now and before else (frozenset(), False)
            self._choices[key] = before - after if after else frozenset(), is_sure
        return self._choices[key]
