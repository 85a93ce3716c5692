import random

import pytest
import wheels
from conftest import NOTES, SOURCES

from tracker import Tracker
from tracker.apidiff.api import reader, skim
from tracker.classify.names import Vocabulary
from tracker.classify.reading import classify_notes
from tracker.evidence import merge, rules
from tracker.frameworks.torch import operators
from tracker.pipeline import inspection

INIT = "widget/__init__.py"


def compare(tmp_path, old, new):
    paths = []
    for version, files in (("1.0.0", old), ("2.0.0", new)):
        paths.append(tmp_path / f"widget-{version}-py3-none-any.whl")
        paths[-1].write_bytes(
            wheels.build("widget", version, {INIT: files} if isinstance(files, str) else {INIT: "", **files})
        )
    return inspection.compare_files(*paths)


def told(comparison):
    return sorted(
        " ".join(filter(None, (f.what, f.names[0].removeprefix("widget."), f.parameter)))
        for f in comparison.facts
    )


F = "def f(): pass"
HOOKED = "@dataclass\nclass Base:\n def __init_subclass__(cls): dataclass(cls)\nclass A(Base):\n"
LAZY = (
    "_MOVED = {{{}}}\ndef __getattr__(name):\n  if name in _MOVED:\n    return load(name)\n  raise "
    "AttributeError(name)"
)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (F, "", ["name-removed f"]),
        (
            "class Base: pass\nclass A(Base):\n def __init__(self, *, size=1, deep=True, **more): pass",
            "@dataclass\nclass Base:\n deep: bool = False\n def __init_subclass__(cls): dataclass(cls)\n"
            "class A(Base):\n size: int = 2\n deep: bool = True",
            ["default-changed A size"],
        ),
        (HOOKED + " size: int = 1", HOOKED + " pass", ["name-removed A.size", "parameter-moved A size"]),
        ("import os\nfrom typing import Any", "", []),
        ({"widget/a/__init__.py": "", "widget/a/b.py": F}, {}, ["module-removed a"]),
        ({"widget/a.py": F}, {"widget/a/__init__.py": "from .b import f", "widget/a/b.py": F}, []),
        ({"widget/a.py": F}, {"widget/a.cpython-311-darwin.so": b"\0"}, []),
        ({"widget/libcuda.so": b"\0", "widget/fast.so": b"\0"}, {}, ["module-removed fast"]),
        # Signatures
        ("def f(a, b=1): pass", "def f(a): pass", ["parameter-removed f b"]),
        ("def f(a, *, b=1): pass", "def f(a, **rest): pass", []),
        ("def f(a, b): pass", "def f(b, a): pass", ["parameter-moved f a"]),
        ("def f(a, b=1): pass", "def f(a, *, b=1): pass", ["parameter-moved f b"]),
        ("def f(a): pass", "def f(a, /): pass", ["parameter-by-position f a"]),
        ("def f(a): pass", "def f(b): pass", ["parameter-removed f a"]),
        ("def f(a, low=None): pass", "def f(x, /, min=None, *, a=OLD, low=OLD): pass", []),
        (
            "def f(_a=None, /, *, a=OLD): pass",
            "def f(a, /): pass",
            ["parameter-by-position f a", "parameter-required f a"],
        ),
        ("def f(a=1): pass", "def f(c=2, *, a): pass", ["parameter-moved f a", "parameter-required f a"]),
        ("@plain\ndef f(a): pass", "@with_store\ndef f(store, a): pass", []),
        (
            "@plain\ndef f(a): pass",
            "@plain\ndef f(b, a): pass",
            ["parameter-moved f a", "parameter-required f b"],
        ),
        ("def f(a, b=1): pass", "def f(a, c=2, *, b=1): pass", ["parameter-moved f b"]),
        ("def f(a=1): pass", "def f(a, b): pass", ["parameter-required f a", "parameter-required f b"]),
        ("def f(a=1, b='x'): pass", 'def f(a=2, b="x", c=3): pass', ["default-changed f a"]),
        ("@deprecate_kwarg('old')\ndef f(new=1): pass", "def f(new=1): pass", ["parameter-removed f old"]),
        (
            "@dataclass\nclass C:\n a: int = 1\n b: int = 2",
            "@dataclass\nclass C:\n a: int = 1",
            ["parameter-removed C b"],
        ),
        (F, f"@deprecated('use g')\n{F}", ["deprecated f"]),
        (F, "def f():\n '''Gone.'''\n why = 'x'\n raise RuntimeError(why)", ["only-raises f"]),
        (F, "def f():\n if bad:\n  raise ValueError\n return 1", []),
        # Classes
        ("class C:\n def m(self): pass", "class B:\n def m(self): pass\nclass C(B): pass", []),
        ("class C:\n def m(self): pass", "class C: pass", ["name-removed C.m"]),
        ("class C(other.Base):\n def m(self): pass", "class C(other.Base): pass", []),
        ("class C:\n @property\n def p(self): pass", "class C:\n def __init__(self):\n  self.p = 1", []),
        ("class C:\n def m(self): pass", "class C:\n def m(self): raise NotImplementedError", []),
        (
            "class C:\n size: int = 0",
            "class C:\n @property\n def size(self): raise NotImplementedError()",
            [],
        ),
        ("class C:\n def m(self): pass", "class C:\n def m(self): raise TypeError", ["only-raises C.m"]),
        # Exceptions
        ("class E(OSError): pass", "class E(Exception): pass", ["base-removed E"]),
        ("class E(IOError): pass", "class E(TimeoutError): pass", []),
        ("class E(OSError): pass", "import other\nclass E(other.Error): pass", []),
        (
            "from a import Error\nclass E(Error): pass",
            "from b import Error\nclass E(Error): pass",
            ["base-removed E"],
        ),
        (
            "class E(OSError): pass\nclass A(E): pass",
            "class E(Exception): pass\nclass A(E): pass",
            ["base-removed E"],
        ),
        ("class B: pass\nclass C(B): pass", "class B: pass\nclass C: pass", []),
        # What may still supply a name
        (F, "def __getattr__(name):\n return load(name)", []),
        (F, LAZY.format("'f': 1"), []),
        (F, LAZY.format("'g': 1"), ["name-removed f"]),
        (F, "_T = {'f': ('gone', None)}\n__getattr__ = make(__name__, _T)", ["name-removed f"]),
        (
            F,
            "_T = {'f': ('gone', None)}\nif TYPE_CHECKING:\n f = _f\n"
            "else:\n __getattr__ = make(__name__, _T)",
            ["name-removed f"],
        ),
        (F, "from other import *", []),
        (F, "try:\n from other import f\nexcept ImportError:\n pass", []),
        (F, "globals().update(made())", []),
        (F, "def f[T](a: T) -> : pass", []),
        (
            {INIT: "from ._c import *", "widget/_c.pyi": "def f(a=1): ..."},
            {INIT: "from ._c import *", "widget/_c.pyi": "def f(): ..."},
            ["parameter-removed f a"],
        ),
    ],
)
def test_differences(tmp_path, old, new, expected):
    assert told(compare(tmp_path, old, new)) == expected


