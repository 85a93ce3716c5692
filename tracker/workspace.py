"""A data directory and its settings: what the command line, the scheduler and the API all work through."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.config.settings import Settings
from tracker.errors import InputError
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.model.comparisons import Comparison
from tracker.model.updates import SourceStatus
from tracker.pipeline import derive
from tracker.store import changes, comparisons, database, sources
from tracker.store.database import Database

if TYPE_CHECKING:
    import threading

    from tracker.pipeline.inspection import Inspector
    from tracker.pipeline.sync import Outcome
    from tracker.sources.base import Services


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


@dataclass(frozen=True)
class Workspace:
    settings: Settings
    progress: Callable[[str], None] = lambda _: None
    warn: Callable[[str], None] = lambda _: None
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
        from tracker.pipeline.sync import sync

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

    def inspector(self, db: Database, services: "Services") -> "Inspector":
        from tracker.pipeline.inspection import Inspector

        return Inspector(db, services, self.settings.cache_dir, self.progress)

    def inspect(self, name: str, old: str, new: str) -> tuple[Comparison, list[Change]]:
        """Compares two releases' wheels and stores that. Returns the stored changes that they show."""
        from tracker.evidence import facts

        if self.settings.offline:
            raise InputError(
                "TRACKER_OFFLINE is set, so no wheel can be fetched. Give two wheel files instead."
            )
        with self.open([name]) as db, self.services() as services, self.writing():
            comparison = self.inspector(db, services).compare(name, old, new)
            self.refresh(db, [name])
            shown, aliases = (
                {change.id for change, _ in facts.to_changes(comparison)},
                changes.aliases(db, name),
            )
            stored = changes.between(db, name, old, new, prereleases=True, private=True, warnings_only=True)
        return comparison, [c for c in stored if not shown.isdisjoint((c.id, *aliases.get(c.id, ())))]

    def keep(self, comparison: Comparison) -> bool:
        """False where there is no place for it: an untracked package, or one version against itself."""
        if comparison.package not in self.settings.config.packages or comparison.since == comparison.version:
            return False
        with self.open([comparison.package]) as db, self.writing():
            comparisons.keep(db, comparison)
            self.refresh(db, [comparison.package])
        return True

    def publish(self) -> int:
        """Returns how many files changed."""
        from tracker.publish import publish

        with database.connect(self.settings.database) as db, self.writing():
            self.refresh(db, self.packages())
            self.progress("Publishing")
            return publish(db, self.settings, self.clock(), self.warn)

    def status(self) -> list[SourceStatus]:
        with database.connect(self.settings.database) as db:
            return sources.statuses(db, self.sources())

    def history(self, symbol: str, names: Iterable[str] = ()) -> tuple[list[Change], list[Advisory]]:
        from tracker.evidence import flaws
        from tracker.store import advisories, search

        config, chosen = self.settings.config, self.packages(names)
        head, dot, rest = symbol.strip().removesuffix("()").partition(".")
        aliases = {
            short: full for package in config.packages.values() for short, full in package.aliases.items()
        }
        symbol = aliases.get(head, head) + dot + rest if dot else head
        chosen = [name for name in chosen if symbol.startswith(f"{config.module(name)}.")] or chosen
        with self.open(chosen) as db:
            named = [
                a for name in self.packages(names) for a in advisories.of(db, name) if flaws.names(a, symbol)
            ]
            return search.about(db, symbol, search.Filters(chosen)), named

    def backup(self, target: Path) -> Path:
        source = self.settings.database
        target = target / f"tracker-{self.clock():%Y%m%d-%H%M%S}.db" if target.is_dir() else target
        if not source.exists():
            raise InputError(f"{source}: there is no database to copy yet.")
        if target.exists():
            raise InputError(f"{target} exists already, and was left as it is. Choose another name.")
        database.backup(source, target)
        return target
