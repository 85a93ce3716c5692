"""Tells subscribers when a source has been out for too long, so that a silent feed means a quiet week."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from tracker.model.updates import SourceStatus
from tracker.publish.formats import Item
from tracker.publish.items import Items
from tracker.util.text import timestamp, unique


def current(statuses: Iterable[SourceStatus], now: datetime, after: timedelta) -> list[SourceStatus]:
    """Statistics and the matrix feed no feed, and a source that was never tried is not out."""
    tried = (s for s in statuses if s.source not in ("stats", "matrix") and s.trusted_until)
    return [status for status in tried if status.stale(now, after) or _leaves_feeds_empty(status)]


def _leaves_feeds_empty(status: SourceStatus) -> bool:
    """With nothing from before to go on, there is no reason to wait. The index and wheels only add detail."""
    return status.last_success is None and status.source not in ("index", "wheels")


def of(items: Items, out: Iterable[SourceStatus], feed: str) -> Iterator[Item]:
    """Sources that went out together make one item, for as long as any of them stays out."""
    by_start = defaultdict(list)
    for status in out:
        if status.trusted_until and (
            feed not in ("releases", "breaking", "silent", "security")
            or (status.source == "advisories") == (feed == "security")
        ):
            by_start[status.trusted_until].append(status)
    for start, statuses in by_start.items():
        packages = sorted({status.package for status in statuses})
        named = ", ".join(packages) if len(packages) <= 3 else f"{len(packages)} packages"
        title = f"The tracker has had no fresh data on {named} since {start:%Y-%m-%d}"
        if not any(status.last_success for status in statuses):
            sources = ", ".join(unique(status.source.partition(":")[0] for status in statuses))
            title = f"The tracker has no fresh data on {named}: it has never been able to read the {sources}"
        yield items.item(
            [f"outage:{timestamp(start)}"],
            items.now,
            title,
            f"{items.links.base}/",
            ["outage"],
            "outage",
            statuses=statuses,
        )
