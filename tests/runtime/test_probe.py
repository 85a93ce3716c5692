"""The probe, on two tiny stand-in packages."""

import os
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from conftest import NOTES

from tracker.errors import InputError
from tracker.runtime.probe import probe

PACKAGE = """
import os, random, time
NEW = {new}
version = "2.0.0" if NEW else "1.0.0"
print("a noisy import")
def squash(x): return x
def grad_squash(x): return 0.0 if NEW and x == 0 else 1.0
def steady(x): return x + 1e-9 * NEW
def grad_steady(x): return 1.0
def chancy(x): return random.random()
def widen(x): return [x] if NEW else x
def strict(x): return x + 0 / x if NEW else x
def gone(x): return missing if NEW else x
def lenient(x): return x if NEW else x + 0 / x
def odd(x): return 0.0 if NEW and x != x else x
def crash(x): return os._exit(3) if NEW else x
def hang(x): return time.sleep(600) if NEW else x
def last(x): return x + NEW
"""
ADAPTER = """
import widget
PACKAGE = "widget"
version = lambda: widget.version
scope = lambda: {"widget": widget}
NAMES = "squash steady chancy widen strict gone lenient odd crash hang last".split()
operators = lambda: {name: {"names": ["widget." + name], "related": []} for name in NAMES}

def cases(name):
    # Like torch's catalogue, this one draws other samples in each version.
    inputs = ["0.0", "5.0" if widget.NEW else "2.0", "float('nan')"]
    calls = [(name, "value")] + [("grad_" + name, "gradient")] * hasattr(widget, "grad_" + name)
    pairs = [(x, f"widget.{function}(x)", aspect) for x in inputs for function, aspect in calls]
    return [{"setup": "x = " + x, "expression": e, "aspect": a, "family": "all"} for x, e, a in pairs]

def describe(result):
    shape, values = ([1], result) if isinstance(result, list) else ([], [result])
    return [{"dtype": "float", "shape": shape, "values": values, "tolerance": 1e-6}]
"""


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    root = tmp_path_factory.mktemp("probe")
    for name in ("old", "new"):
        venv.create(root / name, symlinks=os.name != "nt")
        site = Path(sysconfig.get_path("purelib", "venv", {"base": root / name}))
        (site / "widget.py").write_text(PACKAGE.format(new=name == "new"))
    (root / "adapter.py").write_text(ADAPTER)
    return str(root / "old"), str(root / "new"), root / "adapter.py"


pytestmark = pytest.mark.xdist_group("probe")


@pytest.mark.slow
def test_what_differs_and_what_is_skipped(pair):
    found = probe(*pair, timeout=3)
    assert [(f.what, f.names[0][7:], f.old, f.new, f.edge) for f in found.facts] == [
        ("run-gradient", "squash", "1", "0", False),
        ("run-same", "steady", None, None, False),
        ("run-dtype", "widen", "0 (float, shape [])", "[0] (float, shape [1])", False),
        ("run-error", "strict", "0", "ZeroDivisionError", False),
        ("only-raises", "gone", "0", "NameError", False),
        ("run-value", "odd", "nan", "0", True),
        ("run-value", "last", "0", "1", False),
    ]
    assert found.facts[0].snippet == "x = 0.0; widget.grad_squash(x)"
    assert found.details["skipped"] == {
        "chancy": "no input gave a repeatable result",
        "crash": "the process crashed",
        "hang": "no answer in 3 s",
    }


@pytest.mark.slow
def test_it_is_stored_merged_and_keeps_its_guid_when_the_notes_come(pair, world, services):
    services.upload("widget-2.0.0-py3-none-any.whl")
    done = world.cli("probe", *pair[:2], "--adapter", pair[2], "--timeout", "3")
    assert "skipped 3" in done.stderr
    world.run()
    (before,) = [entry for entry in world.feed("silent") if "squash" in entry.title]
    services.release("v2.0.0", NOTES)
    world.run(days_later=1)
    (after,) = [entry for entry in world.feed("silent") if "squash" in entry.title]
    assert (after.id, after.published) == (before.id, before.published)
    assert "gave <code>1</code>, and now gives <code>0</code>" in after.summary
    assert world.sql("SELECT id, evidence FROM changes WHERE symbols LIKE '%squash%'") == [
        ("widget-2.0.0-101", '["notes", "run"]')
    ]


@pytest.mark.parametrize(
    ("order", "message"),
    [((1, 0), "Name the older first"), ((0, 2), "No module named 'widget'"), ((0, 3), "no such Python")],
)
def test_wrong_environments(pair, order, message):
    choices = [*pair[:2], sys.executable, "nowhere"]
    with pytest.raises(InputError, match=message):
        probe(*(choices[n] for n in order), pair[2])
