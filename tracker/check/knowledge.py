"""All that a check may ask of the world beyond its project."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Protocol

from tracker.config.tracked import Config
from tracker.model.advisories import Advisory
from tracker.model.changes import ChangeList
from tracker.model.releases import Release, Support
from tracker.model.updates import SourceStatus


class Knowledge(Protocol):
    @property
    def config(self) -> Config: ...

    @property
    def now(self) -> datetime: ...

    def progress(self, message: str) -> None: ...

    def prepare(self, targets: Mapping[str, str | None]) -> None:
        """Says which packages are about to be asked for, and with which target."""

    def statuses(self, package: str) -> list[SourceStatus]: ...

    def releases(self, package: str) -> list[Release]:
        """Oldest first."""

    def changes(self, package: str, after: str, upto: str) -> ChangeList:
        """Those that can harm code, private ones too."""

    def advisories(self, package: str) -> list[Advisory]: ...

    def matrix(self, package: str) -> dict[str, Support]:
        """For each release line."""

    def requirements(self, package: str, version: str) -> list[str] | None:
        """None where they cannot be had."""

    def compare_wheels(self, package: str, old: str, new: str) -> Sequence[str]:
        """Adds their differences to the changes, and returns the files that it could not read."""
