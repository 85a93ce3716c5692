"""A kind of API change that no table here lists is stored, ranked and shown under its own title."""

import pytest

from tracker import brief
from tracker.evidence import change_groups, deprecation_timeline, merge, reach, reverts
from tracker.evidence.symbol_history import SymbolHistory
from tracker.model.changes import Change, Trigger
from tracker.model.comparisons import Fact
from tracker.model.releases import Release

KIND = "now-upside-down"
NAMES = [f"widget.{owner}Config.skip_keys" for owner in ("Ash", "Elm", "Fir", "Oak", "Yew")]


def change(name, *kinds, **fields):
    triggers = [Trigger(symbol=name, when="used", what=kind) for kind in kinds]
    known = {"package": "widget", "version": "2.0.0", "since": "1.0.0", "kind": "breaking", "effect": "error"}
    own = {"id": name, "title": f"`{name}` is upside down", "symbols": (name,), "evidence": ("wheel",)}
    return Change(**known | own | fields, triggers=triggers)


def test_each_change_keeps_its_own_line():
    changes = [change(name, KIND) for name in NAMES]
    folded = change_groups.fold(changes, reach.Census("widget"))
    assert list(reverts.net(folded, None)) == changes
    made = brief.of(folded)
    assert [line.title for line in (*made.lines, *made.rest)] == [c.title for c in changes]
    assert SymbolHistory(NAMES[0], folded[:1], []).summary() == {"widget": "changed in 2.0.0"}
    assert not list(
        deprecation_timeline.deprecations(folded, [Release(package="widget", version="2.0.0")], {})
    )


def test_a_trigger_of_a_known_kind_for_another_name_makes_no_group():
    other = change("widget.other", "name-removed").triggers
    changes = [change(name, KIND) for name in NAMES]
    changes = [c.model_copy(update={"triggers": other + c.triggers}) for c in changes]
    assert change_groups.fold(changes, reach.Census("widget")) == changes


@pytest.mark.parametrize("old", ["cuda-11", None])
def test_a_platform_change_stands_beside_an_entry_about_python(old):
    entry = change("e", effect="platform", title="Require Python 3.1", evidence=("notes",), symbols=())
    merger = merge.Merger([entry])
    merger.add(change("w", effect="platform", symbols=()), Fact(what=KIND, old=old))
    assert list(merger.changed) == ["w"]
