"""Tells the fixes that a user must hear of from the many others."""

import re

from tracker.classify.rules import fixes

_FIX_WORD = re.compile(r"\b(?:(?:bug ?|hot)?fix(?:e[sd]|ing)?|bug|correct(?:s|ed)?|resolve[sd]?)\b")


def words(text: str) -> str:
    """With the parts of a name as words, since `compute_loss` tells as much as "loss"."""
    return re.sub(r"[`_]", " ", text[:600].lower())


def closes_a_flaw(text: str) -> bool:
    return fixes.SECURITY(words(text))


def corrects_results(title: str, is_fix: bool) -> bool:
    """`is_fix` is whether a heading or a tag has text so."""
    text = " ".join(words(title).split())
    # A test that is named late in the sentence is only where the fault showed.
    if not (is_fix or _FIX_WORD.search(text)) or fixes.NOT_COMPUTED(f"{text[:25]} {title[:600].lower()}"):
        return False
    is_distorted = fixes.DISTORTS(text) or fixes.OTHER_VALUE(text)
    return fixes.WRONG_RESULTS(text) or (is_distorted and not fixes.LOUD(text))


def explains_damage(title: str, explanation: list[str]) -> bool:
    """A title may name only the remedy, and leave what went wrong to the next sentences."""
    return not fixes.NOT_COMPUTED(words(title)) and any(
        fixes.DAMAGE(words(sentence)) for sentence in explanation[:2]
    )
