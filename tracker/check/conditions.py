"""Whether a reference to a trigger's symbol meets the trigger's condition.

Stored changes answer here, whether they come from notes, a rule, a measurement or a comparison of wheels.
"""

from tracker.classify.scope import is_about_this_call
from tracker.classify.titles import in_full
from tracker.frameworks.torch.flow import FRESH
from tracker.model.changes import Change, Trigger
from tracker.model.confidence import Doubt, Match
from tracker.model.references import BoundHint, Reference, has_unknown_head

_A_TENSOR = "<tensor>"


def affects(change: Change, trigger: Trigger, reference: Reference) -> Match | None:
    """Returns why the condition holds, or None. The caller has matched the name, and weighs the guards."""
    if _is_exempt(trigger, reference):
        return None
    match trigger.when:
        case "used":
            return Match("it is used here")
        case "gradient":
            return _gradient(trigger, reference)
        case "positional":
            return _positional(trigger, reference)
        case "omitted":
            return _omitted(change, trigger, reference)
        case "passed":
            return _passed(change, trigger, reference)
        case "called":
            return _called(change, trigger, reference)


def unquoted(literal: str | None) -> str:
    return (literal or "").strip("'\"")


def _is_exempt(trigger: Trigger, reference: Reference) -> bool:
    if trigger.unless_within in reference.within:
        return True
    keyword, _, value = (trigger.unless_passed or "").partition("=")
    return keyword in reference.keywords and unquoted(value) in ("", unquoted(reference.keywords[keyword]))


def _label(trigger: Trigger) -> str:
    return "`" + (trigger.parameter or "").replace("|", "` or `") + "`"


def _gradient(trigger: Trigger, reference: Reference) -> Match | None:
    if not reference.called or reference.grad is False:
        return None
    hint = reference.bound_hint if trigger.bounds else BoundHint()
    if hint.harmless and reference.grad is None:
        return Match(f"a gradient may flow, but {hint.harmless}", Doubt.RARELY_MATTERS)
    flows = "a gradient flows through it" if reference.grad else "a gradient may flow through it"
    if caveat := hint.harmless or hint.unlikely:
        return Match(f"{flows}, though {caveat}", Doubt.DEPENDS_ON_DATA)
    return Match(flows, None if reference.grad else Doubt.DEPENDS_ON_DATA)


def _positional(trigger: Trigger, reference: Reference) -> Match | None:
    if len(reference.arguments) > (trigger.position or 0):
        return Match(f"`{trigger.parameter or 'an argument'}` is passed by position")
    if reference.more_positional:
        return Match("`*args` may reach that position", Doubt.RARELY_MATTERS)
    return None


def _omitted(change: Change, trigger: Trigger, reference: Reference) -> Match | None:
    if not reference.called:
        return _handed_on(trigger, reference)
    label = _label(trigger)
    arguments = _arguments(trigger, reference)
    if not arguments and _may_be_unpacked(trigger, reference):
        return Match(f"{label} is not passed, unless unpacked arguments hold it", Doubt.UNKNOWN_ARGUMENTS)
    if not arguments:
        return Match(f"{label} is not passed")
    by_keyword = set(_keyword_arguments(trigger, reference))
    if trigger.value and by_keyword == {trigger.value}:
        return Match(f"{label} is `{trigger.value}`, which stands for the default")
    if by_keyword == {"None"} and change.old_default != "None":
        return Match(f"{label} is None, which may stand for the default", Doubt.MAY_BE_EQUIVALENT)
    return None


def _handed_on(trigger: Trigger, reference: Reference) -> Match | None:
    # On an object it may be a property, and other code will pass whatever is required.
    if not reference.handed_on or reference.of_instance or trigger.what == "parameter-required":
        return None
    is_certain = not reference.probable and not has_unknown_head(reference.route)
    if not is_certain or not reference.route.rpartition(".")[2].islower():
        return None
    return Match("it is passed to other code, which may call it with the default", Doubt.UNKNOWN_ARGUMENTS)


