"""Each source's health, and the state from which it goes on."""

import json
from datetime import datetime
from typing import Any

from tracker.model.updates import SourceStatus
from tracker.store.database import Database, rows
from tracker.util.text import timestamp


def state(db: Database, package: str, source: str, configured_as: str) -> dict[str, Any]:
    """Empty once the source is configured otherwise, since its ETags then stand for other data."""
    sql = "SELECT state FROM source_rows WHERE package = ? AND source = ? AND configured_as = ?"
    found = db.execute(sql, [package, source, configured_as]).fetchone()
    return json.loads(found[0]) if found else {}


def statuses(db: Database, wanted: dict[str, list[str]]) -> list[SourceStatus]:
    stored = {(row["package"], row["source"]): row for row in rows(db, "SELECT * FROM source_rows")}
    return [
        SourceStatus.model_validate(stored.get((package, source), {"package": package, "source": source}))
        for package, sources in wanted.items()
        for source in sources
    ]


def _save(db: Database, package: str, source: str, **columns: object) -> None:
    db.utils.table("source_rows").upsert(
        {"package": package, "source": source, **columns}, pk=("package", "source")
    )


def progressed(
    db: Database,
    package: str,
    source: str,
    configured_as: str,
    new_state: dict[str, Any],
    note: str | None,
    now: datetime,
) -> None:
    when = timestamp(now)
    saved = json.dumps(new_state)
    _save(
        db,
        package,
        source,
        configured_as=configured_as,
        state=saved,
        note=note,
        last_attempt=when,
        last_success=when,
    )


def succeeded(db: Database, package: str, source: str) -> None:
    _save(db, package, source, error=None, failing_since=None)


def failed(db: Database, package: str, source: str, error: str, now: datetime) -> None:
    _save(db, package, source, error=error, last_attempt=timestamp(now))
    sql = (
        "UPDATE source_rows SET failing_since = last_attempt WHERE package = ? AND source = ? AND "
        "failing_since IS NULL"
    )
    db.execute(sql, [package, source])
