"""Keeps out of the feeds what only retells a declared change, where no reference ties the two."""

import re

from tracker.classify.rules import setting
from tracker.model.changes import Change
from tracker.notes.entries import Entry


def demote(pairs: list[tuple[Entry, Change]]) -> list[Change]:
    declared = [c for _, c in pairs if c.declared and c.kind in ("breaking", "deprecation")]
    named = {(change.kind, symbol) for change in declared for symbol in change.symbols}
    settings = {_setting(change) for change in declared} - {None}

    def retells(entry: Entry, change: Change) -> bool:
        if change.declared:
            bare = not change.refs and "`" not in change.body and len(entry.paragraphs) == 1
            return len(declared) > 1 and bare and setting.LEAD_IN(change.title.lower())
        if entry.commit_line:
            return _setting(change) in settings
        opening = entry.role in ("highlights", None) and not change.refs
        return opening and any((change.kind, symbol) in named for symbol in change.symbols)

    update = {"confidence": "low", "reason": "retells a declared change"}
    return [
        c.model_copy(update=update) if c.kind in ("breaking", "deprecation") and retells(e, c) else c
        for e, c in pairs
    ]


def _setting(change: Change) -> tuple[str, str] | None:
    """The setting whose default changes, where the title opens with it."""
    found = re.match(r"`(\w+)` (?:now )?default", change.title)
    return (change.kind, found[1]) if found else None
