"""Drops the second mention of a change that the notes explain elsewhere."""

from collections import defaultdict

from tracker.classify import repeats
from tracker.model.changes import Change
from tracker.notes.entries import Entry
from tracker.notes.headings import WARNING_ROLES


def fold(pairs: list[tuple[Entry, Change]]) -> list[Change]:
    entries = [entry for entry, _ in pairs]
    changes = {index: change for index, (_, change) in enumerate(pairs)}
    citing = defaultdict(list)
    for index, entry in enumerate(entries):
        for ref in entry.refs:
            citing[ref].append(index)
    # From the end, since summaries come first and commit lists last.
    for index, entry in reversed(list(enumerate(entries))):
        if not entry.refs or entry.role in WARNING_ROLES:
            continue
        hosts = [other for other in citing[entry.refs[0]][:8] if other != index and other in changes]
        for host in sorted(hosts, key=lambda other: changes[other].urgency()):
            if merged := _merged(entry, changes[index], entries[host], changes[host]):
                changes[host] = merged
                del changes[index]
                break
    return repeats.demote([(entries[index], change) for index, change in changes.items()])


def _merged(entry: Entry, mention: Change, host_entry: Entry, host: Change) -> Change | None:
    """`host` with `mention` folded into it, or None if `mention` has to stand."""
    if not entry.commit_line:
        is_repeat = mention.warns and not mention.declared and host.declared and host.warns
        if is_repeat and set(mention.refs) <= set(host.refs):
            return host
        return None
    if not mention.warns:
        return host
    if host.warns:
        if mention.declared and mention.kind == "breaking" and mention.is_about_other_symbols(host):
            return None
        if host.declared or (host.notable and not mention.declared):
            return host
    # The line knows of a break that its host does not. A host about many things cannot take that on.
    if len(host.refs) > 2 and not host_entry.commit_line:
        return None
    return mention.model_copy(update=host.model_dump(include={"id", "body", "area", "refs"}))
