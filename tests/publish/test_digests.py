from xml.etree import ElementTree

import pytest
import reader
from conftest import NOTES, SOURCES
from osv_records import START, record
from running import get, serving, until


def titles(world, feed):
    return [entry.title for entry in world.feed(feed)]


def test_a_flaw_keeps_its_item_when_an_alias_arrives(world, services):
    services.advisories["widget"] = [record("PYSEC-1", START, {"fixed": "2.0"})]
    world.run()
    (before,) = world.feed("security")
    services.advisories["widget"].append(record("GHSA-a", START, aliases=["CVE-1", "PYSEC-1"]))
    world.run(days_later=1)
    (after,) = world.feed("widget/security")
    assert (after.id, after.published, "CVE-1" in after.title) == (before.id, before.published, True)


def test_notes_pending_does_not_use_up_the_digests_guid(world, services):
    services.release("v1.0.0", "- Tidy", "2026-01-01T00:00:00Z")
    services.upload("widget-2.0.0-py3-none-any.whl")
    world.run()
    pending = world.feed("releases")[0]
    services.release("v2.0.0", NOTES)
    world.run(days_later=1)
    assert pending.title == "widget 2.0.0: notes pending"
    assert [entry.id != pending.id for entry in world.feed("releases")] == [True, True]


@pytest.mark.parametrize(
    ("watch", "expected"),
    [
        ("{packages: [widget]}", ["squash", "Python", "old_solve", "legacy"]),
        ("{kinds: [deprecation, fix]}", ["legacy", "crash"]),
        ("{effects: [silent]}", ["squash"]),
        ("{symbols: [old_solve, 'widget.leg*']}", ["old_solve", "legacy"]),
        ("{path: app}", ["old_solve"]),
    ],
)
def test_a_watch_holds_only_what_touches_it(world, services, watch, expected):
    services.release("v2.0.0", NOTES)
    world.write("app/secret_plan.py", "import widget\nwidget.old_solve()")
    world.configure(f"{SOURCES}watches:\n  team: {watch}\n")
    world.run()
    found = titles(world, "watches/team")
    assert [word in title for word, title in zip(expected, found, strict=True)] == [True] * len(expected)
    assert b"secret_plan" not in b"".join(world.site().values())


def test_a_watch_shows_paths_when_asked_follows_its_pins_and_goes_when_removed(world, services):
    services.release("v2.0.0", NOTES)
    world.write("app/a.py", "import widget\nwidget.old_solve()")
    world.configure(SOURCES + "watches:\n  team: {path: app, show_paths: true}\n")
    world.run()
    assert "a.py:2" in world.feed("watches/team")[0].summary
    world.write("app/requirements.txt", "widget==2.0.0")
    world.run()
    assert titles(world, "watches/team") == []
    world.configure(SOURCES + "watches:\n  team: {path: moved}\n")
    assert "moved" in world.cli("publish").stderr
    assert "The watch team cannot read its code" in titles(world, "watches/team")
    world.configure(SOURCES)
    world.run()
    assert world.site("team.*") == {}


def test_a_watch_on_code_that_does_not_pin_a_package_with_an_early_release(world, services):
    services.release("v0.4.0", NOTES)
    world.write("app/a.py", "import widget\nwidget.old_solve()")
    world.configure(SOURCES + "watches:\n  team: {path: app}\n")
    world.run()
    assert ["old_solve" in title for title in titles(world, "watches/team")] == [True]


def test_a_watch_holds_what_check_finds_and_says_what_it_could_not_read(world, services):
    services.release("v2.0.0", NOTES)
    rule = "{package: widget, version: 2.0.0, title: Ours, source: 'https://a.example', match: [%s]}"
    world.write("app/rules.yaml", "rules:\n- " + rule % "{symbol: widget.other, when: used}")
    world.write("app/pyproject.toml", '[tool.tracker]\nrules = ["rules.yaml"]')
    world.write("app/requirements.txt", "widget==1.0")
    world.write("app/a.py", "import widget\nwidget.old_solve()\nwidget.other()")
    world.write("app/secret.py", "def broken(:")
    world.configure(SOURCES + "watches:\n  team: {path: app}\n")
    assert "secret.py, which does not parse" in world.cli("run").stderr
    found = {f"change:{finding['change']['id']}" for finding in world.json("check", "app")["findings"]}
    held = {entry.id.removeprefix("urn:ml-release-tracker:") for entry in world.feed("watches/team")}
    assert (len(found), held) == (2, {*found, "watch-partial:team"})
    assert b"secret" not in b"".join(world.site().values())


def test_the_opml_lists_every_feed(world):
    world.configure(
        SOURCES + "watches:\n  team: {}\nsite:\n  title: R&D <ML>\n  base_url: https://x.example\n"
    )
    world.run()
    listed = {
        node.get("xmlUrl")
        for node in ElementTree.parse(world.data / "site/feeds/all.opml").iterfind(".//*[@xmlUrl]")
    }
    assert listed == {path.replace("site/", "https://x.example/") for path in world.site("*.xml")}


def test_a_real_reader_sees_just_the_new_items(world, services):
    services.release("v1.0.0", "# Breaking changes\n- Remove `widget.first` (#1)", "2026-01-01T00:00:00Z")
    with serving(world) as (_, port), reader.make_reader(":memory:") as subscriber:
        until(lambda: b"widget.first" in get(port, "/feeds/breaking.xml")[2])
        subscriber.add_feed(url := f"http://127.0.0.1:{port}/feeds/breaking.xml")
        assert subscriber.update_feed(url).new == 1
        assert subscriber.update_feed(url) is None
        services.release("v2.0.0", NOTES)
        until(lambda: b"widget.squash" in get(port, "/feeds/breaking.xml")[2])
        update = subscriber.update_feed(url)
        assert (update.new, update.modified) == (3, 0)
