"""What the index, the wheels and the runs showed between two versions."""

from tracker.evidence.reverts import carried_over
from tracker.model.comparisons import READER, Comparison
from tracker.store.database import Database, rows, touch


def save(db: Database, comparison: Comparison) -> bool:
    """False where that changes nothing. The baseline replaces only what an older reader found."""
    key = (comparison.package, comparison.witness, comparison.since, comparison.version)
    where = "WHERE package = ? AND witness = ? AND since = ? AND version = ?"
    held = next(iter(rows(db, f"SELECT * FROM comparison_rows {where}", *key)), None)
    if held:
        comparison = _reconciled(comparison, Comparison.model_validate_json(held["record"]))
    record = comparison.model_dump_json(exclude_defaults=True)
    if held and held["record"] == record:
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


def _reconciled(given: Comparison, held: Comparison) -> Comparison:
    if not given.from_baseline:
        return carried_over(given, held)
    return given if held.from_baseline or held.stale else carried_over(held, given)


def of(db: Database, package: str) -> list[Comparison]:
    found = rows(
        db, "SELECT record FROM comparison_rows WHERE package = ? ORDER BY witness, since, version", package
    )
    return [Comparison.model_validate_json(row["record"]) for row in found]


def wheel_pairs(db: Database, package: str, stale: bool = False) -> list[tuple[str, str]]:
    """The versions whose wheels were compared: by this reader, or else by an older one."""
    sql = """SELECT since, version FROM comparison_rows WHERE package = ? AND witness = 'wheel'
             AND ? = CASE WHEN from_baseline THEN 0
                          ELSE coalesce(json_extract(record, '$.details.reader'), 0) < ? END"""
    return db.execute(sql, [package, stale, READER]).fetchall()


def forget_baseline(db: Database, package: str) -> None:
    db.execute("DELETE FROM comparison_rows WHERE package = ? AND from_baseline", [package])


def count(db: Database, package: str) -> int:
    """Of their facts."""
    sql = "SELECT total(json_array_length(record, '$.facts')) FROM comparison_rows WHERE package = ?"
    return int(db.execute(sql, [package]).fetchone()[0])
