import os
import threading
import time

import pytest
from conftest import NOTES
from running import get, serving, until

from tracker.config import tracked as config
from tracker.serve import schedule, server


def test_serve_picks_up_a_new_release(world, services):
    services.release("v1.0.0", "- Tidy")
    with serving(world) as (_, port):
        until(lambda: b"widget 1.0.0" in get(port, "/feeds/releases.xml")[2])
        services.release("v2.0.0", NOTES)
        until(lambda: b"widget.squash" in get(port, "/feeds/silent.xml")[2])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_sigterm_stops_it_even_during_a_request(world, services):
    services.faults["releases"] = lambda _: services.closing.wait()
    with serving(world) as (process, _):
        until(lambda: services.paths("releases"))
        process.terminate()
        assert process.wait(20) == 0


def test_runs_never_overlap_and_missed_ones_are_made_up_once():
    stop, events = threading.Event(), []

    def slow():
        events.append("start")
        time.sleep(0.15)
        events.append("end")
        if len(events) == 6:
            stop.set()

    schedule.run(slow, config.Schedule(every="0.01s"), stop)
    assert events == ["start", "end"] * 3


def test_it_serves_the_site_and_only_the_site(world):
    world.run()
    with server.serving(world.data / "site", "127.0.0.1", 0) as port:
        status, headers, _ = get(port, "/feeds/releases.atom")
        assert (status, headers["Content-Type"]) == (200, "application/atom+xml; charset=utf-8")
        assert get(port, "/feeds/releases.atom", If_None_Match=headers["ETag"])[0] == 304
        assert get(port, "/feeds/releases.atom", If_Modified_Since=headers["Last-Modified"])[0] == 304
        for path in (
            "/../tracker.db",
            "/%2e%2e/tracker.db",
            "/tracker.db",
            "/feeds/",
            "/%00",
            f"/{world.data}/tracker.db",
        ):
            assert get(port, path)[0] == 404
