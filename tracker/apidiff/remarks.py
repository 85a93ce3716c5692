"""What a sentence of a docstring or a warning means: whether it tells of a break, and for which calls.

A `versionchanged` or `deprecated` note concerns the calls that pass the parameter or value that it names, or
that leave out one whose default changes. So does a parameter's text that now says that it is ignored, that a
value raises, or that `None` means something else. A note that only adds something concerns no call.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracker.apidiff.calls import CallPair
from tracker.model.comparisons import When
from tracker.model.confidence import Doubt, Match
from tracker.notes import markup
from tracker.util.text import printable, shorten

_TAKES_AWAY = re.compile(
    r"(?i)\bno longer\b|\banymore\b|\bnot (?:be )?(?:support|accept|allow)|\brais|\bdefault"
)
_ADDS = re.compile(
    r"(?i)\badd(?:s|ed)?\b|\baccept|\bsupport|\ballow|\bextended\b|\bability\b|\bable to\b"
    r"|^currently\b|\bapplicable\b|\brenamed\b|\bpreviously (?:called|named|was)\b|\bmoved\b|\brefactored\b"
    r"|\bwill (?:be|change|become)\b|\bcan (?:now|hold|also|be (?:any|routed|passed|given))\b"
)
_COMPARES = re.compile(
    r"(?i)\b(?:previous|prior\b|before\b|used to|instead of|rather than|changed|now\b|not\b)|only\b"
)
_ONE_KIND_OF_INPUT = re.compile(r"(?i)\bfor (?:(?:\S+ ){1,2}(?:d?types?|inputs?|arrays?)|empty)\b")
# A sentence that says what to write quotes other values than those that are affected.
_ADVISES = re.compile(
    r"(?i)^(?:please |to \w+ [^,]*, )?(?:\w+ly )?(?:use|pass|set|specify|call)\b|\binstead\.?$"
)
_VALUE = r"""'[^']*'|"[^"]*"|True\b|False\b|None\b|-?\d+\b"""
_SETTING = re.compile(rf"\b(\w+)`? ?= ?`?({_VALUE})")
_WORD = re.compile(r"""(?<!\w)(?:'[\w+-]+'|"[\w+-]+")""")


class Condition(NamedTuple):
    """Which calls of a function a remark concerns."""

    when: When
    parameter: str | None = None
    value: str | None = None

    def match(self, call: CallPair) -> Match | None:
        passed = call.passed(call.old)
        if self.parameter is None:
            return Match("it is called here")
        if self.when == "omitted":
            return None if self.parameter in passed else Match(f"`{self.parameter}` is not passed")
        if self.parameter not in passed:
            return None
        if self.value is None:
            return Match(f"`{self.parameter}` is passed")
        if passed[self.parameter] is None:
            return Match(f"`{self.parameter}` may be `{self.value}`", Doubt.RARELY_MATTERS)
        return (
            Match(f"`{self.parameter}` is `{self.value}`") if passed[self.parameter] == self.value else None
        )


ANY_CALL = Condition("called")


def tells_of_a_break(text: str) -> bool:
    """Most dated notes tell of what a function has learnt to take."""
    first = "".join(markup.sentences(text)[:1])
    if _ADDS.search(first) and not (_TAKES_AWAY.search(first) and "will be the default" not in first):
        return False
    return bool(_TAKES_AWAY.search(text) or _COMPARES.search(text))


def concerns_few(text: str) -> bool:
    """Whether it is about one kind of input."""
    return _ONE_KIND_OF_INPUT.search(markup.sentences(text)[0]) is not None


def conditions(text: str, call: CallPair, under: Sequence[str] = ()) -> list[Condition]:
    """`under` are the parameters under whose entry the text stands."""
    function = call.old.function
    statement = " ".join(sentence for sentence in markup.sentences(text) if not _ADVISES.search(sentence))
    defaults = {p.name: p.default for p in function.parameters if p.name and p.kind not in ("*", "**")}
    optional = [name for name, default in defaults.items() if default]
    if re.search(r"(?i)\bdefault", statement):
        words = re.findall(r"\w+", statement)
        if subjects := [name for name in optional if name in (under or words)]:
            return [Condition("omitted", name) for name in subjects]
    # What is said of an optional result, such as `unique_inverse`, concerns the calls that ask for it.
    endings = {span.rpartition("_")[2] for span in markup.code_spans(statement)}
    if asking := [
        name for name in optional if name.startswith("return_") and name.removeprefix("return_") in endings
    ]:
        return [Condition("passed", name) for name in under or asking]
    found = []
    for name, value in _settings(statement, call, under):
        if name in defaults:
            found.append(Condition("passed", name, value))
            if defaults[name] == value:
                found.append(Condition("omitted", name))
    subjects = list(under) or [name for name in optional if name in markup.code_spans(statement)]
    return found or [Condition("passed", name) for name in subjects] or [ANY_CALL]


def _settings(statement: str, call: CallPair, under: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each parameter that a text gives a value, with that value as `repr` writes it."""
    settings = [(name, value) for name, value in _SETTING.findall(statement) if name in under or not under]
    if not settings and len(under) == 1:
        entry = call.docstrings[0].entries.get(under[0], "")
        words = [word.replace('"', "'") for word in _WORD.findall(statement)]
        settings = [(under[0], word) for word in words if names_value(entry, word) or not entry]
    for name, value in settings:
        yield name, value.replace('"', "'")


def values_of(text: str, parameter: str) -> list[str]:
    """What a text sets a parameter to, as in `name=value`."""
    return [value.replace('"', "'") for name, value in _SETTING.findall(text) if name == parameter]


def names_value(sentence: str, literal: str) -> bool:
    """Whether a sentence spells a literal out, in any kind of quotes."""
    word = re.escape(literal.strip("'"))
    pattern = rf"""[`'"]{word}[`'"]""" if literal.startswith("'") else rf"(?<![\w.-]){word}(?![\w-]|\.\d)"
    return re.search(pattern, sentence) is not None


def quotable(text: str) -> str:
    """On one short line."""
    return shorten(" ".join(printable(text).split()), 280)
