"""From a change in the sources to the stored change that tells of it, or else to one made on the spot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import chain

from tracker.apidiff.kinds import KINDS, ApiChange
from tracker.check.planning.plan import Span
from tracker.check.version_pair import VersionPair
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
    value = fact.old if KINDS[fact.what].is_about_a_value else None
    key = digest(fact.what, subject or fact.names[0], fact.parameter, value, length=10)
    return change.model_copy(update={"id": f"{span.package}-x{key}"})


class Explainer:
    def __init__(self, apis: VersionPair, changes: Mapping[Span, Sequence[Change]]) -> None:
        self._apis = apis
        self._made: dict[str, Change] = {}
        self._by_word: dict[str, list[tuple[Change, Trigger]]] = defaultdict(list)
        for change in chain(*changes.values()):
            for trigger in change.triggers:
                self._by_word[trigger.symbol.rpartition(".")[2]].append((change, trigger))
        self._patterns = [word for word in self._by_word if "*" in word]

    def spot(self, found: ApiChange) -> Change:
        declaration = found.declaration
        # A member keeps its id when its class moves to another module.
        subject = declaration.name if "." in declaration.name or found.parameter else None
        made = on_the_spot(self._apis.blame(found.names[0], declaration.module), found.fact, subject)
        return self._made.setdefault(made.id, made)

    def explain(self, found: ApiChange) -> tuple[Change, Trigger]:
        """The best change that tells of it, and the condition that it amounts to itself."""
        made = self.spot(found)
        own = made.triggers[0].model_copy(update={"symbol": found.names[0]})
        words = sorted({name.rpartition(".")[2] for name in found.names})
        telling = []
        for word in (*words, *self._patterns):
            for change, trigger in self._by_word.get(word, ()):
                is_usable = change.kind == made.kind and change.confidence != "low"
                if is_usable and _is_alike(trigger, own) and self._names_it(trigger, found):
                    telling.append(change)
        return max(telling, key=_merit, default=made), own

    def _names_it(self, trigger: Trigger, found: ApiChange) -> bool:
        symbol = trigger.symbol
        if any(fnmatchcase(name, symbol) for name in found.names):
            return True
        if not trigger.exact:
            return any(name.endswith(f".{symbol.partition('.')[2]}") for name in found.names)
        # What is gone from a module is gone under that name alone. All else is one change under any name.
        if found.kind in ("name-removed", "module-removed") and "." not in found.declaration.name:
            return False
        same = self._apis.old.namespace.at(symbol) if "*" not in symbol else None
        return same is not None and same.place == found.declaration.place


def _is_alike(stored: Trigger, own: Trigger) -> bool:
    if own.when == "called":
        # A call may have changed in any number of ways, so only the same kind tells the same.
        return (stored.what, stored.parameter, stored.value) == (own.what, own.parameter, own.value)
    if stored.value or stored.when != own.when:
        return False
    same_fault = stored.what is None or (stored.what == "deprecated") == (own.what == "deprecated")
    return same_fault and (own.parameter or "") in (stored.parameter or "").split("|")


def _merit(change: Change) -> tuple[bool, bool, str]:
    return "rule" in change.evidence, "notes" in change.evidence, versions.sort_key(change.version)
