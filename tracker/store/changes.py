"""The changes, as classified from notes and as merged with other evidence."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from tracker.model import versions
from tracker.model.changes import Change
from tracker.store.database import Database
from tracker.util.text import timestamp

_FIELDS = list(Change.model_fields)
_LISTS = [name for name, field in Change.model_fields.items() if isinstance(field.default, tuple)]
_COLUMNS = [*_FIELDS, "position", "notable", "from_notes", "as_classified", "aliases", "added_at"]
_STAGE = f"CREATE TEMP TABLE IF NOT EXISTS arriving ({', '.join(_COLUMNS)})"
_CONTENT = ", ".join(_COLUMNS[1:-1])
_NEW_CONTENT = ", ".join(f"excluded.{name}" for name in _COLUMNS[1:-1])
_UPSERT = f"""
INSERT INTO change_rows ({", ".join(_COLUMNS)}) SELECT * FROM arriving WHERE true
ON CONFLICT (id) DO UPDATE
SET ({_CONTENT}) = ({_NEW_CONTENT}), added_at = coalesce(excluded.added_at, added_at), withdrawn_at = NULL
WHERE withdrawn_at IS NOT NULL OR excluded.added_at IS NOT NULL OR ({_CONTENT}) IS NOT ({_NEW_CONTENT})
"""
_LIST_POSITIONS = [_FIELDS.index(name) for name in _LISTS]
# With the fields that records keep out of their public JSON.
_json = json.JSONEncoder(default=vars, check_circular=False).encode
_values = attrgetter(*_FIELDS)
_AFTER_THE_NOTES = 1_000_000
_STORED_DEFAULTS = {name: field.default for name, field in Change.model_fields.items()}
_STORED_DEFAULTS |= {name: json.dumps(_STORED_DEFAULTS[name]) for name in _LISTS}
SELECT = (
    "SELECT c.* FROM change_rows c JOIN release_rows r USING (package, version) WHERE withdrawn_at IS NULL"
)


def from_row(row: dict[str, Any]) -> Change:
    # A record keeps a set of the fields that it was given, and with all of them that doubles its size.
    given = {name: row[name] for name, default in _STORED_DEFAULTS.items() if row[name] != default}
    for name in given.keys() & _LISTS:
        given[name] = json.loads(given[name])
    return Change.model_validate(given)


def _select(db: Database, clauses: str, package: str, *values: object) -> list[Change]:
    return list(map(from_row, db.rows(f"{SELECT} AND package = ? {clauses}", package, *values)))


def _as_classified(row: dict[str, Any]) -> Change:
    if row["as_classified"]:
        return Change.model_validate_json(row["as_classified"])
    return from_row(row | {"reach": None})


def _to_row(
    change: Change,
    position: int,
    added_at: str | None = None,
    classified: Change | None = None,
    aliases: Sequence[str] = (),
) -> list[object]:
    """In the order of `_COLUMNS`. `classified` is the notes entry before evidence was merged into it."""
    row = list(_values(change))
    for column in _LIST_POSITIONS:
        row[column] = _json(row[column]) if row[column] else "[]"
    unmerged = None
    if classified and not _is_as_classified(change, classified):
        unmerged = _json(classified)
    others = _json(aliases) if aliases else None
    return [*row, position, change.notable, "notes" in change.evidence, unmerged, others, added_at]


def _store(db: Database, new: Iterable[list[object]]) -> None:
    """In one statement, since the search index writes out what it holds after each."""
    db.execute(_STAGE)
    db.conn.executemany(f"INSERT INTO arriving VALUES ({', '.join('?' * len(_COLUMNS))})", new)
    db.execute(_UPSERT)
    db.execute("DELETE FROM arriving")


def ever_in(db: Database, package: str, version: str) -> list[Change]:
    """A release's entries, with those that an edit took away, since another edit may bring them back."""
    sql = "SELECT * FROM change_rows WHERE package = ? AND version = ? AND from_notes"
    return list(map(_as_classified, db.rows(f"{sql} ORDER BY withdrawn_at, position", package, version)))


def linked_to(db: Database, package: str, version: str, url: str | None) -> list[Change]:
    """The entries of a release that the notes at that address gave."""
    sql = f"{SELECT} AND package = ? AND version = ? AND from_notes AND c.url IS ? ORDER BY position"
    return [_as_classified(row) for row in db.rows(sql, package, version, url)]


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
    _store(db, (_to_row(change, position, dates.get(change.id)) for position, change in enumerate(changes)))


def mergeable(db: Database, package: str) -> list[Change]:
    """The notes entries that other evidence may attach to, as they were classified."""
    named = """(kind IN ('breaking', 'deprecation', 'regression') OR symbols != '[]'
                OR as_classified IS NOT NULL OR title GLOB '*[`_]*' OR title GLOB '*[a-zA-Z][A-Z][a-z]*'
                OR (kind = 'fix' AND EXISTS (SELECT 1 FROM json_each(refs) WHERE value IN known_issues)))"""
    issues = """SELECT json_extract(refs, '$[0]') FROM change_rows
                WHERE package = ?1 AND notable AND kind = 'regression'"""
    sql = f"WITH known_issues AS ({issues}) {SELECT} AND package = ?1 AND from_notes AND {named}"
    found = db.rows(f"{sql} ORDER BY sort_key, position", package)
    return [_as_classified(row) for row in found]


class RowWrites(NamedTuple):
    """What has to change in a package's rows."""

    stale: list[tuple[str]]
    new: list[list[object]]
    reaches: list[tuple[float | None, str]]


