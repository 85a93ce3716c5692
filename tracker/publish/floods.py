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
class FloodGuard:
    db: Database
    site: Path
    # A digest of how we read: our code, the packages and their sources.
    reading: str
    now: datetime

    def __post_init__(self) -> None:
        # Items before this are old. It is None while we read as we did, or have announced nothing.
        self._horizon: datetime | None = None
        if database.get(self.db, _KEY) != self.reading and (newest := ledger.newest(self.db)):
            self._horizon = min(newest, self.now) - _RECENT
            self._announced = ledger.guids(self.db)

    def admit(self, feed: str, items: Iterable[Item]) -> list[Item]:
        """The items that may go into a feed. `feed` is its place in the site, without an extension."""
        withheld = ledger.noted(self.db, f"withheld:{feed}")
        passing = [item for item in items if item.guid not in withheld]
        if self._horizon is None:
            return passing
        published = self._published(feed)
        if published.isdisjoint(item.guid for item in passing):
            return passing  # The feed is new or was empty, so this is its history.
        old = {}
        for item in passing:
            # A release that we missed while its source was out is news, whatever its date.
            was_missed = item.digest is not None and item.digest not in self._announced
            if item.guid not in published and item.date < self._horizon and not was_missed:
                old[item.guid] = item.date
        if sum(item.guid in old for item in formats.newest(passing)) <= _FLOOD:
            return passing
        ledger.note(self.db, f"withheld:{feed}", old)
        return [item for item in passing if item.guid not in old]

    def close(self) -> None:
        if database.get(self.db, _KEY) != self.reading:
            database.put(self.db, _KEY, self.reading)

    def _published(self, feed: str) -> set[str]:
        """The GUIDs in a feed's file. Where only the database is kept between runs, those of any feed."""
        try:
            return {item["id"] for item in json.loads((self.site / f"{feed}.json").read_bytes())["items"]}
        except (OSError, ValueError, LookupError, TypeError):
            return self._announced
