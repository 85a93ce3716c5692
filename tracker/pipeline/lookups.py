"""Supplies the protocols of `check/lookups.py`, which say what each method means."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache, cached_property
from typing import TYPE_CHECKING

from tracker.apidiff.api.cache import SourceCache
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.outline import Outline
from tracker.config import bypasses
from tracker.config.settings import Settings
from tracker.config.tracked import Config
from tracker.errors import SourceError
from tracker.evidence import vulnerabilities
from tracker.model.advisories import Advisory
from tracker.model.changes import Change, ChangeList
from tracker.model.releases import Listing, Release, Support
from tracker.model.resolving import Answer, Question
from tracker.model.updates import SourceStatus
from tracker.model.versions import Window
from tracker.pipeline import inspection, windows
from tracker.pipeline.library import Library, noting
from tracker.pipeline.runner import Runner
from tracker.store import advisories, changes, comparisons, database, ranges, releases, sources
from tracker.store.database import Database
from tracker.util import progress
from tracker.util.cache import Cache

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
        # The services are opened when they are first needed.
        connect = cache(lambda: stack.enter_context(runner.services()))
        disk_cache = Cache(settings.cache_dir)
        library = Library(SourceCache(disk_cache, settings.index_key), connect)
        stack.callback(runner.trim_cache)
        stack.callback(library.close)
        yield Lookups(
            index=_Index(settings, connect, library),
            history=_History(runner, db, connect, syncs and not settings.offline, needed or {}),
            resolver=_Resolver(runner, connect, library.setbacks),
            config=settings.config,
            now=runner.clock(),
            offline=settings.offline,
            cache=disk_cache,
            setbacks=library.setbacks,
        )


@dataclass
class _Index:
    settings: Settings
    connect: Callable[[], "Services"]
    library: Library
    _advisories: dict[str, list[Advisory]] = field(default_factory=dict)

    @cached_property
    def _bypasses(self) -> bypasses.Bypasses:
        return bypasses.find(self.settings.project)

    def why_bypassed(self, package: str) -> str | None:
        if package in self.settings.config.packages:
            # A tracked package is the public one, though a folder or a fork supplies it.
            return self._bypasses.everything
        return self._bypasses.everything or self._bypasses.packages.get(package)

    def _require_access(self, package: str) -> None:
        if self.settings.offline:
            raise SourceError("offline")
        if reason := self.why_bypassed(package):
            raise SourceError(f"the index is not asked, since {reason}")

    def listings(self, package: str) -> list[Listing]:
        self._require_access(package)
        return self.library.listings(package)

    def outlines(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Outline | str]:
        found: dict[tuple[str, str], Outline | str] = {}
        to_download = []
        for package, version in wanted:
            if reason := self.why_bypassed(package):
                found[package, version] = reason
            elif self.settings.offline:
                found[package, version] = self.library.cache.outline(package, version) or "offline"
            else:
                to_download.append((package, version))
        return found | self.library.outlines(to_download)

    def distribution(self, package: str, version: str) -> Distribution:
        self._require_access(package)
        return self.library.distribution(package, version)

    def prefetch(self, wanted: Iterable[tuple[str, str]]) -> None:
        if not self.settings.offline:
            self.library.prefetch(release for release in wanted if not self.why_bypassed(release[0]))

    def advisories(self, package: str) -> list[Advisory]:
        self._require_access(package)
        if package not in self._advisories:
            from tracker.sources import osv

            records = osv.query(self.connect(), package)
            with_withdrawal = [(record, bool(record.get("withdrawn"))) for record in records]
            grouped = vulnerabilities.group(package, [package], with_withdrawal)
            self._advisories[package] = vulnerabilities.in_force(grouped)
        return self._advisories[package]

    def describe(self) -> str:
        return str(self.settings.indexes[-1])


@dataclass
class _History:
    runner: Runner
    db: Database
    connect: Callable[[], "Services"]
    syncs: bool
    needed: Mapping[str, Window]
    _updated: set[str] = field(default_factory=set)
    _searched: dict[str, list[Window]] = field(default_factory=lambda: defaultdict(list))
    _releases: dict[str, list[Release]] = field(default_factory=dict)

    @property
    def config(self) -> Config:
        return self.runner.settings.config

    def update(self, targets: Mapping[str, str | None], fetch: bool = True) -> None:
        names = [name for name in targets if name in self.config.packages and name not in self._updated]
        if fetch:
            self._updated.update(names)
        wanted = {}
        for name in names:
            self._releases.pop(name, None)
            if fetch and self.syncs and (lacking := self._lacking_sources(name, targets[name])):
                wanted[name] = lacking
        if wanted:
            self.runner.sync_into(self.db, self.connect(), wanted, self.needed)
        self.runner.bring_up_to_date(self.db, names)

    def find_notes(self, needed: Mapping[str, Window]) -> None:
        wanted = {}
        for name, window in needed.items():
            self.config.admit(name)
            # A plan makes several checks, and a source that has just failed would fail in each.
            is_asked = any(windows.covers(earlier, window) for earlier in self._searched[name])
            if self.syncs and not is_asked and self._lacks_notes(name, window):
                wanted[name] = self.config.package(name).sources
                self._searched[name].append(window)
        if wanted:
            self.runner.sync_into(self.db, self.connect(), wanted, needed)
        self.runner.bring_up_to_date(self.db, filter(self.reads_notes, needed))

    def _lacks_notes(self, name: str, window: Window) -> bool:
        """Whether some are missing, and we have not just asked for them."""
        if not ranges.missing(releases.of(self.db, name), *window):
            return False
        for status in self.statuses(name):
            part = windows.stored(self.db, name, status.source)
            if status.error or (part and not windows.covers(part, window)):
                return True
            if not status.last_success or self.runner.clock() - status.last_success > _FRESH:
                return True
        return False

    def reads_notes(self, package: str) -> bool:
        return package in self.config.packages or releases.has_any_notes(self.db, package)

    def _lacking_sources(self, name: str, target: str | None) -> list[str]:
        with_notes = [release.version for release in releases.of(self.db, name) if release.has_notes]
        lacks_target = target and target not in with_notes
        lacking = []
        for status in self.statuses(name):
            if status.source not in ("stats", "wheels") and (lacks_target or not self._is_fresh(status)):
                lacking.append(status.source)
        return lacking

    def _is_fresh(self, status: SourceStatus) -> bool:
        if not status.last_success or self.runner.clock() - status.last_success > _FRESH:
            return False
        if window := windows.stored(self.db, status.package, status.source):
            return windows.covers(window, self.needed.get(status.package))
        return not status.note

    def renew(self, package: str, old: str, new: str) -> None:
        if package in self.config.packages and comparisons.wheel_pairs(self.db, package, stale=True):
            with self.runner.writing():
                self.runner.inspector(self.db, self.connect()).renew(package, old, new)
                self.runner.refresh(self.db, [package])

    def statuses(self, package: str) -> list[SourceStatus]:
        return sources.statuses(self.db, {package: self.config.package(package).sources})

    def stamp(self, package: str) -> str:
        return f"{database.stamp(self.db, package)} {database.stamp(self.db, package, 'advisories')}"

    def stored_releases(self, package: str) -> list[Release]:
        if package not in self._releases:
            self._releases[package] = releases.of(self.db, package)
        return self._releases[package]

    def stored_advisories(self, package: str) -> list[Advisory]:
        return advisories.of(self.db, package)

    def stored_requirements(self, package: str, version: str) -> list[str] | None:
        return releases.requirements(self.db, package, version)

    def changes(self, package: str, after: str, upto: str) -> ChangeList:
        if not self.reads_notes(package):
            return ChangeList(changes=())
        return ranges.between(
            self.db, self.config, package, after, upto, private=True, warnings_only=True, apart=True
        )

    def quoting(self, package: str, after: str, upto: str, word: str) -> list[Change]:
        if not self.reads_notes(package):
            return []
        return changes.quoting(self.db, package, after, upto, word)

    def matrix(self, package: str) -> dict[str, Support]:
        return releases.support(self.db, package)

    def covers(self, package: str, old: str, new: str) -> bool:
        return inspection.covers(self.db, package, old, new)


@dataclass
class _Resolver:
    runner: Runner
    connect: Callable[[], "Services"]
    setbacks: list[SourceError]
    _answers: dict[Question, Answer] = field(default_factory=dict)

    @cached_property
    def _uv(self) -> "Uv":
        from tracker.sources.uv import Uv

        return Uv(self.runner.settings, self.connect().http.network, self.runner.settings.indexes)

    def resolve(self, question: Question) -> Answer:
        from tracker.sources import resolver

        if question not in self._answers:
            progress.report("Resolving the requirements")
            with noting(self.setbacks):
                self._answers[question] = resolver.resolve(self._uv, question)
        return self._answers[question]
