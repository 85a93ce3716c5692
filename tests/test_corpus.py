"""The product on real notes. These tests read the corpus in place, and quote none of it."""

import importlib.util
import json
import os
import sqlite3
from collections import Counter
from contextlib import closing

import feedparser
import pytest
from conftest import CORPUS, ROOT, SHARED, needs_corpus, tracker

from tracker import Tracker
from tracker.store import database, search

pytestmark = [needs_corpus, pytest.mark.xdist_group("corpus")]
TORCH = CORPUS / "github/pytorch/pytorch/releases"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """Runs a command against the whole corpus, after one `tracker run`."""
    spec = importlib.util.spec_from_file_location("upstream", SHARED / "upstream.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    data = tmp_path_factory.mktemp("corpus")
    with module.Upstream() as upstream:

        def command(*args):
            own = {"TRACKER_DATA_DIR": str(data), "TRACKER_SOURCES": str(ROOT / "sources.yaml")}
            return tracker(
                *args, env={**os.environ, **upstream.env, **own, "GITHUB_TOKEN": "lifts-the-limit"}
            )

        command.data = data
        assert command("run").returncode == 0
        yield command


def test_the_whole_corpus_is_stored(real):
    with closing(sqlite3.connect(real.data / "tracker.db")) as db:
        counts = dict(db.execute("SELECT package, count(*) FROM releases WHERE has_notes GROUP BY 1"))
    assert {name: counts[name] for name in ("torch", "transformers", "trl", "unsloth", "diffusers")} == {
        "torch": 12,
        "transformers": 101,
        "trl": 69,
        "unsloth": 9,
        "diffusers": 5,
    }
    assert min(counts[name] for name in ("vllm", "jax", "lightning", "tensorflow")) >= 90


def test_every_release_is_read_and_numpy_is_published(real):
    assert json.loads(real("status", "--format", "json").stdout)["faults"] == []
    digests = feedparser.parse(real.data / "site/feeds/numpy/releases.xml").entries
    assert any(entry.title.startswith("numpy 2.4.0: ") for entry in digests)


def test_clamp_comes_first_and_is_in_three_feeds(real):
    first = json.loads(real("changes", "torch", "2.13.0..2.14.1", "--format", "json").stdout)["changes"][0]
    assert (first["id"], first["kind"], first["effect"]) == ("torch-2.14.0-191142", "breaking", "silent")
    assert {"torch.clamp", "torch.Tensor.clamp"} <= set(first["symbols"])
    for name in ("releases", "breaking", "silent"):
        entries = feedparser.parse(real.data / f"site/feeds/torch/{name}.xml").entries
        assert sum("191142" in entry.summary for entry in entries) == 1


def test_a_second_run_changes_no_byte(real):
    before = {file: file.read_bytes() for file in (real.data / "site/feeds").rglob("*.*")}
    real("run")
    assert {file: file.read_bytes() for file in (real.data / "site/feeds").rglob("*.*")} == before


@pytest.mark.parametrize(
    ("version", "breaking", "deprecations"),
    [
        ("2.5.0", 15, 8),
        ("2.6.0", 3, 2),
        ("2.7.0", 9, 2),
        ("2.8.0", 16, 3),
        ("2.9.0", 15, 2),
        ("2.10.0", 5, 5),
        ("2.13.0", 9, 3),
        ("2.14.0", 13, 8),
        ("2.15.0", 26, 8),
    ],
)
def test_declared_counts(version, breaking, deprecations):
    changes = Tracker().classify((TORCH / f"v{version}.md").read_text("utf-8"), "torch")
    counts = Counter(change.kind for change in changes if change.declared)
    assert (counts["breaking"], counts["deprecation"]) == (breaking, deprecations)


@pytest.mark.parametrize("version", ["2.10.0", "2.13.0"])
def test_a_draft_and_its_final_notes_share_guids(world, services, version):
    services.release(version, (CORPUS / f"edits/{version}.draft-excerpt.md").read_text("utf-8"))
    world.run()
    cited = {e.id: e.published for e in world.feed("breaking")}
    services.release(version, (TORCH / f"v{version}.md").read_text("utf-8"))
    world.run(days_later=3)
    kept = {e.id: e.published for e in world.feed("breaking") if e.id in cited}
    assert len(kept) >= len(cited) - 2
    assert kept.items() <= cited.items()


@pytest.mark.parametrize(
    ("error", "release"),
    [
        ("_pickle.UnpicklingError: Weights only load failed.", "torch-2.6.0-"),
        ("AttributeError: jax.tree_map was removed in JAX v0.6.0: use jax.tree.map", "jax-0.6.0-"),
    ],
)
def test_search_puts_the_cause_first(real, error, release):
    with database.connect(real.data / "tracker.db") as db:
        assert search.search(db, error, search.Filters(), 1)[0].id.startswith(release)


@pytest.mark.parametrize(
    ("name", "removed"),
    [
        ("warmup_ratio", {"transformers 5.15.0"}),
        ("jax.numpy.trapz", {"jax 0.4.24"}),
        ("fully_shard", set()),
        ("evaluation_strategy", {"transformers 4.51.0"}),
    ],
)
def test_history_tells_the_real_removal(real, name, removed):
    lines = (line.split() for line in real("history", name).stdout.splitlines())
    assert {
        " ".join(words[:2]) for words in lines if words[2:3] == ["removed"] and ":" not in words[0]
    } == removed


def test_only_what_is_still_there_is_overdue(real):
    with closing(sqlite3.connect(real.data / "tracker.db")) as db:
        overdue = db.execute("SELECT symbol FROM deprecations WHERE status = 'overdue'").fetchall()
    assert overdue == [("torch.ao.quantization",)]


def checked(real, tmp_path, code, old, new):
    (tmp_path / "a.py").write_text(code)
    return json.loads(
        real("check", tmp_path, "--from", f"torch=={old}", "--to", f"torch=={new}", "--format", "json").stdout
    )


def test_check_from_2_13_to_2_14(real, tmp_path):
    code = """import torch, numpy as np
gate = torch.nn.Parameter(torch.zeros(4))
gate.clamp(0, 1)
torch.qr(a)
torch.profiler.profile(use_cuda=True)
np.clip(a, 0, 1); torch.linalg.qr(a)
with torch.no_grad(): gate.clamp(0, 1)
"""
    report = checked(real, tmp_path, code, "2.13.0", "2.14.1")
    assert sorted((f["line"], f["confidence"]) for f in report["findings"]) == [
        (3, "high"),
        (4, "high"),
        (5, "high"),
    ]


def test_real_advisories(real, tmp_path):
    found = checked(real, tmp_path, "", "2.5.1", "2.9.0")["advisories"]
    assert [
        (a["severity"], a["status"], a["fixed_in"])
        for a in found
        if a["id"] in ("CVE-2025-32434", "CVE-2026-24747")
    ] == [
        ("critical", "fixed", "2.6.0"),
        ("high", "open", "2.10.0"),
    ]


BREAKAGES = json.loads((SHARED / "breakages.json").read_text()) if CORPUS.exists() else []


@pytest.mark.parametrize(
    "case",
    [
        c
        for c in BREAKAGES
        if c["kind"] not in ("downstream_pin", "platform_dropped", "transitive_dependency")
    ],
    ids=lambda case: case["symbol"],
)
def test_upgrades_that_broke_real_projects(real, tmp_path, case):
    (tmp_path / "a.py").write_text(case["snippet"])
    old, new = (f"{case['package']}=={case[end].replace('x', '0')}" for end in ("last_good", "first_bad"))
    findings = json.loads(real("check", tmp_path, "--from", old, "--to", new, "--format", "json").stdout)[
        "findings"
    ]
    word = case["symbol"].rstrip(")").replace("(", ".").split(".")[-1].split(",")[0]
    # Whether a dtype changes depends on the checkpoint, which the check cannot see.
    assert ("medium" if "dtype" in case["symbol"] else "high") in [
        f["confidence"] for f in findings if word in str(f["change"]["symbols"] + f["change"]["parameters"])
    ]
