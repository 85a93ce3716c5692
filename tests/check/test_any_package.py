"""Packages that are not tracked, the pinned ones that stay behind, and the sources that a check fetches."""

import io
import random
import tarfile

import pytest
from conftest import NOTES, SOURCES

from tracker import Tracker

OLD, NEW = "def old_solve(): ...\ndef fit(a, fast=0): ...", "def fit(a): ..."


@pytest.fixture
def index(world, services):
    for version, code, notes in (("1.0.0", OLD, "- Tidy"), ("2.0.0", NEW, NOTES)):
        services.wheel("widget", version, code)
        services.release(f"v{version}", notes)
    world.write("app/requirements.txt", "widget==1.0.0\n")
    return services.wheel


def check(**options):
    return Tracker().check("app", **options)


def shown(report):
    return [(finding.path, finding.line, finding.confidence) for finding in report.findings]


def gaps(report):
    return " ".join(gap.message for gap in report.unchecked if gap.incomplete)


def test_every_pinned_package_that_is_imported_is_checked_under_its_wheels_name(world, index):
    for version, code in (("1.0", OLD), ("1.1", OLD), ("2.0", NEW)):
        index("sight_kit", version, {"skit/__init__.py": code})
        index("idle", version, code)
    world.write("app/a.py", "import skit\nskit.fit(\n  1,\n  fast=2,\n)")
    reports = []
    for pinned in ("1.0", "1.1"):
        world.write("app/requirements.txt", f"sight-kit=={pinned}\nidle==1.0")
        reports.append(check())
    (upgrade,) = reports[0].upgrades
    assert (upgrade.package, upgrade.to, upgrade.reachable) == ("sight-kit", "2.0.0", None)
    assert (reports[0].verdict, shown(reports[0]), gaps(reports[0])) == ("breaks", [("a.py", 4, "high")], "")
    assert len({report.findings[0].change.id for report in reports}) == 1


def test_the_notes_explain_a_break_and_the_wheels_refute_the_notes(world, services, index):
    services.release(
        "v2.0.0", "# Breaking changes\n- Remove `widget.old_solve` (#1)\n- Remove `widget.fit` (#2)"
    )
    world.write("app/a.py", "import widget\nwidget.old_solve()\nwidget.fit(1)")
    assert [(finding.line, finding.change.id) for finding in check().findings] == [(2, "widget-2.0.0-1")]


def test_a_name_that_goes_and_comes_back(world, services, index):
    index("widget", "2.1.0", OLD)
    services.release("v2.1.0", "- Tidy")
    world.write("app/a.py", "import widget\nwidget.old_solve()\nwidget.fit(1, fast=2)")
    world.cli("inspect", "widget", "1.0.0..2.0.0")
    assert (check().verdict, len(check(to=["widget==2.0.0"]).findings)) == ("nothing-found", 2)


def test_a_module_of_the_project_is_not_the_package_of_that_name(world, index):
    index("widget", "2.0.1", "")
    world.write("app/tools/widget.py", OLD)
    for folder in ("tools", "train"):
        world.write(f"app/{folder}/a.py", "import widget\nwidget.fit(1)")
    assert shown(check()) == [("train/a.py", 2, "high")]


@pytest.mark.parametrize("init", ["", "VERSION = 1"])
def test_inside_a_package_a_module_of_that_name_hides_nothing(world, index, init):
    world.write("app/kit/__init__.py", init)
    world.write("app/kit/widget.py", OLD)
    world.write("app/kit/a.py", "import widget\nwidget.old_solve()")
    assert shown(check()) == [("kit/a.py", 2, "high")]


IMPORT = "from tensorflow.keras.layers import old_solve"


def test_tensorflow_keras_is_the_keras_that_each_side_needs(world, index):
    index("keras", "2.0", {"keras/api/_v2/keras/layers.py": OLD})
    index("keras", "3.0", {"keras/_tf_keras/keras/layers.py": NEW})
    for version, needs in (("1.0", "keras<3"), ("2.0", "keras>=3")):
        index("tensorflow", version, "setattr(here, 'keras', Loader(globals()))", [needs])
    world.write("app/requirements.txt", "tensorflow==1.0")
    world.write(
        "app/a.py",
        "import tensorflow as tf\ntf.keras.layers.fit(1, fast=2)\n" + IMPORT,
    )
    assert {(f.change.package, f.symbol) for f in check().findings} == {
        ("tensorflow", "tensorflow.keras.layers.old_solve"),
        ("tensorflow", "tensorflow.keras.layers.fit"),
    }


