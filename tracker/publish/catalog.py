"""What there is to publish about one package, read from the store when it is first needed."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from tracker import brief
from tracker.brief import Brief, weight
from tracker.brief.lines import shortlist
from tracker.config.tracked import Package
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.model.releases import Release
from tracker.store import advisories, changes, database, releases
from tracker.store.database import Database


def stands_alone(change: Change) -> bool:
    """Whether a change is told by itself. The others are the many names that only a comparison shows."""
    measured = "run" in change.evidence and change.effect == "silent"
    return change.is_written or bool(change.refs) or change.effect == "platform" or measured


@dataclass
class Catalog:
    db: Database
    name: str
    package: Package
    # For a release that has been weighed: by id, its notable changes, and the lesser that bear on its brief.
    weights: dict[str, dict[str, float]] = field(default_factory=dict)
    _briefs: dict[str, Brief] = field(default_factory=dict)
    _weighed: dict[str, list[Change]] = field(default_factory=dict)
    _unnoted: dict[str, list[Change]] = field(default_factory=dict)

    @cached_property
    def releases(self) -> list[Release]:
        """Newest first."""
        shown = (
            r
            for r in reversed(releases.of(self.db, self.name))
            if self.package.prereleases or not r.prerelease
        )
        return [release for release in shown if release.exists or release.version in self._by_version]

    @cached_property
    def latest(self) -> Release | None:
        return next((r for r in self.releases if r.exists and not (r.listing and r.listing.yanked)), None)

    @cached_property
    def _notable(self) -> list[tuple[Change, datetime | None]]:
        return changes.notable(self.db, self.name)

    @cached_property
    def _by_version(self) -> dict[str, list[Change]]:
        found = defaultdict(list)
        for change, _ in self._notable:
            found[change.version].append(change)
        return dict(found)

    def notable(self, version: str) -> list[Change]:
        """What every count of a release counts, the weightiest first."""
        if version not in self._weighed:
            self._weighed[version] = sorted(
                self._recalled(version, self._by_version.get(version, [])), key=lambda c: -weight.of(c)
            )
        return self._weighed[version]

    def _recalled(self, version: str, found: list[Change]) -> list[Change]:
        known = self.weights.get(version, {})
        for change in (change for change in found if change.id in known):
            weight.remember(change, known[change.id])
        return found

    def told(self, version: str) -> list[Change]:
        return [change for change in self.notable(version) if stands_alone(change)]

    def unnoted(self, version: str) -> list[Change]:
        """Without what a comparison across several releases found, which cannot be laid on this one."""
        if version not in self._unnoted:
            found = [change for change in self.notable(version) if not stands_alone(change)]
            starts = {change.since for change in found}
            near = {since for since in starts if since and self._is_adjacent(since, version)}
            self._unnoted[version] = [change for change in found if change.since in near]
        return self._unnoted[version]

    def spanning(self, version: str) -> list[Change]:
        """What a comparison across several releases found. It counts in the last, but is not its news."""
        news = {change.id for change in self.news(version)}
        return [change for change in self.notable(version) if change.id not in news]

    def news(self, version: str) -> list[Change]:
        """All that is notable in a release, and known to have come with it."""
        return [*self.told(version), *self.unnoted(version)]

    def brief(self, version: str) -> Brief:
        if version not in self._briefs:
            among = list(self.weights[version]) if version in self.weights else None
            lesser = self._recalled(version, changes.lesser(self.db, self.name, version, among))
            self._briefs[version] = made = brief.of([*self.news(version), *lesser])
            if among is None:
                kept = (*self.notable(version), *shortlist(made, lesser))
                self.weights[version] = {change.id: weight.of(change) for change in kept}
        return self._briefs[version]

    def _is_adjacent(self, since: str, version: str) -> bool:
        between = {
            versions.line(r.version) for r in self.releases if versions.within(r.version, since, version)
        }
        return between <= {versions.line(since), versions.line(version)}

    @cached_property
    def _added(self) -> dict[str, datetime]:
        return {change.id: when for change, when in self._notable if when}

    @cached_property
    def _by_number(self) -> dict[str, Release]:
        return {release.version: release for release in self.releases}

    def release(self, version: str) -> Release | None:
        return self._by_number.get(version)

    @cached_property
    def backfilled(self) -> set[str]:
        return releases.backfilled(self.db, self.name)

    def date(self, change: Change) -> datetime | None:
        """Its release's date, or when we saw it if it was added to the notes later."""
        release = self.release(change.version)
        return self._added.get(change.id) or (release.date if release else None)

    @cached_property
    def edits(self) -> dict[str, list[datetime]]:
        return releases.edit_times(self.db, self.name)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        return changes.aliases(self.db, self.name)

    @cached_property
    def advisories(self) -> list[Advisory]:
        return advisories.of(self.db, self.name)

    @cached_property
    def baseline(self) -> str | None:
        return database.get(self.db, f"baseline/{self.name}")

    def others(self, version: str) -> list[changes.Brief]:
        """The entries and suspicions that are not notable."""
        return changes.briefs(self.db, self.name, version)
