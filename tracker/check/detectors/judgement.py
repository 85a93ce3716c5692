"""Whether a use of a name meets a change's condition, and how sure that is."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tracker.classify.scope import is_about_this_call
from tracker.classify.titles import in_full
from tracker.frameworks.torch.flow import FRESH
from tracker.model.changes import CONFIDENCE_RANK, Change, Confidence, Trigger, When
from tracker.model.references import BoundHint, Reference

_A_TENSOR = "<tensor>"
_FOR_SPEED = re.compile(r"optimize|foreach|fused|pin_memory|prefetch\w*|(?:num|max)_(?:workers|threads|proc)")


class Judgement(NamedTuple):
    confidence: Confidence
    reason: str


def of(reference: Reference, change: Change, trigger: Trigger, named: Judgement) -> Judgement | None:
    """`named` is how sure it is that the use is of the trigger's symbol."""
    condition = (
        None if _is_exempt(reference, trigger) else _CONDITIONS[trigger.when](reference, change, trigger)
    )
    if condition is None:
        return None
    return weakest(
        condition, named, guarded(reference, change, trigger), doubted(change), left_open(change, trigger)
    )


def left_open(change: Change, trigger: Trigger) -> Judgement | None:
    """What a condition that the code meets may still leave open."""
    if trigger.only_if:
        return Judgement("medium", f"it matters if {trigger.only_if}")
    if trigger.when != "omitted" or change.effect != "silent" or "rule" in change.evidence:
        return None
    if _FOR_SPEED.fullmatch(trigger.parameter or ""):
        return Judgement("low", "it is a setting for speed")
    if _bare(change.new_default or "") in ("auto", "None"):
        return Judgement("medium", "the new default is chosen as it runs, and may be the same")
    return None


def weakest(condition: Judgement, *doubts: Judgement | None) -> Judgement:
    worst = max([condition, *filter(None, doubts)], key=lambda part: CONFIDENCE_RANK[part.confidence])
    if worst is condition:
        return condition
    return Judgement(worst.confidence, f"{condition.reason}; {worst.reason}")


def _is_exempt(reference: Reference, trigger: Trigger) -> bool:
    name, _, value = (trigger.unless_passed or "").partition("=")
    given = _bare(reference.keywords.get(name) or "")
    return trigger.unless_within in reference.within or (
        name in reference.keywords and _bare(value) in ("", given)
    )


def _bare(literal: str) -> str:
    return literal.strip("'\"")


def _quoted(trigger: Trigger) -> str:
    return "`" + (trigger.parameter or "").replace("|", "` or `") + "`"


def _used(reference: Reference, change: Change, trigger: Trigger) -> Judgement:
    return Judgement("high", "it is used here")


def _gradient(reference: Reference, change: Change, trigger: Trigger) -> Judgement | None:
    if not reference.called or reference.grad is False:
        return None
    doubt = reference.doubt if trigger.bounds else BoundHint()
    if doubt.harmless and reference.grad is None:
        return Judgement("low", f"a gradient may flow, but {doubt.harmless}")
    flows = f"a gradient {'flows' if reference.grad else 'may flow'} through it"
    if why := doubt.harmless or doubt.unlikely:
        return Judgement("medium", f"{flows}, though {why}")
    return Judgement("high" if reference.grad else "medium", flows)


def _positional(reference: Reference, change: Change, trigger: Trigger) -> Judgement | None:
    if len(reference.arguments) > (trigger.position or 0):
        return Judgement("high", f"`{trigger.parameter or 'an argument'}` is passed by position")
    return Judgement("low", "`*args` may reach that position") if reference.more_positional else None


def _omitted(reference: Reference, change: Change, trigger: Trigger) -> Judgement | None:
    if not reference.called:
        is_function = reference.sureness == "resolved" and reference.name.rpartition(".")[2].islower()
        # On an object it may be a property, and other code will pass whatever is required.
        if (
            reference.handed_on
            and is_function
            and not reference.of_instance
            and trigger.what != "parameter-required"
        ):
            return Judgement("medium", "it is handed to other code, which may call it with the default")
        return None
    name, passed = _quoted(trigger), _is_passed(reference, trigger)
    if passed is None:
        return Judgement("medium", f"{name} is left out, unless unpacked arguments hold it")
    given = {
        reference.keywords[one] for one in (trigger.parameter or "").split("|") if one in reference.keywords
    }
    if trigger.value and given == {trigger.value}:
        return Judgement("high", f"{name} is `{trigger.value}`, which stands for the default")
    if given == {"None"} and change.old_default != "None":
        return Judgement("medium", f"{name} is None, which may stand for the default")
    return None if passed else Judgement("high", f"{name} is left out")


