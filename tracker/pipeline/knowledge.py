"""What a check may ask: the store, which first fetches what it lacks unless it is offline."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from tracker.config.tracked import Config
from tracker.errors import InputError, SourceError
from tracker.evidence import flaws
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import ChangeList
from tracker.model.releases import Listing, Release, Support
from tracker.model.resolving import Answer, Question
from tracker.model.updates import SourceStatus
from tracker.model.versions import Window
from tracker.pipeline import inspection, windows
from tracker.pipeline.library import Library
from tracker.pipeline.runner import Runner
from tracker.store import advisories, comparisons, ranges, releases, sources
from tracker.store.database import Database
from tracker.surface.distribution import Distribution
from tracker.surface.outline import Outline
from tracker.surface.shelf import Shelf

if TYPE_CHECKING:
    from tracker.sources.base import Services
    from tracker.sources.uv import Uv

_FRESH = timedelta(hours=6)


@contextmanager
def of(
    runner: Runner, db: Database, syncs: bool = True, needed: Mapping[str, Window] | None = None
) -> Iterator["Stored"]:
    """`syncs` is false inside a run, which has just asked the sources.

    `needed` has the packages of which only some versions will be asked about.
    """
    with ExitStack() as stack:
        yield Stored(runner, db, stack, syncs and not runner.settings.offline, needed or {})


@dataclass
class Stored:
    """It has the methods of `check.knowledge.Knowledge`, which says what they mean."""

    runner: Runner
    db: Database
    stack: ExitStack
    syncs: bool
    needed: Mapping[str, Window]
    _connection: ExitStack = field(default_factory=ExitStack)
    _releases: dict[str, list[Release]] = field(default_factory=dict)
    _requirements: dict[tuple[str, str], list[str] | None] = field(default_factory=dict)
    _advisories: dict[str, list[Advisory]] = field(default_factory=dict)
    _answers: dict[Question, Answer] = field(default_factory=dict)

    @property
    def config(self) -> Config:
        return self.runner.settings.config

    @property
    def now(self) -> datetime:
        return self.runner.clock()

    @cached_property
    def _services(self) -> "Services":
        return self.stack.enter_context(self._connection).enter_context(self.runner.services())

    def disconnect(self) -> None:
        self._connection.close()
        self.__dict__.pop("_services", None)

    @property
    def offline(self) -> bool:
        return self.runner.settings.offline

    @cached_property
    def _library(self) -> Library:
        if self.offline:
            raise SourceError("offline")
        library = Library(
            Shelf(self.runner.settings.cache_dir / "sources", self.runner.settings.index_key),
            lambda: self._services,
            self.progress,
        )
        self.stack.callback(library.close)
        return library

    def progress(self, message: str) -> None:
        self.runner.progress(message)

    def prepare(self, targets: Mapping[str, str | None]) -> None:
        names = [name for name in targets if name in self.config.packages and name not in self._releases]
        wanted = {name: lacking for name in names if (lacking := self._lacking(name, targets[name]))}
        if wanted and self.syncs:
            self.runner.sync_into(self.db, self._services, wanted, self.needed)
        self.runner.bring_up_to_date(self.db, names)
        self._releases |= {name: releases.of(self.db, name) for name in names}

    def _lacking(self, name: str, target: str | None) -> list[str]:
        statuses = [status for status in self.statuses(name) if status.source not in ("stats", "wheels")]
        if target and not any(r.has_notes and r.version == target for r in releases.of(self.db, name)):
            return [status.source for status in statuses]
        return [status.source for status in statuses if not self._will_do(status)]

    def _will_do(self, status: SourceStatus) -> bool:
        if not status.last_success or self.now - status.last_success > _FRESH:
            return False
        held = windows.held(self.db, status.package, status.source)
        return windows.covers(held, self.needed.get(status.package)) if held else not status.note

    def statuses(self, package: str) -> list[SourceStatus]:
        tracked = self.config.packages.get(package)
        return sources.statuses(self.db, {package: tracked.sources}) if tracked else []

    def releases(self, package: str) -> list[Release]:
        if package in self.config.packages:
            self.prepare({package: None})
            return self._releases[package]
        try:
            listed = self.listings(package)
        except SourceError:
            return []
        return [
            Release(
                package=package, version=one.version, listing=one, prerelease=versions.is_early(one.version)
            )
            for one in listed
        ]

    def changes(self, package: str, after: str, upto: str) -> ChangeList:
        if package not in self.config.packages:
            return ChangeList(changes=())
        return ranges.between(
            self.db, self.config, package, after, upto, private=True, warnings_only=True, apart=True
        )

    def advisories(self, package: str) -> list[Advisory]:
        if package in self.config.packages:
            return advisories.of(self.db, package)
        if self.offline:
            raise SourceError("offline")
        if package not in self._advisories:
            from tracker.sources import osv

            records = ((one, bool(one.get("withdrawn"))) for one in osv.query(self._services, package))
            self._advisories[package] = flaws.in_force(flaws.group(package, [package], records))
        return self._advisories[package]

    def matrix(self, package: str) -> dict[str, Support]:
        return releases.support(self.db, package)

    def requirements(self, package: str, version: str) -> list[str] | None:
        if (package, version) not in self._requirements:
            if package in self.config.packages:
                self.runner.bring_up_to_date(self.db, [package])
            held = releases.requirements(self.db, package, version)
            if held is None and not self.offline:
                held = self._fetch_requirements(package, version)
            self._requirements[package, version] = held
        return self._requirements[package, version]

    def _fetch_requirements(self, package: str, version: str) -> list[str] | None:
        from tracker.sources import wheels

        self.progress(f"Fetching what {package} {version} requires")
        try:
            found = wheels.requirements(self._services, self._library.listing(package, version))
        except (SourceError, InputError):
            return None  # The report says that this was not checked.
        with self.runner.writing():
            releases.save_requirements(self.db, package, version, found)
        return found

    def covers(self, package: str, old: str, new: str) -> bool:
        return inspection.covers(self.db, package, old, new)

    def renew(self, package: str, old: str, new: str) -> None:
        if package in self.config.packages and comparisons.wheel_pairs(self.db, package, stale=True):
            with self.runner.writing():
                self.runner.inspector(self.db, self._services).renew(package, old, new)
                self.runner.refresh(self.db, [package])

    def listings(self, package: str) -> list[Listing]:
        return self._library.listings(package)

    def outlines(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Outline | str]:
        return dict.fromkeys(wanted, "offline") if self.offline else self._library.outlines(wanted)

    def distribution(self, package: str, version: str) -> Distribution:
        return self._library.distribution(package, version)

    @cached_property
    def _uv(self) -> "Uv":
        from tracker.sources.uv import Uv

        return Uv(self.runner.settings, self._services.http.network, self.runner.settings.indexes)

    def index(self) -> str:
        return next(str(one) for one in self.runner.settings.indexes if one.is_default)

    def resolve(self, question: Question) -> Answer:
        from tracker.sources import resolver

        if question not in self._answers:
            self.progress("Resolving the requirements")
            self._answers[question] = resolver.resolve(self._uv, question)
        return self._answers[question]
