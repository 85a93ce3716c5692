"""After any fault the database is sound, every feed parses, and the next run ends as it would have."""

import gzip
import os
import random
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from xml.etree import ElementTree

import forked
import pytest
from conftest import NOTES
from osv_records import START, record

from tracker.store import database
from tracker.util import limits

VIEWS = ("changes", "releases", "advisories", "revisions")
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and resource limits")


def state(world):
    feeds = {name: content for name, content in world.site().items() if "/feeds/" in name}
    return feeds, {
        view: sorted(
            world.sql(f"SELECT * FROM {view}".replace("* FROM revisions", "version, body FROM revisions")),
            key=str,
        )
        for view in VIEWS
    }


def assert_sound(world):
    if (world.data / "tracker.db").exists():
        assert world.sql("PRAGMA integrity_check") == [("ok",)]
    for name, content in world.site().items():
        if name.endswith((".xml", ".atom")):
            assert ElementTree.fromstring(content) is not None


def stock(services, releases, notes):
    """Three pages of releases, and several of advisories."""
    services.page_size = (releases + 2) // 3
    for n in range(releases):
        services.release(f"v1.{n}.0", notes, f"2026-01-{n + 10}T00:00:00Z")
        services.advisories["widget"].append(record(f"CVE-{n}", START))


@pytest.fixture
def stocked(world, services):
    stock(services, 3, NOTES)
    return world


@pytest.fixture
def laden(world, services):
    """Enough for a run to be interrupted halfway, on the clock that a run in another process has."""
    stock(services, 10, NOTES * 3)
    world.now = datetime.now(UTC)
    return world


def recover(world):
    assert world.run().failed == {}


def undisturbed(world):
    world.run()
    expected = state(world)
    shutil.rmtree(world.data)
    return expected


