"""What a change affects, what replaces it, and when code meets it."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from tracker.classify import mentions
from tracker.classify.effect import moves_numbers
from tracker.classify.mentions import Mention, Part
from tracker.classify.names import Vocabulary
from tracker.classify.rules import effects
from tracker.classify.wording import shape
from tracker.frameworks.torch.bounds import has_bounds
from tracker.model.changes import Aspect, Trigger
from tracker.model.comparisons import What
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
_STATES_CHANGE = re.compile(r"\b(?:now|no longer|same|also|covers|affects|applies|including|too)\b")
_LISTS_PARAMETERS = re.compile(r"\b(?:arguments|parameters|options|kwargs)\b.*(?: (?:in|of|from|to) §|:$)")
_GOES_ON = re.compile(r"(?:this|these|they|that|the list) (?:includes?|are|is)(?: the following)?:|namely:")
_OPPOSITE = {"True": "False", "False": "True"}
_MOST = 120


@dataclass
class _Found:
    """The names of one entry, gathered sentence by sentence."""

    words: Vocabulary
    nearby: list[str]
    guess: bool
    conditional: bool = False
    gone: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)
    touched: list[str] = field(default_factory=list)
    supposed: list[str] = field(default_factory=list)
    replacements: list[str] = field(default_factory=list)
    parameters: dict[str, str | None] = field(default_factory=dict)
    # The last part of each quoted call's name, with a keyword that it is quoted with.
    quoted: set[tuple[str, str]] = field(default_factory=set)

    def qualified(self, said: list[Mention], part: Part) -> list[str]:
        found = []
        for mention in said:
            if mention.part == part and mention.name not in self.parameters and mention.value is None:
                # A lone lower-case word is often a parameter or a value, so it has to be what changes.
                distinctive = mention.called or "." in mention.name or mention.name[0].isupper()
                guess = self.guess and (distinctive or part in ("gone", "subject"))
                found += self.words.qualify(mention.name, self.nearby, guess, surely=part == "gone")
        return found

    def take_parameters(self, said: list[Mention]) -> None:
        for mention in said:
            self.parameters.setdefault(
                mention.name, mention.value if mention.value not in ("", "...") else None
            )
            if mention.callee:
                self.quoted.add((mention.callee.rpartition(".")[2], mention.name))

    def is_parameter(self, mention: Mention) -> bool:
        """Whether the package has it as a parameter, and never had it as a name."""
        spelled = any(name.endswith(f".{mention.name}") for name in self.nearby)
        unknown = mention.name not in self.words.known and not mention.called and not spelled
        return unknown and bool(self.words.owners(mention.name))

    def take_owners(self) -> None:
        """For parameters that the entry gives no owner."""
        self.supposed = [owner for name in self.parameters for owner in self.words.owners(name)]
        self.touched += self.supposed

    def parameters_of(self, symbol: str) -> dict[str, str | None]:
        """In "`f(a=)` and `g(b=)`", `b` is not one of `f`'s."""
        own = {name for callee, name in self.quoted if symbol.endswith(f".{callee}")}
        others = {name for _, name in self.quoted} - own if own else set()
        return {name: value for name, value in self.parameters.items() if name not in others}

    def take_gone(self, said: list[Mention], home: str | None) -> bool:
        """In "`a` and `b` are gone from `pkg.module`", those two go and the module stays."""
        members = [
            m for m in said if m.part == "gone" and "." not in m.name and m.name not in self.parameters
        ]
        members = members if home else []
        for member in members:
            spelled = [name for name in self.nearby if name.endswith(f".{member.name}")]
            if home in self.nearby:
                # Elsewhere in the entry, the same last part is often the replacement's.
                spelled = [name for name in spelled if name.rpartition(".")[0] == home]
            self.gone += spelled[:1] or [f"{home}.{member.name}"]
            self.members += self.gone[-1:] if home in self.nearby else []
        self.gone += self.qualified([m for m in said if m not in members], "gone")
        return bool(members)


