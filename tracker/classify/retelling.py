"""Keeps out of the feeds what only retells another change, where no reference ties the two."""

import re
from typing import NamedTuple

from tracker.classify.rules import setting
from tracker.model.changes import Change
from tracker.notes import markup
from tracker.notes.entries import Entry

_MOST_COMPARED = 300
_EMPTY_WORD = re.compile(
    r"an?|the|is|are|was|were|ha(?:s|ve)|been|now|to|of|for|in|on|by|as|and|with|this|we|0|becomes?|new"
    r"|(?:upgrad|updat|enabl|chang|remov|deprecat)(?:e|es|ed|ing)|breaking|required"
)


class _Told(NamedTuple):
    change: Change
    highlighted: bool
    words: set[str]


def demote(pairs: list[tuple[Entry, Change]]) -> list[Change]:
    declared = [c for _, c in pairs if c.declared and c.kind in ("breaking", "deprecation")]
    named = {(change.kind, symbol) for change in declared for symbol in change.symbols}
    settings = {_setting(change) for change in declared} - {None}

    def retells(entry: Entry, change: Change) -> bool:
        if change.declared:
            bare = not change.refs and "`" not in change.body and len(entry.paragraphs) == 1
            return len(declared) > 1 and bare and setting.LEAD_IN(markup.plain(entry.lead[:300]).lower())
        if entry.commit_line:
            return _setting(change) in settings
        opening = entry.role in ("highlights", "migration", None) and not change.refs
        return opening and any((change.kind, symbol) in named for symbol in change.symbols)

    update = {"confidence": "low", "reason": "retells another change"}
    retold = {c.id for e, c in pairs if c.kind in ("breaking", "deprecation") and retells(e, c)}
    retold |= _repeated([(e, c) for e, c in pairs if c.id not in retold])
    return [c.model_copy(update=update) if c.id in retold else c for _, c in pairs]


def _repeated(pairs: list[tuple[Entry, Change]]) -> set[str]:
    """The undeclared changes that add next to nothing to a declared or an earlier one."""
    warnings = [(e, c) for e, c in pairs if c.notable and c.kind in ("breaking", "deprecation")]
    told: list[_Told] = []
    repeated = set()
    for entry, change in sorted(warnings[:_MOST_COMPARED], key=lambda pair: not pair[1].declared):
        this = _Told(change, entry.role == "highlights", _telling_words(change.title))
        if not change.declared and any(_adds_nothing(this, other) for other in told):
            repeated.add(change.id)
        else:
            told.append(this)
    return repeated


def _telling_words(title: str) -> set[str]:
    words = re.findall(r"\d+\.\d+|\w+", title.lower().replace("pytorch", "torch"))
    return {word for word in words if not _EMPTY_WORD.fullmatch(word)}


def _adds_nothing(this: _Told, other: _Told) -> bool:
    change, known = this.change, other.change
    same_source = bool(change.refs) and change.refs[0] in known.refs
    if change.group != known.group or not (same_source or this.highlighted or other.highlighted):
        return False
    if not {*change.symbols, *change.parameters} <= {*known.symbols, *known.parameters}:
        return False
    # What follows a dash or ", with" only elaborates.
    point = re.split(r" [—–-] |, with ", change.title)[0]
    words = _telling_words(point if same_source else point.rpartition(": ")[2])
    new = words - other.words
    if new & _telling_words(" ".join(markup.code_spans(point))) or any(word[0].isdigit() for word in new):
        return False
    return len(words) > 1 and (not new or (same_source and len(new) * 2 <= len(words)))


def _setting(change: Change) -> tuple[str, str] | None:
    """The setting whose default changes, where the title opens with it."""
    found = re.match(r"`(\w+)` (?:now )?default", change.title)
    return (change.kind, found[1]) if found else None
