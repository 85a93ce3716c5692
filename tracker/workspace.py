"""A data directory and its settings: what the command line, the scheduler and the API all work through."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from tracker import ingest
from tracker.model import SourceStatus
from tracker.settings import Settings
from tracker.store import database, sources
from tracker.store.database import Database

if TYPE_CHECKING:
    import threading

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
        config, chosen = self.settings.config, self.packages(names)
        with database.connect(self.settings.database) as db:
            if ingest.outdated(db, config, chosen):
                with self.writing():
                    for name in ingest.outdated(db, config, chosen):
                        self.progress(f"Preparing {name}")
                        ingest.refresh(db, config, name, self.clock())
            yield db

    @contextmanager
    def writing(self) -> Iterator[None]:
        with database.writing(self.settings.database, self.progress):
            yield

    def sources(self, names: Iterable[str] = ()) -> dict[str, list[str]]:
        return {name: self.settings.config.packages[name].sources for name in self.packages(names)}

    def sync(self, wanted: dict[str, list[str]], stop: "threading.Event | None" = None) -> "Outcome":
        from tracker.sync import Outcome, sync

        with self.open(wanted) as db, self.writing():
            if self.settings.offline:
                return Outcome()
            return sync(db, self.settings, wanted, self.clock(), self.progress, stop)

    def publish(self) -> int:
        """Returns how many files changed."""
        from tracker.publish import publish

        with self.open() as db, self.writing():
            self.progress("Publishing")
            return publish(db, self.settings, self.clock())

    def status(self) -> list[SourceStatus]:
        with database.connect(self.settings.database) as db:
            return sources.statuses(db, self.sources())
