"""What two sources say of one version, merged."""

import pytest

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.pipeline.merge_sources import merge

BREAKS = "## Breaking changes\n\n"


def merged(old=(), **texts):
    words = Vocabulary("widget")
    told = {name: classify_notes(text, "widget", "1.0.0", words, name) for name, text in texts.items()}
    return [change for change, _ in merge(told, old)]


def summary(changes):
    return [(c.id.removeprefix("widget-1.0.0-"), c.kind if c.notable else "-", c.url) for c in changes]


@pytest.mark.parametrize(
    ("log", "release", "expected"),
    [
        pytest.param("- Tidy (#1)", "- Clean up (#1)", [("1", "-", "log")], id="one reference"),
        pytest.param(
            "- Tidy (#1)",
            BREAKS + "- Removed `widget.f` (#2)",
            [("1", "-", "log"), ("2", "breaking", "release")],
            id="only in the second",
        ),
        pytest.param(
            "- Rework the loader (#1)",
            BREAKS + "- Loaders start at 0 (#1)",
            [("1", "breaking", "release")],
            id="the second knows better",
        ),
        pytest.param(
            BREAKS + "- Loaders start at 0 (#1)",
            "## Bug fixes\n- Fix the loader (#1)",
            [("1", "breaking", "log")],
            id="a break is never talked down",
        ),
        pytest.param(
            BREAKS + "- Removed `widget.f` (#1)",
            BREAKS + "- Removed `widget.g` (#1)\n- Removed `widget.f` (#1)",
            [("1", "breaking", "log"), ("1_2", "breaking", "release")],
            id="one pull request, two breaks",
        ),
        pytest.param(
            BREAKS + "- Drop support for Python 3.9 (#1)",
            BREAKS + "- Drop support for Python 3.9 (#1)\n- Drop support for CUDA 11 (#1)",
            [("1", "breaking", "log"), ("1_2", "breaking", "release")],
            id="two breaks without symbols",
        ),
        pytest.param(
            BREAKS + "- Removed `widget.f` (#1)",
            BREAKS
            + "### A simpler way\n\nWe took out `widget.f` (#1).\n\n## Removed\n- Removed `widget.f` (#1)",
            [("1", "breaking", "log"), ("1_2", "-", "release")],
            id="declared twice in the second",
        ),
        pytest.param(
            "## Added\n- Added a fast path (#1)",
            "## Highlights\n- It flies now (#1)\n\n## Added\n- Added a fast path (#1)",
            [("1", "-", "log")],
            id="a highlight",
        ),
        pytest.param("- Fix a typo (#1)", "- Fix a typo (#2)", [("1", "-", "log"), ("2", "-", "release")]),
    ],
)
def test_entries_with_references(log, release, expected):
    assert summary(merged(log=log, release=release)) == expected


@pytest.mark.parametrize(
    ("log", "release", "count"),
    [
        ("Loaders now count their batches from zero", "Loaders now count their batches from zero. (#7)", 1),
        ("Removed `widget.f`", "`widget.f` has been removed, after a year of warnings", 1),
        ("Removed the old and slow function `widget.f`", "Removed the old and slow function `widget.g`", 2),
        ("`widget.f` no longer takes the argument `a`", "`widget.f` no longer takes the argument `b`", 2),
        ("`widget.f` now sorts its result", "`widget.f` raises on empty input", 2),
        ("We have dropped all support for Python 3.8", "We have dropped all support for Python 3.9", 2),
    ],
)
def test_entries_without_references(log, release, count):
    assert len(merged(log=f"{BREAKS}- {log}", release=f"{BREAKS}- {release}")) == count


def test_a_stored_id_outlasts_the_arrival_of_a_more_trusted_source():
    release = BREAKS + "- `widget.f` has been removed, after a year of warnings"
    before = merged(release=release)
    (after,) = merged(before, log=BREAKS + "- Removed `widget.f` (#3)", release=release)
    assert (after.id, after.url) == (before[0].id, "log")
