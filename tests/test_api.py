"""The Python API."""

from typing import get_args

import pytest
from conftest import NOTES, SOURCES
from pydantic import BaseModel

import tracker
from tracker import Tracker, TrackerError


def test_sync_and_publish_tell_what_went_wrong(world, services):
    services.release("v2.0.0", NOTES)
    world.configure(SOURCES + "  gone:\n    github: acme/gone\nwatches:\n  team: {path: moved}\n")
    assert Tracker().sync("widget") == {}
    assert "gone releases" in [source for sources in Tracker().sync().values() for source in sources]
    (warning,) = Tracker().publish()
    assert "watch team" in warning and "moved" in warning
    outage, *changes = world.feed("breaking")
    assert ("no fresh data on gone" in outage.title, len(changes)) == (True, 3)


def test_a_mistyped_level_is_refused(world):
    world.write("app/a.py", "")
    report = Tracker(offline=True).check("app", from_="widget==1.0")
    with pytest.raises(TrackerError, match="Did you mean 'breaks'"):
        report.exit_status("break")


def records(annotation, around=()):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        inner = [field.annotation for field in annotation.model_fields.values()]
    else:
        inner = get_args(annotation)
    for one in inner:
        if one not in around:
            yield from records(one, (*around, annotation))


def test_every_record_that_it_returns_is_exported():
    reachable = {*records(tracker.Report), *records(tracker.ChangeList)}
    assert len(reachable) > 10
    assert {getattr(tracker, record.__name__) for record in reachable} == reachable
