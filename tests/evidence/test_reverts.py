"""Stored changes in the light of later releases, and of a later reader."""

import json

import pytest
import wheels
from conftest import SOURCES

from tracker import Tracker
from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.evidence import baseline, facts, merge, reverts
from tracker.model.comparisons import DIFFER_VERSION, Comparison, Fact
from tracker.pipeline import inspection
from tracker.store import comparisons

F, G = "def f(a, b=1): pass\n", "def g(): pass\n"
RAISES = "def f(a, b=1): raise RuntimeError\n"


def upload(services, *codes):
    for minor, code in enumerate(codes):
        content = wheels.build("widget", f"1.{minor}.0", {"widget/__init__.py": code})
        services.upload(f"widget-1.{minor}.0-py3-none-any.whl", content)
        services.release(f"v1.{minor}.0", "- Tidy")


def lines_found(world, code, to):
    world.write("app/a.py", f"import widget\n{code}")
    report = Tracker(offline=True).check("app", from_=["widget==1.0.0"], to=[f"widget=={to}"])
    return sorted({finding.line for finding in report.findings})


@pytest.mark.parametrize(
    ("between", "last", "notes", "expected"),
    [
        (G, F + G, "- Tidy", []),
        (G, F + G, "# Breaking changes\n- Remove `widget.f`", []),
        ("", F, "# Breaking changes\n- Remove `widget.f` and `widget.g`", [4]),
        (RAISES + G, F + G, "- Tidy", []),
        (G, RAISES + G, "- Tidy", [2, 3]),
        ("def f(a): pass\n" + G, F + G, "- Tidy", []),
        ("def f(a, b=2): pass\n" + G, F + G, "- Tidy", []),
        ("def f(a, b=2): pass\n" + G, "def f(a, b=3): pass\n" + G, "- Tidy", [3]),
    ],
)
def test_what_goes_and_comes_back_is_no_finding(world, services, between, last, notes, expected):
    upload(services, F + G, between, last)
    services.release("v1.1.0", notes)
    work = world.workspace
    work.sync(work.sources())
    for old, new in (("1.1.0", "1.2.0"), ("1.0.0", "1.1.0")):
        work.inspect("widget", old, new)
    code = "widget.f(0, b=1)\nwidget.f(0)\nwidget.g()"
    assert lines_found(world, code, "1.1.0")
    assert lines_found(world, code, "1.2.0") == expected


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("Restored `widget.f` (#2)", []),
        ("Revert the removal of `widget.f`", []),
        ("Restore `widget.f` docs", [2]),
    ],
)
def test_notes_alone_can_bring_a_name_back(world, services, later, expected):
    services.release("v1.1.0", "# Breaking changes\n- Remove `widget.f`")
    services.release("v1.2.0", f"- {later}")
    world.run()
    assert lines_found(world, "widget.f()", "1.2.0") == expected


@pytest.mark.parametrize(("newest", "gone"), [("2.0.0", ["widget.g"]), ("1.9.0", ["widget.f", "widget.g"])])
def test_a_name_that_a_later_wheel_has_was_not_removed(newest, gone):
    notes = "# Breaking changes\n- Remove `widget.f` and `widget.g`"
    (entry,) = classify_notes(notes, "widget", "2.0.0", Vocabulary("widget"))
    merger = merge.merge([entry], [], [], [], baseline.Lasting(newest, {"widget.f"}))
    assert [trigger.symbol for trigger in merger.changed.get(entry.id, entry).triggers] == gone


def compared(*names, **more):
    fact = Fact(what="name-removed", names=names)
    return Comparison(
        package="widget", witness="wheel", since="1.0.0", version="1.1.0", facts=(fact,), **more
    )


def test_a_fact_keeps_its_id_under_a_shorter_name():
    old = compared("widget.core.f")
    new = reverts.carried_over(compared("widget.f", "widget.core.f"), old)
    [(before, _)], [(after, _)] = facts.to_changes(old), facts.to_changes(new)
    assert (after.id, after.title) == (before.id, "`widget.f` is gone")


@pytest.fixture
def stale(world, services):
    """An older reader stored that `f` is gone. It is `g` that is."""
    upload(services, F + G, F)
    world.configure(SOURCES + "    inspect: false\n")
    world.run()
    world.workspace.keep(compared("widget.f"))
    assert lines_found(world, "widget.f(0)\nwidget.g()", "1.1.0") == [2]
    return world


def readers(world):
    records = world.sql("SELECT record FROM comparison_rows WHERE witness = 'wheel'")
    return [json.loads(record).get("details", {}).get("reader") for (record,) in records]


@pytest.mark.parametrize("setting", ["", "    inspect: true\n", "    inspect: false\n"])
def test_the_next_sync_with_the_wheels_renews_a_stale_comparison(stale, services, setting):
    stale.configure(SOURCES + setting)
    services.faults["/files/"] = lambda handler: handler.reply(404)
    assert (stale.run().failed, readers(stale)) == ({}, [None])
    services.faults.clear()
    assert (stale.run().failed, readers(stale)) == ({}, [DIFFER_VERSION])
    assert lines_found(stale, "widget.f(0)\nwidget.g()", "1.1.0") == [3]


@pytest.mark.parametrize(
    ("old", "new", "renewed"),
    [("1.0.0", "1.1.0", True), ("1.1.0", "1.2.0", False), ("0.9.0", "1.0.0", False)],
)
def test_only_the_range_asked_for_is_renewed(stale, old, new, renewed):
    work = stale.workspace
    with work.open(["widget"]) as db, work.services() as services, work.writing():
        assert list(inspection.due(db, "widget", None, "")) == [("1.0.0", "1.1.0")]
        assert work.inspector(db, services).renew("widget", old, new) == []
        assert inspection.covers(db, "widget", "1.0.0", "1.1.0") is renewed


@pytest.mark.parametrize(
    ("reader", "kept"), [(DIFFER_VERSION - 1, "widget.shipped"), (DIFFER_VERSION, "widget.own")]
)
def test_only_a_stale_comparison_gives_way_to_the_baseline(world, reader, kept):
    with world.workspace.open(["widget"]) as db:
        comparisons.keep(db, compared("widget.own", details={"reader": reader}))
        comparisons.keep(db, compared("widget.shipped", from_baseline=True))
        assert [one.facts[0].names for one in comparisons.of(db, "widget")] == [(kept,)]
