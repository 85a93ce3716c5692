"""Any version of any package on the index, as sources: from the cache, or else fetched into it."""

import threading
import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tracker.apidiff.api import outline
from tracker.apidiff.api.cache import SourceCache
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.outline import Outline
from tracker.errors import InputError, SourceError, StoreError
from tracker.model.releases import Listing, Wheel
from tracker.util import limits

if TYPE_CHECKING:
    from tracker.sources.base import Services

_AT_ONCE = 6


@dataclass
class Library:
    cache: SourceCache
    connect: Callable[[], "Services"]
    progress: Callable[[str], None]
    # The most that is taken in one reply, which is the whole wheel where the host ignores ranges.
    most_bytes: int = limits.WHEEL_BYTES
    _listings: dict[str, list[Listing] | SourceError] = field(default_factory=dict)
    _open: dict[tuple[str, str], Distribution] = field(default_factory=dict)
    _connecting: threading.Lock = field(default_factory=threading.Lock)

    @property
    def _services(self) -> "Services":
        with self._connecting:
            return self.connect()

    def listings(self, package: str) -> list[Listing]:
        from tracker.sources import index

        if package not in self._listings:
            try:
                self._listings[package] = index.listings(self._services, package)
            except SourceError as error:
                self._listings[package] = error
        found = self._listings[package]
        if isinstance(found, SourceError):
            raise found
        return found

    def listing(self, package: str, version: str) -> Listing:
        for one in self.listings(package):
            if one.version == version:
                return one
        raise SourceError(f"the package index has no {package} {version}", 404)

    def outlines(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Outline | str]:
        def one(key: tuple[str, str]) -> Outline | str:
            try:
                return self.cache.outline(*key) or self._fetch(*key, with_sources=False)
            except (SourceError, InputError) as error:
                return str(error)

        keys = list(dict.fromkeys(wanted))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return dict(zip(keys, pool.map(one, keys), strict=True))

    def distribution(self, package: str, version: str) -> Distribution:
        found = self._open.get((package, version)) or self.cache.distribution(package, version)
        if found is None:
            self.progress(f"Fetching the sources of {package} {version}")
            self._fetch(package, version, with_sources=True)
            found = self.cache.distribution(package, version)
        if found is None:
            raise StoreError(f"{self.cache.folder}: {package} {version} was removed as it was stored")
        return self._open.setdefault((package, version), found)

    def close(self) -> None:
        for distribution in self._open.values():
            distribution.remember()

    def _fetch(self, package: str, version: str, with_sources: bool) -> Outline:
        from tracker.sources import wheels

        listing = self.listing(package, version)
        if listing.sdist:
            return self._from_sdist(package, version, listing.sdist)
        failure, empty = SourceError(f"{package} {version} has no wheel on the index", 404), None
        for wheel in wheels.by_preference(listing):
            try:
                found = self._from_wheel(package, version, wheel, with_sources)
            except SourceError as error:
                if error.status != 404:  # A mirror may list more files than it holds.
                    raise
                failure = error
                continue
            if found.modules:
                return found
            empty = found  # One platform's wheel may only point to another package.
        if empty is None:
            raise failure
        self.cache.keep_outline(empty)
        self.cache.unpack(empty, ())
        return empty

    def _from_wheel(self, package: str, version: str, wheel: Wheel, with_sources: bool) -> Outline:
        from tracker.sources.wheels import open_remote

        def is_wanted(member: zipfile.ZipInfo) -> bool:
            return outline.describes(member) or (with_sources and outline.kept_as(member) is not None)

        opened = open_remote(self._services, wheel, is_wanted, self.most_bytes)
        found = outline.of_wheel(opened, wheel.filename, package, version)
        if found.modules:
            self.cache.keep_outline(found)
            if with_sources:
                self.cache.unpack(found, outline.members_of_wheel(opened))
        return found

    def _from_sdist(self, package: str, version: str, file: Wheel) -> Outline:
        plain = {"Accept-Encoding": "identity"}
        reply = self._services.holding(file.url or "").request(
            file.url or "", headers=plain, limit=limits.SDIST_BYTES
        )
        found, members = outline.of_sdist(reply.content, package, version)
        self.cache.keep_outline(found)
        self.cache.unpack(found, members)
        return found
