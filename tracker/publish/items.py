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
from tracker.publish.catalog import Catalog
from tracker.publish.formats import TITLE_WIDTH, URN, Item
from tracker.publish.links import Links
from tracker.publish.templating import render
from tracker.store import ledger
from tracker.store.database import Database
from tracker.util.text import shorten, slug

# A list has room for this many changes, and links to the rest.
ROOM = 12


@dataclass
class Items:
    db: Database
    links: Links
    now: datetime
    _made: dict[tuple[str, str], list[Item]] = field(default_factory=dict)

    def of(self, feed: str, catalog: Catalog) -> list[Item]:
        if (feed, catalog.name) not in self._made:
            make: dict[str, Callable[[Catalog], Iterator[Item]]] = {
                "releases": self._releases,
                "breaking": self._breaking,
                "silent": self._silent,
                "security": self._security,
            }
            self._made[feed, catalog.name] = [_with_digest(item, catalog) for item in make[feed](catalog)]
        return self._made[feed, catalog.name]

    def item(
        self,
        keys: Sequence[str],
        date: datetime,
        title: str | Callable[[], str],
        link: str,
        tags: Sequence[str],
        template: str,
        **values: object,
    ) -> Item:
        """The first of `keys` makes the GUID, unless the item was announced under another of them."""
        guid, date = ledger.announce(self.db, [f"{URN}:{key}" for key in keys], date)
        html = partial(render, f"feed/{template}.html", links=self.links, room=ROOM, **values)
        return Item(
            guid,
            date,
            title,
            link,
            tuple(dict.fromkeys(tags)),
            html,
            values,
        )

    def _releases(self, catalog: Catalog) -> Iterator[Item]:
        for release, date in announced(catalog):
            yield self.item(
                [release_key(release)],
                date,
                partial(_digest_title, release, catalog),
                self.links.main(release),
                [release.package],
                "digest",
                release=release,
                catalog=catalog,
            )

    def _breaking(self, catalog: Catalog) -> Iterator[Item]:
        for release in catalog.releases:
            for change in catalog.told(release.version):
                if change.kind == "breaking" and (date := catalog.date(change)):
                    yield self.change(catalog, change, date)
            found = [change for change in catalog.unnoted(release.version) if change.kind == "breaking"]
            if found and release.date:
                yield self._unnoted(release, release.date, found, ":")

    def _silent(self, catalog: Catalog) -> Iterator[Item]:
        """The items of `breaking` that are silent. A release's wheel item is cut down to its silent part."""
        told = (item for item in self.of("breaking", catalog) if "silent" in item.tags)
        bundles = {}
        for release in catalog.releases:
            found = [change for change in catalog.unnoted(release.version) if change.group == "silent"]
            if found and release.date:
                item = self._unnoted(release, release.date, found, " [silent]")
                bundles[item.guid] = item
        return (bundles.get(item.guid, item) for item in told)

    def _unnoted(self, release: Release, date: datetime, found: list[Change], label: str) -> Item:
        summary = brief.of(found)
        opening, more = f"{release.package} {release.version}{label} ", len(found) - summary.lines[0].size
        ending = f", and {more:,} more found in the wheels" if more else ", as the wheels show"
        title = opening + shorten(summary.lines[0].title, TITLE_WIDTH - len(opening + ending)) + ending
        return self.item(
            [unnoted_key(release)],
            date,
            title,
            f"{self.links.page(release)}#unnoted",
            [release.package, "breaking", *(change.group for change in found)],
            "unnoted",
            release=release,
            lines=[*summary.lines, *summary.rest],
            undocumented=all(change.undocumented for change in found),
        )

    def change(self, catalog: Catalog, change: Change, date: datetime, places: Sequence[str] = ()) -> Item:
        ids = (change.id, *catalog.aliases.get(change.id, ()))
        return self._change(change, ids, date, self.links.main(change), places, self.links.page(change))

    def unstored(self, change: Change, places: Sequence[str]) -> Item:
        """For a change that only a check has made, and that so has no page."""
        return self._change(change, [change.id], self.now, change.url or f"{self.links.base}/", places, None)

    def _change(
        self,
        change: Change,
        ids: Sequence[str],
        date: datetime,
        link: str,
        places: Sequence[str],
        page: str | None,
    ) -> Item:
        title = f"{change.package} {change.version} [{change.group}] {change.title}"
        keys, tags = [f"change:{id_}" for id_ in ids], (change.package, change.kind, change.group)
        return self.item(keys, date, title, link, tags, "change", change=change, places=places, page=page)

    def _security(self, catalog: Catalog) -> Iterator[Item]:
        return map(self.advisory, catalog.advisories)

    def advisory(self, advisory: Advisory) -> Item:
        return self.item(
            [f"flaw:{advisory.package}:{slug(id_)}" for id_ in (advisory.id, *advisory.aliases)],
            advisory.published or self.now,
            f"{advisory.package} [{advisory.severity}] {advisory.id}: {advisory.summary}",
            advisory.url,
            [advisory.package, "security", advisory.severity],
            "advisory",
            advisory=advisory,
            fix=vulnerabilities.fixed_in(advisory),
        )


def _with_digest(item: Item, catalog: Catalog) -> Item:
    subject = item.about.get("release") or item.about.get("change")
    release = catalog.release(subject.version) if subject else None
    if release is None or not release.has_notes or release.version in catalog.backfilled:
        return item
    return replace(item, digest=f"{URN}:{release_key(release)}")


def release_key(release: Release) -> str:
    """The real digest is news when it comes, so a release without notes does not use up its GUID."""
    return f"{'release' if release.has_notes else 'pending'}:{release.package}:{slug(release.version)}"


def unnoted_key(release: Release) -> str:
    return f"unnoted:{release.package}:{slug(release.version)}"


def _digest_title(release: Release, catalog: Catalog) -> str:
    name = f"{release.package} {release.version}"
    caveat = "notes may be cut short" if release.possibly_cut else ""
    if release.has_unread_notes:
        caveat = "notes unread"
    elif not release.has_notes:
        caveat = "notes pending"
    aside = caveat and f" ({caveat})"
    if headline := catalog.brief(release.version).headline(TITLE_WIDTH - len(f"{name}: {aside}")):
        return f"{name}: {headline}{aside}"
    return f"{name}: {caveat}" if caveat else name


def announced(catalog: Catalog) -> Iterator[tuple[Release, datetime]]:
    """The releases with notes, and those without that a reader still needs to hear of."""
    noted = next((release.version for release in catalog.releases if release.has_notes), None)
    for release in catalog.releases:
        live = release.url or (
            release.listing and not release.listing.from_baseline and not release.listing.yanked
        )
        if noted:
            pending = live and versions.within(release.version, noted, None) and catalog.package.tags != "any"
        else:
            pending = bool(catalog.told(release.version)) or (live and release is catalog.latest)
        if release.date and (release.has_notes or pending or (live and release.has_unread_notes)):
            yield release, release.date
