"""Supplies the protocols of `check/lookups.py`, which say what each method means."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from tracker.apidiff.api.cache import SourceCache
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.outline import Outline
from tracker.config.tracked import Config
from tracker.errors import InputError, SourceError
from tracker.evidence import vulnerabilities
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

if TYPE_CHECKING:
    from tracker.check.lookups import Lookups
    from tracker.sources.base import Services
    from tracker.sources.uv import Uv

_FRESH = timedelta(hours=6)


@contextmanager
def of(
    runner: Runner, db: Database, syncs: bool = True, needed: Mapping[str, Window] | None = None
) -> Iterator["Lookups"]:
    """`syncs` is false inside a run, which has just asked the sources.

    `needed` has the packages of which only some versions will be asked about.
    """
    from tracker.check.lookups import Lookups

    settings = runner.settings
    with ExitStack() as stack:
        connection = _Connection(runner)
        stack.callback(connection.close)
        index = _Index(runner, db, connection, stack)
        history = _History(runner, db, connection, index, syncs and not settings.offline, needed or {})
        yield Lookups(
            index=index,
            history=history,
            resolver=_Resolver(runner, connection),
            config=settings.config,
            now=runner.clock(),
            offline=settings.offline,
            progress=runner.progress,
            disconnect=connection.close,
        )


@dataclass
class _Connection:
    """The services, opened when they are first needed."""

    runner: Runner
    _stack: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def services(self) -> "Services":
        return self._stack.enter_context(self.runner.services())

    def close(self) -> None:
        self._stack.close()
        self.__dict__.pop("services", None)


@dataclass
class _Index:
    runner: Runner
    db: Database
    connection: _Connection
    stack: ExitStack
    _requirements: dict[tuple[str, str], list[str] | None] = field(default_factory=dict)

    @cached_property
    def _library(self) -> Library:
        if self.runner.settings.offline:
            raise SourceError("offline")
        library = Library(
            SourceCache(self.runner.settings.cache_dir / "sources", self.runner.settings.index_key),
            lambda: self.connection.services,
            self.runner.progress,
        )
        self.stack.callback(library.close)
        return library

    def listings(self, package: str) -> list[Listing]:
        return self._library.listings(package)

    def outlines(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Outline | str]:
        return (
            dict.fromkeys(wanted, "offline")
            if self.runner.settings.offline
            else self._library.outlines(wanted)
        )

    def distribution(self, package: str, version: str) -> Distribution:
        return self._library.distribution(package, version)

    def requirements(self, package: str, version: str) -> list[str] | None:
        if (package, version) not in self._requirements:
            if package in self.runner.settings.config.packages:
                self.runner.bring_up_to_date(self.db, [package])
            held = releases.requirements(self.db, package, version)
            if held is None and not self.runner.settings.offline:
                held = self._fetch_requirements(package, version)
            self._requirements[package, version] = held
        return self._requirements[package, version]

    def _fetch_requirements(self, package: str, version: str) -> list[str] | None:
        from tracker.sources import wheels

        self.runner.progress(f"Fetching what {package} {version} requires")
        try:
            found = wheels.requirements(self.connection.services, self._library.listing(package, version))
        except (SourceError, InputError):
            return None  # The report says that this was not checked.
        with self.runner.writing():
            releases.save_requirements(self.db, package, version, found)
        return found

    def describe(self) -> str:
        return next(str(one) for one in self.runner.settings.indexes if one.is_default)


@dataclass
class _History:
    runner: Runner
    db: Database
    connection: _Connection
    index: _Index
    syncs: bool
    needed: Mapping[str, Window]
    _releases: dict[str, list[Release]] = field(default_factory=dict)
    _advisories: dict[str, list[Advisory]] = field(default_factory=dict)

    @property
    def config(self) -> Config:
        return self.runner.settings.config

    def update(self, targets: Mapping[str, str | None]) -> None:
        names = [name for name in targets if name in self.config.packages and name not in self._releases]
        wanted = {name: lacking for name in names if (lacking := self._lacking(name, targets[name]))}
        if wanted and self.syncs:
            self.runner.sync_into(self.db, self.connection.services, wanted, self.needed)
        self.runner.bring_up_to_date(self.db, names)
        self._releases |= {name: releases.of(self.db, name) for name in names}

    def _lacking(self, name: str, target: str | None) -> list[str]:
        statuses = [status for status in self.statuses(name) if status.source not in ("stats", "wheels")]
        if target and not any(r.has_notes and r.version == target for r in releases.of(self.db, name)):
            return [status.source for status in statuses]
        return [status.source for status in statuses if not self._will_do(status)]

    def _will_do(self, status: SourceStatus) -> bool:
        if not status.last_success or self.runner.clock() - status.last_success > _FRESH:
            return False
        held = windows.held(self.db, status.package, status.source)
        return windows.covers(held, self.needed.get(status.package)) if held else not status.note

    def renew(self, package: str, old: str, new: str) -> None:
        if package in self.config.packages and comparisons.wheel_pairs(self.db, package, stale=True):
            with self.runner.writing():
                self.runner.inspector(self.db, self.connection.services).renew(package, old, new)
                self.runner.refresh(self.db, [package])

    def statuses(self, package: str) -> list[SourceStatus]:
        tracked = self.config.packages.get(package)
        return sources.statuses(self.db, {package: tracked.sources}) if tracked else []

    def releases(self, package: str) -> list[Release]:
        if package in self.config.packages:
            self.update({package: None})
            return self._releases[package]
        try:
            listed = self.index.listings(package)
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
        if self.runner.settings.offline:
            raise SourceError("offline")
        if package not in self._advisories:
            from tracker.sources import osv

            records = (
                (one, bool(one.get("withdrawn"))) for one in osv.query(self.connection.services, package)
            )
            self._advisories[package] = vulnerabilities.in_force(
                vulnerabilities.group(package, [package], records)
            )
        return self._advisories[package]

    def matrix(self, package: str) -> dict[str, Support]:
        return releases.support(self.db, package)

    def covers(self, package: str, old: str, new: str) -> bool:
        return inspection.covers(self.db, package, old, new)


@dataclass
class _Resolver:
    runner: Runner
    connection: _Connection
    _answers: dict[Question, Answer] = field(default_factory=dict)

    @cached_property
    def _uv(self) -> "Uv":
        from tracker.sources.uv import Uv

        return Uv(self.runner.settings, self.connection.services.http.network, self.runner.settings.indexes)

    def resolve(self, question: Question) -> Answer:
        from tracker.sources import resolver

        if question not in self._answers:
            self.runner.progress("Resolving the requirements")
            self._answers[question] = resolver.resolve(self._uv, question)
        return self._answers[question]