def save_merged(db: Database, changed: RowWrites) -> None:
    db.conn.executemany("DELETE FROM change_rows WHERE id = ?", changed.stale)
    _store(db, changed.new)
    db.conn.executemany("UPDATE change_rows SET reach = ? WHERE id = ?", changed.reaches)


def count(db: Database, package: str) -> int:
    return int(db.value("SELECT count(*) FROM change_rows WHERE package = ?", package))


def merged_rows(
    db: Database,
    package: str,
    entries: Sequence[Change],
    merged: Sequence[Change],
    aliases: dict[str, list[str]],
) -> RowWrites:
    """The writes that replace all that evidence added. `merged` includes the `entries` of `mergeable`."""
    classified = {entry.id: entry for entry in entries}
    sql = """SELECT id, position, from_notes, reach, as_classified IS NOT NULL AS altered
             FROM change_rows WHERE package = ?"""
    stored = {row["id"]: row for row in db.rows(sql, package)}
    # A watch may have announced a part by itself, so its leader takes that GUID.
    parts: dict[str | None, list[str]] = defaultdict(list)
    for change in merged:
        parts[change.part_of] += [change.id, *aliases.get(change.id, ())]
    new, reaches = [], []
    for number, change in enumerate(merged):
        row = stored.pop(change.id, {})
        entry = classified.get(change.id)
        others = [*aliases.get(change.id, ()), *parts.get(change.id, ())]
        if entry is None:
            new.append(_to_row(change, _AFTER_THE_NOTES + number, aliases=others))
        elif others or row["altered"] or not _is_as_classified(change, entry):
            new.append(_to_row(change, row["position"], classified=entry, aliases=others))
        elif change.reach != row["reach"]:
            reaches.append((change.reach, change.id))
    stale = [(id_,) for id_, row in stored.items() if not row["from_notes"]]
    return RowWrites(stale, new, reaches)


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
    """What changes after one version, up to and including another. `parts` adds the members of groups."""
    low = versions.sort_key(after) if after else ""
    high = versions.sort_key(upto) if upto else "~"
    clauses = """AND sort_key > ? AND sort_key <= ? AND (? OR NOT prerelease OR version = ?)
                 AND (? OR NOT private) AND (NOT ? OR notable OR kind IN ('breaking', 'deprecation'))
                 AND (? OR part_of IS NULL) ORDER BY sort_key, position"""
    return _select(db, clauses, package, low, high, prereleases, upto, private, warnings_only, parts)


def quoting(db: Database, package: str, after: str, upto: str, word: str) -> list[Change]:
    """The entries of a range, of any kind, whose text has a word."""
    clauses = """AND sort_key > ? AND sort_key <= ? AND (instr(title, ?) OR instr(body, ?))
                 ORDER BY sort_key, position"""
    return _select(db, clauses, package, versions.sort_key(after), versions.sort_key(upto), word, word)


def of_release(db: Database, package: str, version: str) -> list[Change]:
    return _select(
        db, "AND version = ? AND NOT private AND part_of IS NULL ORDER BY position", package, version
    )


def lesser(db: Database, package: str, version: str, ids: list[str] | None) -> list[Change]:
    """A release's written entries that are not notable: all, or those with these ids."""
    clauses = """AND version = ? AND NOT (private OR notable) AND part_of IS NULL
                 AND (from_notes OR instr(evidence, 'rule')) AND (? OR id IN (SELECT value FROM json_each(?)))
                 ORDER BY position"""
    return _select(db, clauses, package, version, ids is None, json.dumps(ids))


def notable(db: Database, package: str) -> list[Change]:
    return _select(db, "AND notable ORDER BY sort_key, position", package)


def added_later(db: Database, package: str) -> dict[str, datetime]:
    """By id, the time at which an edit added each notable change that the notes lacked at first."""
    sql = "SELECT id, added_at FROM change_rows WHERE package = ? AND notable AND added_at IS NOT NULL"
    return {id_: datetime.fromisoformat(time) for id_, time in db.execute(sql, [package])}


def doubts(db: Database, package: str) -> dict[str, int]:
    """By version, how many public warnings have too low a confidence to be notable."""
    sql = """SELECT version, count(*) FROM change_rows
             WHERE package = ? AND withdrawn_at IS NULL AND NOT private AND part_of IS NULL
             AND kind IN ('breaking', 'deprecation') AND confidence = 'low' GROUP BY version"""
    return dict(db.execute(sql, [package]))


def undone(db: Database, package: str) -> list[Change]:
    """The public changes of which a later release undoes some part."""
    return _select(db, "AND NOT private AND instr(triggers, ?)", package, '"restored_in": "')


def parts_of(db: Database, package: str, leaders: Sequence[str]) -> list[Change]:
    clauses = "AND NOT private AND part_of IN (SELECT value FROM json_each(?)) ORDER BY position"
    return _select(db, clauses, package, json.dumps(leaders))


class ChangeSummary(NamedTuple):
    id: str
    kind: str
    title: str
    # Why we suspect it, for a breaking change or a deprecation of low confidence.
    doubt: str | None
    url: str | None
    ref: int | None


def headlines(db: Database, package: str, version: str) -> list[ChangeSummary]:
    """A release's public changes that are not notable, which are too many to load whole."""
    sql = """SELECT id, kind, title, CASE WHEN confidence = 'low' THEN reason END,
             url, json_extract(refs, '$[0]') FROM change_rows
             WHERE package = ? AND version = ? AND withdrawn_at IS NULL AND NOT notable AND NOT private
             AND part_of IS NULL ORDER BY confidence != 'low', position"""
    return list(map(ChangeSummary._make, db.execute(sql, [package, version])))