def test_the_name_that_users_write_comes_first_and_heirs_follow(tmp_path):
    shared = {INIT: "from ._impl import Base, Heir"}
    old = shared | {
        "widget/_impl.py": "class Base:\n def __init__(self, loud=0): pass\nclass Heir(Base): pass\n" + F
    }
    new = shared | {"widget/_impl.py": "class Base:\n def __init__(self): pass\nclass Heir(Base): pass"}
    facts = {fact.what: fact for fact in compare(tmp_path, old, new).facts}
    assert facts["parameter-removed"].names[:2] == ("widget.Base", "widget.Heir")
    assert (facts["parameter-removed"].private, facts["name-removed"].private) == (False, True)


def test_a_name_that_a_module_only_imported_is_gone_in_private(tmp_path):
    shared = {"widget/base.py": "LAYERS = []"}
    old = shared | {"widget/trainer.py": "import os\nfrom typing import Any\nfrom .base import LAYERS"}
    (fact,) = compare(tmp_path, old, shared | {"widget/trainer.py": ""}).facts
    assert (fact.what, fact.names, fact.private) == ("name-removed", ("widget.trainer.LAYERS",), True)


def lazy_package(names, more=""):
    """Its star import lacks a dot, which nobody notices in a branch that never runs."""
    return {
        INIT: "from ._lazy import Lazy\nif TYPE_CHECKING:\n from models import *\n"
        f"else:\n sys.modules[__name__] = Lazy(__name__)\n{more}",
        "widget/_lazy.py": "class Lazy:\n def __getattr__(self, name):\n"
        "  if name.endswith('Fast'):\n   return load(name[:-4])\n  return load(name)",
        "widget/models.py": "".join(f"class {name}: pass\n" for name in names),
    }


def test_a_lazy_module_loses_names_under_the_spelling_that_users_write(tmp_path):
    old = lazy_package(["Kept", "KeptFast", "Old"]) | {"widget/text_fast.py": ""}
    new = lazy_package(["Kept"], "sys.modules[f'{__name__}.{name}_fast'] = alias(name)")
    assert sorted(fact.names for fact in compare(tmp_path, old, new).facts) == [
        ("widget.Old", "widget.models.Old"),
        ("widget.models.KeptFast",),
    ]


