"""Compares two wheels, from disk or from the index, and stores what it finds."""

from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import tracker
from tracker.config.settings import Settings
from tracker.config.tracked import canonical
from tracker.errors import InputError, SourceError, TooLarge
from tracker.model import versions
from tracker.model.comparisons import Comparison
from tracker.model.faults import WHEELS, Fault
from tracker.model.releases import Release
from tracker.store import comparisons, faults, releases
from tracker.store.database import Database
from tracker.util import limits, progress
from tracker.util.cache import Cache
from tracker.util.fingerprint import code_version
from tracker.util.text import digest, printable

if TYPE_CHECKING:
    from tracker.apidiff.api.distribution import Distribution
    from tracker.sources.base import Services


def compare_files(old: Path, new: Path) -> Comparison:
    from tracker.apidiff import history

    before, after = read_wheel(old, Cache()), read_wheel(new, Cache())
    if before.outline.name != after.outline.name:
        raise InputError(f"{old.name} and {new.name} are wheels of different packages")
    return history.compare(before, after)


def read_wheel(file: Path, cache: Cache) -> "Distribution":
    from tracker.apidiff.api import archive, outline
    from tracker.apidiff.api.distribution import Distribution

    progress.report(f"Reading {file.name}")
    with archive.open_wheel(file, str(file)) as wheel:
        fields = archive.fields(archive.metadata(wheel, file.name))
        name, parsed = fields.get("name"), versions.parse(fields.get("version", ""))
        if not name or not parsed:
            raise InputError(f"{file.name}: its METADATA gives no name and version")
        try:
            outlined = outline.of_wheel(
                wheel, file.name, canonical(printable(name)), versions.normalise(parsed)
            )
            return Distribution.of(outlined, archive.wheel_sources(wheel), cache)
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from error


@dataclass
class Inspector:
    db: Database
    services: "Services"
    settings: Settings
    # The most that is taken in one reply, which is the whole wheel where the host ignores ranges.
    most_bytes: int = limits.WHEEL_BYTES

    def compare(self, package: str, old: str, new: str) -> Comparison:
        """The caller holds the write lock."""
        from tracker.apidiff import history
        from tracker.apidiff.api import archive
        from tracker.apidiff.api.cache import SourceCache
        from tracker.pipeline.library import Library

        cache = SourceCache(Cache(self.settings.cache_dir), self.settings.index_key)
        with closing(Library(cache, lambda: self.services, self.most_bytes)) as library:
            if library.listing(package, old).wheels.keys().isdisjoint(library.listing(package, new).wheels):
                raise InputError(f"{package} {old} and {new} have no wheels for the same platform")
            before, after = library.distribution(package, old), library.distribution(package, new)
            with progress.stage(f"Comparing {package} {old} and {new}"):
                found = history.compare(before, after, both_ways=True)
        for outline in (before.outline, after.outline):
            releases.save_requirements(self.db, package, outline.version, archive.needed(outline.requires))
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