def cut(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n[{")
    handler.close_connection = True


def trickle(opening):
    def fault(handler):
        handler.wfile.write(opening)
        while not handler.server.closing.wait(0.05):
            handler.wfile.write(b"a")

    return fault


def loop(handler):
    if handler.command == "POST":
        handler.reply(200, {"next_page_token": "0"})
    else:
        handler.reply(
            200, [], Link=f'<{handler.server.url}/repositories/acme/widget/releases?page=2>; rel="next"'
        )


BOMB = gzip.compress(bytes(limits.REPLY_BYTES + 1), 1)
FAULTS = {
    "403": (lambda h: h.reply(403, {"message": "Forbidden"}), "403"),
    "403 secondary": (
        lambda h: h.reply(403, {"message": "You have exceeded a secondary rate limit"}),
        "rate limit",
    ),
    "403 with reset": (
        lambda h: h.reply(403, {}, x_ratelimit_remaining=0, x_ratelimit_reset=1800000000),
        "resets at",
    ),
    "429": (lambda h: h.reply(429), "rate limit"),
    "429 with a long wait": (lambda h: h.reply(429, Retry_After=3600), "3600 s"),
    "502 in HTML": (lambda h: h.reply(502, b"<h1>Bad</h1>", Content_Type="text/html"), "502"),
    "cut": (cut, "broke off"),
    "cut gzip": (lambda h: h.reply(200, gzip.compress(b"[]")[:-4], Content_Encoding="gzip"), "broke off"),
    "trickled body": (trickle(b"HTTP/1.1 200 OK\r\n\r\n"), "limit of 1 s"),
    "trickled headers": (trickle(b"HTTP/1.1 200 OK\r\nX-Slow: "), "limit of 1 s"),
    "not JSON": (lambda h: h.reply(200, b"{oops"), "JSON"),
    "wrong JSON": (lambda h: h.reply(200, {"tag_name": 5}), "unexpected JSON"),
    "paging loop": (loop, "loop"),
    "redirect loop": (lambda h: h.reply(302, Location=h.path), "redirects"),
    "redirect off the web": (lambda h: h.reply(302, Location="file:///tracker.db"), "not the web"),
    "next page elsewhere": (
        lambda h: h.reply(200, [], Link='<http://127.0.0.1:1/x>; rel="next"'),
        "another host",
    ),
    "bomb": (lambda h: h.reply(200, BOMB, Content_Encoding="gzip"), "limit of 64 MB"),
    "bomb in a redirect": (
        lambda h: h.reply(302, BOMB, Content_Encoding="gzip", Location="/"),
        "limit of 64 MB",
    ),
    "bomb in a bomb": (lambda h: h.reply(200, gzip.compress(BOMB), Content_Encoding="gzip, gzip"), "JSON"),
}


@pytest.mark.slow
@pytest.mark.parametrize("where", ["page=2", "."])
@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_service(stocked, services, monkeypatch, name, where):
    expected = undisturbed(stocked)
    services.faults[where], said = FAULTS[name]
    with monkeypatch.context() as patch:
        patch.setenv("TRACKER_TIMEOUT", "1" if "trickle" in name else "40")
        failed = stocked.run().failed
    assert any(said in message and "widget releases" in sources for message, sources in failed.items()), dict(
        failed
    )
    assert not any("unexpected" in message and "JSON" not in message for message in failed)
    assert_sound(stocked)
    services.faults.clear()
    recover(stocked)
    assert state(stocked) == expected


@pytest.mark.parametrize("fault", [lambda h: h.reply(502), lambda h: h.reply(429, Retry_After=0), cut])
def test_a_passing_fault_is_retried(stocked, services, fault):
    services.faults["releases"] = lambda handler: (services.faults.clear(), fault(handler))
    assert stocked.run().failed == {}


def test_a_rate_limit_ends_the_requests_to_that_service_alone(stocked, services):
    services.faults["^/repos"] = lambda h: h.reply(429)
    stocked.run()
    assert len(services.paths("^/repos")) <= 2
    assert len(stocked.feed("security")) == 3


def test_githubs_depth_cap_marks_the_history_incomplete(stocked, services):
    services.faults["page=3"] = lambda h: h.reply(422, {"message": "Only the first 2 results are available."})
    outcome = stocked.run()
    assert (outcome.failed, "incomplete" in str(outcome.unfinished)) == ({}, True)


@pytest.mark.slow
@posix
def test_sigkill_at_random_moments(laden):
    expected = undisturbed(laden)
    moments = random.Random(8)
    for _ in range(8):
        shutil.rmtree(laden.data, ignore_errors=True)
        with forked.started("run") as (process, _):
            sign = laden.data / moments.choice(["tracker.db", "site"])
            while not sign.exists() and process.is_alive():
                time.sleep(0.002)
            time.sleep(moments.uniform(0, 0.2))
            process.kill()
        assert_sound(laden)
        recover(laden)
        assert state(laden) == expected


@pytest.mark.slow
@posix
@pytest.mark.parametrize("room", [4_000, 100_000, 400_000])
def test_a_disk_with_no_room_for_the_database(laden, room):
    import resource

    expected = undisturbed(laden)
    done = forked.tracker("run", prepare=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room)))
    assert (done.returncode, "tracker.db" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert_sound(laden)
    recover(laden)
    assert state(laden) == expected


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")  # noqa: PTH110
def test_a_disk_that_fills_while_publishing(stocked, services):
    stocked.run()
    before = stocked.site("feeds/widget/*.*")
    services.release("v2.0.0", NOTES)
    (stocked.data / "site/feeds/widget/.partial").symlink_to("/dev/full")
    assert "No space left" in stocked.cli("run", status=2).stderr
    assert stocked.site("feeds/widget/*.*") == before
    recover(stocked)
    assert stocked.feed("widget/releases")[0].title.startswith("widget 2.0.0")


def test_two_runs_at_once(laden):
    expected = undisturbed(laden)
    with forked.started("run") as (first, _):
        laden.cli("run")
        first.join()
    assert first.exitcode == 0
    assert_sound(laden)
    assert state(laden) == expected


def test_readers_and_a_backup_during_a_write(stocked):
    stocked.run()
    count = stocked.sql("SELECT count(*) FROM changes")[0][0]
    listed = stocked.json("changes", "widget", "..")["changes"]
    assert listed
    path = stocked.data / "tracker.db"
    with database.connect(path) as db, database.writing(path):
        database.touch(db, "widget")
        db.execute("BEGIN")
        db.execute("DELETE FROM change_rows")
        assert stocked.json("sql", "SELECT count(*) AS n FROM changes") == [{"n": count}]
        assert stocked.json("changes", "widget", "..")["changes"] == listed
        stocked.cli("backup", "copy.db")
    with closing(sqlite3.connect("copy.db")) as copy:
        assert copy.execute("SELECT count(*) FROM changes").fetchone() == (count,)
    assert "exists already" in stocked.cli("backup", "copy.db", status=2).stderr


@pytest.mark.parametrize("has_tables", [True, False])
def test_a_backup_of_the_wrong_folder_says_that_it_is_empty(world, has_tables):
    world.write("data/tracker.db", b"")
    if has_tables:
        world.cli("status", status=3)
    done = world.cli("backup", "copy.db")
    assert "the copy is empty" in done.stderr and str(world.data / "tracker.db") in done.stdout


def test_a_long_outage_is_told_once_and_fails_status(stocked, services):
    def outages(feed):
        return [(entry.id, entry.published) for entry in stocked.feed(feed) if "no fresh data" in entry.title]

    stocked.run()
    services.faults["releases"] = lambda h: h.reply(404)
    stocked.run(days_later=1)
    assert outages("silent") == []
    stocked.run(days_later=3)
    (told,) = outages("silent")
    stocked.run(days_later=1)
    assert [outages(feed) for feed in ("silent", "widget/releases", "weekly", "security")] == [[told]] * 3 + [
        []
    ]
    stocked.cli("status", status=3)
    services.faults.clear()
    stocked.cli("run")
    stocked.cli("status", status=0)
    assert outages("silent") == []


def test_a_token_that_an_organisation_refuses_is_left_out(stocked, services, monkeypatch):
    def guard(handler):
        if handler.headers["Authorization"]:
            handler.reply(403, {"message": "This organisation takes no such tokens"})
        else:
            handler.answer()

    monkeypatch.setenv("GITHUB_TOKEN", "classic")
    services.faults["^/repos"] = guard
    assert stocked.run().failed == {}
    assert len(stocked.feed("releases")) == 3
