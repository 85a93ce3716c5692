"""Drops the second mention of a change that the notes explain elsewhere."""

from collections import defaultdict

from tracker.classify import retelling
from tracker.model.changes import Change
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
    return retelling.demote([(pairs[index][0], change) for index, change in result.items()])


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
