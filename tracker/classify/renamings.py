"""What a sentence of the notes says that a keyword is now called."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SPANS = r"`[^`]{1,200}`(?:(?:,| and|, and) `[^`]{1,200}`){0,8}"
_NAMES = rf"{_SPANS}|(?<![\w`.])\w++(?:\(\))?"
_NOUN = r"(?:keyword|arg(?:ument)?|param(?:eter)?|kwarg|option|field|method|function|class|constructor)s?"
# All that may stand between a keyword and its verb. Any other word may start another clause.
_FILLER = (
    rf"(?:[,:]| {_NOUN}| (?:of|in|for|from|on|to)(?: the)? (?:{_SPANS}|[\w.()]++)"
    r"| (?:has|have|been|was|were|is|are|will|be|now|also|deprecated|and|which)){0,12}?"
)
_VERB = (
    r"(?:renamed(?: in \S+)?(?: to| as)?|(?:is|are) now(?: called| named| spelled)?|becomes?|became|->|→|=>"
    r"|(?P<bare>to)|(?P<other>(?:replaced|superseded) (?:by|with)|in favou?r of))"
)
_RENAMING = re.compile(
    rf"(?=(?P<old>{_NAMES}){_FILLER} ?{_VERB}(?: (?:the|new|{_NOUN}))* ?(?P<new>{_NAMES}))(?:{_NAMES})", re.I
)
_RENAMES = re.compile(r"\brenam(?:e|es|ed|ing)\b|\bchanged? the name\b", re.I)
_OWNER = re.compile(
    r"\b(?:(?:of|in|for|on) (?:the )?`|(?:of|in) (?!the ))([A-Za-z_][\w.]*+)|`([\w.]++)(?:\(|`(?:'s|:))", re.I
)
_KEYWORD = re.compile(r"(\w++) ?=|[(.](\w++)\)?$|^(\w++)$")


class Renaming(NamedTuple):
    old: str
    new: str
    # False for "replaced by", which does not say that the two mean the same.
    is_same: bool


def find(sentence: str) -> Iterator[Renaming]:
    """Any name is taken for a keyword here. Whether it is one, only the signatures can tell."""
    renames = _RENAMES.search(sentence)
    for found in _RENAMING.finditer(sentence):
        if found["bare"] and not (renames and renames.end() <= found.start()):
            continue
        # From the right, since in "In `fit`, `a` and `b` are now `c` and `d`" the first is no keyword.
        for before, after in zip(_quoted(found["old"])[::-1], _quoted(found["new"])[::-1], strict=False):
            old, new = _keywords(before), _keywords(after)
            if len(old - new) == len(new - old) == 1:
                yield Renaming((old - new).pop(), (new - old).pop(), is_same=not found["other"])


def owners(sentence: str) -> set[str]:
    """Returns the last parts of the names that a sentence places its keywords in."""
    names = ("".join(groups) for groups in _OWNER.findall(sentence))
    return {name.removesuffix(".").removesuffix(".__init__").rpartition(".")[2] for name in names} - {
        "favor",
        "favour",
    }


def _quoted(names: str) -> list[str]:
    return re.findall(r"`([^`]+)`", names) or [names]


def _keywords(code: str) -> set[str]:
    """Reads `steps`, `steps=`, `fit(data, steps=2)`, `fit(steps)` and `Config.steps`."""
    return set(map("".join, _KEYWORD.findall(code)))
