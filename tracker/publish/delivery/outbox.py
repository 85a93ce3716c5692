"""Queues the items that are news for the channels that list their feeds."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from tracker.config.settings import Settings
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.model.deliveries import Arrival
from tracker.model.releases import Release
from tracker.publish.delivery import notices
from tracker.publish.formats import Item
from tracker.store import arrivals, database, deliveries, ledger
from tracker.store.database import Database
from tracker.util.text import timestamp

_KEY = "published/queued"
# A comparison of wheels is news for this long after its release.
_WHEELS_WAIT = timedelta(days=14)


@dataclass(frozen=True)
class _NewsFilter:
    """A GUID that a feed has not had is no proof of news: reading otherwise makes those too."""

    arrived: set[Arrival]
    # The GUIDs that were first announced since the last time, and when that was.
    announced: set[str]
    last_time: datetime
    now: datetime

    def is_news(self, item: Item) -> bool:
        about = item.about
        match item.kind:
            case "outage":
                return item.guid in self.announced
            case "week":
                parts = [*about["releases"], *about["advisories"], *about["brief"].changes]
                is_due = item.date > self.last_time or any(self._has_arrived(part, item) for part in parts)
                return item.guid in self.announced and is_due
            case "unnoted" | "minor":
                return self._has_arrived(about["lines"][0].change, item)
            case "digest":
                return self._has_arrived(about["release"], item)
        return self._has_arrived(about[item.kind], item)

    def _has_arrived(self, subject: Change | Release | Advisory, item: Item) -> bool:
        if isinstance(subject, Advisory):
            return any(
                (subject.package, "flaw", id_) in self.arrived for id_ in (subject.id, *subject.aliases)
            )
        causes = [("release", subject.version), ("notes", subject.version)]
        if isinstance(subject, Change):
            causes.append(("change", subject.id))
            if not subject.is_written and self.now - item.date < _WHEELS_WAIT:
                causes.append(("wheels", subject.version))
        return any((subject.package, *cause) in self.arrived for cause in causes)


def fill(
    db: Database,
    settings: Settings,
    feeds: Mapping[str, Sequence[Item]],
    has_all_feeds: bool,
    now: datetime,
    warn: Callable[[str], None],
) -> None:
    """`feeds` are those that were just built. News is used up even with no channel, and is then history.

    It is kept where not all feeds were built, or for the channels of another sources.yaml.
    """
    channels = settings.config.notify
    length = ledger.length(db)
    mark, when = json.loads(database.get(db, _KEY) or "null") or (length, timestamp(now))
    news = _NewsFilter(arrivals.unpublished(db), ledger.since(db, mark), datetime.fromisoformat(when), now)
    with db.atomic():
        for name, channel in channels.items():
            listed: list[Item] = []
            for feed in sorted(channel.feeds, key=_least_detailed_last):
                listed += filter(news.is_news, feeds.get(feed, ()))
            # Oldest first, and a digest before the changes of its release.
            new = sorted(_distinct(listed), key=lambda item: (item.date, item.kind != "digest"))
            deliveries.enqueue(db, name, {item.guid: notices.of(item) for item in new})
        absent = deliveries.claim(db, channels, str(settings.sources_path.resolve()))
        for name, file in absent.items():
            warn(f"channel {name} is not in {settings.sources_path}. Its news waits for a run with {file}.")
        if has_all_feeds and not any(Path(file).exists() for file in absent.values()):
            arrivals.mark_published(db)
            if feeds:
                database.put(db, _KEY, json.dumps([length, timestamp(now)]))


def _least_detailed_last(feed: str) -> tuple[bool, bool]:
    """Feeds tell one item differently: a watch adds its places, and `silent` leaves changes out."""
    return not feed.startswith("watches/"), feed.endswith("silent")


def _distinct(items: Iterable[Item]) -> Iterable[Item]:
    first: dict[str, Item] = {}
    for item in items:
        # One advisory can be listed under two packages.
        first.setdefault(item.link if item.kind == "advisory" else item.guid, item)
    return first.values()