def _passed(reference: Reference, change: Change, trigger: Trigger) -> Judgement | None:
    passed = reference.called and _is_passed(reference, trigger)
    if passed is None:
        # Without notes to say that a keyword was in use, a guess at what `**kwargs` holds is noise.
        told = trigger.when == "passed" and change.kind == "breaking" and _is_told_of(change, trigger)
        # Code that hands on all that it gets chooses none of it. One value, or one keyword of the many that
        # a whole family of functions takes, is a guess within a guess.
        remote = reference.more_positional or trigger.value or "*" in trigger.symbol
        likely = told and not remote and trigger.symbol.rpartition(".")[2] not in FRESH
        return Judgement("medium" if likely else "low", f"unpacked arguments may hold {_quoted(trigger)}")
    return _with_value(reference, trigger) if passed else None


def _is_told_of(change: Change, trigger: Trigger) -> bool:
    """The wheels may add to an entry functions that its words are not about."""
    only_words = "wheel" not in change.evidence or "rule" in change.evidence
    return only_words or ("notes" in change.evidence and trigger.symbol.rpartition(".")[2] in change.body)


def _with_value(reference: Reference, trigger: Trigger) -> Judgement | None:
    """For an argument that is passed."""
    name = _quoted(trigger)
    at_most: Confidence = "high" if trigger.when == "passed" else "medium"
    if not trigger.value:
        return Judgement(at_most, f"{name} is passed")
    if trigger.value == _A_TENSOR:
        if reference.tensors.isdisjoint((trigger.parameter, trigger.position)):
            return Judgement("low", f"{name} is passed, but is not known to be a tensor")
        return Judgement(at_most, f"{name} is a tensor")
    by_position = reference.arguments[trigger.position :][:1] if trigger.position is not None else ()
    given = reference.keywords.get(trigger.parameter or "") or next(iter(by_position), None)
    if not given:
        return Judgement("medium", f"{name} may be `{trigger.value}`")
    return (
        Judgement(at_most, f"{name} is `{trigger.value}`") if _bare(given) == _bare(trigger.value) else None
    )


def _called(reference: Reference, change: Change, trigger: Trigger) -> Judgement | None:
    if not reference.called:
        return None
    anyhow = _unconditional(reference, change, trigger)
    if not trigger.parameter:
        return anyhow
    narrowed = _passed(reference, change, trigger)
    if narrowed and narrowed.confidence != "low" and anyhow.confidence == "low":
        return anyhow
    return narrowed


_CONDITIONS: dict[When, Callable[[Reference, Change, Trigger], Judgement | None]] = {
    "used": _used,
    "gradient": _gradient,
    "positional": _positional,
    "omitted": _omitted,
    "passed": _passed,
    "called": _called,
}


def _is_passed(reference: Reference, trigger: Trigger) -> bool | None:
    """None where `*args` or `**kwargs` may hold it."""
    named = not reference.keywords.keys().isdisjoint((trigger.parameter or "").split("|"))
    if named or (trigger.position is not None and len(reference.arguments) > trigger.position):
        return True
    return (
        None
        if reference.more_keywords or (reference.more_positional and trigger.position is not None)
        else False
    )


def _unconditional(reference: Reference, change: Change, trigger: Trigger) -> Judgement:
    """The change is about some calls, and we cannot tell which. Most calls are then not affected."""
    silent = change.effect == "silent"
    vouched = "rule" in change.evidence or ("run" in change.evidence and silent)
    behaviour = silent and change.aspect != "result"
    given = {
        *reference.keywords,
        *(_bare(text) for text in (*reference.arguments, *reference.keywords.values()) if text),
    }
    told = "notes" in change.evidence and is_about_this_call(
        in_full(change), trigger.symbol, behaviour, given
    )
    if vouched or told:
        return Judgement("medium", "it is called here")
    return Judgement("low", "it is called here, but only some calls are affected")


def guarded(reference: Reference, change: Change, trigger: Trigger) -> Judgement | None:
    if reference.guard == "other-version":
        return Judgement("low", "only other versions run this branch")
    if reference.guard == "typing":
        return Judgement("low", "only a type checker reads this")
    if reference.guard == "older":
        return Judgement("low", "the code takes this way only where a newer one is missing")
    if change.kind == "deprecation" and "warnings.catch_warnings" in reference.within:
        return Judgement("low", "the code catches the warning")
    if reference.guard == "version":
        return Judgement("medium", "the code checks a version first")
    # A name that stays, only to raise, gets past a test of whether it exists.
    if trigger.when != "used" or trigger.what == "only-raises":
        return None
    tried = reference.tried is not None and f"{reference.tried}.".startswith(f"{trigger.symbol}.")
    if change.kind == "breaking" and (tried or reference.guard == "exists"):
        return Judgement("low", "the code has a fallback for when it is missing")
    if reference.guard in ("exists", "fallback"):
        return Judgement(
            "low" if reference.guard == "exists" else "medium", "the code first asks what there is"
        )
    return None


def doubted(change: Change) -> Judgement | None:
    if change.confidence == "low":
        return Judgement("low", "the change itself is only suspected")
    if change.aspect == "default" and change.evidence == ("wheel",):
        return Judgement(
            "medium", "only the signature shows the change, and the new default may mean the same"
        )
    return None
