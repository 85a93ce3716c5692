"""One item for each finished week that has news."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

from tracker.evidence import flaws
from tracker.model.advisories import Advisory
from tracker.model.changes import Change, tally
from tracker.model.releases import Release
from tracker.publish.catalog import Catalog
from tracker.publish.formats import MOST_ITEMS, Item
from tracker.publish.items import Items, announced
from tracker.util.text import plural


@dataclass
class _Week:
    releases: list[Release] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    advisories: list[Advisory] = field(default_factory=list)


def monday(moment: datetime) -> date:
    day = moment.astimezone(UTC).date()
    return day - timedelta(days=day.weekday())


def of(items: Items, catalogs: Sequence[Catalog], scope: str) -> Iterator[Item]:
    weeks: dict[date, _Week] = defaultdict(_Week)
    for catalog in catalogs:
        for release, when in announced(catalog):
            weeks[monday(when)].releases.append(release)
        for change in (change for release in catalog.releases for change in catalog.told(release.version)):
            if seen := catalog.date(change):
                weeks[monday(seen)].changes.append(change)
        for advisory in catalog.advisories:
            if advisory.published:
                weeks[monday(advisory.published)].advisories.append(advisory)
    for start in sorted((start for start in weeks if start < monday(items.now)), reverse=True)[:MOST_ITEMS]:
        week = weeks[start]
        counts = [
            (len(week.releases), "release", "releases"),
            (len(week.advisories), "advisory", "advisories"),
        ]
        summary = [
            tally(c for c in week.changes if c.kind == "breaking"),
            *(plural(*count) for count in counts if count[0]),
        ]
        yield items.item(
            [f"week:{scope}:{start}"],
            datetime.combine(start + timedelta(days=7), time(), UTC),
            f"Week of {start}: {', '.join(filter(None, summary)) or 'edited notes'}",
            f"{items.links.base}/",
            ["weekly"],
            "week",
            releases=week.releases,
            changes=sorted(week.changes, key=lambda change: change.urgency()),
            advisories=sorted(
                week.advisories, key=lambda advisory: flaws.SEVERITIES.index(advisory.severity)
            ),
        )
