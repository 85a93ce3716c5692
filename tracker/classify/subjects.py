"""What a change affects, what replaces it, and when code meets it."""

import re
from typing import Any

from tracker.classify.effect import moves_numbers
from tracker.classify.entry_names import EntryNames
from tracker.classify.names import Vocabulary
from tracker.classify.rules import effects
from tracker.classify.wording import shape
from tracker.frameworks.torch.bounds import has_bounds
from tracker.model.changes import Aspect, Trigger, When
from tracker.util.text import unique

_VALUE = r"`(?:\w+=)?([^`]{1,40})`|(\d+(?:\.\d+)?(?:e-?\d+)?|True|False|None)\b"
_FROM_TO = re.compile(rf"\bfrom (?:{_VALUE}) to (?:{_VALUE})")
_NEW_DEFAULT = re.compile(
    rf"(?:\bdefaults? to|\bdefault\b[^.;]{{0,60}}? (?:is now|to)|\bis now) (?:{_VALUE})", re.I
)
_OLD_DEFAULT = re.compile(
    rf"(?:\b(?:previous|old)\b[\w ]{{0,20}}(?:default|was)(?: of| was)?|instead of|\(was) (?:{_VALUE})", re.I
)
_REMOVAL = re.compile(
    r"\b(?:(?:will|to) be (?:\w+ )?(?:removed|dropped|deleted)|(?<!following )(?<!after )removal"
    r"|will become an error)\b"
    r"[^.;]{0,30}?\b(?:in|with|by|from|for|after) ((?:[\w-]+ ){0,2})`?v?(\d+\.\d+(?:\.\d+)?)",
    re.I,
)
_KEEPING = r"\b(?:previous|old|original|former) "
_OPPOSITE: dict[str | None, str] = {"True": "False", "False": "True"}
MOST_SYMBOLS = 120


def removal_version(sentences: list[str], vocabulary: Vocabulary) -> str | None:
    """The version for which the entry promises a removal."""
    for words_before, version in _REMOVAL.findall("\n".join(sentences)):
        if not vocabulary.is_another_project(words_before):
            return str(version)
    return None


def describe(
    sentences: list[str], code: tuple[str, ...], vocabulary: Vocabulary, breaks: bool
) -> dict[str, Any]:
    """The fields that say what a breaking change or a deprecation concerns. `breaks` is for the first."""
    text, examples = "\n".join(sentences), "\n".join(code)[:20_000]
    shapes = list(map(shape, sentences))
    names = EntryNames(sentences, shapes, examples, vocabulary)
    aspect = _aspect(names, shapes)
    symbols = names.gone + names.affected
    if aspect in ("gradient", "result"):
        symbols += filter(None, map(vocabulary.as_method, names.affected))
    symbols = list(unique(symbols))[:MOST_SYMBOLS]
    triggers = []
    for symbol in symbols:
        for trigger in _triggers(symbol, aspect, names):
            what = _what(trigger, "RuntimeError" in text + examples) if breaks else None
            triggers.append(trigger.model_copy(update={"exact": names.is_exact(symbol), "what": what}))
    fields: dict[str, Any] = {
        "symbols": symbols,
        "parameters": tuple(names.parameters),
        "replacements": [name for name in unique(names.replacements) if name not in symbols][:10],
        "aspect": aspect,
        "triggers": triggers[: MOST_SYMBOLS * 2],
    }
    if aspect == "default":
        fields["old_default"], fields["new_default"] = _defaults(text, names.parameters)
    return fields


def _aspect(names: EntryNames, shapes: list[str]) -> Aspect | None:
    title = shapes[0]
    if moves_numbers(shapes) and not names.gone:
        if effects.GRADIENT(title) and not names.parameters:
            return "gradient"
        return "result"
    default_stays = names.gone or names.is_conditional or re.search(r"deprecat|non-default", title)
    if effects.DEFAULT(title) and not default_stays:
        return "default"
    if re.search(r"positional|by position|keyword.only", title):
        return "order"
    if names.parameters and names.affected and effects.GOES_AWAY(title):
        return "parameter"
    if names.gone:
        return "name"
    if names.affected:
        return "behaviour"
    if names.parameters:
        return "parameter"
    return None


def _defaults(text: str, parameters: dict[str, str | None]) -> tuple[str | None, str | None]:
    """The old default and the new one."""
    if both := _FROM_TO.search(text):
        return both[1] or both[2], both[3] or both[4]
    new = next(iter(parameters.values()), None)
    if (
        new
        and re.search(rf"{_KEEPING}[^.;]{{0,120}}={re.escape(new)}", text)
        and not _NEW_DEFAULT.search(text)
    ):
        return new, _OPPOSITE.get(new)  # It is the value that keeps the old behaviour.
    if stated := _NEW_DEFAULT.search(text):
        quoted, literal = stated.groups("")
        if "." not in quoted and quoted not in parameters:
            new = quoted or literal
    if stated := _OLD_DEFAULT.search(text):
        return stated[1] or stated[2], new
    return _OPPOSITE.get(new), new


def _what(trigger: Trigger, raises: bool) -> str | None:
    """`raises` is for names that are said to raise, which those that are really gone cannot."""
    if trigger.when == "used":
        if raises:
            return "only-raises"
        return "name-removed"
    # Where only one value is refused, the parameter stays.
    if trigger.when == "passed" and not trigger.value:
        return "parameter-removed"
    return None


def _triggers(symbol: str, aspect: Aspect | None, names: EntryNames) -> list[Trigger]:
    if symbol in names.gone:
        return [Trigger(symbol=symbol, when="used")]
    if aspect == "gradient":
        return [Trigger(symbol=symbol, when="gradient", bounds=has_bounds(symbol))]
    parameters = names.parameters_of(symbol)
    if aspect == "order" or not parameters:
        return [Trigger(symbol=symbol, when="called")]
    if aspect == "default":
        return [Trigger(symbol=symbol, when="omitted", parameter=name) for name in parameters]
    when: When = "passed" if aspect == "parameter" else "called"
    return [
        Trigger(symbol=symbol, when=when, parameter=name, value=value) for name, value in parameters.items()
    ]