def test_a_base_class_is_read_at_the_version_of_each_side(world, index):
    index("widget", "1.5.0", "class Base:\n def __init__(self, fast=0): ...")
    index("widget", "3.0.0", "class Base:\n def __init__(self): ...")
    for version, needs in (("1.0", "widget<2"), ("2.0", "widget>=3")):
        index("tuner", version, "import widget\nclass Config(widget.Base): ...", [needs])
    world.write("app/requirements.txt", "tuner==1.0")
    world.write("app/a.py", "import tuner\ntuner.Config(fast=1)")
    assert [finding.change.title for finding in check().findings] == ["`tuner.Config` no longer takes `fast`"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("no wheel", "the wheels of widget 1.0.0 and 2.0.0"),
        ("no base", "the sources of absent"),
        ("no dependency", "whether addon 1.0.0 still works"),
        ("a bad module", "widget/core.py in widget 2.0.1"),
    ],
)
def test_what_was_not_read_is_named(world, services, index, fault, said):
    world.write("app/a.py", "import widget.core, addon\nwidget.core.C().m()")
    target = "2.0.1" if fault in ("no base", "a bad module") else "2.0.0"
    if fault == "no wheel":
        services.faults["widget-2.0.0"] = lambda handler: handler.reply(403)
    elif fault == "no dependency":
        world.write("app/requirements.txt", "widget==1.0.0\naddon==1.0")
    else:
        code = "import absent\nclass C(absent.Base): ..." if fault == "no base" else "def ("
        index("widget", target, {"widget/core.py": code}, ["absent"])
        services.release("v2.0.1", "- Tidy")
    report = check(to=[f"widget=={target}"])
    assert (report.verdict, said in gaps(report)) == ("incomplete", True), report.unchecked


ADDON = {
    "addon/__init__.py": "from .core import run",
    "addon/core.py": "from widget import old_solve\ndef run(): ...",
    "addon/unreached.py": "from widget import old_solve",
}


def test_a_dependency_breaks_on_import_and_its_first_good_version_is_named(world, services, index):
    for minor in range(16):
        index("addon", f"1.{minor}", ADDON if minor < 11 else "def run(): ...", ["widget"])
    world.write("app/requirements.txt", "widget==1.0.0\naddon==1.0")
    world.write("app/a.py", "import addon")
    report = check(to=["widget==2.0.0"])
    assert (report.verdict, shown(report)) == ("breaks", [("addon-1.0.0/addon/core.py", 1, "high")])
    assert report.findings[0].advice.endswith("is 1.11.0.")
    assert len(set(services.paths("/files/addon"))) <= 6
    world.write("app/a.py", "import widget")
    assert check(to=["widget==2.0.0"]).verdict == "nothing-found"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import widget\ndef run(): widget.fit(1, fast=2)", ["medium"]),
        ("def run(): ...\nif wanted():\n from widget import old_solve", ["medium"]),
        ("def run(): ...\ntry:\n from widget import old_solve\nexcept ImportError: ...", []),
        ("import inner\ndef run(): ...", ["high"]),
    ],
)
def test_how_sure_a_break_in_a_dependency_is(world, index, code, expected):
    index("addon", "1.0", code, ["inner", "widget; extra == 'all'"])
    index("inner", "1.0", "from widget import old_solve", ["widget"])
    world.write("app/requirements.txt", "widget==1.0.0\naddon==1.0\ninner==1.0")
    world.write("app/a.py", "import addon\naddon.run()")
    assert [finding.confidence for finding in check(to=["widget==2.0.0"]).findings] == expected


