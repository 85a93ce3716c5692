"""The trial of the baseline's claims, and what becomes of those that it refutes."""

import importlib
import venv

import pytest
from conftest import ROOT

from tracker import Tracker
from tracker.evidence import baseline, facts, refuted
from tracker.evidence.refuted import Claim
from tracker.model.comparisons import Comparison, Fact

ACME = """
import functools

def renaming(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        if "old" in kwargs:
            kwargs["new"] = kwargs.pop("old")
        kwargs.pop("ignored", None)
        return function(*args, **kwargs)
    return wrapper

class Renaming(type):
    def __call__(cls, **kwargs):
        return super().__call__(**{key.replace("old", "new"): value for key, value in kwargs.items()})

class Output(metaclass=Renaming):
    def __init__(self, new=None):
        self.field = new

    @renaming
    def method(self, data, new): ...

class Base:
    def __init__(self, new=None): ...

class Child(Base):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)

class DummyObject(type): ...
class Dummy(metaclass=DummyObject): ...

@renaming
def harmful(data, new=None):
    open(__file__ + ".ran", "w").close()

def open_ended(**kwargs):
    open(__file__ + ".ran", "w").close()

def stand_in(*args, **kwargs):
    raise RuntimeError("It was removed.")

compiled = sorted

def __getattr__(name):
    if name == "lazy":
        return harmful
    raise AttributeError(name)
"""
MODULES = {
    "__init__": ACME,
    "kept": "",
    "optional": "import not_installed",
    "crashing": "import os; os._exit(1)",
}
CASES = [
    ("module-removed", "acme.gone", "", "confirmed"),
    ("module-removed", "acme.kept", "", "refuted"),
    ("module-removed", "acme.optional", "", "untried"),
    ("module-removed", "acme.crashing", "", "untried"),
    ("name-removed", "acme.gone", "", "confirmed"),
    ("name-removed", "acme.gone.Class.method", "", "confirmed"),
    ("name-removed", "acme.stand_in", "", "confirmed"),
    ("name-removed", "acme.lazy", "", "refuted"),
    ("name-removed", "acme.Output.method", "", "refuted"),
    ("name-removed", "acme.Output.field", "", "untried"),
    ("name-removed", "acme.optional.name", "", "untried"),
    ("name-removed", "acme.Dummy", "", "untried"),
    ("name-removed", "acme.Dummy.method", "", "untried"),
    ("parameter-removed", "acme.harmful", "gone", "confirmed"),
    ("parameter-removed", "acme.harmful", "old", "refuted"),
    ("parameter-removed", "acme.harmful", "ignored", "refuted"),
    ("parameter-removed", "acme.Output", "gone", "confirmed"),
    ("parameter-removed", "acme.Output", "old", "refuted"),
    ("parameter-removed", "acme.Output.method", "gone", "confirmed"),
    ("parameter-removed", "acme.Output.method", "old", "refuted"),
    ("parameter-removed", "acme.Child", "gone", "confirmed"),
    ("parameter-removed", "acme.Child", "new", "refuted"),
    ("parameter-removed", "acme.open_ended", "gone", "untried"),
    ("parameter-removed", "acme.Dummy", "gone", "untried"),
    ("parameter-removed", "acme.compiled", "gone", "untried"),
]


def test_verdicts(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    try_baseline = importlib.import_module("try_baseline")
    venv.create(tmp_path, symlinks=True)
    package = next(tmp_path.glob("lib/*/site-packages")) / "acme"
    package.mkdir()
    for name, text in MODULES.items():
        (package / f"{name}.py").write_text(text)
    expected = {Claim("2.0", *claim): outcome for *claim, outcome in CASES}
    verdicts = try_baseline.run_trial(tmp_path / "bin/python", list(expected), 60, tmp_path / "bytecode")
    assert {claim: outcome for claim, (outcome, _) in verdicts.items()} == expected
    assert not list(package.glob("*.ran"))


def test_a_refuted_spelling_is_left_out_and_the_others_keep_their_id(tmp_path, monkeypatch):
    monkeypatch.setattr(baseline, "ROOT", tmp_path)
    (tmp_path / "acme").mkdir()
    found = (
        Fact(what="name-removed", names=("acme.f", "acme.core.f")),
        Fact(what="parameter-removed", names=("acme.g",), parameter="x"),
        Fact(what="parameter-removed", names=("acme.g",), parameter="y"),
    )
    before = Comparison(package="acme", witness="wheel", since="1.0", version="2.0", facts=found)
    listed = [
        Claim("2.0", "name-removed", "acme.f"),
        Claim("2.0", "parameter-removed", "acme.g", "x"),
        Claim("3.0", "parameter-removed", "acme.g", "y"),
    ]
    refuted.write("acme", listed)
    after = refuted.left_out(before)
    assert [(f.names, f.parameter) for f in after.facts] == [(("acme.core.f",), None), (("acme.g",), "y")]
    assert next(facts.to_changes(after))[0].id == next(facts.to_changes(before))[0].id


@pytest.mark.parametrize("package", sorted(file.parent.name for file in baseline.ROOT.glob("*/refuted.txt")))
def test_no_refuted_claim_is_shipped(package):
    shipped = {
        claim
        for comparison in baseline.comparisons(package)
        for fact in comparison.facts
        for claim in refuted.claims(comparison.version, fact)
    }
    assert not shipped & refuted.read(package)


def test_a_check_does_not_call_a_refuted_claim_an_error(world, services, monkeypatch):
    monkeypatch.setattr(refuted, "read", lambda package: {Claim("2.0.0", "name-removed", "tried.f")})
    services.wheel("tried", "1.0", "def f(): ...\ndef g(): ...")
    services.wheel("tried", "2.0", "")
    world.write("app/a.py", "import tried\ntried.f()\ntried.g()")
    report = Tracker().check("app", from_=["tried==1.0"], to=["tried==2.0"])
    assert [finding.symbol for finding in report.findings] == ["tried.g"]
