"""The site's pages. Each module here works out what one of them shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.config.feeds import FEEDS
from tracker.publish.catalog import Catalog
from tracker.publish.links import Links, release_path
from tracker.publish.output import Files
from tracker.publish.site import front, overview, scripts
from tracker.publish.site.health import Health
from tracker.publish.site.origins import Origins
from tracker.publish.templating import render

_STATIC = Path(__file__).parent.with_name("static")


@dataclass(frozen=True)
class Site:
    links: Links

    def _page(self, path: str, template: str, package: str | None = None, **values: object) -> Files:
        shared = {
            "root": "../" * path.count("/"),
            "links": self.links,
            "config": self.links.config,
            "FEEDS": FEEDS,
        }
        return {path: render(f"site/{template}.html", package=package, **shared, **values).encode()}

    def fixed(self) -> Files:
        return {f"static/{file.name}": file.read_bytes() for file in sorted(_STATIC.iterdir())}

    def front(self, catalogs: Sequence[Catalog], health: Mapping[str, Health]) -> Files:
        """The pages that cover all packages."""
        values = {
            "rows": [front.Row(catalog, health[catalog.name]) for catalog in catalogs],
            "news": front.news(catalogs),
            "baseline": next((catalog.baseline for catalog in catalogs if catalog.baseline), None),
        }
        return (
            self._page("index.html", "front", None, **values)
            | self._page("upgrade.html", "upgrade", health=health)
            | self._page("search.html", "search", health=health)
            | {"packages/advisories.js": scripts.advisories(catalogs)}
        )

    def overview(self, catalog: Catalog, health: Health) -> Files:
        return self._page(
            f"packages/{catalog.name}/index.html",
            "package",
            catalog.name,
            catalog=catalog,
            health=health,
            view=overview.Overview(catalog),
            origins=Origins(catalog),
        )

    def release(self, catalog: Catalog, origins: Origins, place: int) -> bytes:
        """`place` counts from the newest."""
        newer, release, older = [None, *catalog.releases, None][place : place + 3]
        assert release
        (page,) = self._page(
            release_path(catalog.name, release.version),
            "release",
            catalog.name,
            catalog=catalog,
            origins=origins,
            release=release,
            newer=newer,
            older=older,
            others=catalog.others(release.version),
            edited=catalog.edits.get(release.version, []),
        ).values()
        return page

    def lists(self, catalog: Catalog) -> Files:
        """What the pages for upgrades and for search load."""
        entries = [
            scripts.entries_of(release, catalog.others(release.version)) for release in catalog.releases
        ]
        return {
            f"packages/{catalog.name}/changes.js": scripts.notable(catalog, Origins(catalog)),
            f"packages/{catalog.name}/entries.js": scripts.entries(catalog, entries),
        }
