"""What a finding says to write instead, and the edits that `--fix` can prove."""

import json
import os

import pytest
from repositories import commit, git, snapshot, write

from tracker import Tracker, TrackerError

TRAINER = """
class Trainer:
    def __init__(self, model, beta=0.1):
        self.model, self.beta = model, beta
    def train(self):
        return self.model.step(self.beta)
"""
OLD = {
    "gadget/__init__.py": """
        import warnings
        from dataclasses import dataclass
        from typing import Any
        from gadget.trainers import Trainer
        from gadget.src.old import Loader
        def total(x, axis=0): ...
        def add_up(x, axis=None):
            warnings.warn("add_up is deprecated", FutureWarning)
            return total(x, axis)
        class Loop:
            def fit(self): ...
            def run_all(self):
                warnings.warn("run_all is deprecated", FutureWarning)
                return self.fit()
        def stay(): ...
        def prepare(model): ...
        def prepare_int8(model):
            warnings.warn("prepare_int8 will be removed in a future version. Use prepare.", FutureWarning)
            return prepare(model)
        def solve(a):
            warnings.warn("solve is deprecated; use gadget.factor, which returns a pair.", FutureWarning)
            return factor(a)[0]
        def factor(a): ...
        def clip(x, top=None, a_max=None):
            if a_max is not None:
                warnings.warn("Passing a_max to gadget.clip is deprecated, use top", FutureWarning)
                top = a_max
        def load(path, weights_only=True, safe=None):
            if safe is not None:
                warnings.warn("safe is deprecated, use weights_only", FutureWarning)
                weights_only = safe
        def fit(a=0, b=0, c=0, d=0, e=0, f=0, g=0, stay=0): ...
        @dataclass
        class Config:
            learning_rate: float = 0.1
            warmup_steps: int = 0
            max_length: int = 8
            max_seq_length: int = None
            def __post_init__(self):
                if self.max_seq_length is not None:
                    warnings.warn("max_seq_length is deprecated, use max_length", FutureWarning)
                    self.max_length = self.max_seq_length
    """,
    "gadget/trainers.py": TRAINER,
    "gadget/legacy.py": TRAINER.replace("Trainer", "Tuner"),
    "gadget/src/old.py": "class Loader: ...",
}
NEW = {
    "gadget/__init__.py": """
        from dataclasses import dataclass
        def stay(): ...
        def prepare(model): ...
        def factor(a): ...
        def clip(x, top=None): ...
        def load(path, weights_only=True): ...
        def fit(stay=0): ...
        def total(x, axis=0): ...
        class Loop:
            def fit(self): ...
        @dataclass
        class Config:
            learning_rate: float = 0.1
            warmup_steps: int = 0
            max_length: int = 8
    """,
    "gadget/lab/__init__.py": "",
    "gadget/tuners.py": TRAINER.replace("Trainer", "Tuner"),
    "gadget/src/old.py": "class Loader: ...",
    "gadget/lab/trainers.py": TRAINER,
}
NOTEBOOK = {
    "cells": [{"cell_type": "code", "source": ["import gadget\n", "gadget.clip('é', a_max=1)"]}],
    "nbformat": 4,
}
# Each file, before and after.
EDITS = {
    "moved.py": ("from gadget import Trainer\n", "from gadget.lab.trainers import Trainer\n"),
    "module.py": (
        "import gadget.trainers as t\nt.Trainer(1)",
        "import gadget.lab.trainers as t\nt.Trainer(1)",
    ),
    "split.py": (
        "from gadget import Trainer, stay  # Why\n",
        "from gadget import stay  # Why\nfrom gadget.lab.trainers import Trainer\n",
    ),
    "wrapped.py": (
        "from gadget import (\n    Trainer as T,\n    stay,\n)  # noqa\n",
        "from gadget import (\n    stay,\n)  # noqa\nfrom gadget.lab.trainers import Trainer as T  # noqa\n",
    ),
    "last.py": (
        "from gadget import stay, Trainer; stay()",
        "from gadget import stay; from gadget.lab.trainers import Trainer; stay()",
    ),
    "copy.py": ("import gadget.legacy as old\nold.Tuner(1)", "import gadget.tuners as old\nold.Tuner(1)"),
    "member.py": ("import gadget\ngadget.Loop().run_all()", "import gadget\ngadget.Loop().fit()"),
    "local.py": (
        "import gadget\ndef f():\n  gadget.stay()\n  import gadget as g\n  g.Trainer",
        "import gadget\nimport gadget.lab.trainers\ndef f():\n  gadget.stay()\n"
        "  import gadget as g\n  g.lab.trainers.Trainer",
    ),
    "name.py": ("from gadget import prepare_int8\nprepare_int8(1)", "from gadget import prepare\nprepare(1)"),
    "starred.py": (
        "from gadget import prepare_int8\nfrom mine import *\nprepare_int8(1)",
        "from gadget import prepare as prepare_int8\nfrom mine import *\nprepare_int8(1)",
    ),
    "foreign.py": ("import gadget\nx: gadget.Any", "import gadget\nimport typing\nx: typing.Any"),
    "keyword.py": (
        "import gadget as g\ng.clip('é',  a_max = 2)  # a_max",
        "import gadget as g\ng.clip('é',  top = 2)  # a_max",
    ),
    "windows.py": (
        "\ufeffimport gadget\r\n\r\ngadget.clip(1, a_max=2)",
        "\ufeffimport gadget\r\n\r\ngadget.clip(1, top=2)",
    ),
    "latin.py": tuple(
        f"# coding: latin-1\nimport gadget\ngadget.clip('é', {k}=2)\n".encode("latin-1")
        for k in ("a_max", "top")
    ),
    "book.ipynb": (json.dumps(NOTEBOOK, indent=1), json.dumps(NOTEBOOK, indent=1).replace("a_max", "top")),
    "run.yaml": tuple(
        f"_target_: gadget.Config\nlearning_rate: 1\n{k}: 4  # Short\n"
        for k in ("max_seq_length", "max_length")
    ),
}
UNPROVEN = {
    "other_result.py": "import gadget\ngadget.solve(1)",
    "unsafe.py": "import gadget\ngadget.load('x', safe=False)",
    "both.py": "import gadget\ngadget.clip(1, top=1, a_max=2)",
    "in_a_dict.py": "import gadget\nshared = dict(a_max=2)\ngadget.clip(1, **shared)\nprint(shared)",
    "fallback.py": "try:\n    from gadget import Trainer\nexcept ImportError:\n    Trainer = None",
    "ignored.py": "from gadget import Trainer  # tracker: ignore it runs on a frozen image",
    "private.py": "from gadget import Loader",
    "by_position.py": "import gadget\ngadget.clip(1, None, a_max=2)",
    "handed_on.py": "import gadget\ndef f(**more): gadget.clip(1, a_max=2, **more)",
    "other_default.py": "import gadget\ngadget.add_up([1])",
    "merged.yaml": "a: &a\n  _target_: gadget.Config\n  max_seq_length: 1\nb:\n  <<: *a\n  max_seq_length: 2",
    "no_successor.py": "import gadget\ngadget.fit(a=1)",
}


