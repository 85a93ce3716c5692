"""Keeps out of the feeds what only repeats another change, where no reference ties the two."""

import re
from typing import NamedTuple

from tracker.classify.rules import context
from tracker.model.changes import Change
from tracker.notes import markup
from tracker.notes.entries import Entry

_MOST_COMPARED = 300
_NEW_DEFAULT = re.compile(r"^`(\w+)` (?:now )?default")
_STOP_WORD = re.compile(
    r"an?|the|is|are|was|were|ha(?:s|ve)|been|now|to|of|for|in|on|by|as|and|with|this|we|0|becomes?|new"
    r"|(?:upgrad|updat|enabl|chang|remov|deprecat)(?:e|es|ed|ing)|breaking|required"
)


class _Warning(NamedTuple):
    change: Change
    highlighted: bool
    keywords: set[str]


def demote(pairs: list[tuple[Entry, Change]]) -> list[Change]:
    """The changes, with low confidence for those that repeat another."""
    declared = [change for _, change in pairs if change.declared and change.warns]
    repeats = set()
    warnings = []
    for entry, change in pairs:
        if change.warns and _restates(entry, change, declared):
            repeats.add(change.id)
        elif change.warns and change.notable:
            warnings.append(_Warning(change, entry.role == "highlights", _keywords(change.title)))
    kept: list[_Warning] = []
    for warning in sorted(warnings[:_MOST_COMPARED], key=lambda warning: not warning.change.declared):
        if not warning.change.declared and any(_adds_nothing(warning, other) for other in kept):
            repeats.add(warning.change.id)
        else:
            kept.append(warning)
    update = {"confidence": "low", "reason": "repeats another change"}
    changes = []
    for _, change in pairs:
        changes.append(change.model_copy(update=update) if change.id in repeats else change)
    return changes


def _restates(entry: Entry, change: Change, declared: list[Change]) -> bool:
    """Whether the entry only announces, highlights or lists again what the declared changes say."""
    if change.declared:
        is_bare = not change.refs and "`" not in change.body and len(entry.paragraphs) == 1
        return len(declared) > 1 and is_bare and context.LEAD_IN(markup.plain(entry.lead[:300]).lower())
    same_kind = (other for other in declared if other.kind == change.kind)
    if entry.commit_line:
        default = _NEW_DEFAULT.findall(change.title)
        return bool(default) and any(_NEW_DEFAULT.findall(other.title) == default for other in same_kind)
    if change.refs or entry.role not in ("highlights", "migration", None):
        return False
    return any(set(change.symbols) & set(other.symbols) for other in same_kind)


def _keywords(title: str) -> set[str]:
    words = re.findall(r"\d+\.\d+|\w+", title.lower().replace("pytorch", "torch"))
    return {word for word in words if not _STOP_WORD.fullmatch(word)}


def _adds_nothing(warning: _Warning, other: _Warning) -> bool:
    change, known = warning.change, other.change
    same_source = change.refs and change.refs[0] in known.refs
    if change.group != known.group or not (same_source or warning.highlighted or other.highlighted):
        return False
    if not {*change.symbols, *change.parameters} <= {*known.symbols, *known.parameters}:
        return False
    # What follows a dash or ", with" only elaborates.
    point = re.split(r" [—–-] |, with ", change.title)[0]
    words = _keywords(point if same_source else point.rpartition(": ")[2])
    new = words - other.keywords
    if new & _keywords(" ".join(markup.code_spans(point))) or any(word[0].isdigit() for word in new):
        return False
    allowed = len(words) // 2 if same_source else 0
    return len(words) > 1 and len(new) <= allowed
