"""What a heading says: a section of the notes, a part of an entry, or a statement of a change."""

import re
from functools import lru_cache
from typing import Literal

from tracker.notes import markup

Role = Literal[
    "breaking",
    "breaking-or-deprecation",
    "deprecation",
    "compatibility",
    "changed-results",
    "migration",
    "partly-breaking",
    "security",
    "regression",
    "wrong-results",
    "fix",
    "feature",
    "highlights",
    "changes",
    "internal",
    "skip",
]
WARNING_ROLES: tuple[Role, ...] = (
    "breaking",
    "breaking-or-deprecation",
    "deprecation",
    "compatibility",
    "changed-results",
)

_BREAKING = (
    r"(?<!non )(?<!non api )(?<!no )\bbreaking\b|^(?!fix).*incompatib"
    r"|\bbc breaks?\b|\bremovals\b|\bdeletions?$|expired deprecations"
    r"|^(?:removed|removal)(?: (?:features?|apis?|functions|functionality))?$|\b(?:and|or) remov(?:ed|al)$"
    r"|^behaviou?r(?:al)? changes?$|^compatibility notes?$|^api removal$"
)
_DEPRECATION = (
    r"(?<!expired )\bdeprecations\b|^(?:\w+ )?deprecation(?: (?:notices?|warnings?|and .*))?$|\band deprecat"
    r"|^(?:newly )?deprecated(?: (?:and|or|features?|apis?|functions|functionality|modified)\b.*)?$"
    r"|^(?:upcoming|future|planned) (?:breaking changes|removals|changes)"
)
# What users have to mind, of whatever kind. Beside "Deprecations", it makes a heading that declares nothing.
_COMPATIBILITY = (
    r"(?:backwards? )?compati?a?bi?lity|modified|changed|behaviou?r(?:al)?|migrations?|upgrad(?:e|ing)"
)
_COMMIT_LIST = (
    r"^what s changed\b|^(?:all|full|list of) (?:changes|commits)$|^commits$|^merged (?:prs|pull requests)$"
)
# The first that matches is the section's role.
_SECTIONS: list[tuple[Role, str]] = [
    (
        "skip",
        r"contributors?\b|community contributions|^thanks\b|acknowledg|^(?:table of )?contents$|^credits$",
    ),
    ("skip", r"^authors$|^full change ?log$|^checksums$"),
    ("deprecation", r"^(?:upcoming|future|planned) (?:breaking changes|removals)"),
    ("breaking-or-deprecation", rf"^(?=.*(?:{_BREAKING}))(?=.*(?:{_DEPRECATION}))"),
    (
        "partly-breaking",
        r"(?:major|notable|important|features|highlights|fixes) (?:changes )?(?:and|or) breaking",
    ),
    (
        "partly-breaking",
        r"breaking (?:changes )?(?:and|or) (?:major|notable|important|new|other|bug|improve)",
    ),
    ("breaking", _BREAKING),
    ("compatibility", rf"\bdeprecat\w+ (?:and |or )?(?:{_COMPATIBILITY}|(?:other )?changes)\b"),
    ("compatibility", rf"\b(?:{_COMPATIBILITY}|changes)(?: \w+)? (?:and|or) deprecat"),
    (
        "compatibility",
        r"^(?:backwards? )?compati?a?bi?lity(?: changes)?$|^(?:actions? required|upgrade notes)$",
    ),
    ("compatibility", r"^(?:new|changed) defaults$|^default (?:value )?changes$"),
    ("migration", r"^(?:\w+ ){0,2}(?:migration|upgrade) (?:guide|notes)\b|^upgrading$|^how to upgrade$"),
    ("deprecation", _DEPRECATION),
    ("changed-results", r"^changed (?:models|results|outputs)$|^notable bug ?fixes$|^numerical changes$"),
    ("wrong-results", r"correctness"),
    (
        "regression",
        r"\b(?:known|tracked) (?:\w+ )?(?:issues?|regressions?|bugs?|caveats?|problems?|limitations?)",
    ),
    ("regression", r"^regressions$"),
    ("security", r"^security(?: (?:fix|fixes|updates?|advisor\w+|patches|issues))?$|^vulnerabilit"),
    ("changes", r"\bfixes and (?:other|improvements|changes)|^(?:\w+ )?bugfixes and"),
    ("fix", r"\b(?:bug ?)?fixes$|^fixed$|^bugs$|^bug ?fix$"),
    ("highlights", r"^(?:\w+ )?highlights?$|^summary$|^overview$|^tl dr$"),
    ("feature", r"\bfeatures\b|^added$|^additions$|^new (?:func|model|api|pipeline)|^what s new$"),
    ("internal", r"^(?:documentation|docs?|tests?|testing|ci|chores?|maintenance|internal)(?: \w+)?$"),
    (
        "changes",
        r"^(?:\w+ ){0,2}(?:change[sd]|improvements?|enhancements?)$|^(?:others?|misc\w*|performance)$",
    ),
    ("changes", rf"{_COMMIT_LIST}|^developers?$|^change ?log$"),
]
_SECTION_PATTERNS = [(role, re.compile(pattern)) for role, pattern in _SECTIONS]

