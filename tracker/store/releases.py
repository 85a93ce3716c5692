"""Releases, and every revision of their notes."""

from datetime import datetime
from typing import Any

from tracker import versions
from tracker.model import Notes, Release
from tracker.store.database import Database, rows
from tracker.text import timestamp


def row(db: Database, package: str, version: str) -> dict[str, Any] | None:
    """A release's own columns, with the `source` of the notes in force."""
    sql = """SELECT r.*, source FROM release_rows r LEFT JOIN revision_rows v ON v.id = revision_id
             WHERE r.package = ? AND r.version = ?"""
    return next(iter(rows(db, sql, package, version)), None)


def save(db: Database, package: str, version: str, **columns: object) -> None:
    """Columns that are not named keep their values."""
    record = {"package": package, "version": version, "sort_key": versions.sort_key(version), **columns}
    updates = ", ".join(f"{name} = excluded.{name}" for name in list(record)[2:])
    sql = f"INSERT INTO release_rows ({', '.join(record)}) VALUES ({', '.join('?' * len(record))})"
    values = [timestamp(value) if isinstance(value, datetime) else value for value in record.values()]
    db.execute(f"{sql} ON CONFLICT (package, version) DO UPDATE SET {updates}", values)


def last_revision(db: Database, package: str, version: str, source: str) -> tuple[int, str] | None:
    """The id and digest of what a source last said."""
    sql = (
        "SELECT id, digest FROM revision_rows WHERE package = ? AND version = ? AND source = ? ORDER BY "
        "id DESC"
    )
    found: tuple[int, str] | None = db.execute(f"{sql} LIMIT 1", [package, version, source]).fetchone()
    return found


def add_revision(db: Database, package: str, source: str, notes: Notes, digest: str, now: datetime) -> int:
    sql = (
        "INSERT INTO revision_rows (package, version, source, seen_at, digest, body) VALUES (?, ?, ?, "
        "?, ?, ?)"
    )
    return (
        db.execute(sql, [package, notes.version, source, timestamp(now), digest, notes.body]).lastrowid or 0
    )


def body(db: Database, package: str, version: str) -> str:
    """The notes in force."""
    sql = """SELECT body FROM release_rows r JOIN revision_rows v ON v.id = revision_id
             WHERE r.package = ? AND r.version = ?"""
    return str(db.execute(sql, [package, version]).fetchone()[0])


def of(db: Database, package: str) -> list[Release]:
    """Oldest first."""
    found = rows(db, "SELECT * FROM releases WHERE package = ? ORDER BY sort_key", package)
    return [Release.model_validate(release) for release in found]
