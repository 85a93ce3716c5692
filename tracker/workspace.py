"""A data directory and its settings: what the command line, the scheduler and the API all work through."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from tracker import derive
from tracker.model import SourceStatus
from tracker.settings import Settings
from tracker.store import database, sources
from tracker.store.database import Database

if TYPE_CHECKING:
    import threading

    from tracker.sources.base import Services
    from tracker.sync import Outcome


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    progress: Callable[[str], None] = lambda _: None
    clock: Callable[[], datetime] = _now

    def packages(self, names: Iterable[str] = ()) -> list[str]:
        config = self.settings.config
        return list(dict.fromkeys(map(config.tracked, names))) or list(config.packages)

    @contextmanager
    def open(self, names: Iterable[str] = ()) -> Iterator[Database]:
        """The database, with what is derived for those packages brought up to this tracker's version."""
        chosen = self.packages(names)
        with database.connect(self.settings.database) as db:
            self.bring_up_to_date(db, chosen)
            yield db

    def bring_up_to_date(self, db: Database, names: Iterable[str]) -> None:
        outdated = [name for name in names if not derive.is_current(db, self.settings.config, name)]
        # A run under way will see to them, and a reader need not wait for that.
        readable = all(derive.is_readable(db, name) for name in outdated)
        if outdated and not (readable and database.is_busy(self.settings.database)):
            with self.writing():
                self.refresh(db, outdated)

    def refresh(self, db: Database, names: Iterable[str]) -> None:
        """The caller holds the write lock."""
        for name in names:
            if not derive.is_current(db, self.settings.config, name):
                self.progress(f"Preparing {name}")
                derive.refresh(db, self.settings.config, name, self.clock())

    @contextmanager
    def writing(self) -> Iterator[None]:
        with database.writing(self.settings.database, self.progress):
            yield

    def sources(self, names: Iterable[str] = ()) -> dict[str, list[str]]:
        return {name: self.settings.config.packages[name].sources for name in self.packages(names)}

    @contextmanager
    def services(self, stop: "threading.Event | None" = None) -> Iterator["Services"]:
        from tracker.sources.base import Services
        from tracker.sources.http import Http

        with Http(self.settings.timeout, stop) as http:
            yield Services(http, self.settings)

    def sync(self, wanted: dict[str, list[str]], stop: "threading.Event | None" = None) -> "Outcome":
        with database.connect(self.settings.database) as db, self.services(stop) as services:
            return self.sync_into(db, services, wanted)

    def sync_into(self, db: Database, services: "Services", wanted: dict[str, list[str]]) -> "Outcome":
        from tracker.sync import sync

        with self.writing():
            for name in wanted:
                derive.prepare(db, self.settings.config, name, self.clock())
            outcome = sync(
                db,
                self.settings,
                services,
                {} if self.settings.offline else wanted,
                self.clock(),
                self.progress,
            )
            if not services.http.stop.is_set():
                self.refresh(db, wanted)
        return outcome

    def publish(self) -> int:
        """Returns how many files changed."""
        from tracker.publish import publish

        with database.connect(self.settings.database) as db, self.writing():
            self.refresh(db, self.packages())
            self.progress("Publishing")
            return publish(db, self.settings, self.clock())

    def status(self) -> list[SourceStatus]:
        with database.connect(self.settings.database) as db:
            return sources.statuses(db, self.sources())
