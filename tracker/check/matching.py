"""Decides whether a use of a name meets a change's conditions, and how sure that is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import chain
from typing import NamedTuple

from tracker.check.readers.python.tensors import COMMON_METHODS, FRESH
from tracker.check.readers.python.values import Use
from tracker.model.changes import CONFIDENCE_RANK, Change, Confidence, Trigger

_A_TENSOR = "<tensor>"
_HARDWARE = re.compile(r"\b(?:on|for) (?:Arm|AArch64|MPS|ROCm|XPU|TPU|Windows|macOS)\b", re.I)


class Match(NamedTuple):
    change: Change
    trigger: Trigger
    confidence: Confidence
    reason: str
    # Whether it is worth showing only if its change has no likelier match.
    minor: bool = False


_Judgement = tuple[Confidence, str] | None


def _word(symbol: str) -> str:
    """A part that every matching name has."""
    return next((part for part in reversed(symbol.split(".")) if "*" not in part), "")


class Matcher:
    def __init__(self, changes: Iterable[Change], tensor_class: str | None, module: str) -> None:
        self._tensor_class, self._module = tensor_class, module
        self._namesakes: set[str] = set()
        self._by_word: dict[str, list[tuple[Change, Trigger]]] = defaultdict(list)
        for change in changes:
            for trigger in change.triggers if change.kind in ("breaking", "deprecation") else ():
                self._by_word[_word(trigger.symbol)].append((change, trigger))
                if trigger.when == "gradient" and not trigger.symbol.endswith("_"):
                    in_place = trigger.model_copy(update={"symbol": f"{trigger.symbol}_"})
                    self._by_word[_word(in_place.symbol)].append((change, in_place))

    @property
    def words(self) -> set[str]:
        return {*self._by_word, *(owner for _, owner, _ in self._methods())}

    def _methods(self) -> Iterator[tuple[str, str, str]]:
        """Each method's symbol, class and name. A tensor's and a rule's are met without their class."""
        for change, trigger in chain.from_iterable(self._by_word.values()):
            home, _, method = trigger.symbol.rpartition(".")
            owner = home.rpartition(".")[2]
            if owner[:1].isupper() and home != self._tensor_class and "rule" not in change.evidence:
                yield trigger.symbol, owner, method

    def find_namesakes(self, defined: set[str], named: set[str]) -> None:
        """A method that the project defines itself is its own, unless it also names the package's class."""
        self._namesakes = {
            symbol for symbol, owner, method in self._methods() if method in defined and owner not in named
        }

    def matches(self, use: Use, imported: set[str]) -> Iterator[Match]:
        for word in dict.fromkeys(use.name.split(".")):
            for change, trigger in self._by_word.get(word, ()):
                named = self._name(use, change, trigger, self._module in imported)
                if named and use.sureness == "name" and trigger.symbol in self._namesakes:
                    named = "low", "the project has a method of that name"
                condition = named and _condition(use, change, trigger)
                if named and condition:
                    parts = [condition, named, _guarded(use, change, trigger), _doubted(change)]
                    worst = max((part for part in parts if part), key=lambda part: CONFIDENCE_RANK[part[0]])
                    reason = condition[1] if worst is condition else f"{condition[1]}; {worst[1]}"
                    minor = trigger.when == "gradient" and bool(use.harmless or use.unlikely)
                    yield Match(change, trigger, worst[0], reason, minor and worst[0] == "medium")

    def _name(self, use: Use, change: Change, trigger: Trigger, imports_package: bool) -> _Judgement:
        symbol, name = trigger.symbol, use.name
        if use.sureness == "name":
            owner, _, method = symbol.rpartition(".")
            if name != f".{method}" or not (owner.rpartition(".")[2][:1].isupper() or owner.endswith("*")):
                return None
            if owner == self._tensor_class:
                likely = (
                    use.called
                    and method.rstrip("_") not in COMMON_METHODS
                    and (imports_package or trigger.when == "gradient")
                )
                return (
                    ("medium", "the object may be a tensor") if likely else ("low", "only the name matches")
                )
            if change.private:
                return None
            likely = (
                use.called
                and imports_package
                and "_" in method
                and change.evidence != ("wheel",)
                and trigger.when != "called"
            )
            return (
                ("medium", "the object's class is not known") if likely else ("low", "only the name matches")
            )
        gone_with_it = trigger.when == "used" and name.startswith(f"{symbol}.") and not use.of_instance
        if trigger.exact and (
            name == symbol or gone_with_it or ("*" in symbol and fnmatchcase(name, symbol))
        ):
            return ("high", "") if use.sureness == "resolved" else ("medium", "the name is probably this one")
        module, _, ending = symbol.partition(".")
        if (
            not trigger.exact
            and name.startswith(f"{module}.")
            and f"{name}.".count(f".{ending}.")
            and (name.endswith(ending) or trigger.when == "used")
        ):
            return "low" if trigger.when == "called" else "medium", "the notes give only the end of the name"
        return None


def _is_exempt(use: Use, trigger: Trigger) -> bool:
    name, _, value = (trigger.unless_passed or "").partition("=")
    given = (use.keywords.get(name) or "").strip("'\"")
    return trigger.unless_within in use.within or (name in use.keywords and value.strip("'\"") in ("", given))


