"""Holds the stored changes' conditions against the uses of names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain

from tracker.apidiff.api import binding, routes
from tracker.apidiff.api.namespace import OPAQUE
from tracker.check import conditions, guards
from tracker.check.detectors.advice import advice
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.version_pair import VersionPair
from tracker.frameworks.torch.flow import COMMON_METHODS
from tracker.model.changes import Change, Trigger
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.usage.readers.base import ScannedFile

_ONLY_THE_NAME = Match("only the name matches", Doubt.NAME_ONLY)


def detect(context: CheckContext) -> Iterator[Detection]:
    config = context.lookups.config
    defined = {method for file in context.own for method in file.methods}
    named = {part for file in context.own for reference in file.uses for part in reference.name.split(".")}
    for span, changes in context.changes.items():
        module = config.module(span.package)
        apis = context.apis if context.apis and span in context.apis.moving.values() else None
        matcher = _Matcher(changes, config.package(span.package).tensor_class, module)
        matcher.find_namesakes(defined, named)
        for file in context.files:
            if not (apis and apis.own.shadows(file.path, module)):
                hits = (hit for reference in file.uses for hit in matcher.hits(file, reference))
                yield from (
                    hit
                    for hit in hits
                    if not (apis and (_is_refuted(apis, hit) or _is_anothers(apis, file, hit, module)))
                )


def _is_anothers(apis: VersionPair, file: ScannedFile, hit: Detection, module: str) -> bool:
    """Whether a method that was matched by its name alone is known to be defined outside the package."""
    if hit.reference.sureness != "name":
        return False
    same = (
        reference
        for reference in file.references
        if reference.line == hit.reference.line and reference.name.endswith(hit.reference.name)
    )
    defined = [thing.found for reference in same for thing in apis.new.reach(routes.steps(reference.name))]
    return bool(defined) and all(found.module.partition(".")[0] != module for found in defined)


def _is_refuted(apis: VersionPair, hit: Detection) -> bool:
    """Whether the two versions themselves say otherwise. A rule may know what they cannot show."""
    change, trigger = hit.change, hit.trigger
    if "*" in trigger.symbol:
        return False
    if trigger.when == "omitted" and _was_the_default(apis, hit):
        return True
    if "rule" in change.evidence:
        return False
    is_named = trigger.exact or hit.reference.sureness == "name"
    route = routes.steps(trigger.symbol if is_named else hit.reference.name)
    if trigger.when == "used":
        if (
            change.evidence == ("wheel",)
            and hit.reference.sureness != "name"
            and apis.old.namespace.at(trigger.symbol) is None
        ):
            return True  # It came and went on the way, so this line is not for the old version either.
        after = apis.new.namespace.at(".".join(route))
        works = after not in (None, OPAQUE) and not getattr(
            after and apis.new.namespace.in_effect(after), "raises", None
        )
        return works and change.kind == "breaking" and "run" not in change.evidence
    if (
        trigger.exact
        and hit.reference.sureness != "name"
        and apis.old.reach(route)
        and apis.new.namespace.at(trigger.symbol) is None
    ):
        return True  # What became of its parameters is beside the point.
    new = apis.new.callee_at(route)
    if new is None or trigger.when in ("gradient", "called"):
        return False
    if change.evidence == ("wheel",):
        return hit.reference.sureness != "name"  # Such a call is held against both signatures themselves.
    is_taken = any(binding.takes_by_name(one, trigger.parameter or "") for one in new.function.signatures)
    return trigger.what == "parameter-removed" and is_taken and change.effect == "error"


def _was_the_default(apis: VersionPair, hit: Detection) -> bool:
    """A default may change on the way, and back again."""
    change, parameter = hit.change, hit.trigger.parameter
    old = apis.old.callee_at(routes.steps(hit.trigger.symbol))
    defaults = (
        {p.default for one in old.function.signatures for p in one if p.name == parameter} if old else ()
    )
    return change.new_default not in (None, "None", change.old_default) and defaults == {change.new_default}


def triggers(changes: Iterable[Change]) -> Iterator[tuple[str, Change, Trigger]]:
    """Each condition, with a word that every name which meets it has."""
    for change in changes:
        if change.kind not in ("breaking", "deprecation"):
            continue
        for trigger in change.triggers:
            if trigger.what == "base-removed":
                continue  # It is met at an `except` that does not name it.
            yield _word(trigger.symbol), change, trigger
            if trigger.when == "gradient" and not trigger.symbol.endswith("_"):
                in_place = trigger.model_copy(update={"symbol": f"{trigger.symbol}_"})
                yield _word(in_place.symbol), change, in_place


def owner_of(symbol: str) -> str | None:
    """The class of which it is a member."""
    owner = symbol.rpartition(".")[0].rpartition(".")[2]
    return owner if owner[:1].isupper() else None


def _word(symbol: str) -> str:
    return next((part for part in reversed(symbol.split(".")) if "*" not in part), "")


class _Matcher:
    def __init__(self, changes: Sequence[Change], tensor_class: str | None, module: str) -> None:
        self._changes, self._tensor_class, self._module = changes, tensor_class, module
        self._namesakes: set[str] = set()
        self._by_word: dict[str, list[tuple[Change, Trigger]]] = defaultdict(list)
        for word, change, trigger in triggers(changes):
            self._by_word[word].append((change, trigger))

    def find_namesakes(self, defined: set[str], named: set[str]) -> None:
        """A method that the project defines itself is its own, unless it also names the package's class."""
        for change, trigger in chain.from_iterable(self._by_word.values()):
            home, _, method = trigger.symbol.rpartition(".")
            # A tensor's methods and a rule's are met without their class.
            if home == self._tensor_class or "rule" in change.evidence:
                continue
            if (owner := owner_of(trigger.symbol)) and method in defined and owner not in named:
                self._namesakes.add(trigger.symbol)

    def hits(self, file: ScannedFile, reference: Reference) -> Iterator[Detection]:
        for word in dict.fromkeys(reference.name.split(".")):
            for change, trigger in self._by_word.get(word, ()):
                if reference.sureness == "name":
                    named = self._by_method_name(reference, change, trigger, self._module in file.imported)
                else:
                    named = _by_full_name(reference, trigger)
                condition = named and conditions.affects(change, trigger, reference)
                if not condition:
                    continue
                match = condition.weakened_by(
                    named,
                    guards.code_guard(change, trigger, reference),
                    guards.weak_evidence(change),
                    guards.open_condition(change, trigger),
                )
                minor = trigger.bounds and any(reference.doubt) and match.confidence == "medium"
                remedy = advice(change, self._changes)
                yield Detection(file.path, reference, change, trigger, match, remedy, minor)

    def _by_method_name(
        self, reference: Reference, change: Change, trigger: Trigger, imports: bool
    ) -> Match | None:
        """For an object whose class is not known. `imports` is whether the file imports the package."""
        home, _, method = trigger.symbol.rpartition(".")
        if reference.name != f".{method}" or not (owner_of(trigger.symbol) or home.endswith("*")):
            return None
        if home == self._tensor_class:
            distinctive = reference.called and method.rstrip("_") not in COMMON_METHODS
            if distinctive and (imports or trigger.when == "gradient"):
                return Match("the object may be a tensor", Doubt.PROBABLE_NAME)
            return _ONLY_THE_NAME
        if change.private:
            return None
        if trigger.symbol in self._namesakes:
            return Match("the project has a method of that name", Doubt.NAME_ONLY)
        distinctive = reference.called and imports and "_" in method
        if distinctive and change.evidence != ("wheel",) and trigger.when != "called":
            return Match("the object's class is not known", Doubt.PROBABLE_NAME)
        return _ONLY_THE_NAME


def _by_full_name(reference: Reference, trigger: Trigger) -> Match | None:
    symbol, name = trigger.symbol, reference.name
    if not trigger.exact:
        return _by_ending(name, trigger)
    gone_with_it = trigger.when == "used" and name.startswith(f"{symbol}.") and not reference.of_instance
    if name != symbol and not gone_with_it and not ("*" in symbol and fnmatchcase(name, symbol)):
        return None
    if reference.sureness == "resolved":
        return Match("")
    return Match("the name is probably this one", Doubt.PROBABLE_NAME)


def _by_ending(name: str, trigger: Trigger) -> Match | None:
    module, _, ending = trigger.symbol.partition(".")
    if not name.startswith(f"{module}.") or f".{ending}." not in f"{name}.":
        return None
    if not name.endswith(ending) and trigger.when != "used":
        return None
    doubt = Doubt.NAME_ONLY if trigger.when == "called" else Doubt.PROBABLE_NAME
    return Match("the notes give only the end of the name", doubt)
