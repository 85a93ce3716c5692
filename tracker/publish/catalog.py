"""What there is to publish about one package, read from the store when it is first needed."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from tracker.config import Package
from tracker.model import Change, Release
from tracker.store import changes, releases
from tracker.store.database import Database


@dataclass
class Catalog:
    db: Database
    name: str
    package: Package

    @cached_property
    def releases(self) -> list[Release]:
        """Newest first."""
        return [
            r
            for r in reversed(releases.of(self.db, self.name))
            if self.package.prereleases or not r.prerelease
        ]

    @cached_property
    def _notable(self) -> list[tuple[Change, datetime | None]]:
        return changes.notable(self.db, self.name)

    @cached_property
    def notable(self) -> dict[str, list[Change]]:
        """By version, the most urgent first."""
        found = defaultdict(list)
        for change, _ in sorted(self._notable, key=lambda pair: pair[0].urgency()):
            found[change.version].append(change)
        return found

    @cached_property
    def added(self) -> dict[str, datetime]:
        """When we saw the entries that were added to their notes after the release."""
        return {change.id: when for change, when in self._notable if when}

    @cached_property
    def counts(self) -> dict[str, int]:
        return changes.counts(self.db, self.name)

    def entries(self, version: str) -> list[Change]:
        return changes.of_release(self.db, self.name, version)