def describe(
    sentences: list[str], code: tuple[str, ...], words: Vocabulary, warns: bool, breaks: bool
) -> dict[str, Any]:
    """The fields of a change that say what it concerns.

    `warns` is for changes that code can meet, and `breaks` for those of them that already make it fail.
    """
    text = "\n".join(sentences)
    due = (found[2] for found in _REMOVAL.finditer(text) if not words.is_another_project(found[1]))
    known = {"removal_version": next(due, None)}
    if not warns:
        return {**known, "symbols": tuple(words.spelled_out(sentences[0])[:_MOST])}
    shapes = [shape(sentence) for sentence in sentences]
    examples = "\n".join(code)[:20_000]
    found = _Found(
        words, words.spelled_out(f"{text}\n{examples}"), guess=not re.search(r"\w::\w|C\+\+", sentences[0])
    )
    _gather(found, sentences, shapes, examples)
    aspect = _aspect(found, shapes)
    if aspect in ("gradient", "result"):
        found.touched += [method for symbol in found.touched for method in words.as_method(symbol)]
    symbols = unique(found.gone + found.touched)[:_MOST]
    old, new = _defaults(text, found) if aspect == "default" else (None, None)
    triggers = _triggers(found, aspect, symbols)
    if breaks:
        stays = "RuntimeError" in f"{text}{examples}"
        triggers = tuple(t.model_copy(update={"what": _what(t, stays)}) for t in triggers)
    return {
        **known,
        "symbols": symbols,
        "parameters": tuple(found.parameters),
        "replacements": tuple(name for name in unique(found.replacements) if name not in symbols)[:10],
        "aspect": aspect,
        "triggers": triggers,
        "old_default": old,
        "new_default": new,
    }


def _gather(found: _Found, sentences: list[str], shapes: list[str], examples: str) -> None:
    """The title is believed first, then the examples, and then the rest of the prose."""
    title, *rest = [mentions.find(sentence, is_title=n == 0) for n, sentence in enumerate(sentences)]
    found.take_parameters([m for m in title if m.part == "parameter"])
    if not any(m.part == "owner" for m in title):
        found.take_parameters([m for m in title if m.part == "gone" and found.is_parameter(m)])
    if _LISTS_PARAMETERS.search(shapes[0]) and not found.parameters:
        found.take_parameters(
            [m for said in rest for m in _leading(said) if m.name.islower() and "." not in m.name]
        )
    if effects.DEFAULT(shapes[0]) and not found.parameters:
        found.take_parameters(_default_parameter(sentences[0], rest, shapes[1:], examples))
    # In "`f(fast=True)` now caches by default", `fast` says when, and its default stays.
    found.conditional = (
        shapes[0].startswith("§ now")
        and all(m.called for m in title if m.part == "parameter")
        and any(m.value for m in title)
    )
    owners = found.qualified(title, "owner")
    home = owners[0] if owners else None
    if not found.take_gone(title, home) or found.parameters:
        found.touched += owners
    found.touched += found.qualified(title, "subject")
    # The example after a list shows what to write instead, which may take the same keywords.
    if found.parameters and not found.touched and not sentences[0].endswith(":"):
        found.touched += _callers(found, examples)
    if not found.touched and not found.gone:
        found.take_owners()
    named = bool(found.gone or found.touched)
    # After "Removed old code in:" come the places, which stay.
    listing = False
    for index, (said, form) in enumerate(zip(rest, shapes[1:], strict=True)):
        if effects.GOES_AWAY(shapes[0]) and (index == 0 or _GOES_ON.fullmatch(shapes[index])):
            listing = listing or re.search(r"(?<! in)(?<! from):$", sentences[index]) is not None
        if listing and not effects.GOES_AWAY(form):
            said = [replace(m, part="gone") if m.part == "subject" and not m.example else m for m in said]
        owners = found.qualified(said, "owner")
        if named and found.parameters:
            break
        if (effects.GOES_AWAY(shapes[0]) or not named) and found.take_gone(
            said, owners[0] if owners else home
        ):
            found.touched = [name for name in found.touched if name != home or found.parameters]
        elif not named and not found.gone and (index < 1 or (index < 6 and _STATES_CHANGE.search(form))):
            found.touched += found.qualified(said, "subject") or owners
            if effects.GOES_AWAY(form) and effects.GOES_AWAY(shapes[0]):
                found.take_parameters([m for m in said if m.part == "parameter"])
            named = bool(found.parameters and found.touched)
    for said in (title, *rest[:4]):
        found.replacements += found.qualified(said, "replacement")
    # What is left of a name that was only the home of those that go.
    if found.gone and not found.parameters:
        found.touched = []
    found.gone = [
        name for name in found.gone if not any(r.startswith(f"{name}.") for r in found.replacements)
    ]


def _leading(said: list[Mention]) -> list[Mention]:
    """The names with which a line of a list begins."""
    return list(takewhile(lambda mention: mention.part in ("gone", "subject", "parameter"), said))[:4]


