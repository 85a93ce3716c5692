"""What the index, the wheels and the runs showed between two versions."""

from tracker.model.comparisons import Comparison
from tracker.store.database import Database, rows, touch

_HINDSIGHT = {"entry", "entry_version", "entry_ref", "restored_in"}


def save(db: Database, comparison: Comparison) -> bool:
    """False where that changes nothing. The baseline never replaces what this tracker found itself."""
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
        return _with_what_was_known(given, held)
    return given if held.from_baseline else _with_what_was_known(held, given)


def _with_what_was_known(new: Comparison, old: Comparison) -> Comparison:
    """Two wheels alone cannot tell which entry describes a fact, or that a name comes back later."""
    known = {(f.what, f.names[:1], f.parameter): f for f in old.facts if f.entry or f.restored_in}
    facts = [
        fact.model_copy(update=same.model_dump(include=_HINDSIGHT))
        if (same := known.get((fact.what, fact.names[:1], fact.parameter))) and fact.names
        else fact
        for fact in new.facts
    ]
    return new.model_copy(update={"facts": tuple(facts)})


def of(db: Database, package: str) -> list[Comparison]:
    found = rows(
        db, "SELECT record FROM comparison_rows WHERE package = ? ORDER BY witness, since, version", package
    )
    return [Comparison.model_validate_json(row["record"]) for row in found]


def pairs(db: Database, package: str, witness: str) -> list[tuple[str, str]]:
    sql = "SELECT since, version FROM comparison_rows WHERE package = ? AND witness = ?"
    return db.execute(sql, [package, witness]).fetchall()


def forget_baseline(db: Database, package: str) -> None:
    db.execute("DELETE FROM comparison_rows WHERE package = ? AND from_baseline", [package])
