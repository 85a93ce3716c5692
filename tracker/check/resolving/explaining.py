"""From a break to its change: the stored one that tells of it, or else one that is made on the spot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from tracker.check.planning.plan import Span
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.version_pair import VersionPair
from tracker.evidence import facts
from tracker.model import versions
from tracker.model.changes import Change, Trigger
from tracker.model.comparisons import Comparison, Fact
from tracker.util.text import digest


def on_the_spot(span: Span, fact: Fact, subject: str | None = None) -> Change:
    """Its id leaves the versions out, so that it is the same in every project, and from run to run."""
    comparison = Comparison(
        package=span.package, witness="wheel", since=span.old, version=span.new, facts=(fact,)
    )
    ((change, _),) = facts.to_changes(comparison)
    value = fact.old if fact.what in ("value-unknown", "extension-outdated", "base-removed") else None
    key = digest(fact.what, subject or fact.names[0], fact.parameter, value, length=10)
    return change.model_copy(update={"id": f"{span.package}-x{key}"})


class Explainer:
    def __init__(self, apis: VersionPair, changes: Mapping[Span, Sequence[Change]]) -> None:
        self._sides = apis
        self._made: dict[str, Change] = {}
        self._by_word: dict[str, list[tuple[Change, Trigger]]] = defaultdict(list)
        for change in (change for some in changes.values() for change in some):
            for trigger in change.triggers:
                self._by_word[trigger.symbol.rpartition(".")[2]].append((change, trigger))

    def spot(self, broken: Break) -> Change:
        fact, found = broken.fact, broken.found
        # A member keeps its id when its class moves to another module.
        subject = found.name if "." in found.name or fact.parameter else None
        made = on_the_spot(self._sides.blame(fact.names[0], found.module), fact, subject)
        if broken.vouched and made.confidence == "low":
            made = made.model_copy(update={"confidence": "medium"})
        return self._made.setdefault(made.id, made)

    def explain(self, broken: Break) -> tuple[Change, Trigger]:
        """With the condition that the break itself amounts to."""
        made, fact = self.spot(broken), broken.fact
        own = made.triggers[0].model_copy(update={"symbol": fact.names[0]})
        words = {name.rpartition(".")[2] for name in fact.names}
        patterns = (word for word in self._by_word if "*" in word)
        telling = [
            change
            for word in (*sorted(words), *patterns)
            for change, trigger in self._by_word.get(word, ())
            if change.kind == made.kind and change.confidence != "low"
            if _is_alike(trigger, own) and self._names_it(trigger, broken)
        ]
        return max(telling, key=_merit, default=made), own

    def _names_it(self, trigger: Trigger, broken: Break) -> bool:
        symbol, names = trigger.symbol, broken.fact.names
        if any(fnmatchcase(name, symbol) for name in names):
            return True
        if not trigger.exact:
            return any(name.endswith(f".{symbol.partition('.')[2]}") for name in names)
        # What is gone from a module is gone under that name alone. All else is one change under any name.
        is_place = broken.fact.what in ("name-removed", "module-removed") and "." not in broken.found.name
        same = None if is_place or "*" in symbol else self._sides.old.namespace.at(symbol)
        return same is not None and same[:2] == broken.found[:2]


def _is_alike(stored: Trigger, own: Trigger) -> bool:
    if own.what == "base-removed":
        return (stored.what, stored.value) == (own.what, own.value)
    if own.when == "called" or stored.value or stored.when != own.when:
        return False
    same_fault = stored.what is None or (stored.what == "deprecated") == (own.what == "deprecated")
    return same_fault and (own.parameter or "") in (stored.parameter or "").split("|")


def _merit(change: Change) -> tuple[bool, bool, str]:
    return "rule" in change.evidence, "notes" in change.evidence, versions.sort_key(change.version)
