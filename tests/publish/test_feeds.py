import json
import shutil

import pytest
from conftest import NOTES, SOURCES


def marks(entries):
    return {entry.id: entry.published for entry in entries}


@pytest.fixture
def synced(world, services):
    services.release("v2.0.0", NOTES)
    world.run()
    return world


def test_three_feeds_in_three_formats_for_all_and_for_each(synced):
    for folder in ("", "widget/"):
        for name, count in (("releases", 1), ("breaking", 3), ("silent", 1)):
            ids = [entry.id for entry in synced.feed(folder + name)]
            as_json = json.loads(synced.site()[f"site/feeds/{folder}{name}.json"])
            assert len(ids) == count
            assert (
                ids
                == [e.id for e in synced.feed(folder + name, "atom")]
                == [i["id"] for i in as_json["items"]]
            )


def test_a_first_sync_carries_the_releases_dates(synced):
    assert set(marks(synced.feed("breaking")).values()) == {"Mon, 02 Mar 2026 10:00:00 +0000"}


def test_a_second_run_rewrites_nothing(synced):
    times = {file: file.stat().st_mtime_ns for file in (synced.data / "site").rglob("*.*")}
    synced.run()
    assert times == {file: file.stat().st_mtime_ns for file in (synced.data / "site").rglob("*.*")}


def test_a_deleted_feed_is_written_again(synced):
    before = synced.site()
    (synced.data / "site/feeds/silent.xml").unlink()
    synced.run()
    assert synced.site() == before


def test_a_rebuild_in_another_order_gives_the_same_bytes(synced, services):
    services.release("v1.9.0", "## Removed\n- Removed `widget.x`\n", "2026-01-01T00:00:00Z")
    synced.run()
    before = synced.site("feeds/*")
    shutil.rmtree(synced.data)
    services.releases["acme/widget"].reverse()
    synced.run()
    assert synced.site("feeds/*") == before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("- Remvoe `a` ([#1](https://g.example/a/b/pull/1))", "- Remove `a` (#1)"),
        ("- Remvoe the old `widget.a` solver", "- Remove the old `widget.a` solver"),
        ("- Remove the old `widget.a` solver", "- Remove the old `widget.a` solver (#8)"),
        ("- Remove `a` (#1)", "- Remove `a` (#7, #1)"),
    ],
)
def test_an_edit_keeps_guid_and_date_and_the_revision(world, services, first, second):
    services.release("v2.0.0", f"# Breaking changes\n{first}")
    world.run()
    before = marks(world.feed("breaking") + world.feed("releases"))
    services.release("v2.0.0", f"# Breaking changes\n{second}")
    assert world.run(days_later=1).news.edited == [("widget", "2.0.0")]
    assert marks(world.feed("breaking") + world.feed("releases")) == before
    assert [body.split("\n")[1] for (body,) in world.sql("SELECT body FROM revisions")] == [first, second]


@pytest.mark.parametrize(
    "added", ["Remove `widget.late` (#300)", "Remove `widget.late` (#102)", "Remove `widget.late`"]
)
def test_a_late_entry_is_one_new_item_dated_when_seen(synced, services, added):
    before = {entry.id: entry.title for entry in synced.feed("breaking")}
    services.release("v2.0.0", NOTES.replace("- Remove", f"- {added}\n- Remove"))
    synced.run(days_later=1)
    new, *old = synced.feed("breaking")
    assert ("widget.late" in new.title, new.published) == (True, "Thu, 05 Mar 2026 12:00:00 +0000")
    assert {entry.id: entry.title for entry in old} == before


def test_a_fix_that_is_later_declared_breaking_is_news_then(synced, services):
    services.release("v2.0.0", NOTES.replace("# Bug fixes", "# Breaking changes"))
    synced.run(days_later=1)
    assert synced.feed("breaking")[0].published.startswith("Thu, 05 Mar")


def test_reclassifying_keeps_every_byte(synced):
    before = synced.site()
    synced.sql("UPDATE meta SET value = 'older' WHERE key LIKE 'prepared/%' OR key LIKE 'merged/%'")
    synced.sql("UPDATE change_rows SET kind = 'other', effect = NULL, notable = 0")
    synced.now = synced.now.replace(hour=20)
    synced.workspace.publish()
    assert synced.site() == before


def test_hostile_text_stays_text(world, services):
    body = (
        "- Remove \x1bTensor<T> & ]]> <script>alert(1)</script> [x](javascript:alert(1)) "
        "![pic](https://x.example/a.png) \ud800"
    )
    services.release("v2.0.0", f"# Breaking changes\n{body}")
    world.run()
    for extension in ("xml", "atom"):
        assert "Tensor&lt;T&gt; &amp; ]]&gt;" in world.feed("breaking", extension)[0].summary
    html = json.loads(world.site()["site/feeds/breaking.json"])["items"][0]["content_html"]
    assert not any(bad in html for bad in ("<script", "<img", 'href="javascript'))
    assert "\x1b" not in world.cli("changes", "widget", "..").stdout


def test_a_feed_holds_the_newest_200(world, services):
    for n in range(210):
        services.release(f"v1.{n}.0", "- Tidy", f"2025-{1 + n // 20:02}-{1 + n % 20:02}T00:00:00Z")
    world.run()
    titles = [entry.title for entry in world.feed("releases")]
    assert (len(titles), titles[0], titles[-1]) == (200, "widget 1.209.0", "widget 1.10.0")


def test_self_links_come_from_the_base_url(synced):
    synced.configure(SOURCES + "site:\n  base_url: https://feeds.example/ml/\n")
    synced.run()
    assert (
        b'href="https://feeds.example/ml/feeds/widget/silent.xml" rel="self"'
        in synced.site()["site/feeds/widget/silent.xml"]
    )
    assert (
        synced.feed("silent")[0].link
        == "https://feeds.example/ml/packages/widget/2.0.0.html#widget-2.0.0-101"
    )


def test_an_undated_release_is_announced_only_if_it_appeared_after_the_first_sync(world, services):
    world.configure(SOURCES + "    changelog: NEWS.md\n")
    services.files["/repos/acme/widget/contents/NEWS.md"] = old = "# 1.0.0\n- Tidy\n"
    world.run()
    assert world.feed("releases") == []
    services.files["/repos/acme/widget/contents/NEWS.md"] = "# 1.1.0\n- Tidy\n" + old
    world.run(days_later=1)
    assert [(e.title, e.published[:11]) for e in world.feed("releases")] == [("widget 1.1.0", "Thu, 05 Mar")]


def silent_notes(count):
    lines = (f"- `widget.op{n}` now returns different values (#{n + 1})" for n in range(count))
    return "# Breaking changes\n\n" + "\n".join(lines)


def test_a_releases_minor_silent_changes_share_an_item_but_none_that_was_announced(world, services):
    services.release("v2.0.0", silent_notes(1))
    world.run()
    [first] = world.feed("silent")
    services.release("v2.0.0", silent_notes(20))
    world.run()
    entries = world.feed("silent")
    [shared] = [entry for entry in entries if "smaller changes" in entry.title]
    assert first.id in {entry.id for entry in entries}
    assert len(entries) - 1 + shared.summary.count("<li>") == 20
    world.run(days_later=1)
    assert [entry.id for entry in world.feed("silent")] == [entry.id for entry in entries]
