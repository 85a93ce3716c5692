"""The names in a sentence, each with the part that it plays there."""

import builtins
import keyword
import re
from dataclasses import dataclass, replace
from typing import Literal

# `gone` is removed, renamed or deprecated. An `owner` holds what changes: "`x` is gone from `owner`".
Part = Literal["gone", "subject", "owner", "parameter", "replacement", "aside"]

_SPAN = re.compile(
    r"`([^`]+)`|(?<![\w./:-])([A-Za-z_]\w+(?:\.[A-Za-z_]\w+)+|[a-z]\w*_\w+"
    r"|[A-Z]\w*[a-z]\w*(?= (?:constructor|class)\b)"
    r"|(?<=argument from )[A-Z]\w+)(?![\w/:-])"
)
_ROLE = re.compile(r"\{\w{1,20}\} ?(?=`)")
_CALL = re.compile(r"@?\.?([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(?:\((.*?)\)(?:\..*)?)?")
_KEYWORD = re.compile(r"(?:\w+\.)?([A-Za-z_]\w*) ?= ?([^,=]*)")
# As in "Removed `f(old_option)`". The placeholders of an example are single words.
_BARE_KEYWORDS = re.compile(r"(?:[a-z\d]++_\w++(?:, ?|$))+")
_BRACES = re.compile(r"([\w.]*)\{([\w., ]+)\}(\w*)")
_FILE = re.compile(
    r".*\.(?:py|pyi|h|hpp|cpp|cu|so|dll|json|ya?ml|toml|txt|md|cmake|bin|pt|com|org|io|ai|cfg|sh)"
)
_JOINER = re.compile(r"(?:\(\))?\s*(?:,|/|,? ?(?:and|or|&))\s*(?:the )?")
_PARAMETER_WORD = r"(?:keyword[ -])?(?:arg(?:ument)?s?|param(?:eter)?s?|kwargs?|keywords?|options?|flags?)"
_BEFORE_PARAMETER = re.compile(
    rf"\b(?:{_PARAMETER_WORD}|passing|default(?: value)? (?:of|for)(?: the)?"
    r"|no longer (?:accepts?|takes?)(?: an?| the)?):? $",
    re.I,
)
_AFTER_PARAMETER = re.compile(rf" (?:\w+ )?{_PARAMETER_WORD}\b| (?:now )?defaults? (?:to|value)", re.I)
_BEFORE_REPLACEMENT = re.compile(
    r"(?:\b(?:(?<!to )(?<!that )use|favou?r of|(?:replaced|superseded|replacing \w+) (?:by|with)|prefer"
    r"|towards?|is now(?: called)?"
    r"|(?:renamed|merged|moved?s?|migrate|switch|users) (?:to|into)|import (?:\w+ )?from)|->|→|=>)"
    r"(?: (?:using|the|an?|new|newer|public|equivalent))* $",
    re.I,
)
_BEFORE_OWNER = re.compile(r"\b(?:from|in|of|on|to|for|under|within|by)(?: (?:the|an?|both))? $", re.I)
_BEFORE_ASIDE = re.compile(
    r"\b(?:instead of|in terms of|based on|rather than"
    r"|same \w+(?: \w+)? as|such as|like|with|via|through|using|uses|returns?"
    r"|receives?|raises?"
    r"|see|than|when|if|unless|matching|after)(?: (?:the|an?|new))* $|e\.g\.,? $",
    re.I,
)
_NOT_AN_OWNER = re.compile(
    r"\b(?:(?:removal|deprecation|behaviou?r|gradients?|results?|outputs?|in terms) of"
    r"|support for|based on)(?: the)? $",
    re.I,
)
_ADVICE = re.compile(
    r"[^\w`]*(?:please|use|instead|to (?!align)\w+|pass|set|prefer|replace|migrate|switch|call|see"
    r"|select|keep|consider|workaround"
    r"|for (?:example|more)|if you|you (?:can|should|may|are)|we recommend"
    r"|(?:users|callers|code|applications)\b.*\b(?:should|can|must))\b",
    re.I,
)
_FILLER = (
    r"(?:(?!(?:in|from|of|for|to|on|with|when|that|and|support|because|since|passing|setting|returning)\b)"
    r"[\w+-]+ )"
)
_BEFORE_GONE = re.compile(
    rf"(?:\b(?:remov|delet|dropp?|deprecat|renam|mov|kill)(?:e|es|ed|s|ing)?|\b(?:removal|deprecation) of"
    rf"|\b(?:remov|dropp?|deprecat)(?:e|es|ed|ing)? support for):? {_FILLER}{{0,4}}$"
    r"|\b(?:removed|gone|deprecated|dropped|deleted)\b"
    r"(?:(?! for )[^.;]{0,60}:|[^.;]{0,60} (?:including|namely)) $"
    r"|^these (?:include|are):? $",
    re.I,
)
_AFTER_GONE = re.compile(
    r"(?:\(\))? ?(?:->|→|=>)|: (?:Removed|Merged)\b"
    r"|(?: \w+){0,2}?(?: (?:from|in|of) (?:the )?\S+(?: \w+)?)?(?:, which)?"
    r"(?: (?:is|are|was|were|ha(?:s|ve)(?: \w+)? been|will(?: \w+)? be|ha(?:s|ve)))?"
    r"(?: (?:now|also|both|all|being|\w+ly))*"
    r" (?:removed|deprecated|renamed|moved|dropped|deleted|gone|replaced|private|to(?= `)"
    r"|no longer (?:be )?(?:public|available|supported|exists?|exported|accessible))\b"
)
_NARROWS = re.compile(
    r"'s | (?:support|backend|mode|path|value|check|call|usage|logic|handling|dependency|package|includes?"
    r"|objects|instances|design|warnings?)\b| with `\w+ ?="
)
_RENAMES = re.compile(r"\b(?:renam|mov|chang|convert|migrat)(?:e|es|ed|ing)\b", re.I)