def _default_parameter(
    title: str, rest: list[list[Mention]], shapes: list[str], examples: str
) -> list[Mention]:
    """The parameter of "default opset is now 18": one that the entry names, and its title hints at."""
    prose = [m for said in rest for m in said if "." not in m.name and m.name.islower() and not m.called]
    passed = [Mention(name, "parameter") for name in unique(re.findall(r"[(,]\s*([a-z_]\w*)=", examples))]
    candidates = [m for m in prose if m.value or m.part == "parameter"] + passed
    words = set(re.findall(r"\w{4,}", re.sub(r"\w+\.[\w.]+|default", "", title.lower())))
    hinted = [
        m
        for m in candidates + [m for m in prose if "_" in m.name]
        if m.name in words or m.name.split("_")[0] in words
    ]
    stated = [
        m
        for said, form in zip(rest[:2], shapes, strict=False)
        if effects.DEFAULT(form)
        for m in said
        if m.value
    ]
    return (hinted or [m for m in stated if m.part == "parameter"])[:1]


def _callers(found: _Found, examples: str) -> list[str]:
    """The functions to which the entry's examples pass one of the parameters."""
    names = "|".join(map(re.escape, found.parameters))
    passing = rf"(?<![\w.])([A-Za-z_][\w.]{{0,100}})\((?:[^()]|\([^()]{{0,200}}\)){{0,400}}?\b(?:{names}) ?="
    callees = unique(re.findall(passing, examples))
    return [name for callee in callees for name in found.words.qualify(callee, found.nearby, guess=False)]


def _aspect(found: _Found, shapes: list[str]) -> Aspect | None:
    title = shapes[0]
    if moves_numbers(shapes) and not found.gone:
        return "gradient" if effects.GRADIENT(title) and not found.parameters else "result"
    if (
        effects.DEFAULT(title)
        and not found.gone
        and not found.conditional
        and not re.search(r"deprecat|non-default", title)
    ):
        return "default"
    if re.search(r"positional|by position|keyword.only", title):
        return "order"
    if found.parameters and found.touched and effects.GOES_AWAY(title):
        return "parameter"
    if found.gone:
        return "name"
    return "behaviour" if found.touched else "parameter" if found.parameters else None


def _defaults(text: str, found: _Found) -> tuple[str | None, str | None]:
    if both := _FROM_TO.search(text):
        return both[1] or both[2], both[3] or both[4]
    said_new, said_old = _NEW_DEFAULT.search(text), _OLD_DEFAULT.search(text)
    new = next(iter(found.parameters.values()), None)
    if said_new and "." not in (said_new[1] or "") and (said_new[1] or said_new[2]) not in found.parameters:
        new = said_new[1] or said_new[2]
    return (said_old[1] or said_old[2]) if said_old else _OPPOSITE.get(new or ""), new


def _what(trigger: Trigger, stays: bool) -> What | None:
    """`stays` is for names that are said to raise, which those that are really gone cannot."""
    if trigger.when == "used":
        return "only-raises" if stays else "name-removed"
    # Where only one value is refused, the parameter stays.
    return "parameter-removed" if trigger.when == "passed" and not trigger.value else None


def _triggers(found: _Found, aspect: Aspect | None, symbols: tuple[str, ...]) -> tuple[Trigger, ...]:
    triggers = []
    for symbol in symbols:
        parameters = found.parameters_of(symbol)
        if symbol in found.gone:
            triggers.append(Trigger(symbol=symbol, when="used"))
        elif aspect == "gradient":
            triggers.append(Trigger(symbol=symbol, when="gradient", bounds=has_bounds(symbol)))
        elif aspect == "default" and found.parameters:
            triggers += [Trigger(symbol=symbol, when="omitted", parameter=name) for name in parameters]
        elif aspect == "parameter":
            triggers += [
                Trigger(symbol=symbol, when="passed", parameter=n, value=v) for n, v in parameters.items()
            ]
        elif aspect == "order":
            triggers.append(Trigger(symbol=symbol, when="called"))
        else:
            narrowed: list[tuple[str | None, str | None]] = [*parameters.items()] or [(None, None)]
            triggers += [Trigger(symbol=symbol, when="called", parameter=n, value=v) for n, v in narrowed]
    # A name is exact where the entry, or the package itself, spells it out.
    sure = {*found.nearby, *found.members, *filter(found.words.knows, symbols)} - set(found.supposed)
    return tuple(
        t if t.symbol in sure else t.model_copy(update={"exact": False}) for t in triggers[: _MOST * 2]
    )
