"""What waits for each channel, what it has had, and its health. A channel's address is never stored."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime

from tracker.model.deliveries import ChannelStatus, Notice
from tracker.store.database import Database, rows
from tracker.util.text import timestamp


def enqueue(db: Database, channel: str, notices: Mapping[str, Notice]) -> None:
    """By GUID. One that the channel has had, or that waits already, is passed over."""
    values = ((channel, guid, notice.model_dump_json()) for guid, notice in notices.items())
    db.conn.executemany("INSERT OR IGNORE INTO delivery_rows VALUES (?, ?, ?)", values)


def waiting(db: Database, channel: str) -> dict[str, Notice]:
    """By GUID, in the order in which they came."""
    sql = "SELECT guid, notice FROM delivery_rows WHERE channel = ? AND notice IS NOT NULL ORDER BY rowid"
    return {guid: Notice.model_validate_json(notice) for guid, notice in db.execute(sql, [channel])}


def sent(db: Database, channel: str, guids: Iterable[str], now: datetime) -> None:
    sql = "UPDATE delivery_rows SET notice = NULL WHERE channel = ? AND guid = ?"
    with db.atomic():
        db.conn.executemany(sql, ((channel, guid) for guid in guids))
        _save(db, channel, last_attempt=timestamp(now), last_success=timestamp(now))


def failed(db: Database, channel: str, error: str, now: datetime) -> None:
    sql = "UPDATE channel_rows SET failing_since = coalesce(failing_since, last_attempt) WHERE channel = ?"
    with db.atomic():
        _save(db, channel, last_attempt=timestamp(now), error=error)
        db.execute(sql, [channel])


def recovered(db: Database, channel: str) -> None:
    sql = "UPDATE channel_rows SET error = NULL, failing_since = NULL WHERE channel = ? AND error IS NOT NULL"
    db.execute(sql, [channel])


def keep_only(db: Database, channels: Iterable[str]) -> None:
    """What waited for a channel that was taken out would be history when it came back."""
    gone, kept = "channel NOT IN (SELECT value FROM json_each(?))", [json.dumps(list(channels))]
    db.execute(f"DELETE FROM delivery_rows WHERE notice IS NOT NULL AND {gone}", kept)
    db.execute(f"DELETE FROM channel_rows WHERE {gone}", kept)


def statuses(db: Database, channels: Iterable[str]) -> list[ChannelStatus]:
    stored = {row["channel"]: row for row in rows(db, "SELECT * FROM channel_rows")}
    counts = dict(db.execute("SELECT channel, count(notice) FROM delivery_rows GROUP BY channel"))
    return [
        ChannelStatus.model_validate(stored.get(name, {"channel": name}) | {"waiting": counts.get(name, 0)})
        for name in channels
    ]


def _save(db: Database, channel: str, **columns: object) -> None:
    db.utils.table("channel_rows").upsert({"channel": channel, **columns}, pk="channel")
