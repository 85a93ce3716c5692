"""Drops the second mention of a change that the notes explain elsewhere."""

import re
from collections import defaultdict

from tracker.classify.rules import setting
from tracker.model import Change, Kind
from tracker.notes.entries import Entry
from tracker.notes.headings import WARNING_ROLES

_WARNINGS = ("breaking", "deprecation")


def fold(pairs: list[tuple[Entry, Change]]) -> list[Change]:
    citing: dict[int, list[int]] = defaultdict(list)
    for index, (_, change) in enumerate(pairs):
        for ref in change.refs:
            citing[ref].append(index)
    result = {index: change for index, (_, change) in enumerate(pairs)}
    # From the end, since summaries come first and commit lists last.
    for index, (entry, change) in reversed(list(enumerate(pairs))):
        if not change.refs or entry.role in WARNING_ROLES:
            continue
        others = [n for n in citing[change.refs[0]][:8] if n != index and n in result]
        for other in sorted(others, key=lambda n: (result[n].urgency(), n)):
            if (merged := _merged(entry, result[index], pairs[other][0], result[other])) is not None:
                result[other] = merged
                del result[index]
                break
    declared = [change for change in result.values() if change.declared and change.kind in _WARNINGS]
    named = {(change.kind, symbol) for change in declared for symbol in change.symbols}
    subjects = {_subject(change) for change in declared}
    return [
        _unless_retold(pairs[index][0], change, named, subjects, len(declared))
        for index, change in result.items()
    ]


def _merged(entry: Entry, mention: Change, host_entry: Entry, host: Change) -> Change | None:
    """`host` with `mention` folded into it, or None if `mention` has to stand."""
    warns = mention.kind in _WARNINGS
    if not entry.commit_line:
        repeats = warns and not mention.declared and host.declared and host.kind in _WARNINGS
        return host if repeats and set(mention.refs) <= set(host.refs) else None
    own_break = mention.declared and mention.kind == "breaking" and mention.symbols and host.symbols
    if own_break and host.kind in _WARNINGS and set(mention.symbols).isdisjoint(host.symbols):
        return None
    if not warns or (host.kind in _WARNINGS and (host.declared or (host.notable and not mention.declared))):
        return host
    # The line knows of a break that its host does not. A host about many things cannot take that on.
    if len(host.refs) > 2 and not host_entry.commit_line:
        return None
    own = {"id": host.id, "body": host.body, "area": host.area, "refs": host.refs}
    return mention.model_copy(update=own)


def _subject(change: Change) -> tuple[Kind, str] | None:
    """The setting whose default changes, where the title opens with it."""
    found = re.match(r"`(\w+)` (?:now )?default", change.title)
    return (change.kind, found[1]) if found else None


def _unless_retold(
    entry: Entry,
    change: Change,
    named: set[tuple[Kind, str]],
    subjects: set[tuple[Kind, str] | None],
    declared: int,
) -> Change:
    """Opening prose and commit lists often retell a declared change that cites nothing."""
    if change.declared:
        bare = not change.refs and "`" not in change.body and len(entry.paragraphs) == 1
        retells = declared > 1 and bare and setting.LEAD_IN(change.title.lower())
    elif entry.commit_line:
        retells = _subject(change) is not None and _subject(change) in subjects
    else:
        opening = entry.role in ("highlights", None) and not change.refs
        retells = opening and any((change.kind, symbol) in named for symbol in change.symbols)
    update = {"confidence": "low", "reason": "retells a declared change"}
    return change.model_copy(update=update) if retells else change
