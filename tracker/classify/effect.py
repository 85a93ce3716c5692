"""Decides whether a breaking change is silent, an error or a matter of platform.

A declared break that adjusts behaviour and mentions no error is silent. A bare title must also name a symbol,
or something that is computed, such as a loss. One that does not say how it breaks is an error.
"""

import re

from tracker.classify.rules import effects
from tracker.classify.wording import shape
from tracker.model.changes import Effect

_ABOUT_BEFORE = re.compile(r"^(?:previously|before|prior to|until|in #)\b|\b(?:used to|would|could)\b")
_ABOUT_CODE = re.compile(
    r"^(?:the |passing |calling )?[§¤](?! (?:is|are) (?:now )?required| now requires c?python)|c\+\+ (?!\d)"
)
_API_WORD = re.compile(r"\b(?:enum|function|class|argument)")
_FAILS: tuple[Effect, str] = "error", "code is said to fail"
_GOES: tuple[Effect, str] = "error", "a name goes away"
_SHIFTS: tuple[Effect, str] = "silent", "behaviour changes, and no error is mentioned"


def moves_numbers(shapes: list[str]) -> bool:
    return any(effects.NUMBERS_MOVE(form) and not effects.NUMBERS_STAY(form) for form in _present(shapes))


def _present(shapes: list[str]) -> list[str]:
    """What an entry says of the old version tells nothing of how the new one fails."""
    kept = shapes[:1]
    for form in shapes[1:]:
        if "now" in form or "after" in form or not _ABOUT_BEFORE.search(form):
            kept.append(form)
    return [form.partition("; previously")[0] for form in kept]


def decide(shapes: list[str], area: str | None) -> tuple[Effect, str]:
    """The effect and the reason for it. The title counts first, and then the next few sentences."""
    title, rest = shapes[0], _present(shapes)[1:5]
    if moves_numbers(shapes):
        return "silent", "results are said to change"
    if effects.ABOUT_PLATFORM(effects.CONDITION.regex.sub(r"\1", title)) and not _ABOUT_CODE.search(title):
        return "platform", "it concerns a platform or a requirement"
    if area and effects.PLATFORM_AREA(shape(area)) and not _API_WORD.search(" ".join(shapes[:2])):
        return "platform", f'it is filed under "{area}"'
    if effects.STOPS(title):
        return _FAILS
    if effects.TAKES_AWAY(title) and not effects.DEFAULT(title):
        return _GOES
    if effects.SHIFTS(title):
        # The title promises a shift. Only a failure that follows at once outweighs that.
        fails = any(map(effects.FAILS_NOW, rest[:2])) or any(map(effects.STRICTER, shapes[:3]))
        if fails:
            return _FAILS
        return _SHIFTS
    if any(map(effects.STOPS, rest)):
        return _FAILS
    if any(map(effects.TAKES_AWAY, rest)):
        return _GOES
    adjusts = effects.ADJUSTS(title) and (rest or "§" in title or effects.COMPUTATION(title))
    if adjusts or any(map(effects.SHIFTS, rest)) or any(map(effects.MENDED, shapes)):
        return _SHIFTS
    return "error", "the entry does not say how it breaks"
