"""All that a check may ask of the world beyond its project. `pipeline/lookups.py` supplies it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.outline import Outline
from tracker.config.tracked import Config
from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import Change, ChangeList
from tracker.model.releases import Listing, Release, Support
from tracker.model.resolving import Answer, Question
from tracker.model.updates import SourceStatus
from tracker.model.versions import Window
from tracker.util.cache import Cache


class PackageIndex(Protocol):
    """The user's indexes, and OSV. A method that downloads raises SourceError where it cannot."""

    def listings(self, package: str) -> list[Listing]:
        """Downloads the package's versions, oldest first."""

    def outlines(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Outline | str]:
        """Downloads the outline of each package and version. A string says why one cannot be had."""

    def distribution(self, package: str, version: str) -> Distribution:
        """Downloads a version's sources. Raises InputError for an archive that cannot be read."""

    def prefetch(self, wanted: Iterable[tuple[str, str]]) -> None:
        """Downloads several versions' sources at once. Their errors are raised by `distribution`."""

    def advisories(self, package: str) -> list[Advisory]:
        """Downloads the advisories that are in force."""

    def why_bypassed(self, package: str) -> str | None:
        """Returns the setting, if any, by which the project gets this package without the index."""

    def describe(self) -> str:
        """Returns the default index's address, and the setting that names it."""


class History(Protocol):
    """What is stored about packages. Only `update`, `find_notes` and `renew` fetch or write."""

    def update(self, targets: Mapping[str, str | None], fetch: bool = True) -> None:
        """Stores what is lacking about each package, up to its target. Without `fetch`, only the baseline."""

    def find_notes(self, needed: Mapping[str, Window]) -> None:
        """Searches for the notes of packages that are not tracked, and stores those of these versions."""

    def reads_notes(self, package: str) -> bool:
        """Whether it is tracked, or some of its notes were found."""

    def renew(self, package: str, old: str, new: str) -> None:
        """Makes the comparisons in a range again that an older reader stored."""

    def statuses(self, package: str) -> list[SourceStatus]: ...

    def stamp(self, package: str) -> str:
        """Returns a text that changes with the package's releases, changes and advisories."""

    def stored_releases(self, package: str) -> list[Release]:
        """Returns the releases, oldest first."""

    def stored_advisories(self, package: str) -> list[Advisory]: ...

    def stored_requirements(self, package: str, version: str) -> list[str] | None: ...

    def changes(self, package: str, after: str, upto: str) -> ChangeList:
        """Returns the changes that can harm code, private ones too."""

    def quoting(self, package: str, after: str, upto: str, word: str) -> list[Change]:
        """Returns the entries of any kind whose text has a word."""

    def matrix(self, package: str) -> dict[str, Support]:
        """Returns what each release line supports."""

    def covers(self, package: str, old: str, new: str) -> bool:
        """Whether stored comparisons of wheels lead from one version to the other."""


class DependencyResolver(Protocol):
    def resolve(self, question: Question) -> Answer:
        """Runs the resolver on the user's indexes. Raises SourceError."""


@dataclass(frozen=True)
class Lookups:
    """The three protocols, and the settings of the run.

    The `fetch_` methods serve any package: they read the history where that has the answer, and else
    download it. For a tracked package, call `history.update` first.
    """

    index: PackageIndex
    history: History
    resolver: DependencyResolver
    config: Config
    now: datetime
    offline: bool
    cache: Cache
    # The downloads and resolutions that have failed so far, and that may work on another try.
    setbacks: Sequence[SourceError] = ()

    def fetch_releases(self, package: str) -> list[Release]:
        """Returns the releases, oldest first, or none where the index cannot be asked."""
        if package in self.config.packages:
            return self.history.stored_releases(package)
        try:
            listings = self.index.listings(package)
        except SourceError:
            return []
        releases = []
        for listing in listings:
            version = listing.version
            is_early = versions.is_early(version)
            releases.append(Release(package=package, version=version, listing=listing, prerelease=is_early))
        return releases

    def fetch_advisories(self, package: str) -> list[Advisory]:
        """Raises SourceError."""
        if package in self.config.packages:
            return self.history.stored_advisories(package)
        return self.index.advisories(package)

    def fetch_requirements(self, package: str, version: str) -> Sequence[str] | None:
        """Returns the lines of a version's requirements, or None where they cannot be had."""
        stored = self.history.stored_requirements(package, version)
        if stored is not None:
            return stored
        outline = self.index.outlines([(package, version)])[package, version]
        if isinstance(outline, Outline):
            return outline.requires
        return None
