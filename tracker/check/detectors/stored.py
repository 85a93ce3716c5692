"""Holds the stored changes' triggers against the dotted names of the references."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from tracker.apidiff.api import binding, routes
from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.namespace import OPAQUE
from tracker.check import conditions, guards
from tracker.check.detectors.advice import advice
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.version_pair import VersionPair
from tracker.frameworks.torch.flow import COMMON_METHODS
from tracker.model.changes import Change, Trigger
from tracker.model.confidence import Doubt, Match
from tracker.model.references import UNKNOWN_HEAD, Reference, has_unknown_head
from tracker.usage.readers.base import ScannedFile, dotted_words
from tracker.util.dotted import owner_of

# The target's own docstring tells these, and more exactly.
_IN_THE_DOCSTRING = ("change-documented", "argument-deprecated", "result-documented")
_ONLY_THE_NAME = Match("only the name matches", Doubt.NAME_ONLY)


def detect(context: CheckContext) -> Iterator[Detection]:
    for span, changes in context.changes.items():
        apis = context.apis if context.apis and span in context.apis.moving.values() else None
        matcher = _Matcher(context, span.package, changes, apis)
        for file in context.files:
            yield from matcher.detections(file)


def triggers(changes: Iterable[Change]) -> Iterator[tuple[str, Change, Trigger]]:
    """Yields each trigger, with a word that every name which meets it has."""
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


def _word(symbol: str) -> str:
    return next((part for part in reversed(symbol.split(".")) if "*" not in part), "")


class _Matcher:
    """The stored changes of one package. `apis` has its two versions, if their wheels were read."""

    def __init__(
        self, context: CheckContext, package: str, changes: Sequence[Change], apis: VersionPair | None
    ) -> None:
        self._changes, self._apis = changes, apis
        self._module = context.lookups.config.module(package)
        self._tensor_class = context.lookups.config.package(package).tensor_class
        self._spellings = context.scan_filter.spellings
        self._own_methods = set[str]().union(*(file.methods for file in context.own))
        self._own_words = dotted_words(context.own)
        self._by_word: dict[str, list[tuple[Change, Trigger]]] = defaultdict(list)
        for word, change, trigger in triggers(changes):
            self._by_word[word].append((change, trigger))

    def detections(self, file: ScannedFile) -> Iterator[Detection]:
        apis = self._apis
        if apis and apis.own.shadows(file.path, self._module):
            return
        for reference in file.references:
            for name in reference.dotted_names:
                if self._by_word.keys().isdisjoint(name.split(".")):
                    continue
                if apis and has_unknown_head(name) and _is_defined_outside(apis, reference, self._module):
                    continue
                yield from self._detections_of(file, replace(reference, route=name))
            if apis and reference.role == "read" and _last_step(reference) in self._by_word:
                yield from self._through_the_wheels(apis, file, reference)

    def _through_the_wheels(
        self, apis: VersionPair, file: ScannedFile, reference: Reference
    ) -> Iterator[Detection]:
        """The wheels know the classes that a spelling does not show, and that notes name without a module."""
        route = routes.steps(reference.route)
        if has_unknown_head(reference.route) or not apis.concerns(route[0]):
            return
        for target in apis.old.reach(route):
            if target.owner is None or target.declaration.module.partition(".")[0] not in apis.spans:
                continue
            owners = {base.name for base in apis.old.ancestry(target.owner.declaration)}
            for change, trigger in self._by_word[route[-1]]:
                if change.is_written and trigger.when != "gradient" and owner_of(trigger.symbol) in owners:
                    named = replace(reference, route=trigger.symbol)
                    yield from self._weighed(
                        file, named, change, trigger, Match("the package's code shows its class")
                    )

    def _detections_of(self, file: ScannedFile, reference: Reference) -> Iterator[Detection]:
        """The reference has one of its dotted names in place of its route."""
        for word in dict.fromkeys(reference.route.split(".")):
            for change, trigger in self._by_word.get(word, ()):
                if reference.setting and not _is_about_the_setting(trigger, reference):
                    continue
                if has_unknown_head(reference.route):
                    named = self._by_method_name(change, trigger, reference, self._module in file.imported)
                else:
                    named = _by_full_name(trigger, reference)
                if named:
                    yield from self._weighed(file, reference, change, trigger, named)

    def _weighed(
        self, file: ScannedFile, reference: Reference, change: Change, trigger: Trigger, named: Match
    ) -> Iterator[Detection]:
        """Yields the detection, if the trigger's condition holds and the wheels do not refute it."""
        condition = conditions.affects(change, trigger, reference)
        if condition is None:
            return
        match = condition.weakened_by(
            named,
            reference.caveat,
            guards.code_guard(change, trigger, reference),
            guards.taken_out(file, trigger, reference),
            guards.weak_evidence(change),
            guards.open_condition(change, trigger),
        )
        detection = Detection(file.path, reference, change, trigger, match, advice(change, self._changes))
        if not (self._apis and _is_refuted(self._apis, detection, self._in_the_wheels(detection))):
            yield detection

    def _in_the_wheels(self, detection: Detection) -> str:
        """The name that a trigger means, as the wheels that were read spell it."""
        trigger, name = detection.trigger, detection.reference.route
        if trigger.exact or has_unknown_head(name):
            name = trigger.symbol
        else:
            head, word, _ = name.rpartition(f".{_word(trigger.symbol)}")
            name = head + word
        for spelling, usual in self._spellings.items():
            if self._apis and spelling in self._apis.spans and name.startswith(f"{usual}."):
                return spelling + name.removeprefix(usual)
        return name

    def _by_method_name(
        self, change: Change, trigger: Trigger, reference: Reference, is_imported: bool
    ) -> Match | None:
        """For an object whose class is not known. `is_imported` is whether the file imports the package."""
        home, _, method = trigger.symbol.rpartition(".")
        owner = owner_of(trigger.symbol)
        if reference.route != f"{UNKNOWN_HEAD}.{method}" or not (owner or home.endswith("*")):
            return None
        if home == self._tensor_class:
            is_distinctive = reference.called and method.rstrip("_") not in COMMON_METHODS
            if is_distinctive and (is_imported or trigger.when == "gradient"):
                return Match("the object may be a tensor", Doubt.PROBABLE_NAME)
            return _ONLY_THE_NAME
        if change.private:
            return None
        # A method that the project defines itself is its own, unless it also names the package's class.
        # A rule's methods, like a tensor's, are met without their class.
        is_own = owner and method in self._own_methods and owner not in self._own_words
        if is_own and "rule" not in change.evidence:
            return Match("the project has a method of that name", Doubt.NAME_ONLY)
        is_distinctive = reference.called and is_imported and "_" in method
        if is_distinctive and change.evidence != ("wheel",) and trigger.when != "called":
            return Match("the object's class is not known", Doubt.PROBABLE_NAME)
        return _ONLY_THE_NAME


