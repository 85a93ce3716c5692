"""Deprecations, as `evidence.lives` joins them to their removals."""

from collections.abc import Iterable

from tracker.evidence import removals
from tracker.model.changes import Change
from tracker.model.deprecations import Deprecation
from tracker.store.changes import SELECT, from_row
from tracker.store.database import Database, each_row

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
    changes = {row["id"]: from_row(row) for row in each_row(db, announcing, package)}
    sql = """SELECT d.* FROM deprecation_rows d
             JOIN release_rows r ON r.package = d.package AND version = deprecated_in
             WHERE d.package = ? ORDER BY sort_key, d.rowid"""
    found = map(Deprecation.model_validate, each_row(db, sql, package))
    return [(one, changes[one.id]) for one in found if one.id in changes]


def named(db: Database, packages: Iterable[str], asked: str) -> list[Deprecation]:
    """Those of one name or parameter, of which `asked` may be only the end."""
    sql = "SELECT * FROM deprecation_rows WHERE package = ? AND instr(coalesce(parameter, symbol), ?)"
    found = (row for name in packages for row in each_row(db, sql, name, asked.rpartition(".")[2]))
    return [Deprecation(**row) for row in found if removals.spells(asked, row["symbol"], row["parameter"])]
