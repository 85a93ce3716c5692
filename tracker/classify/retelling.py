"""Keeps out of the feeds what only retells a declared change, where no reference ties the two."""

import re
from collections import defaultdict

from tracker.classify.rules import setting
from tracker.model import Change
from tracker.notes.entries import Entry
from tracker.notes.headings import WARNING_ROLES

# Words that most titles of a breaking change hold, so that sharing them says nothing.
_COMMON = re.compile(r"(?:remov|deprecat|break|chang|drop)\w*|the|and|now|for|from|has|have|been|are|was|due")
_FEWEST_WORDS, _MOST_COMPARED = 3, 200


def demote(pairs: list[tuple[Entry, Change]]) -> list[Change]:
    declared = [(e, c) for e, c in pairs if c.declared and c.kind in ("breaking", "deprecation")]
    named = {(change.kind, symbol) for _, change in declared for symbol in change.symbols}
    settings = {_setting(change) for _, change in declared} - {None}
    listed: dict[str, list[set[str]]] = defaultdict(list)
    for entry, change in declared[:_MOST_COMPARED]:
        if entry.role in WARNING_ROLES:
            listed[change.kind].append(_words(change))

    def retells(entry: Entry, change: Change) -> bool:
        if change.declared:
            bare = not change.refs and "`" not in change.body and len(entry.paragraphs) == 1
            return len(declared) > 1 and bare and setting.LEAD_IN(change.title.lower())
        if entry.commit_line:
            return _setting(change) in settings
        opening = entry.role in ("highlights", None) and not change.refs
        if opening and any((change.kind, symbol) in named for symbol in change.symbols):
            return True
        words = _words(change)
        return len(words) >= _FEWEST_WORDS and any(words <= other for other in listed[change.kind])

    update = {"confidence": "low", "reason": "retells a declared change"}
    return [
        c.model_copy(update=update) if c.kind in ("breaking", "deprecation") and retells(e, c) else c
        for e, c in pairs
    ]


def _setting(change: Change) -> tuple[str, str] | None:
    """The setting whose default changes, where the title opens with it."""
    found = re.match(r"`(\w+)` (?:now )?default", change.title)
    return (change.kind, found[1]) if found else None


def _words(change: Change) -> set[str]:
    words = re.findall(r"\w[\w.]+\w", change.title.lower())
    return {word for word in words if not _COMMON.fullmatch(word)}
