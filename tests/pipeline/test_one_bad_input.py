"""A fault in one release, wheel or watch stays there, is shown, and is tried again by the next reader."""

import pytest
from conftest import NOTES, SOURCES

import tracker.classify.reading
from tracker.apidiff import history
from tracker.check import pipeline
from tracker.evidence import merge
from tracker.pipeline import inspection, merge_sources
from tracker.publish.site import SiteBuilder

BAD = "# Breaking changes\n\n- Remove `widget.cursed` (#7)\n"


@pytest.fixture(autouse=True)
def crashes_are_expected(world):
    world.expects_crashes = True


def crash(patch, owner, name, when):
    """Makes a function fail for the arguments that `when` picks."""
    real = getattr(owner, name)

    def failing(*args, **kwargs):
        if when(*args):
            raise IndexError("out of range")
        return real(*args, **kwargs)

    patch.setattr(owner, name, failing)


def upgrade_the_tracker(world):
    world.sql("DELETE FROM meta WHERE key GLOB 'prepared/*' OR key GLOB 'merged/*'")


def faults(world):
    return [(f["part"], f["package"], f["version"]) for f in world.json("status")["faults"]]


def page(world, version):
    return (world.data / f"site/packages/widget/{version}.html").read_text("utf-8")


def titles(world, feed):
    return "\n".join(entry.title for entry in world.feed(feed))


@pytest.mark.parametrize(
    ("owner", "name"),
    [(tracker.classify.reading, "classify_notes"), (merge_sources, "merge")],
    ids=["reading", "merging"],
)
def test_notes_that_crash_the_reader(world, services, monkeypatch, owner, name):
    services.release("v1.0.0", "- Tidy up")
    services.release("v2.0.0", BAD)
    services.release("v3.0.0", NOTES)
    with monkeypatch.context() as patch:
        crash(patch, owner, name, lambda text, *_: "cursed" in str(text))
        assert "widget 2.0.0: unexpected IndexError" in str(world.run().failed)
        assert world.run().failed == {}
    assert faults(world) == [("releases", "widget", "2.0.0")]
    assert "IndexError" in world.cli("status", status=None).stdout
    assert "could not read this release's notes" in page(world, "2.0.0")
    assert "widget 2.0.0: notes unread" in titles(world, "releases")
    assert "old_solve" in titles(world, "breaking")
    assert world.json("changes", "widget", "1.0.0..3.0.0", status=3)["missing"] == ["2.0.0"]

    upgrade_the_tracker(world)
    world.workspace.publish()
    assert faults(world) == []
    assert "could not read" not in page(world, "2.0.0")
    assert "widget 2.0.0: Remove widget.cursed" in titles(world, "releases")


@pytest.mark.parametrize("edit", [BAD, "- " * 100 + "too deep"])
def test_an_edit_that_cannot_be_read_loses_no_entry(world, services, monkeypatch, edit):
    services.release("v2.0.0", NOTES)
    world.run()
    announced = [entry.id for entry in world.feed("breaking")]
    crash(monkeypatch, tracker.classify.reading, "classify_notes", lambda text, *_: "cursed" in text)
    services.release("v2.0.0", edit)
    world.run()
    assert [entry.id for entry in world.feed("breaking")] == announced
    assert world.json("changes", "widget", "..")["possibly_cut"] == ["2.0.0"]
    services.release("v2.0.0", NOTES)
    world.run()
    assert (faults(world), world.json("changes", "widget", "..")["possibly_cut"]) == ([], [])


def test_a_wheel_that_crashes_the_reader(world, services, monkeypatch):
    def upload(number):
        services.wheel("widget", f"{number}.0.0", "".join(f"def f{n}(): ...\n" for n in range(number, 5)))
        services.release(f"v{number}.0.0", "- Tidy up")

    gone = "SELECT version FROM changes WHERE evidence LIKE '%wheel%' ORDER BY 1"
    upload(1)
    upload(2)
    tries = []
    with monkeypatch.context() as patch:
        crash(
            patch, history, "compare", lambda _, new: new.outline.version == "2.0.0" and not tries.append(1)
        )
        world.run()
        upload(3)
        world.run()
    assert (len(tries), world.sql(gone)) == (1, [("3.0.0",)])
    assert faults(world) == [("wheels", "widget", "2.0.0")]
    assert "could not read this release's wheel" in page(world, "2.0.0")

    monkeypatch.setattr(inspection, "code_version", lambda _: "the next release")
    world.run()
    assert (faults(world), world.sql(gone)) == ([], [("2.0.0",), ("3.0.0",)])


def test_a_watch_that_crashes_the_check(world, services, monkeypatch):
    services.release("v2.0.0", NOTES)
    for name in ("good", "bad"):
        world.write(f"{name}/a.py", "import widget\nwidget.old_solve()\n")
    world.configure(SOURCES + "watches: {good: {path: good}, bad: {path: bad}}\n")
    with monkeypatch.context() as patch:
        crash(patch, pipeline, "check", lambda project, _: project.tree.root.name == "bad")
        world.run()
    assert faults(world) == [("watch bad", "", "")]
    assert "old_solve" in titles(world, "watches/good")
    assert "cannot read its code" in titles(world, "watches/bad")
    world.run()
    assert (faults(world), "old_solve" in titles(world, "watches/bad")) == ([], True)


def test_evidence_that_cannot_be_merged_leaves_the_range_incomplete(world, services, monkeypatch):
    services.release("v2.0.0", NOTES)
    services.release("v1.0.0", NOTES, repo="acme/gadget")
    world.configure(SOURCES + "  gadget: {github: acme/gadget, index: false}\n")
    crash(monkeypatch, merge, "merge", lambda entries, *_: entries and entries[0].package == "widget")
    world.run()
    assert [(fault.part, fault.package) for fault in world.workspace.faults()] == [("evidence", "widget")]
    assert tracker.Tracker().changes("widget", "1.0.0", "2.0.0").possibly_cut == ("2.0.0",)
    assert "gadget 1.0.0" in titles(world, "releases")


def test_a_page_that_cannot_be_built_stays_as_it_was(world, services, monkeypatch):
    services.release("v1.0.0", BAD)
    world.run()
    before = world.site("packages/widget/index.html")
    services.release("v2.0.0", NOTES)
    with monkeypatch.context() as patch:
        crash(patch, SiteBuilder, "overview", lambda *_: True)
        world.run()
    assert world.site("packages/widget/index.html") == before
    assert (faults(world), "old_solve" in titles(world, "breaking")) == (
        [("site overview/widget", "", "")],
        True,
    )
    world.run()
    assert (faults(world), world.site("packages/widget/index.html") != before) == ([], True)
