"""Each source's health, and the state from which it goes on."""

import json
from datetime import datetime
from typing import Any

from tracker.model.updates import SourceStatus
from tracker.store.database import Database


def state(db: Database, package: str, source: str, configured_as: str) -> dict[str, Any] | None:
    """None once the source is configured otherwise, since its ETags then stand for other data."""
    sql = "SELECT state FROM source_rows WHERE package = ? AND source = ? AND configured_as = ?"
    stored = db.value(sql, package, source, configured_as)
    return json.loads(stored) if stored else None


def statuses(db: Database, wanted: dict[str, list[str]]) -> list[SourceStatus]:
    found = []
    for package, sources in wanted.items():
        stored = {
            row["source"]: row for row in db.rows("SELECT * FROM source_rows WHERE package = ?", package)
        }
        for source in sources:
            found.append(SourceStatus(**stored.get(source, {"package": package, "source": source})))
    return found


def last_success(db: Database, package: str) -> datetime | None:
    """When any source of the package last answered."""
    time = db.value("SELECT max(last_success) FROM source_rows WHERE package = ?", package)
    return datetime.fromisoformat(time) if time else None


def _save(db: Database, package: str, source: str, **columns: object) -> None:
    db.upsert("source_rows", {"package": package, "source": source}, **columns)


def progressed(
    db: Database,
    package: str,
    source: str,
    configured_as: str,
    new_state: dict[str, Any],
    note: str | None,
    now: datetime,
) -> None:
    columns = {"configured_as": configured_as, "state": json.dumps(new_state), "note": note}
    _save(db, package, source, **columns, last_attempt=now, last_success=now)


def succeeded(db: Database, package: str, source: str) -> None:
    _save(db, package, source, error=None, failing_since=None)


def failed(db: Database, package: str, source: str, error: str, now: datetime) -> None:
    since = db.value(
        "SELECT failing_since FROM source_rows WHERE package = ? AND source = ?", package, source
    )
    _save(db, package, source, error=error, last_attempt=now, failing_since=since or now)
