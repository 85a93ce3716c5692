"""Compares two wheels, from disk or from the index, and stores what it finds."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import tracker
from tracker.errors import InputError, SourceError, TooLarge
from tracker.model import versions
from tracker.model.comparisons import Comparison
from tracker.model.faults import WHEELS, Fault
from tracker.model.releases import Listing, Release, Wheel
from tracker.store import comparisons, faults, releases
from tracker.store.database import Database
from tracker.util import limits
from tracker.util.fingerprint import code_version
from tracker.util.text import digest

if TYPE_CHECKING:
    from tracker.apidiff.api.definitions import Surface
    from tracker.sources.base import Services

# Any platform has the same Python files. These come first because their wheels are the smallest.
_PLATFORMS = ("any", "macos-arm64", "linux-x86_64")


def compare_files(old: Path, new: Path) -> Comparison:
    from tracker.apidiff.api import archive, diff, wheel

    with archive.open_wheel(old, str(old)) as first, archive.open_wheel(new, str(new)) as second:
        before, after = wheel.read_in_turn([(first, old.name), (second, new.name)])
    if before.package != after.package:
        raise InputError(f"{old.name} and {new.name} are wheels of different packages")
    return diff.compare(before, after)


@dataclass
class Inspector:
    db: Database
    services: "Services"
    cache: Path
    progress: Callable[[str], None]
    # The most that is taken in one reply, which is the whole wheel where the host ignores ranges.
    most_bytes: int = limits.WHEEL_BYTES

    def compare(self, package: str, old: str, new: str) -> Comparison:
        """The caller holds the write lock."""
        from tracker.apidiff.api import diff

        self.progress(f"Reading the wheels of {package} {old} and {new}")
        first, second = self._listing(package, old), self._listing(package, new)
        shared = sorted(
            first.wheels.keys() & second.wheels.keys(), key=lambda p: ((*_PLATFORMS, p).index(p), p)
        )
        if not shared:
            raise InputError(f"{package} {old} and {new} have no wheels for the same platform")
        for platform in shared:
            try:
                before = self._surface(first.wheels[platform], None)
                after = self._surface(second.wheels[platform], before)
                break
            except SourceError as error:
                # A mirror may list more files than it holds.
                if error.status != 404 or platform == shared[-1]:
                    raise
        found = diff.compare(before, after, both_ways=True).model_copy(
            update={"package": package, "since": old, "version": new}
        )
        comparisons.keep(self.db, found)
        faults.clear(self.db, WHEELS, package, new)
        return found

    @property
    def reader(self) -> str:
        """Wheels that could not be read are not downloaded again until this changes."""
        return digest(code_version(tracker), self.most_bytes)

    def attempt(self, package: str, old: str, new: str) -> str | None:
        """Compares, or stores and returns why the wheels cannot be read. A fault of the index is raised."""
        if faults.readers(self.db, WHEELS, package).get(new) == self.reader:
            return faults.message(self.db, WHEELS, package, new)
        try:
            self.compare(package, old, new)
        except Exception as error:
            if isinstance(error, SourceError) and not isinstance(error, TooLarge):
                raise
            fault = Fault(part=WHEELS, package=package, version=new, message=faults.describe(error))
            faults.save(self.db, fault, self.reader)
            return fault.message
        return None

    def renew(self, package: str, old: str | None = None, new: str | None = None) -> list[tuple[str, str]]:
        """Makes the comparisons again that an older reader stored, where they reach into a range.

        Returns those whose wheels could not be had, which stay as they are. The caller holds the write lock.
        """
        left = []
        for since, version in comparisons.wheel_pairs(self.db, package, stale=True):
            ends_before = old is not None and versions.within(version, None, old)
            starts_after = new is not None and not versions.within(new, since, None)
            if ends_before or starts_after:
                continue
            try:
                if self.attempt(package, since, version):
                    left.append((since, version))
            except SourceError:
                left.append((since, version))
        return left

    def _listing(self, package: str, version: str) -> Listing:
        from tracker.sources import index

        return index.listing(self.services, package, version)

    def _surface(self, file: Wheel, known: "Surface | None") -> "Surface":
        from tracker.apidiff.api import wheel
        from tracker.sources.wheels import open_remote

        key = file.filename, file.size
        if (surface := wheel.cached(self.cache, key)) is None:
            opened = open_remote(self.services, file, wheel.needs(known), self.most_bytes)
            surface = wheel.read(opened, file.filename, known)
            wheel.cache(self.cache, key, surface)
        return surface


def covers(db: Database, package: str, old: str, new: str) -> bool:
    """Whether stored comparisons lead from one version to the other without a gap."""
    reached = {old}
    for since, version in sorted(
        comparisons.wheel_pairs(db, package), key=lambda pair: versions.sort_key(pair[0])
    ):
        if since in reached:
            reached.add(version)
    return new in reached


def due(db: Database, package: str, after: str | None, reader: str) -> list[tuple[str, str]]:
    """Each release past `after` and all that were compared, with the one before it. At first, the newest.

    Those that another reader failed on are due again.
    """
    stable = [r.version for r in releases.of(db, package) if _is_on_the_index(r)]
    done = max(
        filter(None, [after, *(version for _, version in comparisons.wheel_pairs(db, package))]),
        key=versions.sort_key,
        default=None,
    )
    pairs = list(pairwise(stable))
    newer = [pair for pair in pairs if versions.within(pair[1], done, None)] if done else pairs[-1:]
    failed_by = faults.readers(db, WHEELS, package)
    return [pair for pair in pairs if pair in newer or failed_by.get(pair[1], reader) != reader]


def _is_on_the_index(release: Release) -> bool:
    listing = release.listing
    return bool(
        listing
        and listing.wheels
        and not listing.from_baseline
        and not listing.yanked
        and not release.prerelease
    )
