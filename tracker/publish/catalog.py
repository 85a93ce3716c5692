"""What there is to publish about one package, read from the store when it is first needed."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from itertools import filterfalse

from tracker import brief
from tracker.brief import Brief, weight
from tracker.brief.lines import shortlist
from tracker.config.tracked import Package
from tracker.evidence import requirements
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import Change, RequirementChange
from tracker.model.releases import Release
from tracker.store import advisories, changes, database, releases, sources
from tracker.store.database import Database
from tracker.util.grouping import group_by

# By version and then by id: a release's notable changes, and the lesser ones that bear on its brief.
Weights = dict[str, dict[str, float]]


def stands_alone(change: Change) -> bool:
    """Whether a change has its own item. The others are the many names that only a comparison shows."""
    measured = "run" in change.evidence and change.effect == "silent"
    return change.is_written or bool(change.refs) or change.effect == "platform" or measured


@dataclass
class Catalog:
    db: Database
    name: str
    package: Package
    weights: Weights = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.notable = cache(self._notable)
        self.unnoted = cache(self._unnoted)
        self.brief = cache(self._brief)

    def stamp(self, subject: str = "changes") -> str:
        return database.stamp(self.db, self.name, subject)

    @cached_property
    def releases(self) -> list[Release]:
        """Newest first."""
        shown = []
        for release in reversed(releases.of(self.db, self.name)):
            if release.prerelease and not self.package.prereleases:
                continue
            if release.exists or release.version in self._by_version:
                shown.append(release)
        return shown

    @cached_property
    def latest(self) -> Release | None:
        for release in self.releases:
            if release.exists and not release.is_yanked:
                return release
        return None

    @cached_property
    def _last_with_notes(self) -> str | None:
        return next((release.version for release in self.releases if release.has_notes), None)

    def has_later_notes(self, release: Release) -> bool:
        return bool(self._last_with_notes) and not versions.within(
            release.version, self._last_with_notes, None
        )

    @cached_property
    def has_all_notes(self) -> bool:
        """Whether its first source of notes has been read to its end."""
        statuses = sources.statuses(self.db, {self.name: self.package.notes_sources[:1]})
        return any(status.last_success and not status.note for status in statuses)

    @cached_property
    def _by_version(self) -> dict[str, list[Change]]:
        return group_by(changes.notable(self.db, self.name), lambda change: change.version)

    def _notable(self, version: str) -> list[Change]:
        """What every count of a release counts, the weightiest first."""
        found = self._by_version.get(version, [])
        self._recall_weights(version, found)
        return sorted(found, key=weight.of, reverse=True)

    def _recall_weights(self, version: str, found: list[Change]) -> None:
        known = self.weights.get(version, {})
        for change in found:
            if change.id in known:
                weight.remember(change, known[change.id])

    def standalone(self, version: str) -> list[Change]:
        return list(filter(stands_alone, self.notable(version)))

    def _unnoted(self, version: str) -> list[Change]:
        """What only a comparison shows, unless that spans several releases and cannot be laid on this one."""
        found = list(filterfalse(stands_alone, self.notable(version)))
        starts = {change.since for change in found}
        adjacent = {since for since in starts if since and self._is_adjacent(since, version)}
        return [change for change in found if change.since in adjacent]

    def spanning(self, version: str) -> list[Change]:
        """What a comparison across several releases found. It counts in the last, but is not its news."""
        news = {change.id for change in self.news(version)}
        return [change for change in self.notable(version) if change.id not in news]

    def news(self, version: str) -> list[Change]:
        """All that is notable in a release, and known to have come with it."""
        return self.standalone(version) + self.unnoted(version)

    def lasting_news(self, version: str) -> list[Change]:
        """Without what a later release has undone."""
        return [change for change in self.news(version) if not change.restored_in]

    def _brief(self, version: str) -> Brief:
        is_weighed = version in self.weights
        ids = list(self.weights[version]) if is_weighed else None
        lesser = changes.lesser(self.db, self.name, version, ids)
        self._recall_weights(version, lesser)
        summary = brief.of(self.news(version) + lesser)
        if not is_weighed:
            kept = self.notable(version) + shortlist(summary, lesser)
            self.weights[version] = {change.id: weight.of(change) for change in kept}
        return summary

    def _is_adjacent(self, since: str, version: str) -> bool:
        lines = versions.line(since), versions.line(version)
        for release in self.releases:
            if (
                versions.within(release.version, since, version)
                and versions.line(release.version) not in lines
            ):
                return False
        return True

    @cached_property
    def _added(self) -> dict[str, datetime]:
        return changes.added_later(self.db, self.name)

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
        if change.id in self._added:
            return self._added[change.id]
        release = self.release(change.version)
        return release.date if release else None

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

    @cached_property
    def requirements(self) -> dict[str, list[str]]:
        return releases.all_requirements(self.db, self.name)

    def requirement_changes(self, release: Release) -> list[RequirementChange]:
        """Beside the release before it. A change of Python has a line of its own."""
        older = self.releases[self.releases.index(release) + 1 :]
        before = next((other for other in older if other.exists and not other.is_yanked), None)
        found = requirements.changes(before, release, self.requirements, foremost=())
        return [change for change in found if change.name != requirements.PYTHON]

    def others(self, version: str) -> list[changes.ChangeSummary]:
        """The entries and suspicions that are not notable."""
        return changes.headlines(self.db, self.name, version)