@pytest.fixture
def app(world, services):
    services.wheel("gadget", "1.0", OLD)
    services.wheel("gadget", "2.0", NEW)
    return world.write("app/requirements.txt", "gadget==1.0").parent


def as_bytes(files):
    return {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}


def test_findings_say_what_to_write(app):
    write(app, {"a.py": "import gadget\ngadget.Trainer\ngadget.clip(1, a_max=2)\ngadget.solve(1)"})
    moved, keyword, recommended = sorted(Tracker().check(app).findings, key=lambda finding: finding.line)
    assert "It moved to `gadget.lab.trainers`" in moved.advice
    assert (moved.replacement, keyword.parameter, keyword.replacement) == (
        "gadget.lab.trainers.Trainer",
        "a_max",
        "top",
    )
    assert "use gadget.factor, which returns a pair" in recommended.advice


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_seven_lost_keywords_are_one_entry_with_seven_lines(world, app, form):
    write(app, {"a.py": "import gadget\ngadget.fit(\n" + "".join(f"  {k}=1,\n" for k in "abcdefg") + ")"})
    shown = world.cli("check", app, "--format", form, status=1).stdout
    assert ("1 error" in shown, shown.count("no longer takes 7 of the keywords")) == (True, 1)
    assert [line for line in range(1, 11) if f"a.py:{line}" in shown] == list(range(3, 10))


