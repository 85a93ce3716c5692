"""OSV's records as they came, and the advisories made of them."""

import json
from collections.abc import Sequence
from typing import Any

from tracker.evidence import vulnerabilities
from tracker.model.advisories import Advisory
from tracker.store.database import Database


def save_records(db: Database, package: str, records: Sequence[dict[str, Any]]) -> bool:
    """Takes all that OSV has now. What it no longer has is kept, as withdrawn. False if nothing changed."""
    stored = db.execute("SELECT id, record, withdrawn FROM osv_rows WHERE package = ?", [package]).fetchall()
    current = {id_: (id_, text, True) for id_, text, _ in stored}
    for record in records:
        current[record["id"]] = (
            record["id"],
            json.dumps(record, sort_keys=True),
            bool(record.get("withdrawn")),
        )
    changed = [(package, *row) for row in set(current.values()) - set(stored)]
    db.conn.executemany("INSERT OR REPLACE INTO osv_rows VALUES (?, ?, ?, ?)", changed)
    return bool(changed)


def regroup(db: Database, package: str, names: Sequence[str]) -> None:
    stored = db.rows("SELECT * FROM osv_rows WHERE package = ? ORDER BY id", package)
    grouped = vulnerabilities.group(
        package, names, ((json.loads(row["record"]), row["withdrawn"]) for row in stored)
    )
    db.execute("DELETE FROM advisory_rows WHERE package = ?", [package])
    values = [
        (package, advisory.id, vulnerabilities.fixed_in(advisory), advisory.model_dump_json())
        for advisory in grouped
    ]
    db.conn.executemany("INSERT INTO advisory_rows VALUES (?, ?, ?, ?)", values)


def of(db: Database, package: str) -> list[Advisory]:
    stored = db.rows("SELECT record FROM advisory_rows WHERE package = ? ORDER BY id", package)
    return vulnerabilities.in_force(Advisory.model_validate_json(row["record"]) for row in stored)
