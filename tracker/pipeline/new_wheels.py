"""The source `wheels`: compares each new release with the one before, as part of a sync."""

from dataclasses import replace
from datetime import datetime

from tracker.config.tracked import Package
from tracker.errors import Deferred, SourceError
from tracker.pipeline.inspection import Inspector, due
from tracker.store import arrivals, database, ledger, releases, sources
from tracker.store.database import Database
from tracker.util import limits

_SOURCE = "wheels"
# A mirror may list more files than it holds, or than it hands out.
_LACKING = (403, 404, 410)


def mark_start(db: Database, name: str) -> None:
    """Call it before the index is asked. Subscribers get no item for a release that they know already."""
    index, wheels = sources.statuses(db, {name: ["index", _SOURCE]})
    if wheels.last_attempt is None and index.last_success and ledger.newest(db):
        listed = [r.version for r in releases.of(db, name) if r.listing and not r.prerelease]
        for newest in listed[-1:]:
            database.put(db, f"wheels-after/{name}", newest)


def compare(inspector: Inspector, name: str, package: Package, now: datetime) -> str | None:
    """It comes after the other sources, because it needs what the index said. Returns why it failed."""
    db, insists = inspector.db, package.insists_on_wheels
    unrenewed = inspector.renew(name)
    if not insists:
        inspector = replace(inspector, most_bytes=limits.UNASKED_WHEEL_BYTES)
    after = None if insists else database.get(db, f"wheels-after/{name}")
    note = None
    try:
        for old, new in due(db, name, after, inspector.reader):
            if (old, new) in unrenewed:
                continue
            arrivals.expect_wheels(db, name, new)
            if why := _why_not(inspector, name, old, new):
                note = f"{new} was not compared: {why}"
        if note and insists:
            raise SourceError(note)
    except Deferred:
        return None
    except SourceError as error:
        sources.failed(db, name, _SOURCE, str(error), now)
        return str(error)
    sources.progressed(db, name, _SOURCE, "", {}, note, now)
    sources.succeeded(db, name, _SOURCE)
    return None


def _why_not(inspector: Inspector, name: str, old: str, new: str) -> str | None:
    try:
        return inspector.attempt(name, old, new)
    except SourceError as error:
        if error.status not in _LACKING:
            raise
        return str(error)
