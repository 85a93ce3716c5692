"""Notes down what an update brings as news, in the transaction that stores it.

Only a sync can tell: later, an old release that we have just learnt to read looks like a new one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from tracker.model import versions
from tracker.model.deliveries import Arrival
from tracker.model.updates import SourceStatus, Update
from tracker.store import advisories, arrivals, releases
from tracker.store.database import Database

# Services date a thing somewhat before they show it.
_LAG = timedelta(days=2)
# An older version that is dated this long before what we knew was only added to the record.
_STILL_NEWS = timedelta(days=90)


@dataclass(frozen=True)
class NewsRecorder:
    """How things stood with one source before a sync."""

    package: str
    # None for a package that was never read, all of which is history.
    looked: datetime | None
    # The sort key of the highest version known.
    newest: str
    is_first: bool
    # False where the source's settings or our code have changed, so that it may yield old things.
    reads_alike: bool

    @classmethod
    def before(cls, db: Database, status: SourceStatus, configured_as: str, is_first: bool) -> "NewsRecorder":
        name = status.package
        looked = arrivals.last_look(db, name) if is_first else status.last_success
        reads_alike = not is_first and arrivals.was_read_as(db, name, status.source, configured_as)
        return cls(name, looked, releases.newest(db, name), is_first, reads_alike)

    @contextmanager
    def over(self, db: Database, update: Update) -> Iterator[None]:
        """Store the update inside it."""
        looked = None if update.backfill else self.looked
        if looked and (update.notes or update.listings):
            held = arrivals.held(db, self.package)
            yield
            came = {arrival: version for arrival, version, _ in arrivals.held(db, self.package) - held}
            arrivals.add(db, self._current(db, came, looked))
        elif looked and update.records and not self.is_first:
            known = {id_ for flaw in advisories.of(db, self.package) for id_ in (flaw.id, *flaw.aliases)}
            yield
            arrivals.add(db, self._new_flaws(db, known, looked))
        else:
            yield

    def _current(self, db: Database, came: dict[Arrival, str], looked: datetime) -> list[Arrival]:
        if not came:
            return []
        dates = {release.version: release.date for release in releases.of(db, self.package)}
        last_release = max(filter(None, dates.values()), default=looked)
        horizon = min(looked, last_release) - _STILL_NEWS if self.reads_alike else looked - _LAG
        highest = releases.newest(db, self.package)

        def is_news(arrival: Arrival, version: str) -> bool:
            if arrival.what == "change" and self.reads_alike:
                return True
            if arrival.what == "notes" and arrivals.was_news(db, self.package, version):
                return True  # They were promised.
            key, date = versions.sort_key(version), dates.get(version)
            is_recent, is_higher = date is not None and date >= horizon, key > self.newest
            if self.is_first:
                # A source that was just added may still be the first to tell of today's release.
                return is_higher and is_recent
            return is_recent or (is_higher and (self.reads_alike or key == highest))

        return [arrival for arrival, version in came.items() if is_news(arrival, version)]

    def _new_flaws(self, db: Database, known: set[str], looked: datetime) -> list[Arrival]:
        """One that a service comes to list is news whatever its date: nobody was warned of it."""
        return [
            Arrival(self.package, "flaw", id_)
            for flaw in advisories.of(db, self.package)
            if known.isdisjoint((flaw.id, *flaw.aliases))
            and (self.reads_alike or (flaw.published and flaw.published >= looked - _LAG))
            for id_ in (flaw.id, *flaw.aliases)
        ]
