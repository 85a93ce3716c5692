"""What waits for each channel, what it has had, and its health. A channel's address is never stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import product

from tracker.model.deliveries import ChannelStatus, Notice
from tracker.store.database import Database


def enqueue(db: Database, channel: str, notices: Mapping[str, Notice]) -> None:
    """By GUID. One that the channel has had, or that waits already, is passed over."""
    values = ((channel, guid, notice.model_dump_json()) for guid, notice in notices.items())
    db.conn.executemany("INSERT OR IGNORE INTO delivery_rows VALUES (?, ?, ?)", values)


def waiting(db: Database, channel: str) -> dict[str, Notice]:
    """By GUID, in the order in which they came."""
    sql = "SELECT guid, notice FROM delivery_rows WHERE channel = ? AND notice IS NOT NULL ORDER BY rowid"
    return {guid: Notice.model_validate_json(notice) for guid, notice in db.execute(sql, [channel])}


def receipts(db: Database, channel: str) -> dict[str, set[str]]:
    """For each notice that waits for only some of the channel's recipients, those who have had it."""
    found = defaultdict(set)
    sql = "SELECT guid, recipient FROM receipt_rows WHERE channel = ?"
    for guid, recipient in db.execute(sql, [channel]):
        found[guid].add(recipient)
    return dict(found)


def partly_sent(db: Database, channel: str, guids: Collection[str], recipients: Iterable[str]) -> None:
    values = product([channel], guids, recipients)
    with db.atomic():
        db.conn.executemany("INSERT OR IGNORE INTO receipt_rows VALUES (?, ?, ?)", values)


def sent(db: Database, channel: str, guids: Iterable[str], now: datetime) -> None:
    keys = [(channel, guid) for guid in guids]
    with db.atomic():
        db.conn.executemany("UPDATE delivery_rows SET notice = NULL WHERE channel = ? AND guid = ?", keys)
        db.conn.executemany("DELETE FROM receipt_rows WHERE channel = ? AND guid = ?", keys)
        db.upsert("channel_rows", {"channel": channel}, last_attempt=now, last_success=now)


def failed(db: Database, channel: str, error: str, now: datetime) -> None:
    since = db.value("SELECT failing_since FROM channel_rows WHERE channel = ?", channel) or now
    db.upsert("channel_rows", {"channel": channel}, last_attempt=now, error=error, failing_since=since)


def recovered(db: Database, channel: str) -> None:
    sql = "UPDATE channel_rows SET error = NULL, failing_since = NULL WHERE channel = ? AND error IS NOT NULL"
    db.execute(sql, [channel])


def claim(db: Database, channels: Collection[str], file: str) -> dict[str, str]:
    """Notes that `file` names these channels. Returns the channels of other files, each with its file.

    To take a channel out of its own file asks for what waits to be dropped. No other file can ask for that.
    """
    named_in = dict(db.execute("SELECT channel, named_in FROM channel_rows WHERE named_in IS NOT NULL"))
    for name in channels:
        if named_in.pop(name, None) != file:
            db.upsert("channel_rows", {"channel": name}, named_in=file)
    for name in [name for name, owner in named_in.items() if owner == file]:
        db.execute("DELETE FROM delivery_rows WHERE channel = ? AND notice IS NOT NULL", [name])
        db.execute("DELETE FROM receipt_rows WHERE channel = ?", [name])
        db.execute("DELETE FROM channel_rows WHERE channel = ?", [name])
        del named_in[name]
    return named_in


def statuses(db: Database, channels: Iterable[str]) -> list[ChannelStatus]:
    stored = {row["channel"]: row for row in db.rows("SELECT * FROM channel_rows")}
    counts = dict(db.execute("SELECT channel, count(notice) FROM delivery_rows GROUP BY channel"))
    return [
        ChannelStatus.model_validate(stored.get(name, {"channel": name}) | {"waiting": counts.get(name, 0)})
        for name in channels
    ]
