"""Decides whether a breaking change is silent, an error or a matter of platform."""

import re

from tracker.classify.rules import effects
from tracker.classify.wording import shape
from tracker.model.changes import Effect

_ERROR_SHOWN = re.compile(r"\b[A-Z]\w*(?:Error|Exception)\b|\berror:")
_ABOUT_BEFORE = re.compile(r"^(?:previously|before|prior to|until|in #)\b|\b(?:used to|would|could)\b")


def moves_numbers(shapes: list[str]) -> bool:
    return any(effects.NUMBERS_MOVE(form) and not effects.NUMBERS_STAY(form) for form in _present(shapes))


def _present(shapes: list[str]) -> list[str]:
    """What an entry says of the old version tells nothing of how the new one fails."""
    return [
        form.partition("; previously")[0]
        for n, form in enumerate(shapes)
        if not n or "now" in form or "after" in form or not _ABOUT_BEFORE.search(form)
    ]


def decide(shapes: list[str], code: tuple[str, ...], area: str | None) -> tuple[Effect, str]:
    title, rest = shapes[0], _present(shapes)[1:]
    about_names = (
        re.match(r"(?:the |passing |calling )?[§¤](?! (?:is|are) (?:now )?required)", title) is not None
    )
    if moves_numbers(shapes):
        return "silent", "results are said to change"
    subject = effects.CONDITION.regex.sub(r"\1", title)
    if effects.ABOUT_PLATFORM(subject) and not about_names and not re.search(r"c\+\+ (?!\d)", title):
        return "platform", "it concerns a platform or a requirement"
    if effects.PLATFORM_AREA(shape(area or "")) and not re.search(
        r"\b(?:enum|function|class|argument)", " ".join(shapes[:2])
    ):
        return "platform", f'it is filed under "{area}"'
    for effect, reason, cue in effects.EFFECT_RULES:
        if cue(title) and not (cue is effects.TAKES_AWAY and effects.DEFAULT(title)):
            return effect, reason
    if (
        len(code) > 1
        and _ERROR_SHOWN.search(code[-1])
        and not _ERROR_SHOWN.search(code[0])
        and not effects.SHIFTS(title)
    ):
        return "error", "the new code shows an error"
    if effects.SHIFTS(title):
        # The title promises a shift. Only a failure that follows at once outweighs that.
        if any(effects.FAILS_NOW(form) for form in rest[:2]) or any(map(effects.STRICTER, shapes[:3])):
            return "error", "code is said to fail"
        return "silent", "behaviour shifts, and no error is mentioned"
    for effect, reason, cue in effects.EFFECT_RULES:
        if any(map(cue, rest[:4])):
            return effect, reason
    adjusts = effects.ADJUSTS(title) and (rest or "§" in title or effects.COMPUTATION(title))
    if any(map(effects.SHIFTS, rest[:4])) or adjusts or any(map(effects.MENDED, shapes)):
        return "silent", "behaviour shifts, and no error is mentioned"
    return "error", "the entry does not say how it breaks"