def test_only_proven_edits_are_made_and_only_once(app):
    write(app, {name: before for name, (before, _) in EDITS.items()} | UNPROVEN)
    (app / "moved.py").chmod(0o750)
    mode, expected = (
        (app / "moved.py").stat().st_mode,
        snapshot(app) | as_bytes({n: e[1] for n, e in EDITS.items()}),
    )
    report = Tracker().check(app, fix=True)
    assert snapshot(app) == expected
    assert {edit.path for edit in report.edits} == EDITS.keys()
    assert {finding.path for finding in report.findings} == UNPROVEN.keys() - {"fallback.py", "ignored.py"}
    assert (Tracker().check(app, fix=True).edits, snapshot(app)) == ((), expected)
    assert (app / "moved.py").stat().st_mode == mode


def test_the_diff_is_a_patch_and_changes_nothing(world, app, monkeypatch):
    chosen = {f"my src/{name}": EDITS[name] for name in ("split.py", "keyword.py")}
    commit(app, {name: before for name, (before, _) in chosen.items()})
    monkeypatch.chdir(app)
    done = world.cli("check", "--diff", status=1)
    assert (git(app, "status", "--short"), "2 automatic edits" in done.stderr) == ("", True)
    git(app, "apply", input=done.stdout.encode())
    assert {name: (app / name).read_text("utf-8") for name in chosen} == {n: e[1] for n, e in chosen.items()}


def test_a_release_on_the_way_can_prove_it(app, services):
    services.wheel("gadget", "0.1", "def prepare_int8(model):\n    return model.cast(8)")
    write(app, {"requirements.txt": "gadget==0.1", "a.py": EDITS["name.py"][0]})
    (edit,) = Tracker().check(app, fix=True).edits
    assert (edit.new, "up to 1.0" in edit.evidence) == ("gadget.prepare", True)


def test_one_read_only_file_leaves_all_as_they_are(app):
    write(app, dict.fromkeys(("a.py", "b.py"), EDITS["moved.py"][0]))
    (app / "b.py").chmod(0o444)
    held = snapshot(app)
    with pytest.raises(TrackerError, match=r"b\.py: it is read-only"):
        Tracker().check(app, fix=True)
    assert snapshot(app) == held


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_stays_a_link(world, app):
    (app / "a.py").symlink_to(world.write("app/lib/real.py", EDITS["moved.py"][0]))
    Tracker().check(app, fix=True)
    assert ((app / "a.py").is_symlink(), (app / "a.py").read_text()) == (True, EDITS["moved.py"][1])


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize(("link", "target"), [("vendored", "elsewhere"), ("b.py", "elsewhere/b.py")])
def test_what_a_link_leads_to_outside_is_left_and_named(world, app, link, target):
    before, after = EDITS["moved.py"]
    outside = world.write("elsewhere/b.py", before)
    write(app, {"a.py": before})
    (app / link).symlink_to(app.parent / target)
    assert "b.py is not edited" in world.cli("check", app, "--diff", status=1).stderr
    report = Tracker().check(app, fix=True)
    assert (outside.read_text(), (app / "a.py").read_text()) == (before, after)
    assert "b.py is not edited" in " ".join(report.warnings)


def test_a_new_name_does_not_reach_a_file_that_imports_all_of_this_one(app):
    write(app, {"lib.py": EDITS["name.py"][0], "b.py": "from mine import *\nfrom lib import *\nprepare()"})
    Tracker().check(app, fix=True)
    assert (app / "lib.py").read_text() == "from gadget import prepare as prepare_int8\nprepare_int8(1)"


@pytest.mark.parametrize(
    ("helper", "exports", "edited"),
    [
        ("count_internal", "keep", None),
        ("count_all", "keep", None),
        ("count", "keep", None),
        ("count_all", "keep, count_all", "gadget.count_all"),
    ],
)
def test_no_edit_leads_to_what_the_package_does_not_export(app, services, helper, exports, edited):
    core = f"def keep(): ...\ndef {helper}(x): ...\n"
    forwards = f"def count(x):\n warn('count is deprecated')\n return {helper}(x)" * (helper != "count")
    for version, names, code in (("1.0", "keep, count", core + forwards), ("2.0", exports, core)):
        files = {"gadget/__init__.py": f"from gadget.core.math import {names}", "gadget/core/math.py": code}
        services.wheel("gadget", version, files)
    write(app, {"a.py": "import gadget\ngadget.count(1)"})
    Tracker().check(app, fix=True)
    assert (app / "a.py").read_text() == f"import gadget\n{edited or 'gadget.count'}(1)"


