"""Changes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from tracker.model import versions
from tracker.model.changes import Change
from tracker.store.database import Database, each_row, rows
from tracker.util.text import timestamp

_FIELDS = list(Change.model_fields)
_LISTS = [name for name, field in Change.model_fields.items() if isinstance(field.default, tuple)]
_COLUMNS = [*_FIELDS, "position", "notable", "from_notes", "as_classified", "aliases", "added_at"]
_UPSERT = (
    f"INSERT INTO change_rows ({', '.join(_COLUMNS)}) VALUES ({', '.join(f':{name}' for name in _COLUMNS)}) "
    f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _COLUMNS[1:-1])}, "
    "added_at = coalesce(excluded.added_at, added_at), withdrawn_at = NULL"
)
_AFTER_THE_NOTES = 1_000_000
_STORED_DEFAULTS = {
    name: json.dumps(field.default) if name in _LISTS else field.default
    for name, field in Change.model_fields.items()
    if not field.is_required()
}
SELECT = (
    "SELECT c.* FROM change_rows c JOIN release_rows r USING (package, version) WHERE withdrawn_at IS NULL"
)


def from_row(row: dict[str, Any]) -> Change:
    # A record keeps a set of the fields that it was given, and with all of them that doubles its size.
    given = {name: value for name, value in row.items() if value != _STORED_DEFAULTS.get(name, ...)}
    return Change.model_validate(given | {name: json.loads(given[name]) for name in _LISTS if name in given})


def _as_classified(row: dict[str, Any]) -> Change:
    if row["as_classified"]:
        return Change.model_validate_json(row["as_classified"])
    return from_row(row | {"reach": None})


def _json(value: object) -> str:
    """With the fields that records keep out of their public JSON."""
    return json.dumps(value, default=dict)


def _to_row(
    change: Change,
    position: int,
    added_at: str | None = None,
    classified: Change | None = None,
    aliases: Sequence[str] = (),
) -> dict[str, object]:
    """`classified` is the notes entry before other evidence was merged into it."""
    return {name: _json(value) if name in _LISTS else value for name, value in change} | {
        "position": position,
        "notable": change.notable,
        "from_notes": "notes" in change.evidence,
        "as_classified": _json(classified)
        if classified and not _is_as_classified(change, classified)
        else None,
        "aliases": json.dumps(aliases) if aliases else None,
        "added_at": added_at,
    }


def ever_in(db: Database, package: str, version: str) -> list[Change]:
    """A release's entries, with those that an edit took away, since another edit may bring them back."""
    sql = "SELECT * FROM change_rows WHERE package = ? AND version = ? AND from_notes"
    return [
        _as_classified(row) for row in rows(db, f"{sql} ORDER BY withdrawn_at, position", package, version)
    ]


def replace(
    db: Database, package: str, version: str, changes: Sequence[Change], added: Iterable[str], now: datetime
) -> None:
    """`added` are the ids that an edit has just made news."""
    dates = dict.fromkeys(added, timestamp(now))
    db.execute(
        "UPDATE change_rows SET withdrawn_at = ? "
        "WHERE package = ? AND version = ? AND from_notes AND withdrawn_at IS NULL",
        [timestamp(now), package, version],
    )
    db.conn.executemany(_UPSERT, (_to_row(c, n, dates.get(c.id)) for n, c in enumerate(changes)))


def mergeable(db: Database, package: str) -> list[Change]:
    """The notes entries that other evidence may attach to, as they were classified."""
    named = """(kind IN ('breaking', 'deprecation') OR symbols != '[]' OR as_classified IS NOT NULL
                OR title GLOB '*[`_]*' OR title GLOB '*[a-zA-Z][A-Z][a-z]*')"""
    found = each_row(
        db, f"{SELECT} AND package = ? AND from_notes AND {named} ORDER BY sort_key, position", package
    )
    return [_as_classified(row) for row in found]


