"""The source `wheels`: compares each new release with the one before, as part of a sync."""

from dataclasses import replace
from datetime import datetime

from tracker.config.tracked import Package
from tracker.errors import Deferred, InputError, SourceError, TooLarge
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
    db = inspector.db
    unrenewed = inspector.renew(name)
    after = None if package.insists_on_wheels else database.get(db, f"wheels-after/{name}")
    pairs = [pair for pair in due(db, name, after) if pair not in unrenewed]
    refused, note = sources.state(db, name, _SOURCE, ""), None
    try:
        for pair in pairs:
            arrivals.expect_wheels(db, name, pair[1])
            if package.insists_on_wheels:
                inspector.compare(name, *pair)
            elif why := _compare_if_cheap(inspector, name, pair, refused):
                note = f"{pair[1]} was not compared: {why}"
    except Deferred:
        return None
    except (SourceError, InputError) as error:
        sources.failed(db, name, _SOURCE, str(error), now)
        return str(error)
    still_due = {new: refused[new] for _, new in pairs if new in refused}
    sources.progressed(db, name, _SOURCE, "", still_due, note, now)
    sources.succeeded(db, name, _SOURCE)
    return None


def _compare_if_cheap(
    inspector: Inspector, name: str, pair: tuple[str, str], refused: dict[str, str]
) -> str | None:
    """Returns why not. `refused` keeps that for each version whose wheels are not worth a second download."""
    if pair[1] in refused:
        return refused[pair[1]]
    try:
        replace(inspector, most_bytes=limits.UNASKED_WHEEL_BYTES).compare(name, *pair)
    except (TooLarge, InputError) as error:
        return refused.setdefault(pair[1], str(error))
    except SourceError as error:
        if error.status not in _LACKING:
            raise
        return str(error)
    return None
