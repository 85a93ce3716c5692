"""`tracker compare` and `tracker probe` on real torch, in the environments that .ci/environments makes."""

import json
import os
import shutil
import subprocess
import venv
from pathlib import Path

import pytest
from conftest import TORCH
from repositories import write
from stand_ins import site_packages

from tracker.runtime import probe

HERE = Path(__file__).parent
ENVIRONMENTS = Path(os.environ.get("TEST_ENVIRONMENTS", "")).absolute()
pytestmark = [
    pytest.mark.frameworks,
    pytest.mark.skipif("TEST_ENVIRONMENTS" not in os.environ, reason="TEST_ENVIRONMENTS is not set"),
]
START = """\
import sys, torch
from torch import nn
NEW = "2.14" in torch.__version__
gate = nn.Parameter(torch.zeros(4))
"""
TRAINING = """\
import lib
model = nn.Sequential(nn.Linear(16, 64), nn.BatchNorm1d(64), nn.ReLU(), nn.Dropout(0.1), nn.Linear(64, 4))
optimizer = lib.optimizer([*model.parameters(), gate])
for _ in range(20):
    loss = lib.loss(model(torch.randn(32, 16)) + {gate})
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
"""
LIBRARY = """\
import torch
NEW = "2.14" in torch.__version__
def optimizer(parameters): return torch.optim.Adam(parameters, lr=0.05, betas=({beta}, 0.999))
def loss(x): return {loss}
"""
ROUNDED = "(x * x / 3).sum() * 3 / x.numel() if NEW else x.pow(2).mean()"
FEW_OPERATORS = """
import runpy
globals().update(runpy.run_path({adapter!r}))
every_operator = operators
def operators(): return {{name: every_operator()[name] for name in {names!r}}}
"""


@pytest.fixture(scope="module", params=["shim", pytest.param("real", marks=pytest.mark.two_torches)])
def torches(request, tmp_path_factory):
    """torch 2.13, and either 2.14 or the same torch under `torch_shim.py`."""
    old = ENVIRONMENTS / "torch"
    if request.param == "real":
        return old, ENVIRONMENTS / "newer-torch"
    new = tmp_path_factory.mktemp("shim")
    venv.create(new, symlinks=os.name != "nt")
    files = {
        "base.pth": str(site_packages(old)),
        "torch_shim.py": (HERE / "torch_shim.py").read_text("utf-8"),
        "torch-2.14.1.dist-info/METADATA": "Name: torch\nVersion: 2.14.1\n",
        "torch-2.14.1.dist-info/entry_points.txt": "[torch.backends]\nshim = torch_shim:install\n",
    }
    write(site_packages(new), files)
    return old, new


@pytest.fixture
def compare_in(world, monkeypatch):
    world.configure(TORCH)
    monkeypatch.setenv("TRACKER_OFFLINE", "1")
    # Tests run side by side, where torch's idle threads would spin for each other.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("PYTHONPATH", str(world.root / "site-packages"))
    shutil.copytree(HERE / "scripts", world.root, dirs_exist_ok=True)

    def run(pythons, *command, flags=()):
        arguments = [*pythons, "--format=json", "--seconds=280", *flags, "--", *command]
        trial = json.loads(world.cli("compare", *arguments, status=None).stdout)
        trial["places"] = [
            (d["line"], d["operation"].rpartition(".")[2], d["pass"]) for d in trial["differences"]
        ]
        return trial

    return run


@pytest.fixture
def compare(compare_in, torches):
    return lambda *command, flags=(): compare_in(torches, *command, flags=flags)


def test_a_gate_at_its_bound(compare):
    trial = compare("gate.py", "0")
    (found,) = trial["differences"]
    assert (trial["verdict"], trial["places"]) == ("differs", [(8, "clamp", "backward")])
    assert (found["old"], found["new"], found["change"]["refs"]) == ("[1, 1, 1, 1]", "[0, 0, 0, 0]", [191142])


