"""Holds the stored changes' conditions against the uses of names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain

from tracker.check.detectors import judgement
from tracker.check.detectors.base import Hit, Scene
from tracker.check.detectors.judgement import Judgement
from tracker.check.readers.base import Scanned
from tracker.check.readers.python.values import Use
from tracker.frameworks.torch.flow import COMMON_METHODS
from tracker.model import versions
from tracker.model.changes import Change, Trigger

_ONLY_THE_NAME = Judgement("low", "only the name matches")


def detect(scene: Scene) -> Iterator[Hit]:
    config = scene.knowledge.config
    defined = {method for file in scene.own for method in file.methods}
    named = {part for file in scene.own for use in file.uses for part in use.name.split(".")}
    for span, changes in scene.changes.items():
        matcher = _Matcher(changes, config.packages[span.package].tensor_class, config.module(span.package))
        matcher.find_namesakes(defined, named)
        for file in scene.files:
            for use in file.uses:
                yield from matcher.hits(file, use)


def triggers(changes: Iterable[Change]) -> Iterator[tuple[str, Change, Trigger]]:
    """Each condition, with a word that every name which meets it has."""
    for change in changes:
        if change.kind not in ("breaking", "deprecation"):
            continue
        for trigger in change.triggers:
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

    def hits(self, file: Scanned, use: Use) -> Iterator[Hit]:
        for word in dict.fromkeys(use.name.split(".")):
            for change, trigger in self._by_word.get(word, ()):
                if use.sureness == "name":
                    named = self._by_method_name(use, change, trigger, self._module in file.imported)
                else:
                    named = _by_full_name(use, trigger)
                if named and (judged := judgement.of(use, change, trigger, named)):
                    minor = trigger.bounds and any(use.doubt) and judged.confidence == "medium"
                    yield Hit(file.path, use, change, trigger, *judged, _advice(change, self._changes), minor)

    def _by_method_name(self, use: Use, change: Change, trigger: Trigger, imports: bool) -> Judgement | None:
        """For an object whose class is not known. `imports` is whether the file imports the package."""
        home, _, method = trigger.symbol.rpartition(".")
        if use.name != f".{method}" or not (owner_of(trigger.symbol) or home.endswith("*")):
            return None
        if home == self._tensor_class:
            distinctive = use.called and method.rstrip("_") not in COMMON_METHODS
            if distinctive and (imports or trigger.when == "gradient"):
                return Judgement("medium", "the object may be a tensor")
            return _ONLY_THE_NAME
        if change.private:
            return None
        if trigger.symbol in self._namesakes:
            return Judgement("low", "the project has a method of that name")
        distinctive = use.called and imports and "_" in method
        if distinctive and change.evidence != ("wheel",) and trigger.when != "called":
            return Judgement("medium", "the object's class is not known")
        return _ONLY_THE_NAME


def _by_full_name(use: Use, trigger: Trigger) -> Judgement | None:
    symbol, name = trigger.symbol, use.name
    if not trigger.exact:
        return _by_ending(name, trigger)
    gone_with_it = trigger.when == "used" and name.startswith(f"{symbol}.") and not use.of_instance
    if name != symbol and not gone_with_it and not ("*" in symbol and fnmatchcase(name, symbol)):
        return None
    if use.sureness == "resolved":
        return Judgement("high", "")
    return Judgement("medium", "the name is probably this one")


def _by_ending(name: str, trigger: Trigger) -> Judgement | None:
    module, _, ending = trigger.symbol.partition(".")
    if not name.startswith(f"{module}.") or f".{ending}." not in f"{name}.":
        return None
    if not name.endswith(ending) and trigger.when != "used":
        return None
    return Judgement(
        "low" if trigger.when == "called" else "medium", "the notes give only the end of the name"
    )


def _advice(change: Change, others: Sequence[Change]) -> str | None:
    if change.advice:
        return change.advice
    if change.old_default and change.parameters and change.aspect == "default":
        return f"Keep the old behaviour with `{change.parameters[0]}={change.old_default}`."
    if not change.replacements or change.aspect not in ("name", "parameter"):
        return None
    replacement = change.replacements[0]
    # Advice can expire: a later release on the way may remove what these notes recommend.
    for other in others:
        removes = other.kind == "breaking" and any(
            t.when == "used" and t.symbol == replacement for t in other.triggers
        )
        if removes and versions.within(other.version, change.version, None):
            return f"The notes recommend `{replacement}`, but {other.version} removes that too."
    return f"The notes recommend `{replacement}`."
