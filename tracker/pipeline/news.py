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
from tracker.store import advisories, arrivals, releases, sources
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
    last_read: datetime | None
    # The sort key of the highest version known.
    newest: str
    is_first: bool
    # False where the source's settings or our code have changed, so that it may yield old things.
    reads_alike: bool

    @classmethod
    def before(
        cls, db: Database, status: SourceStatus, is_configured_alike: bool, is_first: bool
    ) -> "NewsRecorder":
        name = status.package
        last_read = sources.last_success(db, name) if is_first else status.last_success
        reads_alike = not is_first and is_configured_alike
        return cls(name, last_read, releases.newest(db, name), is_first, reads_alike)

    @contextmanager
    def over(self, db: Database, update: Update) -> Iterator[None]:
        """Records the news in an update, which the caller stores inside this block."""
        last_read = None if update.backfill else self.last_read
        if last_read and (update.notes or update.listings):
            before = arrivals.snapshot(db, self.package)
            yield
            came = {arrival: version for arrival, version, _ in arrivals.snapshot(db, self.package) - before}
            arrivals.add(db, self._current(db, came, last_read))
        elif last_read and update.records and not self.is_first:
            known: set[str] = set()
            for advisory in advisories.of(db, self.package):
                known.update([advisory.id], advisory.aliases)
            yield
            arrivals.add(db, self._new_advisories(db, known, last_read))
        else:
            yield

    def _current(self, db: Database, came: dict[Arrival, str], last_read: datetime) -> list[Arrival]:
        if not came:
            return []
        dates = {release.version: release.date for release in releases.of(db, self.package)}
        last_release = max(filter(None, dates.values()), default=last_read)
        horizon = last_read - _LAG
        if self.reads_alike:
            horizon = min(last_read, last_release) - _STILL_NEWS
        highest = releases.newest(db, self.package)

        def is_news(arrival: Arrival, version: str) -> bool:
            if arrival.what == "change" and self.reads_alike:
                return True
            if arrival.what == "notes" and arrivals.was_news(db, self.package, version):
                return True  # They were promised.
            key = versions.sort_key(version)
            date = dates.get(version)
            is_recent = date is not None and date >= horizon
            is_higher = key > self.newest
            if self.is_first:
                # A source that was just added may still be the first to tell of today's release.
                return is_higher and is_recent
            return is_recent or (is_higher and (self.reads_alike or key == highest))

        return [arrival for arrival, version in came.items() if is_news(arrival, version)]

    def _new_advisories(self, db: Database, known: set[str], last_read: datetime) -> Iterator[Arrival]:
        """An advisory that a service comes to list is news whatever its date: nobody was warned of it."""
        for advisory in advisories.of(db, self.package):
            ids = advisory.id, *advisory.aliases
            is_recent = advisory.published and advisory.published >= last_read - _LAG
            if known.isdisjoint(ids) and (self.reads_alike or is_recent):
                for id_ in ids:
                    yield Arrival(self.package, "flaw", id_)