def test_an_unreadable_file_is_named_and_stops_no_other(tmp_path):
    found = compare(tmp_path, {INIT: F, "widget/new.py": F}, {"widget/new.py": "def ("})
    assert (told(found), found.details["unread"]) == (["name-removed f"], ["widget/new.py"])


def test_cutting_bodies_keeps_the_definitions():
    source = 'def a(x={\n 1: 2}):\n  s = """\ndef ghost(): pass\n"""\n# note\n  return (\n)\n'
    source += "class C:\n  def b(self): ...\n  n = 1\n"
    assert "return" not in skim.without_bodies(source.replace("1: 2", "1"))
    names = reader.read(source.encode()).names
    assert (list(names), list(names["C"].members)) == (["a", "C"], ["b", "n"])


def test_names_from_a_star_import_come_in_the_same_order_on_every_run(tmp_path):
    names = list("abcdefgh")
    old = f"__all__ = {names}\n" + "".join(f"def {name}(x): pass\n" for name in names)
    star = {INIT: "from .core import *"}
    found = compare(
        tmp_path, {**star, "widget/core.py": old}, {**star, "widget/core.py": old.replace("(x)", "()")}
    )
    assert [fact.names[0] for fact in found.facts] == [f"widget.{name}" for name in names]


def test_operators():
    names = ("spin", "spin.out", "warp", "warp.named", "calm")
    schemas = "".join(f"- func: {name}(Tensor a)\n" for name in names)
    old = operators.read(schemas, "- name: warp(Tensor a)\n  a: one\n- name: calm(Tensor a)\n  a: x + y\n")
    new = operators.read(
        "- func: warp(Tensor a)\n- func: calm(Tensor a)\n",
        "- name: warp(Tensor a)\n  a: two\n- name: calm(Tensor a)\n  a: x+y  # tidied\n",
    )
    facts = operators.compare(old, new, lambda name: name.count(".") == 1, lambda name: name != "torch.spin")
    assert [(fact.what, fact.names, fact.related) for fact in facts] == [
        (
            "operator-removed",
            ("torch.spin", "torch.ops.aten.spin", "torch.ops.aten.spin.default", "torch.ops.aten.spin.out"),
            (),
        ),
        ("operator-removed", ("torch.ops.aten.warp.named",), ("torch.warp",)),
        ("formula-changed", ("torch.warp", "torch.ops.aten.warp.default"), ()),
    ]


def test_an_overload_that_is_now_generated_is_not_gone():
    old = operators.read("- func: spin(Tensor a)\n- func: spin.out(Tensor a)\n- func: spin_(Tensor a)\n", "")
    new = operators.read("- func: spin(Tensor a)\n  autogen: spin_, spin.out\n", "")
    assert list(operators.compare(old, new, lambda name: True, lambda name: True)) == []


OLD = (
    "def old_solve(): pass\ndef quiet(): pass\ndef hushed(): pass\ndef _inner(): pass\ndef squash(x, "
    "fast=0): pass"
)
BULK = random.Random(0).randbytes(3_000_000)


@pytest.fixture
def shipped(world, services):
    for version, code in (("1.0.0", OLD), ("2.0.0", "def squash(x): pass")):
        content = wheels.build("widget", version, {INIT: code, "widget/lib.bin": BULK})
        services.upload(f"widget-{version}-py3-none-any.whl", content)
    services.release("v1.0.0", "- Tidy")
    world.configure(SOURCES + "    inspect: true\n")
    return world


def test_one_change_has_several_witnesses_and_the_rest_is_one_item(shipped, services):
    services.release("v2.0.0", NOTES)
    assert shipped.run().failed == {}
    assert sorted(
        shipped.sql(
            "SELECT title, evidence, undocumented FROM changes WHERE evidence LIKE '%wheel%' AND NOT private"
        )
    ) == [
        ("Remove `widget.old_solve`", '["notes", "wheel"]', 0),
        ("`widget.hushed` is gone", '["wheel"]', 1),
        ("`widget.quiet` is gone", '["wheel"]', 1),
        ("`widget.squash` no longer takes `fast`", '["wheel"]', 1),
    ]
    (item,) = [entry for entry in shipped.feed("breaking") if "quiet" in entry.summary]
    assert (
        item.title == "widget 2.0.0: widget.quiet and hushed are gone, and 1 more found by comparing the code"
    )
    assert b"_inner" not in b"".join(shipped.site().values())


def test_nothing_is_undocumented_without_the_whole_notes(shipped, services):
    for notes in ("", "- [New features](#a)\n- [Improvements](#b)\n\n" + NOTES):
        services.release("v2.0.0", notes)
        shipped.run()
        assert shipped.sql(
            "SELECT count(*) > 3, sum(undocumented) FROM changes WHERE evidence LIKE '%wheel%'"
        ) == [(1, 0)]


