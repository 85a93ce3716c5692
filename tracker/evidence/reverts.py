"""What later releases show of a change: that it was undone, or that the notes were misread."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from tracker.model import versions
from tracker.model.changes import Change, Trigger
from tracker.model.comparisons import Comparison, Fact

_GONE = ("name-removed", "module-removed", "only-raises", "operator-removed")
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
    if what in _GONE:
        return "gone", name, None, None
    lost = {"parameter-moved": position, "default-changed": old, "base-removed": old}
    return what, name, parameter, lost.get(what or "")


class Comebacks:
    """The releases that undo earlier changes, by their wheels or by their notes."""

    def __init__(self, comparisons: Iterable[Comparison], entries: Iterable[Change]) -> None:
        self._versions: dict[_Key, list[str]] = defaultdict(list)
        for comparison in comparisons:
            for key in (key for fact in comparison.undoes for key in keys(fact)):
                self._versions[key].append(comparison.version)
        for entry in entries:
            for name in entry.symbols[:1] if _BRINGS_BACK.match(entry.title) else ():
                self._versions["gone", name, None, None].append(entry.version)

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
        later = (v for v in self._versions.get(key, ()) if versions.within(v, change.version, None))
        return min(later, key=versions.sort_key, default=None)


def net(changes: Sequence[Change], upto: str | None) -> Iterator[Change]:
    """A range's changes, without the conditions that it undoes again, or those that only undo them."""
    undone = {
        (trigger.what, trigger.symbol, trigger.parameter, version)
        for change in changes
        for trigger in change.triggers
        if trigger.restored_in and versions.within(trigger.restored_in, None, upto)
        for version in (change.version, trigger.restored_in)
    }
    for change in changes:
        holding = tuple(
            t for t in change.triggers if (t.what, t.symbol, t.parameter, change.version) not in undone
        )
        if len(holding) == len(change.triggers):
            yield change
        elif holding:
            yield change.model_copy(update={"triggers": holding})


def without_misreadings(change: Change, lasting: Container[str]) -> Change:
    """`lasting` are names that a later wheel has. Unless they came back, no notes can have removed them."""
    kept = tuple(
        trigger
        for trigger in change.triggers
        if trigger.what != "name-removed" or trigger.restored_in or trigger.symbol not in lasting
    )
    return change if kept == change.triggers else change.model_copy(update={"triggers": kept})


def carried_over(new: Comparison, old: Comparison) -> Comparison:
    """Two wheels alone cannot tell which entry describes a fact, or which id it was given before."""
    known = {(fact.what, fact.names[0], fact.parameter): fact for fact in old.facts if fact.names}

    def informed(fact: Fact) -> Fact:
        same = next(filter(None, (known.get((fact.what, name, fact.parameter)) for name in fact.names)), None)
        if same is None:
            return fact
        first = same.first_as or same.names[0]
        update = same.model_dump(include={"entry", "entry_version", "entry_ref"}) if same.entry else {}
        return fact.model_copy(update=update | {"first_as": None if first == fact.names[0] else first})

    return new.model_copy(update={"facts": tuple(map(informed, new.facts))})
