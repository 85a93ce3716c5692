"""The feeds and the site, as static files."""

from datetime import datetime
from functools import partial

from tracker.publish import feeds
from tracker.publish.catalog import Catalog
from tracker.publish.items import Items
from tracker.publish.links import Links
from tracker.publish.output import Output
from tracker.settings import Settings
from tracker.store import database
from tracker.store.database import Database
from tracker.text import code_version, digest


def publish(db: Database, settings: Settings, now: datetime) -> int:
    """Returns how many files changed. The caller holds the write lock."""
    config, links = settings.config, Links.of(settings)
    catalogs = [Catalog(db, name, package) for name, package in sorted(config.packages.items())]
    items, output = Items(db, links), Output(db, settings.site_dir)
    common = digest(links, code_version("publish"))
    stamps = {catalog.name: digest(common, database.stamp(db, catalog.name)) for catalog in catalogs}
    for catalog in catalogs:
        folder = f"feeds/{catalog.name}"
        output.group(
            folder, stamps[catalog.name], partial(feeds.build, items, [catalog], folder, catalog.name)
        )
    output.group("feeds", digest(stamps), partial(feeds.build, items, catalogs, "feeds", config.site.title))
    output.finish()
    return output.written
