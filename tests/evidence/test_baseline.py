"""The first run, with no service in reach."""

import json

import pytest
from conftest import TORCH, World, closed_port, service_variables

from tracker import Tracker
from tracker.evidence import baseline
from tracker.model.comparisons import DIFFER_VERSION, Comparison, Fact

CLAMP = "torch-2.14.0-191142"


@pytest.fixture
def alone(tmp_path):
    world = World(tmp_path, None)
    world.configure(TORCH)
    return world


def test_it_is_small():
    assert sum(file.stat().st_size for file in baseline.ROOT.rglob("*.*")) < 7_000_000


@pytest.mark.parametrize("package", sorted({file.parent.name for file in baseline.ROOT.glob("*/*.tsv")}))
def test_this_reader_made_it(package):
    compared = [one for one in baseline.comparisons(package) if one.witness == "wheel"]
    assert {one.details["reader"] for one in compared} == {DIFFER_VERSION}


@pytest.mark.slow
def test_the_first_run_publishes_clamp_and_the_notes_keep_its_guid(world, services, monkeypatch):
    world.configure(TORCH)
    world.now = world.now.replace(month=12, day=30)
    with monkeypatch.context() as patch:
        for name, value in service_variables(closed_port()).items():
            patch.setenv(name, value)
        assert "cannot reach" in str(world.run().failed)
    (before,) = [
        entry
        for entry in world.feed("torch/silent")
        if "torch.clamp" in entry.summary and "2.14.0" in entry.title
    ]
    assert "gave <code>1</code>, and now gives <code>0</code>" in before.summary
    assert world.sql("SELECT sum(undocumented) FROM changes") == [(0,)]
    services.release(
        "v2.14.0",
        "# Breaking changes\n- `torch.clamp` has new gradients at a bound (#191142)",
        repo="pytorch/pytorch",
    )
    world.run(days_later=1)
    (after,) = [entry for entry in world.feed("torch/silent") if "new gradients" in entry.title]
    assert (after.id, after.published) == (before.id, before.published)
    assert world.sql("SELECT evidence FROM changes WHERE id = ?", CLAMP) == [('["notes", "wheel", "run"]',)]


def test_check_finds_clamp_and_says_that_notes_are_missing(alone):
    alone.write("app/requirements.txt", "torch==2.13.0")
    alone.write("app/a.py", "import torch\ntorch.zeros(1, requires_grad=True).clip(0, 1)")
    report = Tracker().check("app", to=["torch==2.14.1"])
    assert [(finding.change.id, finding.confidence) for finding in report.findings] == [(CLAMP, "high")]
    assert report.unchecked[0].versions == ("2.14.0", "2.14.1")
    assert report.baseline == baseline.date("torch")


@pytest.mark.slow
def test_a_rewritten_formula_that_runs_the_same_stays_low_and_says_so(alone):
    changes = Tracker().changes("torch", "2.13.0", "2.14.1").changes
    (erf,) = [change for change in changes if "torch.erf" in change.symbols]
    assert (erf.confidence, "ran the same" in erf.reason) == ("low", True)
    (qr,) = [change for change in changes if "torch.qr" in change.symbols]
    assert qr.effect == "error"


@pytest.mark.slow
def test_what_the_index_says_outranks_it(world, services):
    world.configure(TORCH)
    services.upload("torch-2.13.0-cp311-cp311-win_amd64.whl")
    services.upload("torch-2.14.0-cp311-cp311-win_amd64.whl", yanked=True)
    world.run()
    world.sql("DELETE FROM meta WHERE key LIKE 'prepared/%' OR key LIKE 'merged/%'")
    world.write("app/requirements.txt", "torch==2.13.0")
    assert (
        json.loads(world.cli("check", "app", "--offline", "--format", "json", status=None).stdout)[
            "upgrades"
        ][0]["to"]
        == "2.13.0"
    )


def test_a_command_keeps_the_spaces_in_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr(baseline, "ROOT", tmp_path)
    facts = (
        Fact(what="flag-removed", names=("acme serve",), parameter="--task"),
        Fact(what="name-removed", names=("acme.a", "acme.b.a")),
    )
    baseline.write_comparison(
        Comparison(package="acme", witness="wheel", since="1", version="2", facts=facts)
    )
    assert next(baseline.comparisons("acme")).facts == facts
