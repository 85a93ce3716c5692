"""The items of the feeds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from tracker import brief
from tracker.brief import Line, phrasing
from tracker.evidence import vulnerabilities
from tracker.model.advisories import Advisory
from tracker.model.changes import Change
from tracker.model.releases import Release
from tracker.model.updates import SourceStatus
from tracker.publish.catalog import Catalog
from tracker.publish.formats import TITLE_WIDTH, URN, Item
from tracker.publish.links import Links
from tracker.publish.templating import render
from tracker.store import ledger
from tracker.store.database import Database
from tracker.util.text import plural, slug, unique

# A list has room for this many changes, and links to the rest.
ROOM = 12
_FEWEST_MINOR = 2


@dataclass
class Items:
    db: Database
    links: Links
    now: datetime
    _made: dict[tuple[str, str], list[Item]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._ledger_length = ledger.length(self.db)

    def of(self, feed: str, catalog: Catalog) -> list[Item]:
        """One package's items for any of the standard feeds but the weekly one."""
        if (feed, catalog.name) not in self._made:
            items: Iterator[Item]
            if feed == "releases":
                items = self._digests(catalog)
            elif feed == "security":
                items = map(self.advisory, catalog.advisories)
            else:
                items = self._breaking(catalog, only_silent=feed == "silent")
            self._made[feed, catalog.name] = [_with_digest(item, catalog) for item in items]
        return self._made[feed, catalog.name]

    def item(
        self,
        kind: str,
        keys: Sequence[str],
        date: datetime,
        title: str | Callable[[], str],
        link: str,
        tags: Sequence[str],
        **values: object,
    ) -> Item:
        """The first of `keys` makes the GUID, unless the item was announced under another of them."""
        guid, date = ledger.announce(self.db, [f"{URN}:{key}" for key in keys], date)
        html = partial(render, f"feed/{kind}.html", links=self.links, room=ROOM, **values)
        return Item(guid, date, title, link, unique(tags), html, kind, values)

    def _digests(self, catalog: Catalog) -> Iterator[Item]:
        for release, date in announced(catalog):
            keys = [release_key(release)]
            title = partial(_digest_title, release, catalog)
            link = self.links.main(release)
            yield self.item(
                "digest", keys, date, title, link, [catalog.name], release=release, catalog=catalog
            )

    def _breaking(self, catalog: Catalog, only_silent: bool) -> Iterator[Item]:
        """What only the wheels show makes one item for each release, with one GUID in both feeds."""

        def is_wanted(change: Change) -> bool:
            return change.kind == "breaking" and (change.group == "silent" or not only_silent)

        label = " [silent]" if only_silent else ":"
        for release in catalog.releases:
            items = []
            for change in filter(is_wanted, catalog.standalone(release.version)):
                if date := catalog.date(change):
                    items.append(self.change(catalog, change, date))
            yield from self._with_minor_joined(catalog, release, items) if only_silent else items
            found = list(filter(is_wanted, catalog.unnoted(release.version)))
            if found and release.date:
                yield self._unnoted(release, release.date, found, label)

    def _with_minor_joined(self, catalog: Catalog, release: Release, items: list[Item]) -> list[Item]:
        """The changes that have no line in the release's brief share an item, unless they had their own."""
        if len(items) < _FEWEST_MINOR or not release.date:
            return items
        key = f"minor:{release.package}:{slug(release.version)}"
        if not ledger.noted(self.db, key):
            leading = {line.change.id for line in catalog.brief(release.version).lines}
            unseen = ledger.since(self.db, self._ledger_length)
            dates = {
                i.guid: i.date for i in items if i.guid in unseen and i.about["change"].id not in leading
            }
            if len(dates) >= _FEWEST_MINOR:
                ledger.note(self.db, key, dates)
        shared = ledger.noted(self.db, key)
        lines = [Line((item.about["change"],), 0) for item in items if item.guid in shared]
        if not lines:
            return items
        title = f"{release.package} {release.version} [silent] {plural(len(lines), 'smaller change')}: "
        joined = self.item(
            "minor",
            [key],
            release.date,
            title + lines[0].change.title,
            f"{self.links.page(release)}#silent" if self.links.hosted else self.links.main(release),
            [release.package, "breaking", "silent"],
            release=release,
            lines=lines,
        )
        return [*(item for item in items if item.guid not in shared), joined]

    def _unnoted(self, release: Release, date: datetime, found: list[Change], label: str) -> Item:
        summary = brief.of(found)
        title = f"{release.package} {release.version}{label} "
        more = len(found) - summary.lines[0].size
        # The name and the values matter more than where they were found, which the text says.
        room = TITLE_WIDTH - len(title) - len(f" (+{more:,})") * bool(more)
        title += phrasing.within(summary.lines[0].changes[0], summary.lines[0].title, room)
        endings = (
            (f", and {more:,} more found by comparing the code", f" (+{more:,})")
            if more
            else (", found by comparing the code",)
        )
        title += next((ending for ending in endings if len(title + ending) <= TITLE_WIDTH), "")
        return self.item(
            "unnoted",
            [unnoted_key(release)],
            date,
            title,
            f"{self.links.page(release)}#unnoted",
            [release.package, "breaking", *(change.group for change in found)],
            release=release,
            lines=summary.lines + summary.rest,
            undocumented=all(change.undocumented for change in found),
        )

    def change(
        self, catalog: Catalog | None, change: Change, date: datetime, places: Sequence[str] = ()
    ) -> Item:
        """Without a catalog it is a change that only a check has made, and that so has no page."""
        ids = [change.id]
        link = change.url or f"{self.links.base}/"
        page = None
        if catalog:
            ids += catalog.aliases.get(change.id, ())
            link = self.links.main(change)
            page = self.links.page(change)
        keys = [f"change:{id_}" for id_ in ids]
        title = f"{change.package} {change.version} [{change.group}] {change.title}"
        tags = change.package, change.kind, change.group
        return self.item("change", keys, date, title, link, tags, change=change, places=places, page=page)

    def advisory(self, advisory: Advisory) -> Item:
        return self.item(
            "advisory",
            [f"flaw:{advisory.package}:{slug(id_)}" for id_ in (advisory.id, *advisory.aliases)],
            advisory.published or self.now,
            f"{advisory.package} [{advisory.severity}] {advisory.id}: {advisory.summary}",
            advisory.url,
            [advisory.package, "security", advisory.severity],
            advisory=advisory,
            fix=vulnerabilities.fixed_in(advisory),
        )

    def outage(self, key: str, title: str, statuses: Sequence[SourceStatus] = ()) -> Item:
        return self.item(
            "outage", [key], self.now, title, f"{self.links.base}/", ["outage"], statuses=statuses
        )


