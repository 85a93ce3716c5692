"""The items of the feeds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from tracker.model import Change, Release, tally
from tracker.publish.catalog import Catalog
from tracker.publish.formats import URN, Item
from tracker.publish.links import Links
from tracker.publish.templating import render
from tracker.store import ledger
from tracker.store.database import Database
from tracker.text import slug

# A digest has room for this many changes, and links to the rest.
ROOM = 20


@dataclass
class Items:
    db: Database
    links: Links
    _made: dict[tuple[str, str], list[Item]] = field(default_factory=dict)

    def of(self, feed: str, catalog: Catalog) -> list[Item]:
        if feed == "silent":
            return [item for item in self.of("breaking", catalog) if "silent" in item.tags]
        if (feed, catalog.name) not in self._made:
            make = {"releases": self._releases, "breaking": self._breaking}[feed]
            self._made[feed, catalog.name] = make(catalog)
        return self._made[feed, catalog.name]

    def item(
        self,
        keys: Sequence[str],
        date: datetime,
        title: str,
        link: str,
        tags: tuple[str, ...],
        template: str,
        **values: object,
    ) -> Item:
        guid, date = ledger.announce(self.db, [f"{URN}:{key}" for key in keys], date)
        return Item(
            guid,
            date,
            title.replace("`", ""),
            link,
            tags,
            partial(render, f"feed/{template}.html", links=self.links, **values),
        )

    def _releases(self, catalog: Catalog) -> list[Item]:
        return [self._digest(catalog, r, r.date) for r in catalog.releases if r.date and r.has_notes]

    def _digest(self, catalog: Catalog, release: Release, date: datetime) -> Item:
        notable = catalog.notable[release.version]
        name = f"{release.package} {release.version}"
        summary = tally(notable) or ("notes may be cut short" if release.possibly_cut else "")
        return self.item(
            [f"release:{release.package}:{slug(release.version)}"],
            date,
            f"{name}: {summary}" if summary else name,
            self.links.main(release),
            (release.package,),
            "digest",
            release=release,
            changes=notable,
            room=ROOM,
            catalog=catalog,
        )

    def _breaking(self, catalog: Catalog) -> list[Item]:
        return [
            self.change(change, date)
            for release in catalog.releases
            for change in catalog.notable[release.version]
            if change.kind == "breaking" and (date := catalog.added.get(change.id) or release.date)
        ]

    def change(self, change: Change, date: datetime) -> Item:
        title = f"{change.package} {change.version} [{change.group}] {change.title}"
        tags = tuple(dict.fromkeys((change.package, change.kind, change.group)))
        return self.item(
            [f"change:{change.id}"], date, title, self.links.main(change), tags, "change", change=change
        )
