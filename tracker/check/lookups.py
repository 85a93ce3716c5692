"""All that a check may ask of the world beyond its project. `pipeline/lookups.py` supplies it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.outline import Outline
from tracker.config.tracked import Config
from tracker.model.advisories import Advisory
from tracker.model.changes import ChangeList
from tracker.model.releases import Listing, Release, Support
from tracker.model.resolving import Answer, Question
from tracker.model.updates import SourceStatus


class PackageIndex(Protocol):
    """The user's indexes. Each method may download, and raises SourceError where it cannot."""

    def listings(self, package: str) -> list[Listing]:
        """Oldest first."""

    def outlines(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Outline | str]:
        """For each package and version, its outline or why it cannot be had."""

    def distribution(self, package: str, version: str) -> Distribution:
        """Raises InputError for an archive that cannot be read."""

    def requirements(self, package: str, version: str) -> list[str] | None:
        """None where they cannot be had."""

    def describe(self) -> str:
        """The default index's address, and the setting that names it."""


class History(Protocol):
    """What is stored about releases."""

    def update(self, targets: Mapping[str, str | None]) -> None:
        """Fetches and stores what is lacking about these packages, each up to its target."""

    def renew(self, package: str, old: str, new: str) -> None:
        """Makes the comparisons in a range again that an older reader stored."""

    def statuses(self, package: str) -> list[SourceStatus]: ...

    def releases(self, package: str) -> list[Release]:
        """Oldest first. For a package that is not tracked, it knows only the index."""

    def changes(self, package: str, after: str, upto: str) -> ChangeList:
        """Those that can harm code, private ones too."""

    def advisories(self, package: str) -> list[Advisory]:
        """Those of a package that is not tracked are fetched, and so may raise SourceError."""

    def matrix(self, package: str) -> dict[str, Support]:
        """For each release line."""

    def covers(self, package: str, old: str, new: str) -> bool:
        """Whether stored comparisons of wheels lead from one version to the other."""


class DependencyResolver(Protocol):
    def resolve(self, question: Question) -> Answer:
        """Raises SourceError."""


@dataclass(frozen=True)
class Lookups:
    """The three, and the settings of the run."""

    index: PackageIndex
    history: History
    resolver: DependencyResolver
    config: Config
    now: datetime
    offline: bool
    progress: Callable[[str], None]
    # Ends the threads of the network until it is next asked, since only a process without any can be forked.
    disconnect: Callable[[], None]
