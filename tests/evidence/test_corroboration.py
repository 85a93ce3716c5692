import pytest

from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.evidence import merge
from tracker.model.comparisons import Comparison, Fact

GONE = Fact(what="name-removed", names=("widget.tools.byte_size",))
PARAMETER = Fact(what="parameter-removed", names=("widget.Run",), parameter="warm_share")
DEFAULT = Fact(what="default-changed", names=("widget.Run",), parameter="pad_side", old="0", new="1")


def notable(title, fact, version="2.0.0"):
    entries = classify_notes(f"## Changes\n* {title} by @a in #7", "widget", version, Vocabulary("widget"))
    comparisons = [
        Comparison(package="widget", witness="wheel", since="1.0.0", version="1.5.0"),
        Comparison(package="widget", witness="wheel", since="1.5.0", version="2.0.0", facts=(fact,)),
    ]
    merged = {e.id: e for e in entries} | merge.merge(entries, comparisons, [], []).changed
    return [change for change in merged.values() if change.notable]


@pytest.mark.parametrize(
    ("title", "fact", "effect"),
    [
        ("No more byte_size()", GONE, "error"),
        ("Remove redundant `byte_size`", GONE, "error"),
        ("Rework `byte_size`", GONE, "error"),
        ("Deprecate warm_share", PARAMETER, "error"),
        ("`warm_share` to `warm_steps`", PARAMETER, "error"),
        ("Make pad_side default to 1", DEFAULT, "silent"),
    ],
)
def test_an_entry_that_names_what_the_wheels_show_is_breaking(title, fact, effect):
    (change,) = notable(title, fact)
    assert (change.id, change.effect, change.evidence) == ("widget-2.0.0-7", effect, ("notes", "wheel"))
    assert change.symbols == fact.names


@pytest.mark.parametrize(
    ("title", "fact"),
    [
        ("Fix byte_size for floats", GONE),
        ("Remove byte_size from the docs", GONE),
        ("Replace `count_bits` with `byte_size`", GONE),
        ("Remove a loop in `byte_size`", GONE),
        ("Remove warm_share from `Planner`", PARAMETER),
        ("Log pad_side", DEFAULT),
    ],
)
def test_a_mere_mention_takes_no_evidence(title, fact):
    assert [change.evidence for change in notable(title, fact) if "wheel" in change.evidence] == [("wheel",)]


def test_a_title_that_tells_nothing_gives_way():
    assert notable("Rework `byte_size`", GONE)[0].title == "`widget.tools.byte_size` is gone"


@pytest.mark.parametrize(("version", "kind"), [("1.5.0", "deprecation"), ("0.9.0", "breaking")])
def test_a_renaming_is_a_deprecation_while_the_wheels_keep_the_old_name(version, kind):
    change = notable("`warm_share` to `warm_steps`", PARAMETER, version)[0]
    assert (change.kind, change.symbols, change.parameters) == (kind, ("widget.Run",), ("warm_share",))


def test_evidence_on_one_class_leaves_the_other_classes_that_an_entry_names():
    notes = "## Deprecations\n* Deprecated `Table.walk_rows` and `Column.walk_rows` (#7)"
    entries = classify_notes(notes, "widget", "2.0.0", Vocabulary("widget"))
    fact = Fact(what="deprecated", names=("widget.core.Column.walk_rows",))
    comparison = Comparison(package="widget", witness="wheel", since="1.0.0", version="2.0.0", facts=(fact,))
    (change,) = merge.merge(entries, [comparison], [], []).changed.values()
    assert change.symbols == ("widget.Table.walk_rows", "widget.core.Column.walk_rows")
    assert {trigger.symbol for trigger in change.triggers} == set(change.symbols)