# "Fix `f`" and "Breaking: `f` takes a list" hold a section's word, but are entries.
_AN_ENTRY = re.compile(
    r"^(?:add|fix|remove|deprecate|drop|update|improve) "
    r"|(?:breaking(?: change)?|deprecat\w+)\W{0,3}[:\]] \W*\w",
    re.I,
)
# Longer than a label, and a section all the same.
_BREAKING_SENTENCE = re.compile(
    r"breaking changes (?:that|you|to|when)\b|changes that (?:break|are not backwards? compatible)"
)
_OPENS_CHANGE = re.compile(
    r"`[^`]+` (?:now|no longer|(?:is|was|has been) (?:now|removed|renamed|deprecated))\b"
    r"|(?:Removed|Renamed|Dropped|Deprecated) `"
)
_DETAIL = re.compile(
    r"(?:more |further )?details?|examples?(?: usage)?|usage|before|after|now|previously|notes?|output|why"
    r"|(?:old|new|previous|current) (?:behaviou?r|code|way|api)|workarounds?|rationale|motivation|impact"
    r"|links"
    r"|(?:how )?to (?:migrate|upgrade|update|fix)\b.*|migration(?: (?:path|steps|example))?|what to do"
    r"|(?:(?:before|after|in|since|from) )?(?:\w+ )?v?\d+(?: [\dx]+)+(?: (?:and|or) \w+)?"
)
_VERB = re.compile(
    r"^(?:add|allow|bump|change|delet|deprecat|disabl|disallow|drop|enabl|fix|flip|make|migrate|mov|rais"
    r"|remov"
    r"|renam|replac|requir|set|stop|switch|updat|upgrad|use)(?:e|ed|es|s|ing|ped|ping|al of)? \S"
    r"|\b(?:is|are|was|were|has|have|been|now|no longer|no more|will|must|cannot|should|returns|raises"
    r"|requires)\b"
    r"|\w (?:removed|renamed|dropped|deprecated|changed|moved)\b|->|→"
)


def _words(text: str) -> str:
    text = re.sub(r":\w+:|\([^()]*\)", " ", markup.plain(text).lower().replace("&", " and "))
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(r"^\W*\d+\.\s", "", text)))


@lru_cache(maxsize=4096)
def role_of(text: str) -> Role | None:
    """The role of a section's label. None for an area's name, or for a statement."""
    if len(text) > 120 or markup.references(text):
        return None
    words = _words(text)
    if _BREAKING_SENTENCE.match(words):
        return "breaking"
    if len(words.split()) > 7 or re.search(r"\b(?:is|are|now|no longer|will|was|not)\b", words):
        return None
    for role, pattern in _SECTION_PATTERNS:
        if pattern.search(words):
            return None if _AN_ENTRY.search(markup.plain(text)) else role
    return None


def is_commit_list(text: str) -> bool:
    """Whether it heads the list of all that was merged, which belongs to no section above it."""
    return len(text) < 80 and re.search(_COMMIT_LIST, _words(text)) is not None


def opens_change(text: str) -> bool:
    """Whether it begins with a name and what became of it."""
    return _OPENS_CHANGE.match(text) is not None


def is_detail(text: str) -> bool:
    """Whether it labels a part of an entry: "More details", "Before", "Version 2.9"."""
    return len(text) < 80 and _DETAIL.fullmatch(_words(text)) is not None


def is_statement(text: str) -> bool:
    """Whether it states a change, as opposed to naming an area."""
    if markup.references(text):
        return True
    words = _without_names(text)
    return _VERB.search(words) is not None or len(re.findall(r"[\w§][^\s]*", words)) > 6


def has_verb(text: str) -> bool:
    return _VERB.search(_without_names(text)) is not None


def _without_names(text: str) -> str:
    return re.sub(r"^[^a-z§]+", "", markup.CODE_SPAN.sub("§", markup.plain(text[:500])).lower())
