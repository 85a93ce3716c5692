"""What the feeds have announced, so that an item keeps its GUID and its date."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime

from tracker.store.database import Database
from tracker.util.text import timestamp


def announce(db: Database, keys: Sequence[str], date: datetime) -> tuple[str, datetime]:
    """The GUID and date of the item known by any of `keys`. A new item takes its first key and `date`."""
    sql = """SELECT guid, date FROM announced_rows WHERE key IN (SELECT value FROM json_each(?))
             ORDER BY key != ?, rowid"""
    guid, day = db.execute(sql, [json.dumps(keys), keys[0]]).fetchone() or (keys[0], timestamp(date))
    db.execute("INSERT OR IGNORE INTO announced_rows VALUES (?, ?, ?)", [keys[0], guid, day])
    return guid, datetime.fromisoformat(day)


def announce_under_all(db: Database, keys: Sequence[str], guid: str, date: datetime) -> tuple[str, datetime]:
    """The GUID and date of the first of `keys` that has some, or else these. All of the keys keep them."""
    day = timestamp(date)
    for key in keys:
        if row := db.execute("SELECT guid, date FROM announced_rows WHERE key = ?", [key]).fetchone():
            guid, day = row
            break
    for key in keys:
        db.execute("INSERT OR IGNORE INTO announced_rows VALUES (?, ?, ?)", [key, guid, day])
    return guid, datetime.fromisoformat(day)


def came_before(db: Database, first: str, second: str) -> bool:
    """Whether both keys were announced, and in this order."""
    place = "(SELECT rowid FROM announced_rows WHERE key = ?)"
    return bool(db.value(f"SELECT {place} < {place}", first, second))


def guids(db: Database) -> set[str]:
    return {guid for (guid,) in db.execute("SELECT guid FROM announced_rows")}


def length(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(rowid), 0) FROM announced_rows"))


def since(db: Database, length: int) -> set[str]:
    """The GUIDs that were first announced after the ledger had that length."""
    sql = "SELECT guid FROM announced_rows WHERE rowid > ? AND key = guid"
    return {guid for (guid,) in db.execute(sql, [length])}


def newest(db: Database) -> datetime | None:
    day = db.value("SELECT max(date) FROM announced_rows")
    return datetime.fromisoformat(day) if day else None


def note(db: Database, subject: str, dates: Mapping[str, datetime]) -> None:
    """Records something about announced items, by their GUIDs. The first record of each stands."""
    rows = ((f"{subject} {guid}", guid, timestamp(date)) for guid, date in dates.items())
    db.conn.executemany("INSERT OR IGNORE INTO announced_rows VALUES (?, ?, ?)", rows)


def noted(db: Database, subject: str) -> dict[str, datetime]:
    sql = "SELECT guid, date FROM announced_rows WHERE key > ? AND key < ?"
    return {
        guid: datetime.fromisoformat(day) for guid, day in db.execute(sql, [f"{subject} ", f"{subject}!"])
    }
