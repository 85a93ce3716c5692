"""Odd upstream edits, folders that cannot be written, and kills and full disks at the worst moments."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import partial

import forked
import pytest
import wheels
import yaml
from conftest import NOTES, ROOT, SOURCES
from repositories import snapshot

from tracker import Tracker
from tracker.util import limits

TRACKER = [sys.executable, "-m", "tracker"]
OLD = (
    "def prepare(a): ...\ndef legacy(a):\n  warn('It is deprecated')\n  return prepare(a)\n"
    + "# Ballast\n" * 60_000
)
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, permissions and resource limits")


@pytest.fixture
def app(world, services):
    services.wheel("widget", "1.0.0", OLD)
    services.wheel("widget", "2.0.0", "def prepare(a): ...")
    services.release("v2.0.0", NOTES)
    world.write("app/requirements.txt", "widget==1.0.0")
    return world.write("app/a.py", "import widget\nwidget.legacy(1)\n").parent


def interrupted(at, how, *arguments, when_full=2):
    done = forked.tracker(*arguments, prepare=partial(forked.sabotage, at, how))
    status = -9 if how == "kill" else when_full
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    assert status != 2 or "No space left" in done.stderr


def test_smaller_pages_where_github_gives_up(world, services):
    for number in range(1, 31):
        services.release(f"v1.{number}.0", "- Tidy")
    services.faults["per_page=100"] = lambda handler: handler.reply(504, b"<html>")
    assert not world.run().failed
    assert world.sql("SELECT count(*) FROM releases WHERE has_notes") == [(30,)]
    services.seen.clear()
    services.release("v2.0.0", NOTES)
    assert (world.run().news.releases, services.paths("per_page=100")) == ([("widget", "2.0.0")], [])


@pytest.mark.parametrize("page_size", [100, 1])
def test_a_release_that_is_published_anew_under_another_tag_is_an_edit(world, services, page_size):
    services.page_size = page_size
    services.release("v1.2.0", NOTES)
    services.release("v1.3.0", "- Tidy")
    world.run()
    del services.releases["acme/widget"][1]
    services.release("1.2.0", "# Breaking changes\n- Remove `widget.old_solve` (#102)")
    edited = world.run().news.edited + world.run().news.edited
    assert edited == [("widget", "1.2.0")]
    assert world.sql("SELECT id FROM changes WHERE version = '1.2.0'") == [("widget-1.2.0-102",)]


def test_the_warning_clears_once_oversized_notes_are_restored(world, services):
    for body, cut in ((NOTES, []), ("a" * (limits.NOTES_CHARACTERS + 1), ["2.0.0"]), (NOTES, [])):
        services.release("v2.0.0", body)
        assert bool(world.run().failed) == bool(cut)
        assert world.json("changes", "widget", "..")["possibly_cut"] == cut
    assert "limit" not in world.cli("status", status=None).stdout


def test_an_oversized_member_of_a_wheel_names_the_limit(world, services, app):
    files = {"widget/__init__.py": b" " * (limits.MEMBER_BYTES + 1)}
    services.upload("widget-3.0.0-py3-none-any.whl", wheels.build("widget", "3.0.0", files))
    assert "limit of 32 MB" in world.cli("check", app, status=None).stdout
    assert "limit of 32 MB" in world.cli("inspect", "widget", "2.0.0..3.0.0").stderr


@pytest.mark.slow
@posix
def test_a_read_only_data_folder(world, app):
    # Root may write anywhere, unless it gives that up.
    is_root = os.geteuid() == 0
    if is_root and not shutil.which("setpriv"):
        pytest.skip("root can write anywhere")
    start = ["setpriv", "--bounding-set=-dac_override"] * is_root + TRACKER
    world.run()
    world.sql("DELETE FROM meta WHERE key LIKE 'merged/%'")
    subprocess.run(["chmod", "-R", "a-w", world.data], check=True)
    held = snapshot(world.data)
    for command, status, said in (
        ("changes widget 1.0.0..", 0, "old_solve"),
        ("sql VALUES(1+1)", 0, "2"),
        ("backup copy.db", 0, "Copied"),
        ("check app --offline", 1, "a.py:2"),
        ("sync", 2, "is read-only"),
    ):
        done = subprocess.run([*start, *command.split()], capture_output=True, text=True)
        assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done
    assert snapshot(world.data) == held


@pytest.mark.slow
def test_eight_checks_at_once_on_an_empty_cache(world, app):
    with ThreadPoolExecutor(8) as pool:
        printed = set(pool.map(lambda _: world.cli("check", app, status=1).stdout, range(8)))
    assert printed == {world.cli("check", app, status=1).stdout}


@posix
def test_a_kill_during_a_wheels_download(world, services, app):
    def kill(handler):
        handler.send_response(200)
        handler.send_header("Content-Length", "9999")
        handler.end_headers()
        process.kill()

    services.faults["/files/widget-2"] = kill
    with forked.started("check", app) as (process, _):
        process.join()
    assert process.exitcode == -9
    services.faults.clear()
    report = Tracker().check(app)
    assert (report.verdict, report.incomplete) == ("breaks", False)


@pytest.mark.slow
@posix
@pytest.mark.parametrize("how", ["kill", "full"])
class TestInterrupted:
    def test_as_a_wheel_is_stored(self, app, how):
        # A full disk costs only the cache, so that check still ends with its verdict.
        interrupted("os.fdopen", how, "check", app, when_full=1)
        report = Tracker().check(app)
        assert (report.verdict, report.incomplete) == ("breaks", False)

    def test_in_a_fix(self, app, how):
        held = snapshot(app)
        interrupted("os.fsync", how, "check", app, "--fix")
        assert (app / "a.py").read_bytes() == held["a.py"]
        Tracker().check(app, fix=True)
        assert snapshot(app) == held | {"a.py": b"import widget\nwidget.prepare(1)\n"}

    @pytest.mark.parametrize("at", ["pathlib.Path.replace", "sqlite_utils.Database.executescript"])
    def test_in_a_migration(self, world, how, at):
        world.data.mkdir()
        with closing(sqlite3.connect(world.data / "tracker.db")) as connection:
            connection.executescript((ROOT / "tests/formats/1.sql").read_text("utf-8"))
        revisions = world.sql("SELECT version, body FROM revisions")
        interrupted(at, how, "status")
        assert world.sql("PRAGMA user_version") == [(1,)]
        world.cli("run", "--offline")
        assert world.sql("SELECT version, body FROM revisions") == revisions

    def test_in_a_delivery(self, world, services, monkeypatch, how):
        world.configure(SOURCES + "notify: {team: {url_env: TEAM, feeds: [releases]}}")
        services.faults["/hook"] = lambda handler: handler.reply(200)
        monkeypatch.setenv("TEAM", services.url.replace("http", "json") + "/hook")
        services.release("v1.0.0", "- Tidy")
        world.cli("run")
        services.release("v2.0.0", NOTES, date=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
        interrupted("tracker.store.deliveries.sent", how, "run")
        assert (
            "Sent 1 item" in world.cli("notify").stdout,
            "nothing to send" in world.cli("notify").stdout,
        ) == (True, True)


GH = """#!/bin/sh
echo "$*" >> calls
[ "$2" = upload ] && exit "$UPLOAD"
[ "$4" = --json ] && echo old.db
exit 0
"""


@posix
@pytest.mark.parametrize("upload", [0, 1])
def test_the_publishing_recipe_deletes_a_copy_only_after_it_has_kept_a_newer(world, upload):
    steps = yaml.safe_load((ROOT / "deploy/publish.yml").read_text("utf-8"))["jobs"]["publish"]["steps"]
    commands = {step.get("name"): step.get("run") for step in steps}
    for name, text in (("gh", GH), ("tracker", "#!/bin/sh")):
        world.write(f"bin/{name}", text).chmod(0o755)
    variables = {"PATH": f"{world.root / 'bin'}:{os.environ['PATH']}", "UPLOAD": str(upload)}
    assert subprocess.run(["bash", "-ec", commands["Keep the database"]], env=variables).returncode == upload
    calls = (world.root / "calls").read_text()
    assert ("delete-asset database old.db" in calls, "--clobber" in calls) == (not upload, False)
    assert "gh workflow enable" in commands["Keep the schedule on"]
