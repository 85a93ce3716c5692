"""Databases of every released format still open, whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tracker.errors import StoreError
from tracker.store import schema

FORMATS = Path(__file__).parent.parent / "formats"
KEPT = [
    "SELECT package, version, date, url FROM releases WHERE has_notes ORDER BY 2",
    "SELECT id, date FROM changes WHERE evidence LIKE '%notes%' ORDER BY 1",
    "SELECT version, seen_at, body FROM revisions ORDER BY 1, 2",
    "SELECT id, aliases, severity FROM advisories",
    "SELECT date, stars FROM repo_stats ORDER BY 1",
]


def restore(world, number):
    world.data.mkdir()
    with closing(sqlite3.connect(world.data / "tracker.db")) as connection:
        connection.executescript((FORMATS / f"{number}.sql").read_text("utf-8"))


@pytest.mark.parametrize("number", range(1, len(schema.MIGRATIONS) + 1))
def test_each_format_opens_whole_and_keeps_its_guids(world, number):
    restore(world, number)
    before = [world.sql(query) for query in KEPT]
    assert all(before)
    world.cli("run", "--offline")
    assert [world.sql(query) for query in KEPT] == before
    announced = {
        entry.id.removeprefix("urn:ml-release-tracker:"): entry.published[5:11]
        for entry in world.feed("breaking")
    }
    assert (
        announced.items()
        >= {"change:widget-2.0.0-101": "02 Mar", "change:widget-2.0.0-300": "05 Mar"}.items()
    )
    assert world.json("search", "squash")["changes"][0]["id"] == "widget-2.0.0-101"
    assert world.sql("SELECT count(*) FROM changes WHERE title LIKE '%quiet%'") == [(1,)]


@pytest.mark.parametrize("works", [True, False])
def test_a_migration_backs_up_first_and_is_all_or_nothing(world, monkeypatch, works):
    latest = len(schema.MIGRATIONS)
    restore(world, latest)
    step = "CREATE TABLE later (a);" + ("" if works else "INSERT INTO nowhere VALUES (1);")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, step])
    if works:
        world.workspace.status()
    else:
        with pytest.raises(StoreError, match="nowhere"):
            world.workspace.status()
    assert world.sql("PRAGMA user_version") == [(latest + works,)]
    assert world.sql("SELECT count(*) FROM sqlite_master WHERE name = 'later'") == [(works,)]
    with closing(sqlite3.connect(world.data / f"tracker.db.format-{latest}.bak")) as copy:
        assert copy.execute("PRAGMA user_version").fetchone() == (latest,)
