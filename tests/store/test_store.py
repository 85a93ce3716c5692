import sqlite3
from contextlib import closing

import pytest
from conftest import NOTES

from tracker.store import changes


def test_the_views_work_in_plain_sqlite(world, services):
    services.release("v2.0.0", NOTES)
    world.run()
    for view in ("changes", "releases", "repo_stats", "revisions"):
        assert world.sql(f"SELECT DISTINCT package FROM {view}") == [("widget",)]
    assert world.sql("PRAGMA journal_mode") == [("wal",)]


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_file_that_we_cannot_use_is_refused_untouched(world, kind):
    path = world.write("data/tracker.db", b"a list of groceries" if kind == "text" else b"")
    if kind == "newer":
        world.run()
    if kind != "text":
        with closing(sqlite3.connect(path)) as other:
            other.execute("PRAGMA user_version = 99" if kind == "newer" else "CREATE TABLE recipes (name)")
    before = path.read_bytes()
    assert "tracker.db is" in world.cli("run", status=2).stderr
    assert path.read_bytes() == before


def test_an_update_and_its_etag_are_stored_together_or_not_at_all(world, services, monkeypatch):
    services.release("v2.0.0", NOTES)
    services.release("v1.0.0", NOTES)
    real = changes.replace

    def fails_on_the_second(db, package, version, *rest):
        if version == "2.0.0":
            raise KeyboardInterrupt
        real(db, package, version, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(changes, "replace", fails_on_the_second)
        world.run()
    assert world.sql("SELECT count(*) FROM revisions") == [(0,)]
    world.run()
    assert world.sql("SELECT count(*) FROM revisions") == [(2,)]
