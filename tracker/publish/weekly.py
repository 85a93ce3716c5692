"""One item for each finished week that has news."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

from tracker import brief
from tracker.brief import Brief, Line
from tracker.evidence import vulnerabilities
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.model.releases import Release
from tracker.publish.catalog import Catalog
from tracker.publish.formats import MOST_ITEMS, URN, Item
from tracker.publish.items import Items, announced, release_key, unnoted_key
from tracker.store import ledger
from tracker.util.text import plural, unique

# What reaches us later than this is history.
_STILL_NEWS = timedelta(days=90)
_NAMED_IN_TITLE = 3
_WATCH_LINES = 20


@dataclass
class _Week:
    releases: list[Release] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    advisories: list[Advisory] = field(default_factory=list)


def monday(moment: datetime) -> date:
    day = moment.astimezone(UTC).date()
    return day - timedelta(days=day.weekday())


class _Calendar:
    """Puts what was first seen after its week's item went out into the week in which it was seen."""

    def __init__(self, items: Items, scope: str) -> None:
        self._items = items
        self._scope = scope
        self._late = ledger.noted(items.db, f"late:{scope}")

    def week(self, guid: str, when: datetime, is_history: bool = False) -> date:
        db, now = self._items.db, self._items.now
        may_be_late = guid not in self._late and not is_history and now - when < _STILL_NEWS
        if may_be_late and ledger.came_before(db, f"{URN}:week:{self._scope}:{monday(when)}", guid):
            ledger.note(db, f"late:{self._scope}", {guid: now})
            self._late[guid] = now
        return monday(self._late.get(guid, when))


def of(items: Items, catalogs: Sequence[Catalog], scope: str) -> Iterator[Item]:
    """Call it after the other feeds have announced their items."""
    weeks: dict[date, _Week] = defaultdict(_Week)
    calendar = _Calendar(items, scope)
    for catalog in catalogs:
        _add_releases(weeks, calendar, catalog)
        for advisory, item in zip(catalog.advisories, items.of("security", catalog), strict=True):
            if advisory.published:
                weeks[calendar.week(item.guid, advisory.published)].advisories.append(advisory)
    for start in _finished(weeks, items.now):
        yield _item(items, scope, start, weeks[start], brief.of(weeks[start].changes))


def of_watch(
    items: Items, catalogs: Sequence[Catalog], watch_items: Sequence[Item], scope: str
) -> Iterator[Item]:
    weeks: dict[date, _Week] = defaultdict(_Week)
    calendar = _Calendar(items, scope)
    by_name = {catalog.name: catalog for catalog in catalogs}
    for item in watch_items:
        if item.kind == "advisory":
            weeks[calendar.week(item.guid, item.date)].advisories.append(item.about["advisory"])
            continue
        change = item.about["change"]
        catalog = by_name.get(change.package)
        is_history = catalog is not None and change.version in catalog.backfilled
        week = weeks[calendar.week(item.guid, item.date, is_history)]
        week.changes.append(change)
        if catalog and (release := catalog.release(change.version)) and release not in week.releases:
            week.releases.append(release)
    for start in _finished(weeks, items.now):
        yield _item(items, scope, start, weeks[start], _in_full(weeks[start].changes))


def _in_full(changes: Sequence[Change]) -> Brief:
    """A team has asked for each of these, so none is too small for a line."""
    summary = brief.of(changes)
    listed = {change.id for change in summary.changes}
    others = tuple(Line((change,), 0) for change in changes if change.id not in listed)
    lines = summary.lines + summary.rest + others
    return Brief(lines[:_WATCH_LINES], lines[_WATCH_LINES:])


def _finished(weeks: Iterable[date], now: datetime) -> list[date]:
    return sorted((start for start in weeks if start < monday(now)), reverse=True)[:MOST_ITEMS]


def _add_releases(weeks: dict[date, _Week], calendar: _Calendar, catalog: Catalog) -> None:
    moved = {}
    for release, when in announced(catalog):
        is_history = release.version in catalog.backfilled
        start = moved[release.version] = calendar.week(f"{URN}:{release_key(release)}", when, is_history)
        weeks[start].releases.append(release)
        if unnoted := catalog.unnoted(release.version):
            compared = calendar.week(f"{URN}:{unnoted_key(release)}", when, is_history)
            weeks[max(start, compared)].changes += unnoted
    for release in catalog.releases:
        for change in catalog.standalone(release.version):
            if seen := catalog.date(change):
                weeks[max(monday(seen), moved.get(release.version, date.min))].changes.append(change)


def _item(items: Items, scope: str, start: date, week: _Week, summary: Brief) -> Item:
    advisories = sorted(
        week.advisories, key=lambda advisory: vulnerabilities.SEVERITIES.index(advisory.severity)
    )
    subjects: list[Change | Release] = [*(line.change for line in summary.lines), *week.releases]
    named = unique(f"{subject.package} {subject.version}" for subject in subjects)
    parts = [*named[:_NAMED_IN_TITLE]]
    if more := len(named) - len(parts):
        parts.append(plural(more, "more release"))
    if advisories:
        affected = unique(advisory.package for advisory in advisories)
        where = ", ".join(affected) if len(affected) <= 2 else f"{len(affected)} packages"
        parts.append(f"{plural(len(advisories), 'advisory', 'advisories')} for {where}")
    return items.item(
        "week",
        [f"week:{scope}:{start}"],
        datetime.combine(start + timedelta(days=7), time(), UTC),
        f"Week of {start}: {', '.join(parts)}",
        _link(items, subjects, advisories),
        ["weekly"],
        releases=week.releases,
        brief=summary,
        advisories=advisories,
    )


def _link(items: Items, subjects: Sequence[Change | Release], advisories: Sequence[Advisory]) -> str:
    if items.links.hosted:
        return f"{items.links.base}/"
    if subjects:
        return items.links.main(subjects[0])
    return advisories[0].url