def _condition(use: Use, change: Change, trigger: Trigger) -> _Judgement:
    if _is_exempt(use, trigger):
        return None
    if trigger.when == "used":
        return "high", "it is used here"
    if not use.called:
        is_function = use.sureness == "resolved" and use.name.rpartition(".")[2].islower()
        if use.handed_on and is_function and trigger.when == "omitted":
            return "medium", "it is handed to other code, which may call it with the default"
        return None
    if trigger.when == "gradient":
        if use.grad is False:
            return None
        if use.harmless and use.grad is None:
            return "low", f"a gradient may flow, but {use.harmless}"
        if use.harmless or use.unlikely:
            flows = "flows" if use.grad else "may flow"
            return "medium", f"a gradient {flows} through it, though {use.harmless or use.unlikely}"
        return (
            ("high", "a gradient flows through it")
            if use.grad
            else ("medium", "a gradient may flow through it")
        )
    if trigger.when == "positional":
        if len(use.arguments) > (trigger.position or 0):
            return "high", f"`{trigger.parameter or 'an argument'}` is passed by position"
        return ("medium", "`*args` may reach that position") if use.more_positional else None
    name = (trigger.parameter or "").replace("|", "` or `")
    if trigger.when == "called" and not trigger.parameter:
        return _unconditional(change, trigger)
    passed = _is_passed(use, trigger)
    if trigger.when == "omitted":
        if passed is None:
            return "medium", f"`{name}` is left out, unless unpacked arguments hold it"
        if use.keywords.get(trigger.parameter or "") == "None" != change.old_default:
            return "medium", f"`{name}` is None, which may stand for the default"
        return None if passed else ("high", f"`{name}` is left out")
    if passed is None:
        # Without notes to say that a keyword was in use, a guess at what `**kwargs` holds is noise.
        told = trigger.when == "passed" and change.evidence != ("wheel",) and change.kind == "breaking"
        told = told and trigger.symbol.rpartition(".")[2] not in FRESH
        return "medium" if told else "low", f"unpacked arguments may hold `{name}`"
    if not passed:
        return None
    if trigger.value == _A_TENSOR:
        if use.tensors.isdisjoint((trigger.parameter, trigger.position)):
            return "low", f"`{name}` is passed, but is not known to be a tensor"
        return "high" if trigger.when == "passed" else "medium", f"`{name}` is a tensor"
    by_position = use.arguments[trigger.position :][:1] if trigger.position is not None else ()
    given = use.keywords.get(trigger.parameter or "") or next(iter(by_position), None)
    if trigger.value and given and given.strip("'\"") != trigger.value.strip("'\""):
        return None
    if trigger.when == "called" and (circumstance := _unconditional(change, trigger))[0] == "low":
        return circumstance
    certain = trigger.when == "passed" and (given or not trigger.value)
    what = f"{'is' if given else 'may be'} `{trigger.value}`" if trigger.value else "is passed"
    return "high" if certain else "medium", f"`{name}` {what}"


def _is_passed(use: Use, trigger: Trigger) -> bool | None:
    """None where `*args` or `**kwargs` may hold it."""
    named = not use.keywords.keys().isdisjoint((trigger.parameter or "").split("|"))
    if named or (trigger.position is not None and len(use.arguments) > trigger.position):
        return True
    return None if use.more_keywords or (use.more_positional and trigger.position is not None) else False


def _unconditional(change: Change, trigger: Trigger) -> tuple[Confidence, str]:
    """The change is about some calls, and we cannot tell which. Most calls are then not affected."""
    if "rule" in change.evidence or ("run" in change.evidence and change.effect == "silent"):
        return "medium", "it is called here"
    last = re.escape(trigger.symbol.rpartition(".")[2])
    in_title = re.search(rf"\b{last}\b", change.title) is not None
    is_subject = re.match(rf"\W*(?:[\w.`()]+(?:,| and|, and) `)*(?:\w+\.)*{last}\b", change.title) is not None
    general = is_subject or (in_title and change.effect == "silent" and change.aspect != "result")
    if general and "notes" in change.evidence and not _HARDWARE.search(change.title):
        return "medium", "it is called here"
    return "low", "it is called here, but only some calls are affected"


def _guarded(use: Use, change: Change, trigger: Trigger) -> _Judgement:
    if use.guard == "other-version":
        return "low", "only other versions run this branch"
    if use.guard == "version":
        return "medium", "the code checks a version first"
    tried = use.tried is not None and f"{use.tried}.".startswith(f"{trigger.symbol}.")
    if trigger.when == "used" and (tried or use.guard == "exists") and change.kind == "breaking":
        # A name that stays, only to raise, gets past such a guard.
        stays = "RuntimeError" in change.body or "only raises" in change.title
        return None if stays else ("low", "the code has a fallback for when it is missing")
    return None


def _doubted(change: Change) -> _Judgement:
    if change.confidence == "low":
        return "low", "the change itself is only suspected"
    if change.aspect == "default" and change.evidence == ("wheel",):
        return "medium", "only the signature shows the change, and the new default may mean the same"
    return None
