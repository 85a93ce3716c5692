"""What later releases show of a change: that it was undone, or that the notes were misread."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tracker.evidence.baseline import Lasting
from tracker.evidence.removals import NAME_REMOVING_KINDS
from tracker.model import versions
from tracker.model.changes import Change, Trigger
from tracker.model.comparisons import Comparison, Fact

_BRINGS_BACK = re.compile(
    r"(?i)\W*(?:(?:restor|re-?add|re-?introduc|reinstat)\w*|(?:add(?:ed)?|bring|brought) back"
    r"|revert\w* (?:the )?removal of) (?:the )?`[\w.]+(?:\(\))?`(?:[,.;]| and | \(|$)"
)

# What happened, to which name and parameter, and the position or default that it took away.
_Key = tuple[str | None, str, str | None, object]


def keys(fact: Fact) -> list[_Key]:
    """A fact shares one with the fact that undoes it."""
    return [_key(fact.what, name, fact.parameter, fact.position, fact.old) for name in fact.names]


def _key(what: str | None, name: str, parameter: str | None, position: int | None, old: str | None) -> _Key:
    if what in NAME_REMOVING_KINDS:
        return "gone", name, None, None
    lost = {"parameter-moved": position, "default-changed": old, "base-removed": old}
    return what, name, parameter, lost.get(what or "")


def without_echoes(comparison: Comparison) -> Comparison:
    """A warning that moves from a constructor to its class seems to end and to begin. Neither is so."""
    undone = {key for fact in comparison.undoes for key in keys(fact)}
    echoes = {key for fact in comparison.facts if fact.what == "deprecated" for key in keys(fact)} & undone
    if not echoes:
        return comparison
    kept = {
        field: tuple(fact for fact in getattr(comparison, field) if echoes.isdisjoint(keys(fact)))
        for field in ("facts", "undoes")
    }
    return comparison.model_copy(update=kept)


class Reverts:
    """The releases that undo earlier changes, by their wheels or by their notes."""

    def __init__(self, comparisons: Iterable[Comparison], entries: Iterable[Change]) -> None:
        self._versions: dict[_Key, list[str]] = defaultdict(list)
        for comparison in comparisons:
            for fact in comparison.undoes:
                for key in keys(fact):
                    self._versions[key].append(comparison.version)
        for entry in entries:
            if entry.symbols and _BRINGS_BACK.match(entry.title):
                self._versions["gone", entry.symbols[0], None, None].append(entry.version)

    def marked(self, change: Change) -> Change:
        """A change is restored once all of its conditions are."""
        found = [self._restored_in(change, trigger) for trigger in change.triggers]
        if not any(found):
            return change
        triggers = tuple(
            trigger.model_copy(update={"restored_in": version})
            for trigger, version in zip(change.triggers, found, strict=True)
        )
        whole = max(filter(None, found), key=versions.sort_key) if all(found) else None
        return change.model_copy(update={"triggers": triggers, "restored_in": whole})

    def _restored_in(self, change: Change, trigger: Trigger) -> str | None:
        old = trigger.value if trigger.what == "base-removed" else change.old_default
        key = _key(trigger.what, trigger.symbol, trigger.parameter, trigger.position, old)
        return versions.first_after(change.version, self._versions.get(key, ()))


def net(changes: Sequence[Change], upto: str | None) -> Iterator[Change]:
    """A range's changes, without the conditions that it undoes again, or those that only undo them."""
    undone = set()
    for change in changes:
        for trigger in change.triggers:
            if trigger.restored_in and versions.within(trigger.restored_in, None, upto):
                for version in (change.version, trigger.restored_in):
                    undone.add((trigger.what, trigger.symbol, trigger.parameter, version))
    for change in changes:
        kept = [t for t in change.triggers if (t.what, t.symbol, t.parameter, change.version) not in undone]
        if kept or not change.triggers:
            yield _with_only(change, kept)


def without_misreadings(change: Change, lasting: Lasting) -> Change:
    """Notes cannot have removed a name that a later wheel has, unless that name came back."""
    if "notes" not in change.evidence or not versions.within(change.version, None, lasting.version):
        return change
    kept = [
        trigger
        for trigger in change.triggers
        if trigger.what != "name-removed" or trigger.restored_in or trigger.symbol not in lasting.names
    ]
    return _with_only(change, kept)


def _with_only(change: Change, triggers: list[Trigger]) -> Change:
    if len(triggers) == len(change.triggers):
        return change
    return change.model_copy(update={"triggers": tuple(triggers)})


def carried_over(new: Comparison, old: Comparison) -> Comparison:
    """Two wheels alone cannot tell which entry describes a fact, or which id it was given before."""
    known = {(fact.what, fact.names[0], fact.parameter): fact for fact in old.facts if fact.names}

    def informed(fact: Fact) -> Fact:
        for name in fact.names:
            if same := known.get((fact.what, name, fact.parameter)):
                first = same.first_as or name
                update = {"first_as": None if first == fact.names[0] else first}
                if same.entry:
                    update |= same.model_dump(include={"entry", "entry_version", "entry_ref"})
                return fact.model_copy(update=update)
        return fact

    return new.model_copy(update={"facts": tuple(map(informed, new.facts))})
