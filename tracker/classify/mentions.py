"""The names in a sentence, each with the part that it plays there."""

import builtins
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from tracker.util.dotted import parent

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
_AFTER_OWNER = re.compile(r"(?:'s |: `| (?:no longer (?:accepts?|takes?)|constructor)\b)")
_LISTS_MEMBERS = re.compile(r" (?:\w+ )?(?:methods|attributes|properties|hooks|functions): `")
_PASSIVE = re.compile(r"\b(?:was|were|been|is|are) \w+ed (?!from|including)\w+ [\w ]*$")
_NOT_NAMES = ("self", "e.g", "i.e", "true", "false", "to")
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
    is_advice = bool(_ADVICE.match(sentence) and (not is_title or re.search(r"\binstead\b", sentence)))
    # Names joined by commas and "and" all play the same part.
    runs: list[list[re.Match[str]]] = []
    for span in _SPAN.finditer(sentence):
        if runs and _are_joined(sentence, runs[-1][-1], span):
            runs[-1].append(span)
        else:
            runs.append([span])
    found: list[Mention] = []
    for run in runs:
        before, after = sentence[: run[0].start()], sentence[run[-1].end() :]
        part = _part(before[-200:], after[:160], is_advice, is_first=not found)
        siblings: list[Mention] = []
        for span in run:
            siblings += _read(span[1] or span[2], part)
        for mention in siblings:
            # In "`pkg.mod.a`, `b` and `c`", all three live in `pkg.mod`.
            home = parent(siblings[0].name)
            if home and "." not in mention.name and mention.part != "parameter":
                mention = replace(mention, name=f"{home}.{mention.name}")
            found.append(mention)
    return found


def _are_joined(sentence: str, left: re.Match[str], right: re.Match[str]) -> bool:
    if sentence[: left.start()].lower() in ("in ", "from ") and sentence.startswith(",", left.end()):
        return False  # "In `pkg.mod`, `a` and `b` are gone"
    alike = ("=" in left[0].partition("(")[0]) == ("=" in right[0].partition("(")[0])
    return alike and bool(_JOINER.fullmatch(sentence, left.end(), right.start()))


def _part(before: str, after: str, is_advice: bool, is_first: bool) -> Part:
    if is_advice:
        if re.search(r"(?:instead of|^\W*replace(?: the)?) $", before, re.I):
            return "parameter" if _AFTER_PARAMETER.match(after) else "gone"
        return "replacement"
    renames = _RENAMES.search(before)
    if _BEFORE_REPLACEMENT.search(before) or (renames and not is_first and before.endswith(" to ")):
        return "replacement"
    if _BEFORE_PARAMETER.search(before) or _AFTER_PARAMETER.match(after):
        return "parameter"
    if _LISTS_MEMBERS.match(after):
        return "owner"
    gone: Part = "subject" if _NARROWS.match(after) else "gone"
    if _BEFORE_GONE.search(before) and not _PASSIVE.search(before):
        return gone
    if (_BEFORE_OWNER.search(before) and not _NOT_AN_OWNER.search(before)) or _AFTER_OWNER.match(after):
        return "owner"
    if _BEFORE_ASIDE.search(before):
        return "aside"
    verb = _AFTER_GONE.match(after)
    if not verb or (verb[0].endswith(" to") and not renames):
        return "subject"
    # In "tensors of `x` are deprecated", it is not `x` that goes.
    if verb[0] != " to" and re.search(r"\b(?:with|of|for|in|to|from|on)\b[^,;:]*$", before):
        return "subject"
    return gone


def _read(text: str, part: Part) -> Iterator[Mention]:
    """The names in one code span."""
    text = text.strip().removesuffix(".*")
    if braces := _BRACES.fullmatch(text):
        for inner in braces[2].split(","):
            yield from _read(braces[1] + inner.strip() + braces[3], part)
    elif imported := re.fullmatch(r"from ([\w.]+) import ([\w, ]+)", text):
        for name in imported[2].split(","):
            yield Mention(f"{imported[1]}.{name.strip()}", part)
    elif assignment := _KEYWORD.fullmatch(text):
        name, value = assignment.groups()
        if not name.isupper():
            yield Mention(name, part if part == "replacement" else "parameter", value.strip())
    elif (call := _CALL.fullmatch(text)) and _is_name(call[1], part):
        yield from _read_call(call[1], call[2], part)


def _read_call(name: str, arguments: str | None, part: Part) -> Iterator[Mention]:
    """A name and the keywords that it is quoted with. `arguments` is None where it has no brackets."""
    is_called, arguments = arguments is not None, arguments or ""
    is_example = bool(arguments.strip(" .…"))
    keywords = [] if part in ("replacement", "aside") else _KEYWORD.findall(arguments)
    if part == "parameter" and "." in name:
        part = "gone" if "config" in name else "subject"
    if part == "gone" and _BARE_KEYWORDS.fullmatch(arguments):
        keywords = [(word.strip(), "") for word in arguments.split(",")]
    if keywords:
        part = "owner"
    elif is_example and part == "gone":
        part = "subject"
    yield Mention(name, part, called=is_called, example=is_example)
    for word, value in keywords:
        yield Mention(word, "parameter", value.strip(), called=True, callee=name)


def _is_name(name: str, part: Part) -> bool:
    if keyword.iskeyword(name) or _FILE.fullmatch(name) or name in _NOT_NAMES:
        return False
    if part == "parameter" or "." in name:
        return True
    is_builtin_type = isinstance(vars(builtins).get(name), type)
    return not is_builtin_type and not (name.isupper() and "_" in name)
