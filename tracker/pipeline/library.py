"""Any version of any package on the index, as sources: from the cache, or else fetched into it."""

import gc
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from tracker.apidiff.api import archive, outline
from tracker.apidiff.api.archive import Member
from tracker.apidiff.api.cache import SourceCache
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.outline import Outline
from tracker.errors import InputError, SourceError
from tracker.model.releases import Listing
from tracker.util import limits, progress

if TYPE_CHECKING:
    from tracker.sources.base import Services

_AT_ONCE, _SOURCES_AT_ONCE = 6, 3
_KEPT_BYTES = 400 * limits.MB


@contextmanager
def noting(setbacks: list[SourceError]) -> Iterator[None]:
    """Lists an error that passes through, unless the service has answered that there is no such thing."""
    try:
        yield
    except SourceError as error:
        if error.status != 404:
            setbacks.append(error)
        raise


@dataclass
class Library:
    cache: SourceCache
    connect: Callable[[], "Services"]
    # The most that is taken in one reply, which is the whole wheel where the host ignores ranges.
    most_bytes: int = limits.WHEEL_BYTES
    setbacks: list[SourceError] = field(default_factory=list)
    _listings: dict[str, list[Listing] | SourceError] = field(default_factory=dict)
    # A version is one object for as long as anybody has it. We hold on to those that were used last.
    _in_use: WeakValueDictionary[tuple[str, str], Distribution] = field(default_factory=WeakValueDictionary)
    _recent: dict[tuple[str, str], Distribution] = field(default_factory=dict)
    _failures: dict[tuple[str, str], SourceError | InputError] = field(default_factory=dict)
    _listing_locks: dict[str, threading.Lock] = field(default_factory=dict)
    _connecting: threading.Lock = field(default_factory=threading.Lock)

    @property
    def _services(self) -> "Services":
        with self._connecting:
            return self.connect()

    def listings(self, package: str) -> list[Listing]:
        from tracker.sources import index

        with self._listing_locks.setdefault(package, threading.Lock()):
            if package not in self._listings:
                try:
                    self._listings[package] = index.listings(self._services, package)
                except SourceError as error:
                    self._listings[package] = error
        answer = self._listings[package]
        if isinstance(answer, SourceError):
            with noting(self.setbacks):
                raise answer
        return answer

    def listing(self, package: str, version: str) -> Listing:
        for listing in self.listings(package):
            if listing.version == version:
                return listing
        raise SourceError(f"the package index has no {package} {version}", 404)

    def outlines(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Outline | str]:
        """For each package and version, its outline or the reason why that cannot be had."""
        releases = list(dict.fromkeys(wanted))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            answers = pool.map(self._outline, releases)
            return {
                release: next(answers)
                for release in progress.counting("Reading the packages' metadata", releases)
            }

    def _outline(self, release: tuple[str, str]) -> Outline | str:
        try:
            with noting(self.setbacks):
                return self.cache.outline(*release) or self._fetch_outline(*release)
        except (SourceError, InputError) as error:
            return str(error)

    def distribution(self, package: str, version: str) -> Distribution:
        release = package, version
        if release not in self._failures:
            self.prefetch([release])
        if release in self._failures:
            with noting(self.setbacks):
                raise self._failures.pop(release)
        return self._recent[release]

    def prefetch(self, wanted: Iterable[tuple[str, str]]) -> None:
        self._make_room()
        lacking = []
        for release in dict.fromkeys(wanted):
            if known := self._in_use.get(release):
                self._recent.pop(release, None)
                self._recent[release] = known
            else:
                lacking.append(release)
        with ThreadPoolExecutor(_SOURCES_AT_ONCE) as pool:
            answers = pool.map(self._opened, lacking)
            for done, release in enumerate(lacking):
                progress.report("Fetching the sources of {} {}".format(*release), done, len(lacking))
                answer = next(answers)
                if isinstance(answer, Distribution):
                    self._recent[release] = self._in_use[release] = answer
                    self._failures.pop(release, None)
                else:
                    self._failures[release] = answer

    def _make_room(self) -> None:
        """A plan tries dozens of versions, and the watches' projects may have hundreds between them."""
        if sum(each.size for each in self._recent.values()) <= _KEPT_BYTES:
            return
        while sum(each.size for each in self._recent.values()) > _KEPT_BYTES // 2:
            self._recent.pop(next(iter(self._recent))).remember()
        gc.collect()  # What a check builds on them is full of cycles, and the collector may be paused.

    def _opened(self, release: tuple[str, str]) -> Distribution | SourceError | InputError:
        try:
            return self.cache.distribution(*release) or self.cache.store(
                *self._fetch(*release, with_sources=True)
            )
        except (SourceError, InputError) as error:
            return error

    def close(self) -> None:
        for distribution in list(self._in_use.values()):
            distribution.remember()

    def _fetch_outline(self, package: str, version: str) -> Outline:
        fetched, sources = self._fetch(package, version, with_sources=False)
        if sources:
            self.cache.store(fetched, sources)
        else:
            self.cache.store_outline(fetched)
        return fetched

    def _fetch(self, package: str, version: str, with_sources: bool) -> tuple[Outline, Iterable[Member]]:
        """A source archive comes whole, so its sources are returned in any case."""
        from tracker.sources import wheels

        def is_wanted(member: zipfile.ZipInfo) -> bool:
            if archive.dist_info_name(member.filename) in outline.DIST_INFO_FILES:
                return True
            return with_sources and archive.unpacked_path(member.filename) is not None

        listing = self.listing(package, version)
        if listing.sdist and not listing.wheels:
            content = wheels.download(self._services, listing.sdist.url or "", limits.SDIST_BYTES)
            return outline.of_sdist(content, package, version)
        failure = SourceError(f"{package} {version} has no wheel on the index", 404)
        fetched = None
        for file in wheels.by_preference(listing):
            try:
                wheel = wheels.open_remote(self._services, file, is_wanted, self.most_bytes)
                fetched = outline.of_wheel(wheel, file.filename, package, version)
                if fetched.modules:  # One platform's wheel may only point to another package.
                    return fetched, archive.wheel_sources(wheel) if with_sources else ()
            except SourceError as error:
                if error.status != 404:  # A mirror may list more files than it holds.
                    raise
                failure = error
        if fetched is None:
            raise failure
        return fetched, ()
