"""Releases, and every revision of their notes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter

from tracker.model import versions
from tracker.model.releases import Listing, Notes, NotesEdit, Release, Support
from tracker.store.database import Database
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
    """A stored release. `revision_id` and `source` are of the first of the notes in force."""

    details: Details
    listing: Listing | None = None
    revision_id: int | None = None
    source: str | None = None


class NotesRevision(NamedTuple):
    id: int
    digest: str
    body: str


@dataclass(frozen=True)
class NotesOrigin:
    """Where one source has a release's notes. Each is a column of `origin_rows`."""

    tag: str | None = None
    url: str | None = None
    prerelease: bool = False


@dataclass(frozen=True)
class NotesHistory:
    """What one source has given for a release."""

    origin: NotesOrigin | None = None
    # Newest first.
    revisions: tuple[NotesRevision, ...] = ()


_DETAILS, _ORIGIN = TypeAdapter(Details), TypeAdapter(NotesOrigin)


def stored(db: Database, package: str, version: str) -> Stored | None:
    sql = """SELECT r.*, source FROM release_rows r LEFT JOIN revision_rows v ON v.id = revision_id
             WHERE r.package = ? AND r.version = ?"""
    found = next(db.rows(sql, package, version), None)
    if found is None:
        return None
    return Stored(
        details=_DETAILS.validate_python(found),
        listing=Listing.model_validate_json(found["listing"]) if found["listing"] else None,
        revision_id=found["revision_id"],
        source=found["source"],
    )


def save(db: Database, package: str, version: str, **columns: object) -> None:
    """Columns that are not named keep their values."""
    columns.setdefault("sort_key", versions.sort_key(version))
    db.upsert("release_rows", {"package": package, "version": version}, **columns)


def save_details(db: Database, package: str, version: str, details: Details, **more: object) -> None:
    save(db, package, version, **vars(details), **more)


def notes_history(db: Database, package: str, version: str) -> dict[str, NotesHistory]:
    """The history of a release's notes, by source."""
    where = "WHERE package = ? AND version = ?"
    origins = {
        row["source"]: _ORIGIN.validate_python(row)
        for row in db.rows(f"SELECT * FROM origin_rows {where}", package, version)
    }
    revisions: dict[str, list[NotesRevision]] = {source: [] for source in origins}
    for row in db.rows(f"SELECT * FROM revision_rows {where} ORDER BY id DESC", package, version):
        revisions.setdefault(row["source"], []).append(NotesRevision(row["id"], row["digest"], row["body"]))
    return {source: NotesHistory(origins.get(source), tuple(found)) for source, found in revisions.items()}


def save_origin(db: Database, package: str, version: str, source: str, origin: NotesOrigin) -> None:
    values = [package, version, source, origin.tag, origin.url, origin.prerelease]
    db.execute("INSERT OR REPLACE INTO origin_rows VALUES (?, ?, ?, ?, ?, ?)", values)


def has_notes_from(db: Database, package: str, source: str) -> bool:
    return bool(db.value("SELECT 1 FROM revision_rows WHERE package = ? AND source = ?", package, source))


def has_any_notes(db: Database, package: str) -> bool:
    return bool(db.value("SELECT 1 FROM release_rows WHERE package = ? AND revision_id IS NOT NULL", package))


def newest(db: Database, package: str) -> str:
    """The sort key of the highest final version that a source has listed, or else an empty text."""
    sql = """SELECT max(sort_key) FROM release_rows
             WHERE package = ? AND NOT prerelease AND (first_seen IS NOT NULL OR listing IS NOT NULL)"""
    return db.value(sql, package) or ""


def add_revision(db: Database, package: str, source: str, notes: Notes, digest: str, now: datetime) -> None:
    sql = """INSERT INTO revision_rows (package, version, source, seen_at, digest, body)
             VALUES (?, ?, ?, ?, ?, ?)"""
    db.execute(sql, [package, notes.version, source, timestamp(now), digest, notes.body])


def body(db: Database, package: str, version: str) -> str:
    """The first of the notes in force."""
    sql = """SELECT body FROM release_rows r JOIN revision_rows v ON v.id = revision_id
             WHERE r.package = ? AND r.version = ?"""
    return str(db.value(sql, package, version))


