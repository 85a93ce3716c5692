"""What arriving notes do to a release, without a database."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from tracker.config.tracked import Package
from tracker.model.releases import Listing, Notes
from tracker.pipeline.decision import Arrival, refuse
from tracker.store.releases import Details, Revision, Stored
from tracker.util.text import digest

THEN, NOW = datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 3, 4, tzinfo=UTC)
PACKAGE = Package(github="acme/widget", changelog="CHANGELOG.md")
OLD, NEW = "- Remove `f`", "- Remove `f`\n- Remove `g`"
DETAILS = Details("key", tag="v1", url="https://old.example", published_at=THEN, first_seen=THEN)
EMPTY = Stored(DETAILS)
HELD = Stored(DETAILS, revision_id=1, source="releases", body=OLD)
FROM_CHANGELOG = replace(HELD, source="changelog")
LAST = Revision(1, digest(OLD))


def decide(old, last, body, source="releases", is_news=True, **given):
    notes = Notes(**{"version": "1.0.0", "body": body, "tag": "v1"} | given)
    return Arrival(notes, source, PACKAGE, is_news, NOW).decide(old, last)


# Expected: whether a revision is kept, the text put in force, whether it is late, and what it counts as.
@pytest.mark.parametrize(
    ("old", "last", "body", "given", "expected"),
    [
        pytest.param(None, None, NEW, {}, (True, NEW, False, "release"), id="new"),
        pytest.param(None, None, NEW, {"is_news": False}, (True, NEW, False, "history"), id="backfill"),
        pytest.param(None, None, NEW, {"prerelease": True}, (True, NEW, False, None), id="pre-release"),
        pytest.param(None, None, " \n", {}, (False, None, False, None), id="published empty"),
        pytest.param(EMPTY, None, NEW, {}, (True, NEW, True, "release"), id="filled later"),
        pytest.param(HELD, LAST, OLD + "\r\n", {}, (False, None, False, None), id="unchanged"),
        pytest.param(HELD, LAST, NEW, {}, (True, NEW, True, "edit"), id="edited"),
        pytest.param(HELD, LAST, NEW, {"is_news": False}, (True, NEW, False, None), id="edited history"),
        pytest.param(HELD, LAST, "", {}, (False, None, False, None), id="emptied"),
        pytest.param(HELD, None, NEW, {"source": "changelog"}, (True, NEW, False, "edit"), id="outranks"),
        pytest.param(FROM_CHANGELOG, None, NEW, {}, (True, None, False, None), id="outranked"),
        pytest.param(
            replace(HELD, source="page", revision_id=2),
            LAST,
            OLD,
            {},
            (False, OLD, False, "edit"),
            id="the leading source is no longer configured",
        ),
    ],
)
def test_what_becomes_of_the_notes(old, last, body, given, expected):
    decision = decide(old, last, body, **given)
    assert (bool(decision.new_revision), decision.text, decision.late, decision.counts_as) == expected


@pytest.mark.parametrize(
    ("was_prerelease", "body", "taken"),
    [(False, "- Tidy", False), (False, NEW, True), (True, "- Tidy", True)],
)
def test_of_two_tags_the_final_or_longer_one_stays(was_prerelease, body, taken):
    old = replace(HELD, details=replace(DETAILS, prerelease=was_prerelease))
    assert (decide(old, LAST, body, tag="1.0") is not None) == taken


@pytest.mark.parametrize(
    ("old", "body", "given", "expected"),
    [
        (None, NEW, {}, {"first_seen": NOW, "is_news": True, "published_at": None}),
        (HELD, NEW, {}, {"first_seen": THEN, "is_news": False, "published_at": THEN, "sort_key": "key"}),
        (HELD, NEW, {"published_at": NOW, "prerelease": True}, {"published_at": NOW, "prerelease": True}),
        (FROM_CHANGELOG, NEW, {"published_at": NOW}, {"published_at": THEN, "url": DETAILS.url}),
        (replace(HELD, listing=Listing(version="1.0.0")), NEW, {"prerelease": True}, {"prerelease": False}),
        (None, NEW, {"version": "june", "label": True}, {"sort_key": "!2026-03-04T00:00:00 june"}),
        pytest.param(None, "- a\n" * 31_250, {}, {"possibly_cut": True}, id="at GitHub's limit"),
        pytest.param(None, "- a\n" * 31_250, {"source": "changelog"}, {"possibly_cut": False}, id="no limit"),
    ],
)
def test_what_is_recorded_of_the_release(old, body, given, expected):
    details = decide(old, None, body, **given).details
    assert {name: getattr(details, name) for name in expected} == expected


@pytest.mark.parametrize(("old", "outdated"), [(None, False), (EMPTY, False), (HELD, True)])
def test_refused_notes_outdate_those_held(old, outdated):
    details = refuse(old, Notes(version="1.0.0", body=NEW, url="https://new.example"))
    assert (details.possibly_cut, details.url) == (outdated, "https://new.example")
