"""Changes."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from tracker import versions
from tracker.model import Change
from tracker.store.database import Database, rows
from tracker.text import timestamp

_FIELDS = list(Change.model_fields)
_LISTS = [name for name, field in Change.model_fields.items() if isinstance(field.default, tuple)]
_COLUMNS = [*_FIELDS, "position", "notable", "added_at"]
_UPSERT = (
    f"INSERT INTO change_rows ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))}) "
    f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _COLUMNS[1:-1])}, "
    "added_at = coalesce(excluded.added_at, added_at), withdrawn_at = NULL"
)
SELECT = (
    "SELECT c.* FROM change_rows c JOIN release_rows r USING (package, version) WHERE withdrawn_at IS NULL"
)


def from_row(row: dict[str, Any]) -> Change:
    return Change.model_validate(row | {name: json.loads(row[name]) for name in _LISTS})


def _to_row(change: Change, position: int, added_at: str | None) -> list[object]:
    data = change.model_dump()
    values = [json.dumps(data[name]) if name in _LISTS else data[name] for name in _FIELDS]
    return [*values, position, change.notable, added_at]


def ever_in(db: Database, package: str, version: str) -> list[Change]:
    """A release's entries, with those that an edit took away, since another edit may bring them back."""
    sql = "SELECT * FROM change_rows WHERE package = ? AND version = ? ORDER BY withdrawn_at, position"
    return [from_row(row) for row in rows(db, sql, package, version)]


def replace(
    db: Database, package: str, version: str, changes: Sequence[Change], added: Iterable[str], now: datetime
) -> None:
    """`added` are the ids that an edit has just made news."""
    dates = dict.fromkeys(added, timestamp(now))
    db.execute(
        "UPDATE change_rows SET withdrawn_at = ? WHERE package = ? AND version = ? AND withdrawn_at IS NULL",
        [timestamp(now), package, version],
    )
    db.conn.executemany(_UPSERT, (_to_row(c, n, dates.get(c.id)) for n, c in enumerate(changes)))


def between(
    db: Database, package: str, after: str | None, upto: str | None, prereleases: bool = False
) -> list[Change]:
    """What changes after one version, up to and including another."""
    low, high = versions.sort_key(after) if after else "", versions.sort_key(upto) if upto else "~"
    sql = (
        f"{SELECT} AND package = ? AND sort_key > ? AND sort_key <= ? AND (? OR NOT prerelease OR "
        "version = ?)"
    )
    found = rows(db, f"{sql} ORDER BY sort_key, position", package, low, high, prereleases, upto)
    return [from_row(row) for row in found]


def of_release(db: Database, package: str, version: str) -> list[Change]:
    found = rows(db, f"{SELECT} AND package = ? AND version = ? ORDER BY position", package, version)
    return [from_row(row) for row in found]


def notable(db: Database, package: str) -> list[tuple[Change, datetime | None]]:
    """Each with the time at which an edit added it, if one did."""
    found = rows(db, f"{SELECT} AND package = ? AND notable ORDER BY sort_key, position", package)
    return [(from_row(row), row["added_at"] and datetime.fromisoformat(row["added_at"])) for row in found]


def counts(db: Database, package: str) -> dict[str, int]:
    """The number of entries in each version."""
    sql = "SELECT version, count(*) FROM change_rows WHERE package = ? AND withdrawn_at IS NULL GROUP BY 1"
    return dict(db.execute(sql, [package]).fetchall())
