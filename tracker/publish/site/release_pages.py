"""The pages of the releases. They take most of the time of publishing, so helpers may render them."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tracker.publish.catalog import Catalog, Weights
from tracker.publish.output import Files, Output
from tracker.publish.site import SiteBuilder
from tracker.store import changes, database
from tracker.util import progress
from tracker.util.parallel import Helpers

_Job = Callable[[], tuple[Files, Weights]]


def write(output: Output, site: SiteBuilder, catalogs: list[Catalog], db_path: Path) -> Iterator[Catalog]:
    """Yields each catalog once its pages are written, since feeds link to them. Helpers go on meanwhile."""
    sizes = {}
    for catalog in catalogs:
        if output.is_current(f"releases/{catalog.name}", catalog.stamp()):
            catalog.weights = json.loads(database.get(catalog.db, f"pages/{catalog.name}") or "{}")
        else:
            sizes[catalog.name] = changes.count(catalog.db, catalog.name)
    with Helpers() as helpers:
        jobs = helpers.start_each(partial(_render_in_helper, site, db_path), sizes)
        for catalog in progress.counting("Publishing", catalogs):
            job = jobs.pop(catalog.name, partial(_render, site, catalog))
            output.group(f"releases/{catalog.name}", catalog.stamp(), partial(_collect, catalog, job))
            yield catalog


def _render(site: SiteBuilder, catalog: Catalog) -> tuple[Files, Weights]:
    return site.releases(catalog), catalog.weights


def _render_in_helper(site: SiteBuilder, db_path: Path, name: str) -> tuple[Files, Weights]:
    with database.connect(db_path) as db:
        return _render(site, Catalog(db, name, site.links.config.packages[name]))


def _collect(catalog: Catalog, job: _Job) -> Files:
    """Stores the weights, since the feeds of all packages need them again when any one package changes."""
    pages, catalog.weights = job()
    database.put(catalog.db, f"pages/{catalog.name}", json.dumps(catalog.weights))
    return pages
