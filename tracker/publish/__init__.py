"""The feeds and the site, as static files."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

import tracker
from tracker.config.settings import Settings
from tracker.model.projects import ProjectStatus
from tracker.publish import feeds, outages, spelling, weekly
from tracker.publish.catalog import Catalog
from tracker.publish.delivery import outbox
from tracker.publish.floods import FloodGuard
from tracker.publish.items import Items
from tracker.publish.links import Links
from tracker.publish.output import Output
from tracker.publish.site import SiteBuilder, release_pages, scripts
from tracker.publish.site.health import Health
from tracker.publish.watches import Checked
from tracker.store import sources
from tracker.store.database import Database
from tracker.util import progress
from tracker.util.fingerprint import code_version
from tracker.util.text import digest


def publish(
    db: Database,
    settings: Settings,
    now: datetime,
    watched: Mapping[str, Checked],
    projects: Sequence[ProjectStatus],
    warn: Callable[[str], None],
) -> int:
    """Returns how many files changed. The caller holds the write lock, and has checked the watched code."""
    config = settings.config
    links = Links.of(settings)
    catalogs = [Catalog(db, name, package) for name, package in config.packages.items()]
    by_name = sorted(catalogs, key=lambda catalog: catalog.name)
    statuses = sources.statuses(db, {name: package.sources for name, package in config.packages.items()})
    down = outages.current(statuses, now, config.stale_after)
    tried = [(status.package, status.source) for status in statuses if status.last_attempt]
    guard = FloodGuard(db, settings.site_dir, digest(code_version(tracker), config.packages, tried), now)
    feed_builder = feeds.FeedBuilder(Items(db, links, now), down, guard, warn)
    site = SiteBuilder(links)
    # `links` holds the settings. The channels must count, since their news comes from feeds that are built.
    output = Output(db, settings.site_dir, digest(links, code_version(tracker, Path(__file__).parent)))
    feed_inputs, page_inputs, health = {}, {}, {}
    for catalog in release_pages.write(output, site, catalogs, settings.database):
        name = catalog.name
        own = [status for status in statuses if status.package == name]
        health[name] = Health.of(catalog.package, own, now, config.stale_after)
        stamps = catalog.stamp(), catalog.stamp("advisories")
        failing = [(status.source, status.trusted_until) for status in down if status in own]
        feed_inputs[name] = stamps, weekly.monday(now), failing, catalog.has_all_notes
        page_inputs[name] = stamps, health[name]
        overview_inputs = page_inputs[name], catalog.stamp("stats")
        output.group(f"lists/{name}", stamps, partial(scripts.of_package, catalog))
        output.group(f"overview/{name}", overview_inputs, partial(site.overview, catalog, health[name]))
        build = partial(feed_builder.standard, [catalog], f"feeds/{name}", name)
        output.group(f"feeds/{name}", feed_inputs[name], build)
    progress.report("Publishing the feeds of all packages")
    output.group("feeds", feed_inputs, partial(feed_builder.standard, by_name, "feeds", config.site.title))
    for name, watch in config.watches.items():
        for doubt in spelling.warnings(config, by_name, watch):
            warn(f"watch {name}: {doubt}")
        # Code may have changed, whatever the database says.
        inputs = None if watch.path else feed_inputs
        build = partial(feed_builder.watch, by_name, name, watch, watched.get(name))
        output.group(f"watch/{name}", inputs, build)
    if projects:
        output.group("projects", None, partial(site.projects, projects))
    output.group("fixed", (), lambda: site.static() | feeds.opml(config, links.base))
    output.group("front", page_inputs, partial(site.front, catalogs, health))
    # Before the groups count as built: after a kill, they are built again, and their news is still found.
    has_all_feeds = not any(name.startswith(("feeds", "watch/")) for name in output.failed)
    outbox.fill(db, settings, feed_builder.built, has_all_feeds, now, warn)
    for name, message in output.failed.items():
        warn(f"the site's {name} could not be built, and stays as it was: {message}")
    output.finish()
    guard.close()
    return output.written
