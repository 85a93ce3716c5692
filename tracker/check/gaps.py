"""What a check could not know or read."""

from collections.abc import Iterator

from tracker.check.knowledge import Knowledge
from tracker.check.report import Unchecked
from tracker.model.changes import ChangeList
from tracker.util.text import age


def missing_notes(package: str, listed: ChangeList) -> Iterator[Unchecked]:
    for which, how in (
        (listed.missing, "which are missing"),
        (listed.possibly_cut, "which may be cut short"),
    ):
        if which:
            yield Unchecked(
                kind="notes",
                package=package,
                versions=which,
                message=f"notes of {package} {', '.join(which)}, {how}",
            )


def stale(knowledge: Knowledge, name: str) -> Iterator[Unchecked]:
    leading = knowledge.config.packages[name].notes_sources[0]
    matter = {leading: "notes", "index": "versions", "advisories": "advisories"}
    for status in knowledge.statuses(name):
        last = status.last_success
        if status.source not in matter or (last and knowledge.now - last <= knowledge.config.stale_after):
            continue
        when = f"last fetched {age(knowledge.now - last)}" if last else "never fetched"
        cause = f" ({status.error})" if status.error else ""
        yield Unchecked(kind="source", package=name, message=f"{name} {matter[status.source]}, {when}{cause}")
