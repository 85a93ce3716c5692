import shutil

import pytest
from conftest import NOTES, SOURCES

BOTH = SOURCES + "  gadget: {github: acme/gadget}\nwatches:\n  team: {}\n"


def add_gadget(world, services, old_releases, keeps_site=True):
    services.release("v2.0.0", NOTES)
    world.configure(SOURCES + "watches:\n  team: {}\n")
    world.run()
    for minor in range(old_releases):
        services.release(f"v1.{minor}", NOTES, f"2025-{minor + 1:02}-01T00:00:00Z", repo="acme/gadget")
    services.release("v9.0", NOTES, "2026-03-03T00:00:00Z", repo="acme/gadget")
    if not keeps_site:
        shutil.rmtree(world.data / "site")
    world.configure(BOTH)
    world.run()


def gadgets(world, feed):
    return {entry.title.split()[1].rstrip(":") for entry in world.feed(feed) if "gadget" in entry.id}


@pytest.mark.parametrize("keeps_site", [True, False])
def test_a_new_source_does_not_flood_a_feed_that_is_read(world, services, keeps_site):
    add_gadget(world, services, 12, keeps_site)
    services.release("v9.1", NOTES, "2026-03-05T00:00:00Z", repo="acme/gadget")
    world.run(days_later=2)
    for feed in ("releases", "breaking", "silent", "watches/team"):
        assert gadgets(world, feed) == {"9.0.0", "9.1.0"}
    assert len(gadgets(world, "gadget/releases")) == 14


def test_a_few_old_items_are_no_flood(world, services):
    add_gadget(world, services, 1)
    assert gadgets(world, "releases") == {"1.0.0", "9.0.0"}


def test_releases_that_were_missed_are_news_whatever_their_dates(world, services):
    services.release("v1.0.0", NOTES, "2025-12-01T00:00:00Z")
    services.release("v1.0.0", NOTES, repo="acme/gadget")
    world.configure(BOTH)
    world.run()
    for minor in range(1, 9):
        services.release(f"v1.{minor}.0", NOTES, f"2026-01-{minor:02}T00:00:00Z")
    world.configure(BOTH.replace("acme/gadget}", "acme/gadget, stats: false}"))
    world.run()
    assert (len(world.feed("releases")), len(world.feed("silent"))) == (10, 10)