def test_only_the_members_needed_are_fetched_and_only_once(shipped, services):
    shipped.json("inspect", "widget", "1.0.0..2.0.0", status=0)
    spans = [seen.headers["Range"][6:].split("-") for seen in services.seen if "/files/" in seen.path]
    assert sum(int(last) - int(first) for first, last in spans) < len(BULK) / 4
    shipped.json("inspect", "widget", "1.0.0..2.0.0", status=0)
    assert len(services.paths("/files/")) == len(spans)


@pytest.mark.parametrize("host", ["ignores ranges", "refuses ranges", "gives no size"])
def test_any_host_will_do(shipped, services, host):
    services.ranges = host == "gives no size"
    if host == "refuses ranges":
        services.faults["/files/"] = lambda h: h.reply(416) if h.headers["Range"] else h.answer()
    for file in services.index["widget"] if host == "gives no size" else ():
        del file["size"]
    assert len(shipped.json("inspect", "widget", "1.0.0..2.0.0", status=0)["changes"]) == 5


def test_check_inspects_the_two_ends_and_matches_private_names(shipped):
    shipped.configure(SOURCES)
    shipped.write("app/a.py", "from widget import _inner, squash\nsquash(1)\nsquash(1, 2)\n")
    report = Tracker().check("app", from_=["widget==1.0.0"])
    assert sorted((finding.line, finding.confidence) for finding in report.findings) == [
        (1, "high"),
        (3, "high"),
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"hello", "is not a wheel"),
        (wheels.build("widget", "1")[:-30], "cut short"),
        (wheels.build("gadget", "2"), "different packages"),
    ],
    ids=["text", "cut", "other"],
)
def test_a_bad_wheel_is_named(world, content, said):
    world.write("a.whl", wheels.build("widget", "1"))
    world.write("b.whl", content)
    error = world.cli("inspect", "a.whl", "b.whl", status=2).stderr
    assert (said in error, "b.whl" in error) == (True, True)


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("'warn'", "True", True),
        ("False", "'no'", False),
        ("[2]", "(2,)", False),
        ("[2]", "(3,)", True),
    ],
)
def test_a_default_that_is_only_respelled_stays_out_of_the_feeds(tmp_path, old, new, shown):
    (change,) = merge.alone(compare(tmp_path, f"def f(a={old}): pass", f"def f(a={new}): pass"))
    assert change.notable is shown


@pytest.mark.parametrize(("old", "new"), [("False", "'deprecated'"), ("3", "'warn'")])
def test_a_placeholder_stands_for_the_old_default(tmp_path, old, new):
    assert not compare(tmp_path, f"def f(a={old}): pass", f"def f(a={new}): pass").facts


def test_the_silent_feed_has_only_the_silent_part_of_a_wheel_item(world, services):
    for version, code in (
        ("1.0.0", "def f(size=1): pass\ndef gone(): pass"),
        ("2.0.0", "def f(size=2): pass"),
    ):
        services.upload(f"widget-{version}-py3-none-any.whl", wheels.build("widget", version, {INIT: code}))
        services.release(f"v{version}", "- Tidy")
    world.configure(SOURCES + "    inspect: true\n")
    world.run()
    (whole,), (part,) = world.feed("breaking"), world.feed("silent")
    assert part.title.startswith("widget 2.0.0 [silent] The default of size in widget.f changes from 1 to 2")
    assert (part.id, "gone" in part.summary, "gone" in whole.summary) == (whole.id, False, True)


def test_a_default_joins_notes_that_tell_of_it_in_words(tmp_path):
    notes = "# Breaking changes\n- `widget.f` now shuffles by default\n"
    entries = classify_notes(notes, "widget", "2.0.0", Vocabulary("widget"))
    found = compare(tmp_path, "def f(shuffle=False, size=1): pass", "def f(shuffle=True, size=2): pass")
    changed = merge.merge(entries, [found], [], []).changed.values()
    assert {c.parameters: c.evidence for c in changed} == {
        ("shuffle",): ("notes", "wheel"),
        ("size",): ("wheel",),
    }


@pytest.mark.parametrize(("setting", "evidence"), [("new_rng", ("notes", "rule")), ("other_flag", ("rule",))])
def test_a_rule_joins_notes_that_name_only_its_setting(setting, evidence):
    entries = classify_notes(
        "# Breaking changes\n- Enable `new_rng` by default", "widget", "2.0.0", Vocabulary()
    )
    rule = rules.Rule(
        package="widget",
        version="2.0.0",
        title="A seed draws other numbers",
        effect="silent",
        advice=f"Switch `{setting}` off.",
        source="https://widget.example/notes",
        match=[{"symbol": "widget.seed", "when": "called"}],
    )
    assert [c.evidence for c in merge.merge(entries, [], [rule.change()], []).changed.values()] == [evidence]
