"""Keeps old items out of a feed that people already read, when we come to read more or otherwise.

A reader shows every GUID that it has not seen as unread, whatever its date.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from tracker.publish import formats
from tracker.publish.formats import Item
from tracker.store import database, ledger
from tracker.store.database import Database

_RECENT = timedelta(days=14)
_FLOOD = 5
_KEY = "published/reading"


@dataclass
class Gate:
    db: Database
    site: Path
    # A digest of how we read: our code, the packages and their sources.
    reading: str
    now: datetime

    def __post_init__(self) -> None:
        newest = ledger.newest(self.db) if database.get(self.db, _KEY) != self.reading else None
        self._horizon = newest and min(newest, self.now) - _RECENT
        self._announced = ledger.guids(self.db) if newest else set()

    def admit(self, feed: str, items: Iterable[Item]) -> list[Item]:
        """`feed` is its place in the site, without an extension."""
        withheld = ledger.noted(self.db, f"withheld:{feed}")
        passing = [item for item in items if item.guid not in withheld]
        if self._horizon is None:
            return passing
        told = self._told(feed)
        if told.isdisjoint(item.guid for item in passing):
            return passing  # The feed is new or was empty, so this is its history.
        old = {
            item.guid: item.date
            for item in passing
            if item.guid not in told and self._is_old(item, self._horizon)
        }
        if sum(item.guid in old for item in formats.newest(passing)) <= _FLOOD:
            return passing
        ledger.note(self.db, f"withheld:{feed}", old)
        return [item for item in passing if item.guid not in old]

    def close(self) -> None:
        if database.get(self.db, _KEY) != self.reading:
            database.put(self.db, _KEY, self.reading)

    def _is_old(self, item: Item, horizon: datetime) -> bool:
        """A release that we missed while its source was out is news, whatever its date."""
        was_missed = item.digest is not None and item.digest not in self._announced
        return item.date < horizon and not was_missed

    def _told(self, feed: str) -> set[str]:
        """Where only the database is kept between runs, what any feed announced has to do."""
        try:
            return {item["id"] for item in json.loads((self.site / f"{feed}.json").read_bytes())["items"]}
        except (OSError, ValueError, LookupError, TypeError):
            return self._announced
