"""What syncs have brought as news, until it is published."""

from collections.abc import Iterable

from tracker.model.deliveries import Arrival
from tracker.store.database import Database

_SNAPSHOT = """
SELECT 'release', version, version, prerelease FROM release_rows
WHERE package = ?1 AND (first_seen IS NOT NULL OR NOT json_extract(listing, '$.from_baseline'))
UNION ALL SELECT 'notes', version, version, prerelease FROM release_rows
WHERE package = ?1 AND revision_id IS NOT NULL
UNION ALL SELECT 'change', id, version, added_at FROM change_rows
WHERE package = ?1 AND added_at IS NOT NULL
"""


def snapshot(db: Database, package: str) -> set[tuple[Arrival, str, object]]:
    """The releases, notes and late entries: each with its version, and a state whose change is news again."""
    found = db.execute(_SNAPSHOT, [package])
    return {(Arrival(package, what, name), version, state) for what, name, version, state in found}


def was_news(db: Database, package: str, version: str) -> bool:
    return bool(db.value("SELECT 1 FROM arrival_rows WHERE package = ? AND name = ?", package, version))


def add(db: Database, arrivals: Iterable[Arrival]) -> None:
    db.conn.executemany("INSERT OR REPLACE INTO arrival_rows VALUES (?, ?, ?, 0)", arrivals)


def expect_wheels(db: Database, package: str, version: str) -> None:
    """A comparison is news only where its release was."""
    if was_news(db, package, version):
        add(db, [Arrival(package, "wheels", version)])


def unpublished(db: Database) -> set[Arrival]:
    sql = "SELECT package, what, name FROM arrival_rows WHERE NOT published"
    return {Arrival(*row) for row in db.execute(sql)}


def mark_published(db: Database) -> None:
    db.execute("UPDATE arrival_rows SET published = 1 WHERE NOT published")
