"""What arriving notes do to a release, without a database."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tracker.config.tracked import Package
from tracker.model import versions
from tracker.model.releases import Listing, Notes
from tracker.pipeline.decision import IncomingNotes, may_be_cut, says_something
from tracker.store.releases import Details, NotesHistory, NotesOrigin, NotesRevision, Stored
from tracker.util.text import digest

THEN, NOW = datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 3, 4, tzinfo=UTC)
PACKAGE = Package(github="acme/widget", changelog="CHANGELOG.md")
OLD, NEW = "- Remove `f`", "- Remove `f`\n- Remove `g`"
DETAILS = Details("key", tag="v1", url="https://old.example", published_at=THEN, first_seen=THEN)
EMPTY = Stored(DETAILS)
HELD = Stored(DETAILS, revision_id=1, source="releases")
FROM_CHANGELOG = replace(HELD, source="changelog")
LAST = NotesHistory(NotesOrigin(tag="v1"), (NotesRevision(1, digest(OLD), OLD),))


def arrival(body, source="releases", is_news=True, newest="0", **given):
    notes = Notes(**{"version": "1.0.0", "body": body, "tag": "v1"} | given)
    return IncomingNotes("widget", notes, source, PACKAGE, is_news, NOW, versions.sort_key(newest))


def decide(old, last, body, **given):
    return arrival(body, **given).decide(old, last or NotesHistory())


# Expected: whether a revision is kept, whether it is read, whether it is late, and what it counts as.
@pytest.mark.parametrize(
    ("old", "last", "body", "given", "expected"),
    [
        pytest.param(None, None, NEW, {}, (True, True, False, "release"), id="new"),
        pytest.param(None, None, NEW, {"is_news": False}, (True, True, False, "history"), id="backfill"),
        pytest.param(None, None, NEW, {"prerelease": True}, (True, True, False, None), id="pre-release"),
        pytest.param(None, None, " \n", {}, (False, False, False, None), id="published empty"),
        pytest.param(EMPTY, None, NEW, {}, (True, True, True, "release"), id="filled later"),
        pytest.param(HELD, LAST, OLD + "\r\n", {}, (False, False, False, None), id="unchanged"),
        pytest.param(HELD, LAST, NEW, {}, (True, True, True, "edit"), id="edited"),
        pytest.param(HELD, LAST, NEW, {"is_news": False}, (True, True, False, None), id="edited history"),
        pytest.param(HELD, LAST, "", {}, (False, False, False, None), id="emptied"),
        pytest.param(HELD, None, NEW, {"source": "changelog"}, (True, True, False, "edit"), id="outranks"),
        pytest.param(FROM_CHANGELOG, None, NEW, {}, (True, True, False, "edit"), id="a second source"),
        pytest.param(FROM_CHANGELOG, LAST, NEW, {}, (True, True, True, "edit"), id="its edit"),
        pytest.param(None, None, NEW, {"source": "guide:G.md"}, (True, True, False, None), id="only a guide"),
        pytest.param(
            None, None, NEW, {"newest": "2.0"}, (True, True, False, "history"), id="undated and old"
        ),
        pytest.param(
            None,
            None,
            NEW,
            {"newest": "2.0", "published_at": NOW},
            (True, True, False, "release"),
            id="backport",
        ),
    ],
)
def test_what_becomes_of_the_notes(old, last, body, given, expected):
    decision = decide(old, last, body, **given)
    assert (bool(decision.new_revision), decision.reread, decision.late, decision.counts_as) == expected


@pytest.mark.parametrize(
    ("was_prerelease", "body", "taken"),
    [(False, "- Tidy", False), (False, NEW, True), (True, "- Tidy", True)],
)
def test_of_two_tags_the_final_or_longer_one_stays(was_prerelease, body, taken):
    last = replace(LAST, origin=NotesOrigin(tag="v1", prerelease=was_prerelease))
    assert (decide(FROM_CHANGELOG, last, body, tag="1.0") is not None) == taken


@pytest.mark.parametrize(
    ("old", "body", "given", "expected"),
    [
        (None, NEW, {}, {"first_seen": NOW, "is_news": True, "published_at": None}),
        (HELD, NEW, {}, {"first_seen": THEN, "is_news": False, "published_at": THEN, "sort_key": "key"}),
        (HELD, NEW, {"published_at": NOW, "prerelease": True}, {"published_at": NOW, "prerelease": True}),
        (FROM_CHANGELOG, NEW, {"published_at": NOW}, {"published_at": THEN, "url": DETAILS.url}),
        (replace(HELD, listing=Listing(version="1.0.0")), NEW, {"prerelease": True}, {"prerelease": False}),
        (None, NEW, {"version": "june", "label": True}, {"sort_key": "!2026-03-04T00:00:00 june"}),
    ],
)
def test_what_is_recorded_of_the_release(old, body, given, expected):
    details = decide(old, None, body, **given).details
    assert {name: getattr(details, name) for name in expected} == expected


@pytest.mark.parametrize(("source", "cut"), [("releases", True), ("changelog", False)])
def test_only_github_cuts_notes(source, cut):
    assert may_be_cut(source, "- a\n" * 31_250) == cut


@pytest.mark.parametrize(
    "body",
    [
        "🎉",
        ":tada: :+1:",
        "## 🚀\n---",
        "...",
        "v1.2.3",
        "<!-- Write here -->",
        "![logo](a.png)",
        "<br>&nbsp;",
    ],
)
def test_a_body_without_words_is_no_notes(body):
    assert not says_something(body)


@pytest.mark.parametrize("body", ["🎉 Faster", "- 修复错误", "<p>Tidy</p>", "- `f` is gone"])
def test_any_word_makes_notes(body):
    assert says_something(body)
