"""Runs the pipeline's steps on one data directory, each under the write lock."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

from tracker.config.settings import Settings
from tracker.model.faults import EVIDENCE, WHEELS
from tracker.model.versions import Window
from tracker.pipeline import derive, discovery
from tracker.store import changes, comparisons, database, faults
from tracker.store.database import Database
from tracker.util import progress
from tracker.util.parallel import Helpers

if TYPE_CHECKING:
    import threading

    from tracker.pipeline.inspection import Inspector
    from tracker.pipeline.sync import Outcome
    from tracker.sources.base import Services


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True)
class Runner:
    settings: Settings
    clock: Callable[[], datetime] = _now

    @contextmanager
    def connect(self) -> Iterator[Database]:
        """Opens the database, and completes the settings with the notes that were found before."""
        with database.connect(self.settings.database) as db:
            discovery.recall(db, self.settings.config)
            yield db

    def bring_up_to_date(self, db: Database, names: Iterable[str]) -> None:
        outdated = [name for name in names if not derive.is_current(db, self.settings.config, name)]
        # A run under way will see to them, and a reader need not wait for that.
        readable = all(derive.is_readable(db, name) for name in outdated)
        if outdated and not (readable and database.is_busy(self.settings.database)):
            with self.writing():
                self.refresh(db, outdated)

    def refresh(self, db: Database, names: Iterable[str], helpers: Helpers | None = None) -> None:
        """The caller holds the write lock."""
        config = self.settings.config
        outdated = [name for name in names if not derive.is_current(db, config, name)]
        for name in progress.counting("Loading the known changes", outdated):
            derive.prepare(db, config, name, self.clock())
        sizes = {name: changes.count(db, name) + comparisons.count(db, name) for name in outdated}
        with nullcontext(helpers) if helpers else Helpers() as pool:
            jobs = {}
            if database.is_writable(self.settings.database):
                jobs = pool.start_each(partial(derive.merged_in, self.settings.database), sizes)
            largest_first = sorted(outdated, key=lambda name: -sizes[name])
            for name in progress.counting("Combining notes and code comparisons", largest_first):
                job = jobs.pop(name, partial(derive.merged, db, name))
                with faults.contained(db, EVIDENCE, name):
                    derive.save(db, config, name, job())

    def writing(self) -> AbstractContextManager[None]:
        return database.writing(self.settings.database)

    @contextmanager
    def services(self, stop: "threading.Event | None" = None) -> Iterator["Services"]:
        from tracker.sources.base import Services
        from tracker.sources.http import Http

        with Http(self.settings.timeout, stop) as http:
            yield Services(http, self.settings)

    def sync_into(
        self,
        db: Database,
        services: "Services",
        wanted: dict[str, list[str]],
        needed: Mapping[str, Window] | None = None,
    ) -> "Outcome":
        from tracker.pipeline.sync import sync

        with self.writing(), Helpers() as helpers:
            known_faults = faults.stored(db)
            for name in progress.counting("Loading the known changes", wanted):
                derive.prepare(db, self.settings.config, name, self.clock())
            outcome = sync(
                db,
                self.settings,
                services,
                {} if self.settings.offline else wanted,
                self.clock(),
                helpers,
                needed or {},
            )
            if not services.http.is_stopped:
                self.refresh(db, wanted, helpers)
            for fault in faults.stored(db):
                # The source of wheels knows whether its faults count as a failure.
                if fault not in known_faults and fault.part != WHEELS:
                    source = f"{fault.package} {fault.part}"
                    outcome.failed[f"{fault.subject}: {fault.message}"].append(source)
        return outcome

    def trim_cache(self) -> None:
        """uv gets the room that our own entries leave. It cannot evict by age, so it starts again."""
        from tracker.util.cache import Cache, folder_size

        room = Cache(self.settings.cache_dir).trim(self.settings.cache_bytes)
        if folder_size(self.settings.cache_dir / "uv") > room:
            from tracker.sources import uv

            uv.empty_cache(self.settings)

    def inspector(self, db: Database, services: "Services") -> "Inspector":
        from tracker.pipeline.inspection import Inspector

        return Inspector(db, services, self.settings)
