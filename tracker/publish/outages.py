"""Tells subscribers when a source has been out for too long, so that a silent feed means a quiet week."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from datetime import datetime, timedelta

from tracker.config.tracked import kind_of
from tracker.model.updates import SourceStatus
from tracker.publish.formats import Item
from tracker.publish.items import Items
from tracker.util.text import timestamp, unique


def current(statuses: Iterable[SourceStatus], now: datetime, after: timedelta) -> list[SourceStatus]:
    """The sources that are out. One that was never tried is not."""
    down = []
    for status in statuses:
        if status.source in ("stats", "matrix") or not status.trusted_until:
            continue  # These two go into no feed.
        # With nothing from before to go on, there is no reason to wait. The index and wheels only add detail.
        leaves_feeds_empty = status.last_success is None and status.source not in ("index", "wheels")
        if leaves_feeds_empty or status.stale(now, after):
            down.append(status)
    return down


def of(items: Items, down: Iterable[SourceStatus], packages: Container[str], feed: str) -> Iterator[Item]:
    """Sources that went out together make one item, for as long as any of them stays out."""
    by_start = defaultdict(list)
    for status in down:
        is_used = feed in ("weekly", "watch") or (status.source == "advisories") == (feed == "security")
        if is_used and status.package in packages and status.trusted_until:
            by_start[status.trusted_until].append(status)
    for start, statuses in by_start.items():
        names = sorted({status.package for status in statuses})
        named = ", ".join(names) if len(names) <= 3 else f"{len(names)} packages"
        title = f"The tracker has had no fresh data on {named} since {start:%Y-%m-%d}"
        if not any(status.last_success for status in statuses):
            sources = ", ".join(unique(kind_of(status.source) for status in statuses))
            title = f"The tracker has no fresh data on {named}: it has never been able to read the {sources}"
        yield items.outage(f"outage:{timestamp(start)}", title, statuses)
