"""The feeds and the site, as static files."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path

import tracker
from tracker.config.settings import Settings
from tracker.publish import feeds, outages, spelling, weekly
from tracker.publish.catalog import Catalog
from tracker.publish.delivery import outbox
from tracker.publish.floods import Gate
from tracker.publish.items import Items
from tracker.publish.links import Links
from tracker.publish.output import Output
from tracker.publish.site import Site
from tracker.publish.site.health import Health
from tracker.publish.site.releases import ReleasePages
from tracker.publish.watches import Checked
from tracker.store import database, sources
from tracker.store.database import Database
from tracker.util.fingerprint import code_version
from tracker.util.parallel import Helpers
from tracker.util.text import digest


def publish(
    db: Database,
    settings: Settings,
    now: datetime,
    watched: Mapping[str, Checked],
    warn: Callable[[str], None],
) -> int:
    """Returns how many files changed. The caller holds the write lock, and has checked the watched code."""
    config, links = settings.config, Links.of(settings)
    catalogs = [Catalog(db, name, package) for name, package in config.packages.items()]
    by_name = sorted(catalogs, key=lambda catalog: catalog.name)
    statuses = sources.statuses(db, {name: package.sources for name, package in config.packages.items()})
    out = outages.current(statuses, now, config.stale_after)
    tried = [(status.package, status.source) for status in statuses if status.last_attempt]
    gate = Gate(db, settings.site_dir, digest(code_version(tracker), config.packages, tried), now)
    output, site = Output(db, settings.site_dir), Site(links)
    maker = feeds.Feeds(Items(db, links, now), out, gate, warn)
    common = digest(links, code_version(tracker, Path(__file__).parent))
    news, facts, health = {}, {}, {}
    for catalog in _with_pages(output, site, catalogs, common, settings.database):
        name = catalog.name
        own = [status for status in statuses if status.package == name]
        changes, flaws, figures = (
            database.stamp(db, name, subject) for subject in ("changes", "advisories", "stats")
        )
        failing = [(s.source, s.trusted_until) for s in out if s in own]
        # The channels count, since they get their news only from feeds that are built.
        news[name] = digest(common, changes, flaws, weekly.monday(now), failing, config.notify)
        health[name] = Health.of(catalog.package, own, now, config.stale_after)
        facts[name] = digest(common, changes, flaws, health[name])
        output.group(f"lists/{name}", digest(common, changes), partial(site.lists, catalog))
        output.group(
            f"overview/{name}", digest(facts[name], figures), partial(site.overview, catalog, health[name])
        )
        output.group(f"feeds/{name}", news[name], partial(maker.standard, [catalog], f"feeds/{name}", name))
    output.group("feeds", digest(news), partial(maker.standard, by_name, "feeds", config.site.title))
    for name, watch in config.watches.items():
        for doubt in spelling.warnings(config, by_name, watch):
            warn(f"watch {name}: {doubt}")
        # Code may have changed, whatever the database says.
        inputs = None if watch.path else digest(news)
        output.group(f"watch/{name}", inputs, partial(maker.watch, by_name, name, watch, watched.get(name)))
    output.group("fixed", common, lambda: site.fixed() | feeds.opml(config, links.base))
    output.group("front", digest(facts), partial(site.front, catalogs, health))
    # Before the groups count as built: after a kill, they are built again, and their news is still found.
    is_whole = not any(name.startswith(("feeds", "watch/")) for name in output.failed)
    outbox.fill(db, settings, maker.built, is_whole, now, warn)
    for name, message in output.failed.items():
        warn(f"the site's {name} could not be built, and stays as it was: {message}")
    output.finish()
    gate.close()
    return output.written


def _with_pages(
    output: Output, site: Site, catalogs: list[Catalog], common: str, path: Path
) -> Iterator[Catalog]:
    """Yields each once its releases' pages are written, since feeds link to them. Helpers go on meanwhile."""
    with Helpers() as helpers:
        pages = [ReleasePages(site, catalog, common) for catalog in catalogs]
        for some in pages:
            some.start(output, helpers, path)
        for some in pages:
            output.group(f"releases/{some.catalog.name}", some.inputs, some.files)
            yield some.catalog