def test_a_dependency_with_only_a_source_archive(world, services, index):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for path, text in (
            ADDON | {"PKG-INFO": "Requires-Dist: widget", "addon/../../../out.py": ""}
        ).items():
            member = tarfile.TarInfo(f"addon-1.0/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    services.upload("addon-1.0.tar.gz", buffer.getvalue())
    world.write("app/requirements.txt", "widget==1.0.0\naddon==1.0")
    world.write("app/a.py", "import addon")
    assert shown(check(to=["widget==2.0.0"])) == [("addon-1.0.0/addon/core.py", 1, "high")]
    assert list(world.root.rglob("out.py")) == []


@pytest.mark.parametrize(("needs", "blockers", "warnings"), [("widget<2", 1, 0), ("widget>=3", 0, 1)])
def test_any_pin_can_hold_a_package_back(world, index, needs, blockers, warnings):
    index("addon", "1.0", "", [needs])
    world.write("app/requirements.txt", "widget==1.0.0\naddon==1.0")
    world.write("app/a.py", "import widget")
    report = check(to=["widget"])
    assert [blocker.message for blocker in report.blockers] == ["addon 1.0.0 requires widget<2"] * blockers
    assert len(report.warnings) == warnings


@pytest.mark.parametrize(
    ("target", "uploaded", "findings", "warnings"),
    [("1.1.0", "2026-01-01", 1, 1), ("1.1.0", "2026-03-02", 0, 1), ("1.0.1", "2026-01-01", 0, 0)],
)
def test_a_compiled_extension_stays_behind(world, index, target, uploaded, findings, warnings):
    for version in ("1.0.0", target):
        index("torch", version, "")
    index("kernels", "1.0", {"kernels/_C.so": b""}, ["torch"], upload_time=f"{uploaded}T00:00:00Z")
    index("plain", "1.0", {"plain/libfast.so": b""}, ["torch"])
    world.write("app/requirements.txt", "torch==1.0.0\nkernels==1.0\nplain==1.0")
    world.write("app/a.py", "import torch")
    report = check(to=[f"torch=={target}"])
    assert shown(report) == [("requirements.txt", 2, "medium")] * findings
    assert ["kernels 1.0.0 is a compiled extension" in text for text in report.warnings] == [True] * warnings


def test_only_sources_are_fetched_only_once_and_none_leaves_the_cache(world, services, index):
    outside = dict.fromkeys(
        ("../a.py", "/tmp/b.py", "widget/../../../c.py", "widget\\..\\d.py", "C:/e.py"), ""
    )
    bulk = random.Random(0).randbytes(3_000_000)
    index("widget", "2.0.1", {"widget/lib.bin": bulk, "widget/__init__.py": NEW, **outside})
    world.write("app/main.py", "import widget\nwidget.old_solve()")
    assert check().verdict == "breaks"
    asked = [seen for seen in services.seen if "/files/" in seen.path]
    spans = [seen.headers["Range"][6:].split("-") for seen in asked if seen.method == "GET"]
    assert sum(int(last) - int(first) for first, last in spans) < len(bulk) / 4
    assert (check().verdict, len(services.paths("/files/"))) == ("breaks", len(asked))
    assert {file.name for file in world.root.rglob("*.py")} == {"main.py"}


@pytest.mark.parametrize(
    "code",
    [
        "df = pd.DataFrame()\ndf.applymap(str)",
        "df = pd.DataFrame()\nf = df.applymap",
        "df = pd.DataFrame()\ndf[['a']].applymap(str)",
        "def f(df: pd.DataFrame):\n df.applymap(str)",
        "class A:\n def __init__(s): s.df = pd.DataFrame()\n def f(s): s.df.applymap(str)",
    ],
)
def test_objects_of_a_package_without_tensors_are_followed(world, index, code):
    frame = "class DataFrame:\n def __getattr__(self, name): return self[name]\n"
    index("pandas", "1.0", frame + " def applymap(self, f): ...")
    index("pandas", "2.0", frame)
    world.write("app/requirements.txt", "pandas==1.0")
    world.write("app/a.py", f"import pandas as pd\n{code}")
    assert shown(check()) == [("a.py", code.count("\n") + 2, "high")]


def test_a_member_of_a_compiled_base_stays_when_we_lose_sight_of_the_base(world, index):
    stub = {"widget/__init__.py": "", "widget/core.pyi": "class Array:\n def ravel(self): ..."}
    stub["widget/core.py"] = "from compiled import *"
    for version, home in (("1.0.0", "widget.core"), ("2.0.0", "compiled")):
        index(
            "widget", version, stub | {"widget/maps.py": f"from {home} import Array\nclass Map(Array): ..."}
        )
    world.write("app/a.py", "from widget.maps import Map\nMap().ravel()")
    assert shown(check()) == []


def test_a_lost_base_is_stored_and_found_at_the_except(world, index):
    for version, base in (("1.0.0", "OSError"), ("2.0.0", "Exception")):
        index("widget", version, f"class FetchError({base}): ...\ndef fetch(): raise FetchError")
    world.write("app/a.py", "import widget\ntry:\n widget.fetch()\nexcept OSError:\n widget.FetchError()")
    world.cli("inspect", "widget", "1.0.0..2.0.0")
    (finding,) = check().findings
    assert (finding.line, finding.change.title) == (4, "`widget.FetchError` is no longer caught by `OSError`")
    assert finding.change in Tracker().changes("widget", "1.0.0", "2.0.0").changes


FIT = "def fit(n={}):\n {}"


@pytest.mark.parametrize(
    ("old", "new", "argument"),
    [
        (FIT.format(1, "pass"), FIT.format(2, "pass"), "n=1"),
        (FIT.format("'warn'", "if n == 'warn': n = 10"), FIT.format("'auto'", "pass"), "n=10"),
        (FIT.format("'warn'", "'n : int, default=10'"), FIT.format("'auto'", "pass"), "n=10"),
        (
            "class fit:\n 'n (`int`, defaults to `3`): Runs.'\n def __init__(self, n='warn'): ...",
            "class fit:\n def __init__(self, n='auto'): ...",
            "n=3",
        ),
        (FIT.format("'warn'", "pass"), FIT.format("'auto'", "pass"), None),
        (FIT.format("'full'", "n in ('full', 'b')"), FIT.format("'auto'", "n == 'b'"), None),
        (FIT.format("'full'", "n == 'full'"), FIT.format("'auto'", "n == 'full'"), "n='full'"),
        (FIT.format(0, "pass"), FIT.format(2, "if n < 1: raise ValueError"), None),
        (FIT.format(1, "pass"), FIT.format("2, /", "pass"), None),
        (FIT.format("_LIMIT", "pass"), FIT.format(2, "pass"), None),
    ],
)
def test_advice_on_a_default_works_in_the_new_version(world, index, old, new, argument):
    index("widget", "1.0.0", old)
    index("widget", "2.0.0", new)
    world.write("app/a.py", "import widget\nwidget.fit()")
    (finding,) = check(everything=True).findings
    assert finding.advice == (argument and f"Keep the old behaviour with `{argument}`.")


def test_a_watch_holds_what_only_the_wheels_show_and_announces_it_once(world, services, index):
    index("gizmo", "1.0", OLD)
    index("gizmo", "2.0", NEW)
    world.write("app/requirements.txt", "widget==1.0.0\ngizmo==1.0")
    world.write("app/a.py", "import widget, gizmo\nwidget.fit(1, fast=2)\ngizmo.old_solve()")
    world.configure(SOURCES + "watches:\n  team: {path: app}\n")
    world.run()
    before = {entry.id: entry.published for entry in world.feed("watches/team")}
    assert len(before) == 2
    index("gizmo", "2.1", NEW)
    world.cli("inspect", "widget", "1.0.0..2.0.0")
    world.run(days_later=1)
    assert {entry.id: entry.published for entry in world.feed("watches/team")} == before


@pytest.mark.parametrize(
    ("path", "text", "lacking"),
    [
        ("a.py", "import kit, bars\nclass Quiet(bars.Bar, kit.Plain): ...", False),
        ("a.py", "import kit\nkit.Meter().size", True),
        ("run.sh", "chip-smi --list", False),
    ],
)
def test_a_package_that_cannot_be_had_is_missed_only_where_the_upgrade_builds_on_it(
    world, index, path, text, lacking
):
    for version in ("1.0", "2.0"):
        code = "import bars\nclass Plain: ...\nclass Meter(bars.Bar): ..."
        index("kit", version, code, ["bars", "chip-fft", "chip-blas"])
    world.write("app/main.py", "import kit")
    world.write(f"app/{path}", text)
    assert ("builds on" in gaps(check(from_=["kit==1.0"], to=["kit==2.0"]))) is lacking


def test_a_rule_tells_what_it_depends_on_and_gives_way_to_the_change_that_leads_to_it(world, index):
    common = "package: widget, version: 2.0.0, source: 'https://a.example/b'"
    omitted = "symbol: widget.fit, when: omitted, parameter"
    world.write(
        "rules.yaml",
        f"rules:\n- {{{common}, title: Engine, only_if: it is cold, match: [{{{omitted}: engine}}]}}\n"
        f"- {{{common}, title: Retry, match: [{{{omitted}: retry, unless_passed: engine=0}}]}}",
    )
    world.write("app/a.py", "import widget\nwidget.fit(1)")
    (finding,) = check(rules=["rules.yaml"]).findings
    assert (finding.confidence, finding.reason) == (
        "medium",
        "`engine` is not passed; it matters if it is cold",
    )


def test_a_name_that_only_a_computed_list_of_exports_handed_on(world, index):
    core = "from . import sums\nfrom .sums import *\n__all__ = ['other']\n__all__ += sums.__all__"
    for version, sums in (("1.0", "__all__ = ['product']\ndef product(): ..."), ("2.0", "__all__ = []")):
        index(
            "num",
            version,
            {
                "num/__init__.py": "from .core import *",
                "num/core/__init__.py": core,
                "num/core/sums.py": sums,
            },
        )
    world.write("app/a.py", "import num\nnum.product()")
    assert shown(check(from_=["num==1.0"])) == [("a.py", 2, "high")]


@pytest.mark.parametrize(
    ("stub", "verdict"), [("kept: int", "breaks"), ("def __getattr__(name): ...", "review")]
)
def test_a_stub_tells_what_an_open_module_supplies(world, services, stub, verdict):
    code = "globals().update(load())\nkept = 1\n"
    services.wheel("gizmo", "1.0", {"gizmo/__init__.py": f"{code}Inf = 1", "gizmo/__init__.pyi": "kept: int"})
    new = {"gizmo/__init__.py": code, "gizmo/__init__.pyi": stub, "gizmo/other.py": "def f(Inf=1): ..."}
    services.wheel("gizmo", "2.0", new)
    world.write("app/a.py", "import gizmo\ngizmo.Inf")
    assert Tracker().check("app", from_=["gizmo==1.0"]).verdict == verdict


def test_an_ignore_by_id_holds_when_the_change_comes_to_be_stored(world, services):
    for version, code in (("1.0.0", "def f(): ..."), ("2.0.0", "")):
        services.wheel("widget", version, code)
    world.write("app/a.py", "import widget\nwidget.f()")
    (finding,) = Tracker().check("app", from_=["widget==1.0.0"]).findings
    world.write("app/a.py", f"import widget\nwidget.f()  # tracker: ignore[{finding.change.id}] never runs")
    world.run()
    report = Tracker().check("app", from_=["widget==1.0.0"])
    assert (report.findings, report.ignored[0].change.id != finding.change.id) == ((), True)


@pytest.mark.parametrize(("target", "verdict"), [("1.1.0", "nothing-found"), ("1.2.0", "breaks")])
def test_notes_whose_tags_name_no_version_are_matched_by_date(world, services, target, verdict):
    world.configure(SOURCES + "    tags: any\n")
    for month, code in enumerate(("def fit(): ...", "def fit(): ...", "")):
        services.wheel("widget", f"1.{month}.0", code, upload_time=f"2026-0{month + 1}-01T00:00:00Z")
    services.release(
        "February-2026", "## Breaking changes\n- Remove `widget.fit` (#7)", "2026-02-20T00:00:00Z"
    )
    world.write("app/a.py", "import widget\nwidget.fit()")
    report = Tracker().check("app", from_=["widget==1.0.0"], to=[f"widget=={target}"])
    assert (report.verdict, report.incomplete) == (verdict, False)
    assert all("notes" in finding.change.evidence for finding in report.findings)
    assert ["matched by date" in gap.message for gap in report.unchecked if gap.kind == "notes"] == [True]


def test_a_base_that_the_check_can_read_settles_what_a_stored_comparison_left_open(world, services):
    services.wheel(
        "basis", "1.0.0", "from dataclasses import dataclass\n@dataclass\nclass Base:\n rate: int = 1"
    )
    start = "from dataclasses import dataclass\nfrom basis import Base\n"
    start += "@dataclass(kw_only=True)\nclass Config(Base):\n size: int = 1\n"
    services.wheel("widget", "1.0.0", start + " max_length: int = 8", ["basis"])
    services.wheel("widget", "2.0.0", start, ["basis"])
    services.release("v2.0.0", "- Tidy")
    world.cli("inspect", "widget", "1.0.0..2.0.0")
    assert world.sql("SELECT confidence FROM changes WHERE title LIKE '%takes%'") == [("medium",)]
    world.write("app/a.py", "import widget\nwidget.Config(max_length=4)")
    report = world.json("check", "app", "--from", "widget==1.0.0", "--to", "widget==2.0.0")
    assert [finding["confidence"] for finding in report["findings"]] == ["high"]
