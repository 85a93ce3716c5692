"""What a source hands over, and how it has fared."""

from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from tracker.model.comparisons import Comparison
from tracker.model.record import Record
from tracker.model.releases import Listing, Notes, Support


class RepoStats(Record):
    stars: int
    forks: int
    watchers: int | None = None
    open_issues: int
    license: str | None = None
    pushed_at: datetime | None = None


class Update(Record):
    """What a source hands over. It is stored whole or not at all, and `state` with it."""

    state: dict[str, Any]
    notes: tuple[Notes, ...] = ()
    stats: RepoStats | None = None
    listings: tuple[Listing, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    support: tuple[Support, ...] = ()
    # By version, the lines of its wheel's metadata.
    requirements: dict[str, list[str]] = Field(default_factory=dict)
    # Every OSV record of the package; None where the source is not about advisories.
    records: tuple[dict[str, Any], ...] | None = None
    # True for history that an earlier run did not get to, which is not news.
    backfill: bool = False
    note: str | None = None


class SourceStatus(Record):
    package: str
    source: str
    last_attempt: datetime | None = None
    last_success: datetime | None = None
    failing_since: datetime | None = None
    error: str | None = None
    note: str | None = None

    @property
    def trusted_until(self) -> datetime | None:
        """Its last whole success; for one that never had any, its first failure."""
        return min(filter(None, (self.failing_since, self.last_success)), default=None)

    def stale(self, now: datetime, after: timedelta) -> bool:
        return self.trusted_until is None or now - self.trusted_until > after