def _with_digest(item: Item, catalog: Catalog) -> Item:
    subject = item.about.get("release") or item.about.get("change")
    release = subject and catalog.release(subject.version)
    if release is None or not release.has_notes or release.version in catalog.backfilled:
        return item
    return replace(item, digest=f"{URN}:{release_key(release)}")


def release_key(release: Release) -> str:
    """The real digest is news when it comes, so a release without notes does not use up its GUID."""
    prefix = "release" if release.has_notes else "pending"
    return f"{prefix}:{release.package}:{slug(release.version)}"


def unnoted_key(release: Release) -> str:
    return f"unnoted:{release.package}:{slug(release.version)}"


def _digest_title(release: Release, catalog: Catalog) -> str:
    name = f"{release.package} {release.version}"
    caveat = ""
    if release.has_unread_notes:
        caveat = "notes unread"
    elif not release.has_notes:
        caveat = "no notes" if catalog.has_later_notes(release) else "notes pending"
    elif release.possibly_cut:
        caveat = "notes may be cut short"
    aside = caveat and f" ({caveat})"
    if headline := catalog.brief(release.version).headline(TITLE_WIDTH - len(f"{name}: {aside}")):
        return f"{name}: {headline}{aside}"
    if caveat:
        return f"{name}: {caveat}"
    return name


def announced(catalog: Catalog) -> Iterator[tuple[Release, datetime]]:
    """The releases with notes, and those without that a reader still needs to hear of."""
    has_any_notes = any(release.has_notes for release in catalog.releases)
    for release in catalog.releases:
        is_live = release.url or (release.is_on_index and not release.is_yanked)
        if not has_any_notes:
            is_pending = bool(catalog.standalone(release.version)) or (is_live and release is catalog.latest)
        else:
            is_pending = is_live and catalog.package.tags != "any" and not catalog.has_later_notes(release)
        is_told = release.has_notes or is_pending or (is_live and release.has_unread_notes)
        # While older notes are still being fetched, an item without them would come twice.
        if release.date and (is_told or (catalog.has_all_notes and catalog.unnoted(release.version))):
            yield release, release.date
