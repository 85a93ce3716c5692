"""How widely a change's symbols are used."""

from pathlib import Path

import pytest
from conftest import TORCH

from tracker.config import tracked
from tracker.evidence import baseline, reach, usage
from tracker.evidence.usage import Usage
from tracker.model.changes import Change, Trigger

A, B, C, D = 1, 2, 4, 8
FIT = {"widget.core.Runner.fit", "widget.Runner.fit"}
USAGES = [
    Usage("widget.Runner", A | B, A, {"speed": A}, {"widget.core.Runner"}),
    Usage("widget.core.Runner", C, C, {"0": C, "1": C}, {"widget.Runner"}),
    Usage("widget.FastRunner.fit", D, D, {"steps": D}, FIT),
    Usage("widget.load().fit", A, A, {}, FIT),
    Usage("widget.ops.cut", A | B, A | B),
    Usage("widget.ops.glue", B | C, B | C),
]


def change(*symbols, **fields):
    return Change(
        id="x", package="widget", version="2.0", kind="breaking", title="", symbols=symbols, **fields
    )


def met(symbol, when, **fields):
    return change(symbol, triggers=(Trigger(symbol=symbol, when=when, **fields),))


@pytest.mark.parametrize(
    ("told", "users"),
    [
        (change(), None),
        (change("widget.unused"), 0),
        (change("widget.ops.cut"), 2),
        (change("widget.ops.cut", "widget.ops.glue"), 3),
        (change("widget.ops"), 3),
        (change("widget.ops", "widget.ops.cut"), 2),
        (change("widget.Runner"), 3),
        (change("widget.core.Runner"), 3),
        (change("widget.Runner.fit"), 2),
        (change("widget.FastRunner.fit"), 1),
        (change("widget.glue"), 0),
        (change("widget.Runner", aspect="parameter", parameters=("speed",)), 1),
        (change("widget.Runner", aspect="default", parameters=("speed",)), 2),
        (met("widget.glue", "used"), 0),
        (met("widget.*Runner.fit", "called"), 2),
        (met("widget.ops.*", "called"), 3),
        (met("widget.Runner", "passed", parameter="pace|speed"), 1),
        (met("widget.Runner", "passed", parameter="speed", position=1), 2),
        (met("widget.Runner", "passed", parameter="colour"), 0),
        (met("widget.Runner", "positional", parameter="speed", position=1), 1),
        (met("widget.Runner", "omitted", parameter="speed"), 2),
        (met("widget.core.Runner", "used", what="name-removed"), 1),
        (met("widget.core", "used", what="module-removed"), 1),
        (met("widget.Runner.fit", "used", what="name-removed"), 2),
    ],
)
def test_the_share_that_a_change_reaches(tmp_path, monkeypatch, request, told, users):
    monkeypatch.setattr(baseline, "ROOT", tmp_path)
    request.addfinalizer(usage.sample.cache_clear)
    usage.write("widget", "widget", USAGES, list("abcdefghij"))
    assert reach.Census("widget").share([told]) == (None if users is None else users / 10)
    assert reach.of_package("widget") == 0.4


def test_a_package_that_was_not_measured_is_unknown():
    assert reach.Census("widget").share([change("widget.f")]) is None
    assert reach.of_package("widget") is None


@pytest.mark.parametrize("package", tracked.load(tracked.shipped()).packages)
def test_every_shipped_package_was_measured_on_the_sample(package):
    sampled = (Path(__file__).parents[2] / "scripts" / "sample.txt").read_text().count("==")
    users, size = usage.sample(package)
    assert (users > 0, size) == (True, sampled)
    assert f'"{package}==' not in (baseline.ROOT / package / "usage.txt").read_text()


@pytest.mark.slow
def test_every_stored_change_has_it(world, services):
    world.configure(TORCH)
    notes = "# Features\n- `torch.cat` is quicker (#1)\n- The docs are better (#2)"
    services.release("v2.16.0", notes, repo="pytorch/pytorch")
    world.workspace.sync(world.workspace.sources())
    found = dict(world.sql("SELECT title, reach FROM changes WHERE version = '2.16.0'"))
    assert (
        found["`torch.cat` is quicker"]
        > found["`torch.jit.script` is gone"]
        > found["`torch.jit.wait` is gone"]
    )
    assert found["The docs are better"] is None
    assert world.sql("SELECT id FROM changes WHERE symbols != '[]' AND reach IS NULL") == []
