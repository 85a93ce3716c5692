"""Releases, and every revision of their notes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter

from tracker.model import versions
from tracker.model.releases import Edit, Listing, Notes, Release, Support
from tracker.store.database import Database, rows
from tracker.util.text import timestamp, unix_lines


@dataclass(frozen=True)
class Details:
    """What the sources of notes settle about a release. Each is a column of `release_rows`."""

    sort_key: str
    prerelease: bool = False
    tag: str | None = None
    url: str | None = None
    published_at: datetime | None = None
    first_seen: datetime | None = None
    is_news: bool = False
    possibly_cut: bool = False
    whole: bool = True


@dataclass(frozen=True)
class Stored:
    """A release as we hold it. The last three are of the notes in force."""

    details: Details
    listing: Listing | None = None
    revision_id: int | None = None
    source: str | None = None
    body: str | None = None


class Revision(NamedTuple):
    id: int
    digest: str


_DETAILS = TypeAdapter(Details)


def stored(db: Database, package: str, version: str) -> Stored | None:
    sql = """SELECT r.*, source, body FROM release_rows r LEFT JOIN revision_rows v ON v.id = revision_id
             WHERE r.package = ? AND r.version = ?"""
    found = next(iter(rows(db, sql, package, version)), None)
    if found is None:
        return None
    return Stored(
        details=_DETAILS.validate_python(found),
        listing=Listing.model_validate_json(found["listing"]) if found["listing"] else None,
        revision_id=found["revision_id"],
        source=found["source"],
        body=found["body"],
    )


def save(db: Database, package: str, version: str, **columns: object) -> None:
    """Columns that are not named keep their values."""
    record = {"package": package, "version": version, "sort_key": versions.sort_key(version), **columns}
    updates = ", ".join(f"{name} = excluded.{name}" for name in list(record)[2:])
    sql = f"INSERT INTO release_rows ({', '.join(record)}) VALUES ({', '.join('?' * len(record))})"
    values = [timestamp(value) if isinstance(value, datetime) else value for value in record.values()]
    db.execute(f"{sql} ON CONFLICT (package, version) DO UPDATE SET {updates}", values)


def save_details(db: Database, package: str, version: str, details: Details) -> None:
    save(db, package, version, **vars(details))


def put_in_force(db: Database, package: str, version: str, source: str) -> None:
    """Makes what a source last said the release's notes."""
    sql = """UPDATE release_rows AS r SET revision_id = (
                 SELECT max(id) FROM revision_rows v
                 WHERE (v.package, v.version, v.source) = (r.package, r.version, ?)
             ) WHERE package = ? AND version = ?"""
    db.execute(sql, [source, package, version])


def last_revision(db: Database, package: str, version: str, source: str) -> Revision | None:
    """What a source last said."""
    sql = (
        "SELECT id, digest FROM revision_rows WHERE package = ? AND version = ? AND source = ? ORDER BY "
        "id DESC"
    )
    found = db.execute(f"{sql} LIMIT 1", [package, version, source]).fetchone()
    return Revision(*found) if found else None


def add_revision(db: Database, package: str, source: str, notes: Notes, digest: str, now: datetime) -> None:
    sql = (
        "INSERT INTO revision_rows (package, version, source, seen_at, digest, body) VALUES (?, ?, ?, "
        "?, ?, ?)"
    )
    db.execute(sql, [package, notes.version, source, timestamp(now), digest, notes.body])


def body(db: Database, package: str, version: str) -> str:
    """The notes in force."""
    sql = """SELECT body FROM release_rows r JOIN revision_rows v ON v.id = revision_id
             WHERE r.package = ? AND r.version = ?"""
    return str(db.execute(sql, [package, version]).fetchone()[0])


def save_listing(db: Database, package: str, listing: Listing) -> bool:
    """False where that changes nothing. The baseline never replaces what the index itself said."""
    before = stored(db, package, listing.version)
    held = before.listing if before else None
    if held and listing.from_baseline and not held.from_baseline:
        return False
    # The HTML form of the index has no dates.
    listing = listing.model_copy(update={"uploaded_at": listing.uploaded_at or (held and held.uploaded_at)})
    if listing == held:
        return False
    parsed = versions.parse(listing.version)
    columns = {"uploaded_at": listing.uploaded_at, "listing": listing.model_dump_json()}
    save(db, package, listing.version, prerelease=bool(parsed and parsed.is_prerelease), **columns)
    return True


def of(db: Database, package: str) -> list[Release]:
    """Oldest first."""
    sql = """SELECT v.*, whole, listing FROM releases v JOIN release_rows USING (package, version)
             WHERE package = ? ORDER BY v.sort_key"""
    found = [
        Release.model_validate(columns | {"listing": json.loads(columns["listing"] or "null")})
        for columns in rows(db, sql, package)
    ]
    # Once the index has answered, it alone says which versions there are.
    if any(release.listing and not release.listing.from_baseline for release in found):
        return [_without_baseline(release) for release in found]
    return found


def _without_baseline(release: Release) -> Release:
    if release.listing and release.listing.from_baseline:
        return release.model_copy(update={"listing": None})
    return release


def requirements(db: Database, package: str, version: str) -> list[str] | None:
    """None where they are not known."""
    found = rows(
        db, "SELECT requires FROM requirement_rows WHERE package = ? AND version = ?", package, version
    )
    return json.loads(found[0]["requires"]) if found else None


def save_requirements(db: Database, package: str, version: str, requires: list[str]) -> None:
    db.execute(
        "INSERT OR REPLACE INTO requirement_rows VALUES (?, ?, ?)", [package, version, json.dumps(requires)]
    )


def support(db: Database, package: str) -> dict[str, Support]:
    found = rows(db, "SELECT * FROM support_rows WHERE package = ?", package)
    return {line["line"]: Support.model_validate_json(line["record"]) for line in found}


def save_support(db: Database, package: str, line: Support) -> None:
    db.execute(
        "INSERT OR REPLACE INTO support_rows VALUES (?, ?, ?)", [package, line.line, line.model_dump_json()]
    )


_EDITS = """SELECT a.version, a.seen_at, a.id, max(b.id) AS before FROM revision_rows a JOIN revision_rows b
            ON (b.package, b.version, b.source) = (a.package, a.version, a.source) AND b.id < a.id
            WHERE a.package = ? GROUP BY a.id ORDER BY a.id"""


def edit_times(db: Database, package: str) -> dict[str, list[datetime]]:
    found: dict[str, list[datetime]] = {}
    for edit in rows(db, _EDITS, package):
        found.setdefault(edit["version"], []).append(datetime.fromisoformat(edit["seen_at"]))
    return found


def edits(db: Database, package: str) -> Iterator[Edit]:
    from difflib import unified_diff

    for edit in rows(db, _EDITS, package):
        bodies = rows(
            db, "SELECT body FROM revision_rows WHERE id IN (?, ?) ORDER BY id", edit["before"], edit["id"]
        )
        old, new = (unix_lines(revision["body"]).split("\n") for revision in bodies)
        diff = list(unified_diff(old, new, n=1, lineterm=""))[2:]
        yield Edit(version=edit["version"], seen_at=edit["seen_at"], diff=tuple(diff))
