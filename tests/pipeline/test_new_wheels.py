"""Wheels are compared unasked where that is cheap, and only a package that insists fails for lack of them."""

import random

import pytest
from conftest import SOURCES
from wheels import build

from tracker.util import limits

GONE = "SELECT version, title FROM changes WHERE evidence LIKE '%wheel%' ORDER BY 1"


def upload(services, number, served=True, platform="any", **files):
    code = "".join(f"def f{n}(): pass\n" for n in range(number, 4))
    content = build("widget", f"{number}.0.0", {"widget/__init__.py": code, **files})
    services.upload(f"widget-{number}.0.0-py3-none-{platform}.whl", content if served else None)
    services.release(f"v{number}.0.0", "- Tidy")


def status(world):
    return next(one for one in world.workspace.status() if one.source == "wheels")


@pytest.mark.parametrize(
    ("setting", "found"), [("", 1), ("    inspect: true\n", 1), ("    inspect: false\n", 0)]
)
def test_the_newest_pair_is_compared_unless_that_is_turned_off(world, services, setting, found):
    for number in (1, 2, 3):
        upload(services, number)
    world.configure(SOURCES + setting)
    assert world.run().failed == {}
    assert world.sql(GONE) == [("3.0.0", "`widget.f2` is gone")] * found


@pytest.mark.parametrize("insists", [False, True])
@pytest.mark.parametrize(
    ("second", "why"), [({"served": False}, "404"), ({"platform": "win_amd64"}, "the same platform")]
)
def test_wheels_that_cannot_be_had(world, services, insists, second, why):
    upload(services, 1, platform="win32" if "platform" in second else "any")
    upload(services, 2, **second)
    world.configure(SOURCES + "    inspect: true\n" * insists)
    for days in (0, 5):
        outcome = world.run(days_later=days)
        assert (bool(outcome.failed), outcome.unfinished) == (insists, {})
    assert why in (status(world).error if insists else status(world).note)
    assert any("no fresh data" in entry.title for entry in world.feed("breaking")) is insists


def test_a_large_wheel_from_a_host_without_ranges_is_tried_once(world, services, monkeypatch):
    monkeypatch.setattr(limits, "UNASKED_WHEEL_BYTES", 100_000)
    services.ranges = False
    upload(services, 1, bulk=random.Random(0).randbytes(200_000))
    upload(services, 2)
    for _ in range(2):
        assert world.run().failed == {}
        assert "larger than the limit" in status(world).note
    assert len(services.paths("/files/")) == 1
    upload(services, 3)
    world.run()
    world.run()
    assert (world.sql(GONE), status(world).note) == ([("3.0.0", "`widget.f2` is gone")], None)


def test_a_package_that_had_subscribers_starts_with_its_next_release(world, services):
    upload(services, 1)
    upload(services, 2)
    world.configure(SOURCES + "    inspect: false\n")
    world.run()
    world.configure(SOURCES)
    world.run()
    assert world.sql(GONE) == []
    upload(services, 3)
    world.run()
    assert world.sql(GONE) == [("3.0.0", "`widget.f2` is gone")]
