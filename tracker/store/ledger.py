"""What the feeds have announced, so that an item keeps its GUID and its date."""

from collections.abc import Sequence
from datetime import datetime

from tracker.store.database import Database
from tracker.util.text import timestamp


def announce(db: Database, keys: Sequence[str], date: datetime) -> tuple[str, datetime]:
    """The GUID and date of the item known by any of `keys`. A new item takes its first key and `date`."""
    marks = ", ".join("?" * len(keys))
    sql = f"SELECT guid, date FROM announced_rows WHERE key IN ({marks}) ORDER BY key != ?, rowid"
    guid, day = db.execute(sql, [*keys, keys[0]]).fetchone() or (keys[0], timestamp(date))
    db.execute("INSERT OR IGNORE INTO announced_rows VALUES (?, ?, ?)", [keys[0], guid, day])
    return guid, datetime.fromisoformat(day)


def first_told(db: Database, keys: Sequence[str], guid: str, date: datetime) -> tuple[str, datetime]:
    """The GUID and date under which any of `keys` was told before, or else these. All of them keep it."""
    told = (
        db.execute("SELECT guid, date FROM announced_rows WHERE key = ?", [key]).fetchone() for key in keys
    )
    guid, day = next(filter(None, told), (guid, timestamp(date)))
    for key in keys:
        db.execute("INSERT OR IGNORE INTO announced_rows VALUES (?, ?, ?)", [key, guid, day])
    return guid, datetime.fromisoformat(day)