def _passed(change: Change, trigger: Trigger, reference: Reference) -> Match | None:
    if not reference.called:
        return None
    if arguments := _arguments(trigger, reference):
        return _with_value(trigger, reference, arguments[0])
    if not _may_be_unpacked(trigger, reference):
        return None
    is_likely = _is_likely_unpacked(change, trigger, reference)
    doubt = Doubt.UNKNOWN_ARGUMENTS if is_likely else Doubt.RARELY_MATTERS
    return Match(f"unpacked arguments may hold {_label(trigger)}", doubt)


def _is_likely_unpacked(change: Change, trigger: Trigger, reference: Reference) -> bool:
    """Without notes to say that a keyword was in use, a guess at what `**kwargs` holds is noise."""
    function = trigger.symbol.rpartition(".")[2]
    if trigger.when != "passed" or change.kind != "breaking" or function in FRESH:
        return False
    # Code that hands on all that it gets chooses none of it. One value, or one keyword of the many that
    # a whole family of functions takes, is a guess within a guess.
    if reference.more_positional or trigger.value or "*" in trigger.symbol:
        return False
    if "wheel" not in change.evidence or "rule" in change.evidence:
        return True
    # The wheels may add to an entry functions that its words are not about, or a keyword to an attribute.
    tells_of_an_attribute = f".{trigger.parameter}" in change.title
    return "notes" in change.evidence and function in change.body and not tells_of_an_attribute


def _with_value(trigger: Trigger, reference: Reference, literal: str | None) -> Match | None:
    """Judges an argument that is passed. `literal` is its value, if the code spells that out."""
    label = _label(trigger)
    doubt = None if trigger.when == "passed" else Doubt.DEPENDS_ON_DATA
    if not trigger.value:
        return Match(f"{label} is passed", doubt)
    if trigger.value == _A_TENSOR:
        if reference.tensors.isdisjoint((trigger.parameter, trigger.position)):
            return Match(f"{label} is passed, but is not known to be a tensor", Doubt.RARELY_MATTERS)
        return Match(f"{label} is a tensor", doubt)
    if not literal:
        return Match(f"{label} may be `{trigger.value}`", Doubt.UNKNOWN_ARGUMENTS)
    if unquoted(literal) == unquoted(trigger.value):
        return Match(f"{label} is `{trigger.value}`", doubt)
    return None


def _called(change: Change, trigger: Trigger, reference: Reference) -> Match | None:
    """The change is about some calls, and we cannot tell which. Most calls are then not affected."""
    if not reference.called:
        return None
    if _concerns_most_calls(change, trigger, reference):
        any_call = Match("it is called here", Doubt.DEPENDS_ON_DATA)
    else:
        any_call = Match("it is called here, but only some calls are affected", Doubt.RARELY_MATTERS)
    if not trigger.parameter:
        return any_call
    passed = _passed(change, trigger, reference)
    if passed and any_call.doubt is Doubt.RARELY_MATTERS and passed.doubt is not Doubt.RARELY_MATTERS:
        return any_call
    return passed


def _concerns_most_calls(change: Change, trigger: Trigger, reference: Reference) -> bool:
    silent = change.effect == "silent"
    if "rule" in change.evidence or ("run" in change.evidence and silent):
        return True
    if trigger.what in ("warning-expired", "result-replaced"):
        return True
    if "notes" not in change.evidence:
        return False
    literals = (*reference.arguments, *reference.keywords.values())
    words = {*reference.keywords, *(unquoted(literal) for literal in literals if literal)}
    return is_about_this_call(in_full(change), trigger.symbol, silent and change.aspect != "result", words)


def _keyword_arguments(trigger: Trigger, reference: Reference) -> list[str | None]:
    keywords = (trigger.parameter or "").split("|")
    return [reference.keywords[keyword] for keyword in keywords if keyword in reference.keywords]


def _arguments(trigger: Trigger, reference: Reference) -> list[str | None]:
    """Returns what the call passes for the trigger's parameter: a literal, or None for anything else."""
    arguments = _keyword_arguments(trigger, reference)
    if trigger.position is not None and trigger.position < len(reference.arguments):
        arguments.append(reference.arguments[trigger.position])
    return arguments


def _may_be_unpacked(trigger: Trigger, reference: Reference) -> bool:
    return reference.more_keywords or (reference.more_positional and trigger.position is not None)