def save_listing(db: Database, package: str, listing: Listing) -> bool:
    """False where that changes nothing. The baseline never replaces what the index itself said."""
    release = stored(db, package, listing.version)
    old = release and release.listing
    if old and listing.from_baseline and not old.from_baseline:
        return False
    # The HTML form of the index has no dates.
    uploaded_at = listing.uploaded_at or (old and old.uploaded_at)
    # A file's address may hold the index's token.
    fields = listing.model_dump(exclude={"wheels": {"__all__": {"url"}}, "sdist": {"url"}})
    listing = Listing.model_validate(fields | {"uploaded_at": uploaded_at})
    if listing == old:
        return False
    parsed = versions.parse(listing.version)
    columns = {"uploaded_at": listing.uploaded_at, "listing": listing.model_dump_json()}
    save(db, package, listing.version, prerelease=bool(parsed and parsed.is_prerelease), **columns)
    return True


def of(db: Database, package: str) -> list[Release]:
    """Oldest first."""
    sql = """SELECT v.*, whole, listing,
                 (SELECT json_group_array(part) FROM fault_rows f
                  WHERE f.package = v.package AND f.version IN (v.version, '')) AS unread
             FROM releases v JOIN release_rows USING (package, version)
             WHERE package = ? ORDER BY v.sort_key"""
    found = []
    for row in db.rows(sql, package):
        for name in ("listing", "unread"):
            row[name] = json.loads(row[name] or "null")
        found.append(Release.model_validate(row))
    # Once the index has answered, it alone says which versions there are.
    if any(release.is_on_index for release in found):
        return list(map(_without_baseline, found))
    return found


def tags(db: Database, package: str) -> dict[str, str]:
    """By version, oldest first."""
    sql = "SELECT version, tag FROM release_rows WHERE package = ? AND tag IS NOT NULL ORDER BY sort_key"
    return dict(db.execute(sql, [package]))


def _without_baseline(release: Release) -> Release:
    if release.listing and release.listing.from_baseline:
        return release.model_copy(update={"listing": None})
    return release


def requirements(db: Database, package: str, version: str) -> list[str] | None:
    """None where they are not known."""
    text = db.value(
        "SELECT requires FROM requirement_rows WHERE package = ? AND version = ?", package, version
    )
    return json.loads(text) if text else None


def all_requirements(db: Database, package: str) -> dict[str, list[str]]:
    """By version, for those whose requirements are known."""
    found = db.execute("SELECT version, requires FROM requirement_rows WHERE package = ?", [package])
    return {version: json.loads(text) for version, text in found}


def save_requirements(db: Database, package: str, version: str, requires: list[str]) -> bool:
    """False where that changes nothing."""
    if requires == requirements(db, package, version):
        return False
    db.execute(
        "INSERT OR REPLACE INTO requirement_rows VALUES (?, ?, ?)", [package, version, json.dumps(requires)]
    )
    return True


def support(db: Database, package: str) -> dict[str, Support]:
    found = db.rows("SELECT * FROM support_rows WHERE package = ?", package)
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
    for edit in db.rows(_EDITS, package):
        found.setdefault(edit["version"], []).append(datetime.fromisoformat(edit["seen_at"]))
    return found


def edits(db: Database, package: str) -> Iterator[NotesEdit]:
    from difflib import unified_diff

    for edit in db.rows(_EDITS, package):
        bodies = db.rows(
            "SELECT body FROM revision_rows WHERE id IN (?, ?) ORDER BY id", edit["before"], edit["id"]
        )
        old, new = (unix_lines(revision["body"]).split("\n") for revision in bodies)
        diff = list(unified_diff(old, new, n=1, lineterm=""))[2:]
        yield NotesEdit(version=edit["version"], seen_at=edit["seen_at"], diff=tuple(diff))


def backfilled(db: Database, package: str) -> set[str]:
    """The versions whose notes came as history, and were never news."""
    sql = "SELECT version FROM release_rows WHERE package = ? AND first_seen IS NOT NULL AND NOT is_news"
    return {version for (version,) in db.execute(sql, [package])}


def digests(db: Database, package: str, source: str) -> set[tuple[str, str]]:
    """The version and the digest of each revision that a source has given."""
    sql = "SELECT version, digest FROM revision_rows WHERE package = ? AND source = ?"
    return set(db.execute(sql, [package, source]))


def newest_bodies(db: Database, package: str, source: str, count: int) -> list[str]:
    """What a source last said of each of its highest versions."""
    sql = """SELECT body, max(v.id) FROM revision_rows v JOIN release_rows USING (package, version)
             WHERE package = ? AND source = ? GROUP BY version ORDER BY sort_key DESC LIMIT ?"""
    return [body for body, _ in db.execute(sql, [package, source, count])]