@dataclass(frozen=True)
class Mention:
    name: str
    part: Part
    value: str | None = None
    called: bool = False
    # Whether it is quoted with arguments, and so stands for some calls and not for the name.
    example: bool = False
    # For a keyword, the call in which it is quoted.
    callee: str | None = None


def find(sentence: str, is_title: bool = False) -> list[Mention]:
    sentence = _ROLE.sub("", sentence)
    spans = list(_SPAN.finditer(sentence))
    advice = _ADVICE.match(sentence) is not None and not (
        is_title and not re.search(r"\binstead\b", sentence)
    )
    found: list[Mention] = []
    start = 0
    while start < len(spans):
        # Names joined by commas and "and" all play the same part.
        end = start
        while end + 1 < len(spans) and _joined(sentence, spans[end], spans[end + 1]):
            end += 1
        before, after = sentence[: spans[start].start()], sentence[spans[end].end() :]
        part = _part(before[-200:], after[:160], advice, seen=bool(found))
        found += _as_siblings([m for span in spans[start : end + 1] for m in _read(span[1] or span[2], part)])
        start = end + 1
    return found


def _joined(sentence: str, left: re.Match[str], right: re.Match[str]) -> bool:
    opens = (
        left.start() < 8
        and sentence[: left.start()].lower() in ("in ", "from ")
        and sentence[left.end() :][:1] == ","
    )
    alike = ("=" in left[0].partition("(")[0]) == ("=" in right[0].partition("(")[0])
    return alike and not opens and _JOINER.fullmatch(sentence, left.end(), right.start()) is not None


def _as_siblings(group: list[Mention]) -> list[Mention]:
    """In "`pkg.mod.a`, `b` and `c`", all three live in `pkg.mod`."""
    home = group[0].name.rpartition(".")[0] if group else ""
    return [
        replace(m, name=f"{home}.{m.name}") if home and "." not in m.name and m.part != "parameter" else m
        for m in group
    ]


def _part(before: str, after: str, advice: bool, seen: bool) -> Part:
    if advice:
        if re.search(r"(?:instead of|^\W*replace(?: the)?) $", before, re.I):
            return "parameter" if _AFTER_PARAMETER.match(after) else "gone"
        return "replacement"
    if _BEFORE_REPLACEMENT.search(before) or (seen and before.endswith(" to ") and _RENAMES.search(before)):
        return "replacement"
    if _BEFORE_PARAMETER.search(before) or _AFTER_PARAMETER.match(after):
        return "parameter"
    if _BEFORE_GONE.search(before) and not re.search(
        r"\b(?:was|were|been|is|are) \w+ed (?!from|including)\w+ [\w ]*$", before
    ):
        return "subject" if _NARROWS.match(after) else "gone"
    if _BEFORE_OWNER.search(before) and not _NOT_AN_OWNER.search(before):
        return "owner"
    if re.match(r"'s |: `| (?:no longer (?:accepts?|takes?)|constructor)\b", after):
        return "owner"
    if _BEFORE_ASIDE.search(before):
        return "aside"
    # In "tensors of `x` are deprecated", it is not `x` that goes.
    heads = not re.search(r"\b(?:with|of|for|in|to|from|on)\b", re.split(r"[,;:]", before)[-1])
    said = _AFTER_GONE.match(after)
    goes = said and (not said[0].endswith(" to") or _RENAMES.search(before))
    return (
        "gone" if goes and (heads or (said and said[0] == " to")) and not _NARROWS.match(after) else "subject"
    )


def _read(text: str, part: Part) -> list[Mention]:
    """The names in one code span."""
    text = text.strip().removesuffix(".*")
    if braces := _BRACES.fullmatch(text):
        return [
            m for inner in braces[2].split(",") for m in _read(braces[1] + inner.strip() + braces[3], part)
        ]
    if imported := re.fullmatch(r"from ([\w.]+) import ([\w, ]+)", text):
        return [Mention(f"{imported[1]}.{name.strip()}", part) for name in imported[2].split(",")]
    if keyword_argument := _KEYWORD.fullmatch(text):
        if keyword_argument[1].isupper():
            return []
        own: Part = "replacement" if part == "replacement" else "parameter"
        return [Mention(keyword_argument[1], own, keyword_argument[2].strip())]
    call = _CALL.fullmatch(text)
    if not call or not _is_name(call[1], part):
        return []
    if part == "parameter" and _KEYWORD.search(call[2] or ""):
        part = "owner"
    elif part == "parameter" and "." in call[1]:
        part = "gone" if "config" in call[1] else "subject"
    keywords = _KEYWORD.findall(call[2] or "") if part in ("gone", "subject", "owner") else []
    if part == "gone" and not keywords and _BARE_KEYWORDS.fullmatch(call[2] or ""):
        keywords = [(name.strip(), "") for name in call[2].split(",")]
    example = bool((call[2] or "").strip(" .…"))
    if keywords:
        part = "owner"
    elif example and part == "gone":
        part = "subject"
    return [
        Mention(call[1], part, called=call[2] is not None, example=example),
        *(Mention(name, "parameter", value.strip(), called=True, callee=call[1]) for name, value in keywords),
    ]


def _is_name(name: str, part: Part) -> bool:
    if (
        keyword.iskeyword(name)
        or _FILE.fullmatch(name)
        or name in ("self", "e.g", "i.e", "true", "false", "to")
    ):
        return False
    if part == "parameter" or "." in name:
        return True
    builtin = isinstance(getattr(builtins, name, None), type)
    return not builtin and not (name.isupper() and "_" in name)