def save_merged(
    db: Database,
    package: str,
    entries: Sequence[Change],
    merged: Sequence[Change],
    aliases: dict[str, list[str]],
) -> None:
    """Replaces all that evidence added to a package. `merged` includes the `entries` of `mergeable`."""
    plain, ids = {entry.id: entry for entry in entries}, {change.id for change in merged}
    held = {
        row["id"]: row
        for row in rows(
            db,
            "SELECT id, position, from_notes, reach, as_classified IS NOT NULL AS altered "
            "FROM change_rows WHERE package = ?",
            package,
        )
    }
    stale = ([id_] for id_, row in held.items() if not row["from_notes"] and id_ not in ids)
    db.conn.executemany("DELETE FROM change_rows WHERE id = ?", stale)
    # A watch may have told of a part by itself, so its leader takes that GUID.
    parts: dict[str | None, list[str]] = defaultdict(list)
    for change in merged:
        parts[change.part_of] += [change.id, *aliases.get(change.id, ())]
    for number, change in enumerate(merged):
        entry, others = plain.get(change.id), [*aliases.get(change.id, ()), *parts.get(change.id, ())]
        if entry is None:
            db.conn.execute(_UPSERT, _to_row(change, _AFTER_THE_NOTES + number, None, None, others))
        elif others or held[entry.id]["altered"] or not _is_as_classified(change, entry):
            db.conn.execute(_UPSERT, _to_row(change, held[entry.id]["position"], None, entry, others))
        elif change.reach != held[entry.id]["reach"]:
            db.conn.execute("UPDATE change_rows SET reach = ? WHERE id = ?", [change.reach, change.id])


def _is_as_classified(change: Change, entry: Change) -> bool:
    """Reach is not worth a second copy of an entry, since reading it back drops that."""
    return vars(change) | {"reach": None} == vars(entry)


def aliases(db: Database, package: str) -> dict[str, list[str]]:
    sql = "SELECT id, aliases FROM change_rows WHERE package = ? AND aliases IS NOT NULL"
    return {id_: json.loads(others) for id_, others in db.execute(sql, [package])}


def between(
    db: Database,
    package: str,
    after: str | None,
    upto: str | None,
    prereleases: bool,
    private: bool,
    warnings_only: bool,
    parts: bool = False,
) -> list[Change]:
    """What changes after one version, up to and including another. `parts` adds the rows that others tell."""
    low, high = versions.sort_key(after) if after else "", versions.sort_key(upto) if upto else "~"
    sql = f"""{SELECT} AND package = ? AND sort_key > ? AND sort_key <= ?
              AND (? OR NOT prerelease OR version = ?)
              AND (? OR NOT private) AND (NOT ? OR notable OR kind IN ('breaking', 'deprecation'))
              AND (? OR part_of IS NULL) ORDER BY sort_key, position"""
    values = package, low, high, prereleases, upto, private, warnings_only, parts
    return [from_row(row) for row in rows(db, sql, *values)]


def of_release(db: Database, package: str, version: str) -> list[Change]:
    sql = f"{SELECT} AND package = ? AND version = ? AND NOT private AND part_of IS NULL ORDER BY position"
    return [from_row(row) for row in rows(db, sql, package, version)]


def notable(db: Database, package: str) -> list[tuple[Change, datetime | None]]:
    """Each with the time at which an edit added it, if one did."""
    found = each_row(db, f"{SELECT} AND package = ? AND notable ORDER BY sort_key, position", package)
    return [(from_row(row), row["added_at"] and datetime.fromisoformat(row["added_at"])) for row in found]


def undone(db: Database, package: str) -> list[Change]:
    """The public changes of which a later release undoes some part."""
    sql = f"{SELECT} AND package = ? AND NOT private AND instr(triggers, ?)"
    return [from_row(row) for row in each_row(db, sql, package, '"restored_in": "')]


def parts_of(db: Database, package: str, leaders: Sequence[str]) -> list[Change]:
    sql = f"{SELECT} AND package = ? AND NOT private AND part_of IN (SELECT value FROM json_each(?))"
    return [from_row(row) for row in each_row(db, f"{sql} ORDER BY position", package, json.dumps(leaders))]


class Brief(NamedTuple):
    id: str
    kind: str
    title: str
    # Why we suspect it, for a breaking change or a deprecation of low confidence.
    doubt: str | None
    url: str | None
    ref: int | None


def briefs(db: Database, package: str, version: str) -> list[Brief]:
    """A release's public changes that are not notable, which are too many to load whole."""
    sql = """SELECT id, kind, title, CASE WHEN confidence = 'low' THEN reason END,
             url, json_extract(refs, '$[0]') FROM change_rows
             WHERE package = ? AND version = ? AND withdrawn_at IS NULL AND NOT notable AND NOT private
             AND part_of IS NULL ORDER BY confidence != 'low', position"""
    return list(map(Brief._make, db.execute(sql, [package, version])))
