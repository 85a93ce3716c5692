"""Deprecations, as `evidence.deprecation_timeline` joins them to their removals."""

from collections.abc import Iterable

from tracker.evidence import removals
from tracker.model.changes import Change
from tracker.model.deprecations import Deprecation
from tracker.store.changes import SELECT, from_row
from tracker.store.database import Database
from tracker.util.dotted import last_part

_FIELDS = list(Deprecation.model_fields)


def replace(db: Database, package: str, found: Iterable[Deprecation]) -> None:
    db.execute("DELETE FROM deprecation_rows WHERE package = ?", [package])
    marks = ", ".join(f":{name}" for name in _FIELDS)
    db.conn.executemany(
        f"INSERT INTO deprecation_rows ({', '.join(_FIELDS)}) VALUES ({marks})", map(dict, found)
    )


def of(db: Database, package: str) -> list[tuple[Deprecation, Change]]:
    """Oldest first, each with the change that announced it. One change may deprecate many names."""
    announcing = f"{SELECT} AND id IN (SELECT id FROM deprecation_rows WHERE package = ?)"
    changes = {row["id"]: from_row(row) for row in db.rows(announcing, package)}
    sql = """SELECT d.* FROM deprecation_rows d
             JOIN release_rows r ON r.package = d.package AND version = deprecated_in
             WHERE d.package = ? ORDER BY sort_key, d.rowid"""
    found = map(Deprecation.model_validate, db.rows(sql, package))
    return [(row, changes[row.id]) for row in found if row.id in changes]


def named(db: Database, packages: Iterable[str], asked: str) -> list[Deprecation]:
    """Those of one name or parameter, of which `asked` may be only the end."""
    sql = "SELECT * FROM deprecation_rows WHERE package = ? AND instr(coalesce(parameter, symbol), ?)"
    found = []
    for package in packages:
        for row in db.rows(sql, package, last_part(asked)):
            if removals.spells(asked, row["symbol"], row["parameter"]):
                found.append(Deprecation(**row))
    return found