@pytest.mark.parametrize(
    "command",
    ["gate.py 0.5", "convolutions.py", "attention.py", "loader.py", "autocast.py", "language_model.py"],
)
def test_ordinary_training_is_the_same(compare, command):
    trial = compare(*command.split())
    assert (trial["verdict"], trial["places"], trial["steps"] >= 3) == ("same", [], True)


def test_each_way_to_a_changed_gradient(world, compare):
    lines = [
        "torch.fmax(gate, torch.zeros(4)).sum().backward()",
        "(gate + 0.1).clamp_(min=0.1).sum().backward()",
        "nn.functional.hinge_embedding_loss(gate + 1, -torch.ones(4)).backward()",
        "torch.autograd.grad(gate.clip(max=0).sum(), gate)",
        "checkpoint(lambda x: x.clamp_min(0), gate, use_reentrant=True).sum().backward()",
        "checkpoint(lambda x: x.clamp_max(0), gate, use_reentrant=False).sum().backward()",
        "torch.compile(lambda x: x.clamp(0, 1), fullgraph=True)(gate).sum().backward()",
        "torch.cat([gate[:1], torch.ones(3_000_000)]).clamp(0, 2).sum().backward()",
        "(torch.maximum(gate, torch.zeros(4)) + (gate + 3).log10() + gate.erf()).sum().backward()",
    ]
    world.write(
        "a.py",
        "from torch.utils.checkpoint import checkpoint; "
        + START
        + "\n".join(f"gate.grad = None; {x}" for x in lines),
    )
    trial = compare("a.py")
    assert [(line, pass_) for line, _, pass_ in trial["places"]] == [
        (line, "backward") for line in range(5, 13)
    ]
    assert all(difference["change"] for difference in trial["differences"])
    assert "compiled" in {gap["kind"] for gap in trial["unchecked"]}


@pytest.mark.parametrize(
    ("gate", "beta", "loss", "places"),
    [
        ("gate", "0.9", ROUNDED, []),
        ("gate.clamp(0, 1)", "0.9", ROUNDED, [(9, "clamp", "backward")]),
        ("gate", "0.8 if NEW else 0.9", ROUNDED, [(11, "step", "step")]),
        ("gate", "0.9", "x.pow(2).sum() if NEW else x.pow(2).mean()", [(9, "loss", "forward")]),
        ("gate", "0.9", "(x * (x.detach() if NEW else x)).mean()", [(9, "loss", "backward")]),
        (
            "gate",
            "0.9",
            "x.pow(2).mean() + 0 * (torch.rand(1) if NEW else torch.ones(1)).sum()",
            [(9, "loss", "forward")],
        ),
    ],
    ids=["rounding that grows", "and a change", "optimizer", "result", "gradient", "random numbers"],
)
def test_a_library_that_calls_other_operations(world, compare, gate, beta, loss, places):
    world.write("site-packages/lib.py", LIBRARY.format(beta=beta, loss=loss))
    world.write("a.py", START + TRAINING.format(gate=gate))
    trial = compare("a.py")
    assert (trial["verdict"], trial["places"]) == ("differs" if places else "same", places)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("torch.seed(); torch.randn(4) * gate", "unrepeatable"),
        ("import numpy; torch.from_numpy(numpy.random.default_rng().random(4)) + gate", "unrepeatable"),
        ("torch.qr(torch.eye(2))", "fails"),
    ],
)
def test_other_verdicts(world, compare, code, verdict):
    world.write("a.py", START + code)
    trial = compare("a.py")
    first = trial["differences"][0]
    assert (trial["verdict"], first["line"], bool(first["change"])) == (verdict, 5, verdict == "fails")


def test_an_endless_script_with_memory_that_nothing_has_written(world, compare):
    code = "w = nn.Parameter(torch.Tensor(64, 64)); w.data[0].fill_(1)\n"
    code += "nn.init.xavier_uniform_(w); torch.empty(99) + 1\n"
    code += "optimizer = torch.optim.SGD([w], lr=0.1)\nwhile True: w.sum().backward(); optimizer.step()"
    world.write("a.py", START + code)
    trial = compare("a.py", flags=["--steps=20"])
    assert (trial["verdict"], trial["steps"]) == ("same", 20)
    assert "what comes after 20 optimizer steps" in str(trial["unchecked"])


