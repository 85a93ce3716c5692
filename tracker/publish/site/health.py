"""How far a package's sources can be trusted. To the day, so that a run with nothing new changes no page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from tracker.config.tracked import Package, kind_of
from tracker.model.updates import SourceStatus

_NAMES = {
    "releases": "GitHub releases",
    "changelog": "changelog",
    "guide": "migration guide",
    "page": "page of notes",
    "archive": "source archive",
    "discovery": "search for the notes",
    "index": "package index",
    "advisories": "advisories",
    "matrix": "compatibility matrix",
    "stats": "GitHub statistics",
    "wheels": "wheels",
}


@dataclass(frozen=True)
class Trouble:
    """It holds no error message, since that may name a private address."""

    source: str
    failed: bool
    last_worked: date | None

    @property
    def name(self) -> str:
        path = self.source.partition(":")[2]
        return f"{_NAMES.get(kind_of(self.source), self.source)} {path}".strip()

    @property
    def state(self) -> str:
        if self.last_worked and self.failed:
            return f"failing, last read {self.last_worked}"
        if self.last_worked:
            return f"last read {self.last_worked}"
        if self.failed:
            return "could not be fetched"
        return "not read yet"


@dataclass(frozen=True)
class Health:
    # The oldest of the sources' last successes. None where no notes were ever read.
    fetched: date | None
    troubles: dict[str, Trouble]
    # Whether a source that would tell of a new release is working.
    sees_releases: bool
    reads_notes: bool
    has_advisories: bool

    @classmethod
    def of(
        cls, package: Package, statuses: Sequence[SourceStatus], now: datetime, stale_after: timedelta
    ) -> "Health":
        worked: dict[str, date] = {}
        troubles = {}
        working = set()
        for status in statuses:
            source = status.source
            if status.last_success:
                worked[source] = status.last_success.date()
            # Wheels are read only when there is a release to compare, so their silence is no trouble.
            if status.error or (source != "wheels" and status.stale(now, stale_after)):
                troubles[source] = Trouble(source, bool(status.error), worked.get(source))
            else:
                working.add(source)
        worked.pop("wheels", None)
        notes = {source for source in package.notes_sources if kind_of(source) != "guide"}
        return cls(
            fetched=min(worked.values()) if notes & worked.keys() else None,
            troubles=troubles,
            sees_releases=bool(working & {*notes, "index"}),
            reads_notes=bool(working & notes),
            has_advisories="advisories" in worked,
        )

    @property
    def summary(self) -> str:
        """Such as "GitHub releases, package index: could not be fetched"."""
        by_state: dict[str, list[str]] = {}
        for trouble in self.troubles.values():
            by_state.setdefault(trouble.state, []).append(trouble.name)
        return "; ".join(f"{', '.join(names)}: {state}" for state, names in by_state.items())