FIT = "def fit(rounds=1): ...\n"
LOOP = "class Loop: ...\n"
STUBBED = {
    "gadget/__init__.py": "from .core import *",
    "gadget/__init__.pyi": "Inf: float\ninf: float",
    "gadget/core.py": "Inf = inf = float('inf')",
}


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("class Unet: ...", "class UNet: ...", "gadget.Unet", "gadget.UNet"),
        ("def to_h5(path, mode=0): ...", "def toh5(path): ...", "gadget.to_h5(1, mode=2)", None),
        ("Inf = inf = float('inf')", "inf = float('inf')", "gadget.Inf", "gadget.inf"),
        (STUBBED, "inf = float('inf')", "gadget.Inf", "gadget.inf"),
        (f"{LOOP}@deprecated('old')\nclass Run(Loop): ...", LOOP, "gadget.Run", "gadget.Loop"),
        (f"{LOOP}class Run(Loop): ...", LOOP, "gadget.Run", None),
        (f"{FIT}def go():\n warn('`go` was renamed to `fit`')\n run()", FIT, "gadget.go", "gadget.fit"),
        (f"{FIT}def go():\n warn('`go` is deprecated, use `fit`')\n run()", FIT, "gadget.go", None),
        (
            "@renamed('steps', 'rounds')\ndef fit(rounds=1, steps=1): ...",
            FIT,
            "gadget.fit(steps=2)",
            "gadget.fit(rounds=2)",
        ),
        (
            "def fit(steps=1):\n warn('`steps` was renamed to `rounds`')",
            FIT,
            "gadget.fit(steps=2)",
            "gadget.fit(rounds=2)",
        ),
        ("def fit(steps=5):\n warn('`steps` was renamed to `rounds`')", FIT, "gadget.fit(steps=2)", None),
    ],
    ids=[
        "respelled",
        "respelled, and refuses the call",
        "a synonym",
        "a synonym behind a stub",
        "a subclass that warns",
        "a subclass of its own",
        "said to be renamed",
        "only recommended",
        "a decorator",
        "a keyword said to be renamed",
        "another default",
    ],
)
def test_what_counts_as_evidence(app, services, old, new, before, after):
    services.wheel("gadget", "1.0", old)
    services.wheel("gadget", "2.0", new)
    write(app, {"a.py": f"import gadget\n{before}"})
    report = Tracker().check(app, fix=True)
    assert (app / "a.py").read_text() == f"import gadget\n{after or before}"
    assert bool(report.findings) == (after is None)


def test_a_function_whose_callers_check_the_version_is_left(app, services):
    old = "def fit(rounds=1, steps=None, **more):\n warn('`steps` is deprecated')\n rounds = steps"
    services.wheel("gadget", "1.0", old)
    services.wheel("gadget", "2.0", "def fit(rounds=1, **more): ...")
    code = "import gadget\ndef legacy():\n  gadget.fit(steps=2)\n"
    guarded = code.replace("legacy", "fallback") + "if gadget.__version__ < LIMIT:\n  fallback()"
    write(app, {"plain.py": code, "guarded.py": guarded})
    assert [edit.path for edit in Tracker().check(app, fix=True).edits] == ["plain.py"]


def test_a_lost_keyword_does_not_hide_a_new_default(app, services):
    services.wheel("gadget", "3.0", "def clip(x, top=1): ...")
    write(app, {"a.py": "import gadget\ngadget.clip(1, a_max=2)"})
    assert sorted(finding.change.effect for finding in Tracker().check(app).findings) == ["error", "silent"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.py": "import gadget\nclass Mine:\n  def run_all(self): ...\n"
            "for x in [gadget.Loop(), Mine()]: x.run_all()"
        },
        {
            "a.py": "import gadget\nclass Mine(gadget.Loop):\n  def fit(self): ...\n"
            "  def go(self): super().run_all()"
        },
        {"a.py": "import gadget\ngadget.prepare_int8(1)", "test_a.py": "patch('gadget.prepare_int8')"},
        {
            "a.yaml": "run:\n  _target_: gadget.Config\n  max_seq_length: 1",
            "b.yaml": "run:\n  max_seq_length: 2",
        },
        {
            "a.yaml": "run:\n  _target_: gadget.Config\n  max_seq_length: 1",
            "b.sh": "python t.py run.max_seq_length=2",
        },
    ],
    ids=["our own object", "our override", "a patch", "another file", "a command"],
)
def test_no_edit_where_the_rest_of_the_project_goes_by_the_old_name(app, files):
    write(app, {"main.py": "import gadget", **files})
    report = Tracker().check(app, fix=True)
    assert (report.edits, bool(report.findings)) == ((), True)