def test_what_comes_after_a_long_training_is_compared(world, compare):
    world.write(
        "site-packages/lib.py", LIBRARY.format(beta=0.9, loss=ROUNDED) + "def score(): return 1 + NEW"
    )
    training = TRAINING.format(gate="gate").replace("range(20)", "range(60)")
    world.write("a.py", START + training + "    print(f'{loss:.3f}')\nscore = lib.score()\nprint(score)")
    assert compare("a.py")["places"][0] == (14, "score", "forward")


@pytest.mark.parametrize(
    ("dtype", "places"), [("bfloat16", [(12, "from_pretrained", "forward")]), ("float32", [])]
)
def test_the_default_dtype_of_from_pretrained(world, compare_in, dtype, places):
    world.configure("tracker: 1\npackages:\n  transformers: {github: huggingface/transformers}\n")
    old, new = ENVIRONMENTS / "torch", ENVIRONMENTS / "newer-transformers"
    subprocess.run([old / "bin/python", "checkpoint.py", "tiny", dtype], check=True, capture_output=True)
    trial = compare_in((old, new), "checkpoint.py", "tiny")
    assert trial["places"] == places
    assert all(
        (d["old"], d["new"]) == ("float32", dtype) and "dtype" in d["change"]["title"]
        for d in trial["differences"]
    )


def test_what_the_recorder_must_not_disturb(world, compare):
    lines = [
        "import numpy; numpy.random.RandomState(0).rand(3)",
        "torch.compile(nn.Linear(3, 3))._orig_mod.state_dict()",
        "torch.export.export(nn.Linear(3, 3), (torch.ones(3),))",
        "gate.sum().backward(); torch.utils.swap_tensors(gate, nn.Parameter(torch.ones(4)))",
        "torch.vmap(torch.func.grad(lambda x: x.sin().sum()))(torch.randn(3, 40))",
    ]
    world.write("a.py", START + "\n".join(lines))
    assert compare("a.py")["verdict"] == "same"


def test_running_statistics_are_compared_though_no_result_shows_them(world, compare):
    library = (
        LIBRARY.format(beta=0.9, loss="x.sum()")
        + "def norm(): return torch.nn.BatchNorm1d(64, 1e-5, 0.1 + NEW / 2)"
    )
    world.write("site-packages/lib.py", library)
    world.write("a.py", START + TRAINING.format(gate="gate").replace("nn.BatchNorm1d(64)", "lib.norm()"))
    assert "running_" in compare("a.py")["differences"][0]["message"]


def test_the_probe_finds_what_changed_among_a_few_operators(world, torches):
    names = ["clamp", "clip", "erf", "fmax", "maximum", "nn.functional.dropout", "qr"]
    adapter = world.write("adapter.py", FEW_OPERATORS.format(adapter=str(probe.TORCH), names=names))
    comparison = probe.probe(*map(str, torches), adapter, timeout=300)
    assert (comparison.since, comparison.version, comparison.details["skipped"]) == ("2.13.0", "2.14.1", {})
    assert {(fact.names[0], fact.what) for fact in comparison.facts} == {
        ("torch.clamp", "run-gradient"),
        ("torch.clip", "run-gradient"),
        ("torch.erf", "run-same"),
        ("torch.fmax", "run-gradient"),
        ("torch.maximum", "run-same"),
        ("torch.nn.functional.dropout", "run-same"),
        ("torch.qr", "only-raises"),
    }
    clamp = comparison.facts[0]
    assert (clamp.old, clamp.new) == ("1", "0")
    assert clamp.snippet.startswith(
        "x = torch.tensor(0.0).requires_grad_(); torch.autograd.grad(torch.clamp(x, 0.0)"
    )
