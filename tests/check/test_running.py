"""`tracker check --run`: both environments come from the pins, through uv and an index on loopback."""

import json

import pytest

from tracker import Tracker

pytestmark = pytest.mark.slow
OLD = """\
def pad(xs, fill=0, size=2): return xs + [fill] * (size - len(xs))
def mean(xs): return sum(xs) / len(xs)
def solve(): return 1
"""
NEW = """\
def pad(xs, fill=-1, size=2): return xs + [fill] * (size - len(xs))
def mean(xs): return sum(xs) / (len(xs) + 1)
"""
PINS = "widget==1.0.0\nhelper==1.0\nonly-for-windows==1.0\nbackend\n"


@pytest.fixture
def check(world, services):
    services.wheel("widget", "1.0.0", OLD)
    services.wheel("widget", "2.0.0", NEW)
    services.release("v2.0.0", "- Faster.")
    services.wheel("helper", "1.0", "import backend")
    services.wheel("backend", "1.0", "")
    services.wheel("helper", "2.0", "raise ImportError")
    services.wheel("only-for-windows", "1.0", "", tag="py3-none-win_arm64")
    world.write("project/requirements.txt", PINS)

    def run(code, *flags, status, format_="json"):
        world.write("project/main.py", f"import helper, widget\n{code}\n")
        arguments = [
            "project",
            "--to",
            "widget==2.0.0",
            "--run",
            "python main.py",
            "--format",
            format_,
            *flags,
        ]
        done = world.cli("check", *arguments, status=status)
        return json.loads(done.stdout) if format_ == "json" else done.stdout

    return run


def runs(report):
    return {finding["line"]: (finding["run"], finding["confidence"]) for finding in report["findings"]}


def test_findings_are_confirmed_cleared_not_reached_and_added(world, check):
    code = "a = widget.pad([1])\nb = widget.pad([1, 2])\nc = widget.mean([2, 4])\n"
    code += "print(a, b, c)\nif not a:\n    widget.solve()"
    report = check(code, status=1)
    assert {line: run for line, (run, _) in runs(report).items()} == {
        2: "confirmed",
        3: "cleared",
        4: "confirmed",
        7: "not-reached",
    }
    assert (report["verdict"], runs(report)[2][1], runs(report)[4][1]) == ("breaks", "high", "high")
    added = next(finding for finding in report["findings"] if finding["line"] == 4)
    assert (added["change"]["evidence"], added["change"]["effect"]) == (["run"], "silent")
    assert "(3 → 2)" in added["reason"]
    assert {path.name for path in (world.root / "project").iterdir()} == {"main.py", "requirements.txt"}
    assert not list(world.data.glob("cache/env-*"))


def test_the_api_runs_too(world, check):
    world.write("project/main.py", "import widget\nprint(widget.mean([2]))")
    report = Tracker().check("project", to="widget==2.0.0", run=["main.py"])
    assert (report.run.verdict, [finding.run for finding in report.findings]) == ("differs", ["confirmed"])


def test_mended_code_goes_quiet(check):
    shown = check("print(widget.pad([1, 2]))", status=0, format_="text")
    assert "NOTHING-FOUND" in shown and "may give other results: main.py:2" in " ".join(shown.split())
    assert "Silent" not in shown


def test_a_line_that_may_not_have_run_whole_is_not_cleared(check):
    assert runs(check("print(1 or widget.solve())", status=1)) == {2: (None, "high")}


def test_a_failure_confirms_its_finding_and_is_told_once(check):
    report = check("widget.solve()", status=1)
    assert (runs(report), len(report["findings"])) == ({2: ("confirmed", "high")}, 1)


@pytest.mark.parametrize(
    ("code", "flags", "message"),
    [("1 / 0", [], "fails in the old environment"), ("while True: pass", ["--seconds=2"], "cut short")],
)
def test_a_run_that_tells_nothing_leaves_the_check_incomplete(check, code, flags, message):
    report = check(code, "--gate", *flags, status=3)
    assert report["verdict"] == "incomplete"
    assert any(gap["kind"] == "run" and message in gap["message"] for gap in report["unchecked"])


def test_the_cache_of_environments_is_bounded(world, check, monkeypatch):
    check("print(1)", status=0)
    assert list(world.data.glob("cache/uv/**/widget/__init__.py"))
    monkeypatch.setenv("TRACKER_CACHE_MB", "0.001")
    check("print(1)", status=0)
    assert not list(world.data.glob("cache/uv/**/widget/__init__.py"))


def test_bad_input(world):
    world.write("requirements.txt", PINS)
    for flags, message in (
        (["--run", "absent.py"], "absent.py: there is no such file"),
        (["--run", "pytest 'a"], "No closing quotation"),
        (["--run", "A=1 pytest"], "no shell runs this"),
        (["--bisect", "widget"], "need a command to run"),
    ):
        assert message in world.cli("check", *flags, status=2).stderr
