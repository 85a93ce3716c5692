"""All that a check may ask of the world beyond its project."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Protocol

from tracker.config.tracked import Config
from tracker.model.advisories import Advisory
from tracker.model.changes import ChangeList
from tracker.model.releases import Listing, Release, Support
from tracker.model.resolving import Answer, Question
from tracker.model.updates import SourceStatus
from tracker.surface.distribution import Distribution
from tracker.surface.outline import Outline


class Knowledge(Protocol):
    @property
    def config(self) -> Config: ...

    @property
    def now(self) -> datetime: ...

    @property
    def offline(self) -> bool: ...

    def progress(self, message: str) -> None: ...

    def disconnect(self) -> None:
        """Ends its threads until it is next asked, since only a process without any can be forked."""

    def prepare(self, targets: Mapping[str, str | None]) -> None:
        """Says which packages are about to be asked for, and with which target."""

    def statuses(self, package: str) -> list[SourceStatus]: ...

    def releases(self, package: str) -> list[Release]:
        """Oldest first. For a package that is not tracked, it knows only the index."""

    def changes(self, package: str, after: str, upto: str) -> ChangeList:
        """Those that can harm code, private ones too."""

    def advisories(self, package: str) -> list[Advisory]:
        """Those of a package that is not tracked are fetched, and so may raise SourceError."""

    def matrix(self, package: str) -> dict[str, Support]:
        """For each release line."""

    def requirements(self, package: str, version: str) -> list[str] | None:
        """None where they cannot be had."""

    def covers(self, package: str, old: str, new: str) -> bool:
        """Whether stored comparisons of wheels lead from one version to the other."""

    def renew(self, package: str, old: str, new: str) -> None:
        """Makes the comparisons in a range again that an older reader stored."""

    def listings(self, package: str) -> list[Listing]:
        """What the index has of any package, oldest first. Raises SourceError."""

    def outlines(self, wanted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Outline | str]:
        """For each package and version, its outline or why it cannot be had."""

    def distribution(self, package: str, version: str) -> Distribution:
        """Raises SourceError or InputError."""

    def index(self) -> str:
        """The default index's address, and the setting that names it."""

    def resolve(self, question: Question) -> Answer:
        """Raises SourceError."""
