"""What the index, the wheels and the runs showed between two versions."""

from tracker.evidence.reverts import carried_over
from tracker.model.comparisons import DIFFER_VERSION, Comparison
from tracker.store.database import Database, touch


def save(db: Database, comparison: Comparison) -> bool:
    """Returns False where that changes nothing. The baseline replaces only what an older reader found."""
    key = (comparison.package, comparison.witness, comparison.since, comparison.version)
    sql = "SELECT record FROM comparison_rows WHERE package = ? AND witness = ? AND since = ? AND version = ?"
    stored = db.value(sql, *key)
    if stored:
        comparison = _reconciled(comparison, Comparison.model_validate_json(stored))
    record = comparison.model_dump_json(exclude_defaults=True)
    if record == stored:
        return False
    db.execute(
        "INSERT OR REPLACE INTO comparison_rows VALUES (?, ?, ?, ?, ?, ?)",
        [*key, comparison.from_baseline, record],
    )
    return True


def keep(db: Database, comparison: Comparison) -> None:
    with db.atomic():
        if save(db, comparison):
            touch(db, comparison.package)


def _reconciled(new: Comparison, stored: Comparison) -> Comparison:
    if not new.from_baseline:
        return carried_over(new, stored)
    if stored.from_baseline or stored.stale:
        return new
    return carried_over(stored, new)


def of(db: Database, package: str) -> list[Comparison]:
    found = db.rows(
        "SELECT record FROM comparison_rows WHERE package = ? ORDER BY witness, since, version", package
    )
    return [Comparison.model_validate_json(row["record"]) for row in found]


def wheel_pairs(db: Database, package: str, stale: bool = False) -> list[tuple[str, str]]:
    """The versions whose wheels were compared: by this reader, or else by an older one."""
    sql = """SELECT since, version FROM comparison_rows WHERE package = ? AND witness = 'wheel'
             AND ? = CASE WHEN from_baseline THEN 0
                          ELSE coalesce(json_extract(record, '$.details.reader'), 0) < ? END"""
    return db.execute(sql, [package, stale, DIFFER_VERSION]).fetchall()


def forget_baseline(db: Database, package: str) -> None:
    db.execute("DELETE FROM comparison_rows WHERE package = ? AND from_baseline", [package])


def count(db: Database, package: str) -> int:
    """How many facts the package's comparisons hold."""
    sql = "SELECT total(json_array_length(record, '$.facts')) FROM comparison_rows WHERE package = ?"
    return int(db.value(sql, package))
