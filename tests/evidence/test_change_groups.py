"""One change that shows in many names is one line, and each name is still met."""

import pytest
from conftest import SOURCES
from wheels import build

from tracker import Tracker
from tracker.evidence import change_groups, merge, reach
from tracker.model.changes import Change
from tracker.model.comparisons import Comparison, Fact


def gone(*names, what="name-removed", **fields):
    return [Fact(what=what, names=(f"widget.{name}",), **fields) for name in names]


def loses(parameter, *names):
    return gone(*names, what="parameter-removed", parameter=parameter)


def default(old, new, *names):
    return gone(*names, what="default-changed", parameter="top_k", old=old, new=new)


def folded(facts, entries=()):
    comparison = Comparison(package="widget", witness="wheel", since="1.0", version="2.0", facts=tuple(facts))
    merged = {c.id: c for c in entries} | merge.merge(entries, [comparison], [], []).changed
    return change_groups.fold(merged.values(), reach.Census("widget"))


@pytest.mark.parametrize(
    ("facts", "told"),
    [
        (
            gone("Oak.skip_keys", "Elm.skip_keys", "Birch.skip_keys"),
            "`skip_keys` is gone from 3 classes, such as `widget.Elm` and `Oak`",
        ),
        (gone("AConfig.size", "BConfig.size", "CConfig.size"), "`size` is gone from 3 classes"),
        (
            loses("head_mask", "A.forward", "B.step", "C.run"),
            "`head_mask` is no longer accepted by 3 methods",
        ),
        (loses("dtype", "load_a", "load_b", "load_c"), "`dtype` is no longer accepted by 3 functions"),
        (default("1", "2", "A", "B", "C"), "The default of `top_k` changes from `1` to `2` in 3 classes"),
        (
            [gone(f"{n}xConfig", what="parameter-moved", parameter=n, position=0)[0] for n in "ABC"],
            "Positional arguments changed their order in 3 classes",
        ),
        (gone("TFOak", "TFElm", "TFXLMModel", "TFAsh", "TFFir"), "5 `TF*` classes are gone"),
        (gone(*(f"{n}OnnxConfig" for n in ("Oak", "Elm", "Ash", "Fir", "Yew"))), "5 `*OnnxConfig` classes"),
        (gone("old", what="module-removed") + gone("old.f", "old.A.g"), "The module `widget.old` is gone"),
        (gone(*(f"load_{n}_fast" for n in "abcde"), what="module-removed"), "5 `load_*_fast` modules"),
        (
            loses("warm_up", "Arguments", "TextArguments"),
            "`warm_up` is no longer accepted by `widget.Arguments` and `widget.TextArguments`",
        ),
        (gone("Oak", "Oak.grow"), "`widget.Oak` is gone"),
        # These have nothing to do with each other.
        (gone("Oak.skip_keys", "Elm.skip_keys"), None),
        (gone("Encoder.forward", "Loss.forward", "Queue.forward"), None),
        (loses("dtype", "fft", "io.load", "Linear"), None),
        (gone("jit.script", "jit.trace", "jit.load", "jit.save", "jit.fork"), None),
        (gone("get_a", "get_b", "get_c", "get_d", "get_e"), None),
        (default("1", "2", "A") + default("1", "3", "B") + default("4", "2", "C"), None),
        (gone("A.skip_keys", "B.skip_keys") + gone("C.skip_keys", what="deprecated"), None),
        (gone("A.skip_keys", "B.skip_keys") + gone("C.skip_keys", private=True), None),
    ],
)
def test_what_is_one_change(facts, told):
    changes = folded(facts)
    leaders = [change for change in changes if not change.part_of]
    assert (len(changes), len(leaders)) == (len(facts), 1 if told else len(facts))
    if told:
        assert leaders[0].title.startswith(told)
        assert set(leaders[0].symbols) == {fact.names[0] for fact in facts}
        assert [change for change in changes if change.notable] == leaders
        assert [change for change in folded(facts[::-1]) if not change.part_of] == leaders


def test_the_entry_that_describes_it_leads_in_its_own_words():
    title = "Models stop taking `head_mask`"
    entry = Change(id="e", package="widget", version="2.0", kind="breaking", effect="error", title=title)
    changes = folded(loses("head_mask", "A.forward", "B.forward", "C.forward"), [entry])
    assert [(c.id, c.title, len(c.symbols)) for c in changes if c.notable] == [("e", title, 3)]


def test_the_most_used_leads_with_the_reach_of_all():
    names = [f"torch.optim.{name}" for name in ("ASGD", "AdamW", "Adagrad")]
    facts = [Fact(what="parameter-required", names=(name,), parameter="step_size") for name in names]
    changes = merge.alone(Comparison(package="torch", witness="wheel", since="1", version="2", facts=facts))
    (leader,) = [change for change in changes if change.notable]
    assert leader.symbols[0] == "torch.optim.AdamW"
    assert 0 < max(c.reach for c in changes if c.part_of) <= leader.reach


def classes(*keeping):
    body = {True: "skip_keys = 1", False: "pass"}
    return {
        "widget/__init__.py": "".join(f"class {n}:\n {body[n in keeping]}\n" for n in ("Ash", "Elm", "Oak"))
    }


@pytest.fixture
def released(world, services):
    world.configure(SOURCES + "watches:\n  oaks: {symbols: [widget.Oak.skip_keys]}\n")
    for version, keeping in (("1.0.0", ("Ash", "Elm", "Oak")), ("2.0.0", ()), ("3.0.0", ("Ash",))):
        services.release(f"v{version}", "- Tidier docs")
        services.upload(f"widget-{version}-py3-none-any.whl", build("widget", version, classes(*keeping)))
    world.workspace.inspect("widget", "1.0.0", "2.0.0")
    world.run()
    return world


def test_it_is_one_line_in_every_list_and_stays_in_the_view(released):
    assert released.sql("SELECT count(*), count(part_of) FROM changes WHERE kind = 'breaking'") == [(3, 2)]
    assert ": 1 error" in released.cli("changes", "widget", "1.0.0..2.0.0").stdout
    assert len([c for c in Tracker().changes("widget", "1.0.0", "2.0.0").changes if c.symbols]) == 1
    for asked in (("search", "skip_keys"), ("history", "skip_keys"), ("history", "widget.Oak.skip_keys")):
        assert released.cli(*asked).stdout.count("is gone") == 1
    assert len(released.feed("watches/oaks")) == 1


def test_the_parts_stand_alone_where_their_leader_is_undone(released):
    released.workspace.inspect("widget", "2.0.0", "3.0.0")
    found = Tracker().changes("widget", "1.0.0", "3.0.0").changes
    assert {c.symbols for c in found if c.notable} == {("widget.Elm.skip_keys",), ("widget.Oak.skip_keys",)}


@pytest.mark.parametrize(("name", "unmatched"), [("Ash", 0), ("Oak", 0), ("", 1)])
def test_a_check_meets_each_name_by_itself(released, name, unmatched):
    released.write("app/requirements.txt", "widget==1.0.0")
    ignore = "# tracker: ignore[widget.Elm.skip_keys] not ours"
    released.write(
        "app/a.py", f"import widget\nwidget.{name}.skip_keys  {ignore}" if name else "import widget"
    )
    report = Tracker(offline=True).check("app", to=["widget==2.0.0"])
    assert [f.change.title for f in report.findings] == [f"`widget.{name}.skip_keys` is gone"] * bool(name)
    assert report.upgrades[0].unmatched == unmatched
