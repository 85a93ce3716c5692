"""The site's pages. Each module here works out what one of them shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.config.feeds import FEEDS
from tracker.model.projects import ProjectStatus
from tracker.publish.catalog import Catalog
from tracker.publish.links import Links, release_path
from tracker.publish.output import Files
from tracker.publish.site import front, overview, scripts
from tracker.publish.site.health import Health
from tracker.publish.site.origins import Origins
from tracker.publish.templating import render

_STATIC = Path(__file__).parent.with_name("static")


@dataclass(frozen=True)
class SiteBuilder:
    links: Links

    def _page(self, path: str, template: str, package: str | None = None, **values: object) -> Files:
        values |= {"root": "../" * path.count("/"), "links": self.links, "config": self.links.config}
        return {path: render(f"site/{template}.html", package=package, FEEDS=FEEDS, **values).encode()}

    def static(self) -> Files:
        return {f"static/{file.name}": file.read_bytes() for file in sorted(_STATIC.iterdir())}

    def front(self, catalogs: Sequence[Catalog], health: Mapping[str, Health]) -> Files:
        """The pages that cover all packages."""
        views = [overview.Overview(catalog) for catalog in catalogs]
        return (
            self._page("index.html", "front", views=views, health=health, news=front.news(catalogs))
            | self._page("upgrade.html", "upgrade", health=health)
            | self._page("search.html", "search", health=health)
            | self._page("symbol.html", "symbol", health=health)
            | {"packages/advisories.js": scripts.advisories(catalogs)}
        )

    def projects(self, statuses: Sequence[ProjectStatus]) -> Files:
        from tracker.check.formats import projects, wording

        packages = projects.columns(statuses, self.links.config.packages)
        rows = [(status, projects.others(status, packages)) for status in projects.worst_first(statuses)]
        return self._page(
            "projects.html",
            "projects",
            rows=rows,
            packages=packages,
            summary=projects.summary(statuses),
            version_of=wording.version,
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

    def releases(self, catalog: Catalog) -> Files:
        files: Files = {}
        origins = Origins(catalog)
        neighbours = [None, *catalog.releases, None]
        for position, release in enumerate(catalog.releases):
            files |= self._page(
                release_path(catalog.name, release.version),
                "release",
                catalog.name,
                catalog=catalog,
                origins=origins,
                release=release,
                newer=neighbours[position],
                older=neighbours[position + 2],
            )
        return files
