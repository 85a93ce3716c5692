"""Decides where to search for a package's notes next, and keeps what was found."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from tracker.config.tracked import Config, Package, kind_of
from tracker.errors import Deferred, InputError, SourceError
from tracker.model.discoveries import Discovery, NotesLocation, Place
from tracker.store import discoveries, releases, sources
from tracker.store.database import Database
from tracker.util.text import digest, printable

if TYPE_CHECKING:
    from tracker.pipeline.sync import Outcome
    from tracker.sources.base import Services

SOURCE = "discovery"
# Projects move their notes, and publish their first ones.
_SEARCH_AGAIN, _SEARCH_AGAIN_SOON = timedelta(days=30), timedelta(days=1)
_NEWEST_JUDGED = 10
# An announcement that sends its readers to the real notes is shorter than this.
_ANNOUNCEMENT = 1500
_LINK_TO_NOTES = re.compile(r"https?://[^\s)]*(?:whats.?new|change|release.?notes)", re.I)


def recall(db: Database, config: Config) -> None:
    """Completes the settings with what earlier runs have found."""
    for name, discovery in _in_force(db, config).items():
        config.complete(name, discovery)


def _in_force(db: Database, config: Config) -> dict[str, Discovery]:
    """What was found in another repository than the one that is now given does not count."""
    found = {}
    for name, discovery in discoveries.stored(db).items():
        config.admit(name)
        if discovery.configured_as == _configured_as(config.package(name)):
            found[name] = discovery
    return found


def _configured_as(package: Package) -> str:
    return digest(package.stated.github, package.stated.page)


def locations(db: Database, config: Config) -> Iterator[NotesLocation]:
    """Those of the tracked packages, and then those that a check has searched for."""
    found = _in_force(db, config)
    for name in {**config.packages, **found}:
        package = config.package(name)
        guessed = [key for key in found.get(name, Discovery()).settings if not package.stated.gives(key)]
        yield NotesLocation(
            package=name,
            tracked=name in config.packages,
            github=package.github,
            places=tuple(_described(package, source) for source in package.notes_sources),
            guessed=tuple(guessed),
        )


def _described(package: Package, source: str) -> str:
    match kind_of(source):
        case "releases":
            return "GitHub releases"
        case "archive":
            return f"{', '.join(package.archive)} in the source archive"
        case "page":
            return package.address(source) or ""
    return package.changelogs.get(source) or source.partition(":")[2]


def modules(services: "Services", config: Config, names: Iterable[str], now: datetime) -> dict[str, str]:
    from tracker.sources.base import Job
    from tracker.sources.discovery import Search
    from tracker.sources.http import CONCURRENCY

    found = {}
    with ThreadPoolExecutor(CONCURRENCY) as pool:
        jobs = [Job(name, config.package(name), {}, services, now) for name in names]
        for job, search in [(job, pool.submit(Search(job).look, "metadata")) for job in jobs]:
            with suppress(SourceError, InputError):
                if module := search.result()["module"]:
                    found[job.name] = str(module)
    return found


@dataclass
class Discoverer:
    db: Database
    config: Config
    services: "Services"
    now: datetime
    outcome: "Outcome"

    def __post_init__(self) -> None:
        self._found = _in_force(self.db, self.config)
        self._failed: set[str] = set()

    def search(self, names: Iterable[str], has_read_releases: bool) -> None:
        """Whether a repository's releases have the notes shows only once they are read."""
        from tracker.sources.base import Job
        from tracker.sources.discovery import Search
        from tracker.sources.http import CONCURRENCY

        with ThreadPoolExecutor(CONCURRENCY) as pool:
            while names := [name for name in names if self._next_place(name, has_read_releases)]:
                searches = []
                for name in names:
                    place = self._next_place(name, has_read_releases)
                    assert place
                    job = Job(name, self.config.package(name), {}, self.services, self.now)
                    searches.append((name, place, pool.submit(Search(job).look, place)))
                for name, place, search in searches:
                    try:
                        self._keep(name, place, search.result())
                    except (SourceError, InputError) as error:
                        self._fail(name, error)

    def conclude(self, name: str) -> None:
        """Records the health of the search, for a package that depends on it."""
        package = self.config.package(name)
        if not package.needs_discovery or name in self._failed:
            return
        if package.notes_sources:
            sources.progressed(self.db, name, SOURCE, "", {}, None, self.now)
            sources.succeeded(self.db, name, SOURCE)
            return
        message = (
            "its metadata names no repository on GitHub, and its source archive has no notes. "
            "Give 'github: owner/name' or 'page:' in sources.yaml"
        )
        self._fail(name, SourceError(message))

    def _so_far(self, name: str) -> Discovery:
        """What is known stays in force while the search is made again."""
        package = self.config.package(name)
        discovery = self._found.get(name) or Discovery(configured_as=_configured_as(package))
        patience = _SEARCH_AGAIN if package.notes_sources else _SEARCH_AGAIN_SOON
        if discovery.started_at is None or self.now - discovery.started_at > patience:
            return discovery.model_copy(update={"searched": (), "started_at": self.now})
        return discovery

    def _next_place(self, name: str, has_read_releases: bool) -> Place | None:
        package, so_far = self.config.package(name), self._so_far(name)
        stated = package.stated
        if name in self._failed or stated.page:
            return None
        if package.needs_discovery and "metadata" not in so_far.searched:
            return "metadata"
        if stated.gives("changelog") or stated.gives("archive"):
            return None
        lacks_notes = not package.github or (has_read_releases and self._releases_lack_notes(name))
        wants_tree = package.needs_discovery or lacks_notes or so_far.changelog
        if package.github and wants_tree and "tree" not in so_far.searched:
            return "tree"
        if lacks_notes and not package.changelog and package.index and "archive" not in so_far.searched:
            return "archive"
        return None

    def _releases_lack_notes(self, name: str) -> bool:
        package = self.config.package(name)
        if package.releases:
            [status] = sources.statuses(self.db, {name: ["releases"]})
            if status.error or not status.last_success:
                return package.needs_discovery and bool(status.error)
        from tracker.pipeline.decision import says_something

        for body in releases.newest_bodies(self.db, name, "releases", _NEWEST_JUDGED):
            if len(body) >= _ANNOUNCEMENT or (says_something(body) and not _LINK_TO_NOTES.search(body)):
                return False
        return True

    def _keep(self, name: str, place: Place, found: dict[str, object]) -> None:
        so_far = self._so_far(name)
        self._found[name] = so_far.model_copy(update=found | {"searched": (*so_far.searched, place)})
        discoveries.save(self.db, name, self._found[name])
        self.config.complete(name, self._found[name])

    def _fail(self, name: str, error: Exception) -> None:
        self._failed.add(name)
        message = printable(str(error))
        if isinstance(error, Deferred) or not self.config.package(name).needs_discovery:
            self.outcome.unfinished[message].append(f"{name} {SOURCE}")
            return
        sources.failed(self.db, name, SOURCE, message, self.now)
        self.outcome.failed[message].append(f"{name} {SOURCE}")