def _last_step(reference: Reference) -> str:
    return reference.route.rpartition(".")[2]


def _is_about_the_setting(trigger: Trigger, reference: Reference) -> bool:
    return trigger.when == "passed" and trigger.parameter in reference.keywords


def _by_full_name(trigger: Trigger, reference: Reference) -> Match | None:
    symbol, name = trigger.symbol, reference.route
    if not trigger.exact:
        return _by_ending(trigger, name)
    gone_with_it = trigger.when == "used" and name.startswith(f"{symbol}.") and not reference.of_instance
    if not gone_with_it and not fnmatchcase(name, symbol):
        return None
    return Match("the name is probably this one", Doubt.PROBABLE_NAME if reference.probable else None)


def _by_ending(trigger: Trigger, name: str) -> Match | None:
    module, _, ending = trigger.symbol.partition(".")
    if not name.startswith(f"{module}.") or f".{ending}." not in f"{name}.":
        return None
    if not name.endswith(ending) and trigger.when != "used":
        return None
    doubt = Doubt.NAME_ONLY if trigger.when == "called" else Doubt.PROBABLE_NAME
    return Match("the release notes do not give the full name", doubt)


def _is_defined_outside(apis: VersionPair, reference: Reference, module: str) -> bool:
    """Whether the wheels know the object's class after all, and the method is not the package's."""
    if has_unknown_head(reference.route):
        return False
    targets = apis.new.reach(routes.steps(reference.route))
    return bool(targets) and all(target.declaration.module.partition(".")[0] != module for target in targets)


def _is_refuted(apis: VersionPair, detection: Detection, name: str) -> bool:
    """Whether the two versions themselves say otherwise. A rule may know what they cannot show."""
    change, trigger = detection.change, detection.trigger
    if "*" in trigger.symbol:
        return False
    if trigger.when == "omitted" and _was_the_default(apis, change, trigger):
        return True
    if "rule" in change.evidence:
        return False
    is_given_none = detection.reference.keywords.get(trigger.parameter or "") == "None"
    if trigger.when == "omitted" and is_given_none and _old_defaults(apis, trigger) - {"None"}:
        return True  # None was a choice, and did not stand for the default.
    is_spelled = not has_unknown_head(detection.reference.route)
    only_wheels = change.evidence == ("wheel",)
    if trigger.when == "used":
        if only_wheels and is_spelled and apis.old.namespace.at(trigger.symbol) is None:
            return True  # It came and went on the way, so this line is not for the old version either.
        return _still_works(apis, name) and change.kind == "breaking" and "run" not in change.evidence
    route = routes.steps(name)
    if trigger.exact and is_spelled and apis.old.reach(route) and apis.new.namespace.at(name) is None:
        return True  # What became of its parameters is beside the point.
    callee = apis.new.callee_at(route)
    if trigger.what in _IN_THE_DOCSTRING and apis.old.reach(route):
        return is_spelled
    # A warning may stand only in a release on the way.
    if callee is None or trigger.when in ("gradient", "called") or trigger.what == "warning-expired":
        return False
    if only_wheels:
        return is_spelled  # Such a call is held against both signatures themselves.
    if trigger.what != "parameter-removed" or change.effect != "error":
        return False
    parameter = trigger.parameter or ""
    return any(binding.takes_by_name(signature, parameter) for signature in callee.function.signatures)


def _still_works(apis: VersionPair, name: str) -> bool:
    declaration = apis.new.namespace.at(name)
    if declaration is None or declaration == OPAQUE:
        return False
    definition = apis.new.namespace.in_effect(declaration)
    return not (isinstance(definition, Function) and definition.raises)


def _was_the_default(apis: VersionPair, change: Change, trigger: Trigger) -> bool:
    """A default may change on the way, and back again."""
    if change.new_default in (None, "None", change.old_default):
        return False
    return _old_defaults(apis, trigger) == {change.new_default}


def _old_defaults(apis: VersionPair, trigger: Trigger) -> set[str | None]:
    callee = apis.old.callee_at(routes.steps(trigger.symbol))
    parameters = callee.function.parameters if callee else ()
    return {parameter.default for parameter in parameters if parameter.name == trigger.parameter}
