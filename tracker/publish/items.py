"""The items of the feeds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from tracker import brief
from tracker.evidence import vulnerabilities
from tracker.model import versions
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
from tracker.util.text import shorten, slug, unique

# A list has room for this many changes, and links to the rest.
ROOM = 12


@dataclass
class Items:
    db: Database
    links: Links
    now: datetime
    _made: dict[tuple[str, str], list[Item]] = field(default_factory=dict)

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
            for change in filter(is_wanted, catalog.standalone(release.version)):
                if date := catalog.date(change):
                    yield self.change(catalog, change, date)
            found = list(filter(is_wanted, catalog.unnoted(release.version)))
            if found and release.date:
                yield self._unnoted(release, release.date, found, label)

    def _unnoted(self, release: Release, date: datetime, found: list[Change], label: str) -> Item:
        summary = brief.of(found)
        opening = f"{release.package} {release.version}{label} "
        ending = ", as the wheels show"
        if more := len(found) - summary.lines[0].size:
            ending = f", and {more:,} more found in the wheels"
        return self.item(
            "unnoted",
            [unnoted_key(release)],
            date,
            opening + shorten(summary.lines[0].title, TITLE_WIDTH - len(opening + ending)) + ending,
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
        caveat = "notes pending"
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
    last_with_notes = next((release.version for release in catalog.releases if release.has_notes), None)
    for release in catalog.releases:
        is_live = release.url or (release.is_on_index and not release.is_yanked)
        if last_with_notes:
            is_newer = catalog.package.tags != "any" and versions.within(
                release.version, last_with_notes, None
            )
            is_pending = is_live and is_newer
        else:
            is_pending = bool(catalog.standalone(release.version)) or (is_live and release is catalog.latest)
        if release.date and (release.has_notes or is_pending or (is_live and release.has_unread_notes)):
            yield release, release.date
