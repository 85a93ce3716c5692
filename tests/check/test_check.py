import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import wheels
from conftest import NOTES, SOURCES
from osv_records import START, record

from tracker import Tracker, TrackerError

MATRIX = """\
| Widget version | Python | Stable CUDA | Experimental CUDA |
| --- | --- | --- | --- |
| 2.0 | >=3.10, <=(3.13, 3.13t experimental) | CUDA 12.6 (CUDNN 9.1) | CUDA 13.0 |
"""
LATEST = {"to": ["widget"]}
BREAKS = "import widget\nwidget.old_solve(a)\n"


@pytest.fixture
def app(world, services):
    """A project on widget 1.0.0. There are 1.1.0, and 2.0.0 with its breaking changes."""
    world.configure(SOURCES + "    matrix: RELEASE.md\n  gadget:\n    github: acme/gadget\n")
    services.files["/repos/acme/widget/contents/RELEASE.md"] = MATRIX
    for version, notes, pythons in (
        ("1.0.0", "- Tidy", "9"),
        ("1.1.0", "- Tidy", "9"),
        ("2.0.0", NOTES, "11"),
    ):
        services.release(f"v{version}", notes)
        for minor in {pythons, "11"}:
            services.upload(
                f"widget-{version}-cp3{minor}-cp3{minor}-win_amd64.whl", wheels.build("widget", version)
            )
    for version, needs in (("0.1.0", "1.0.0"), ("0.2.0", "1.1.0")):
        services.release(f"v{version}", "- Tidy", repo="acme/gadget")
        services.upload(
            f"gadget-{version}-py3-none-any.whl",
            wheels.build("gadget", version, requires=[f"widget=={needs}"]),
        )
    world.write("app/requirements.txt", "widget==1.0.0\n")
    world.write("app/main.py", "import widget\n")
    return world


def check(**options):
    return Tracker().check("app", **options)


def places(report):
    return [(finding.path, finding.line) for finding in report.findings]


@pytest.mark.parametrize(
    ("code", "verdict", "statuses"),
    [
        (BREAKS, "breaks", [0, 1, 1, 0]),
        ("import widget\nwidget.legacy()", "review", [0, 0, 1, 0]),
        ("def broken(:", "incomplete", [3, 3, 3, 3]),
        ("import widget\nwidget.fine()", "nothing-found", [0, 0, 0, 0]),
    ],
)
def test_verdicts_and_exit_statuses(app, code, verdict, statuses):
    app.write("app/main.py", code)
    report = check()
    assert report.verdict == verdict
    assert [report.exit_status(level) for level in ("blocked", "breaks", "review", "never")] == statuses


def test_it_fetches_what_it_lacks_and_the_api_agrees_with_the_command(app, services):
    app.write("app/main.py", BREAKS)
    printed = app.json("check", "app", status=1)
    asked = len(services.paths("^/repos"))
    assert printed == check().model_dump(mode="json")
    assert len(services.paths("^/repos")) == asked
    assert {key: printed["upgrades"][0][key] for key in ("package", "from", "to", "reachable")} == {
        "package": "widget",
        "from": "1.0.0",
        "to": "2.0.0",
        "reachable": "1.1.0",
    }
    assert printed["findings"][0]["change"]["id"] == "widget-2.0.0-102"


def test_offline_with_no_data_is_incomplete(app, services):
    report = app.json("check", "app", "--offline", "--to", "widget==2.0.0", status=3)
    assert (report["verdict"], services.seen) == ("incomplete", [])
    assert "2.0.0" in report["unchecked"][0]["versions"]


def test_stale_data_is_incomplete(app):
    app.run()
    assert "last fetched" in app.cli("check", "app", "--offline", status=3).stdout


@pytest.mark.parametrize(
    ("files", "options", "said"),
    [
        ({".python-version": "3.9.18\n"}, LATEST, "does not support Python 3.9"),
        ({"pyproject.toml": '[project]\nrequires-python = "==3.9.*"'}, LATEST, "does not support Python 3.9"),
        ({".python-version": "3.11"}, {"python": "3.9", **LATEST}, "does not support Python 3.9"),
        ({"requirements.txt": "widget==1.0.0+cu118"}, {}, "no build for CUDA 11.8"),
        (
            {"requirements.txt": "widget==1.0.0\ngadget==0.1.0"},
            {"to": ["widget==2.0.0"]},
            "gadget 0.1.0 requires widget==1.0.0",
        ),
        (
            {"requirements.txt": "widget==1.0.0\ngadget==0.1.0"},
            {"to": ["gadget==0.2.0"]},
            "gadget 0.2.0 needs widget==1.1.0",
        ),
        (
            {"requirements.txt": "gadget==0.1.0\nwidget>=1.1"},
            {"to": ["widget==2.0.0"]},
            "gadget 0.1.0 requires widget",
        ),
        ({"requirements.txt": "widget==1.0.0\ngadget==0.1.0"}, {"to": ["widget==1.1.0", "gadget"]}, None),
        ({"requirements.txt": "widget==1.0.0+cu130", ".python-version": "3.13"}, {}, None),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.9"'}, {}, None),
    ],
)
def test_blockers(app, files, options, said):
    for name, content in files.items():
        app.write(f"app/{name}", content)
    messages = [blocker.message for blocker in check(**options).blockers]
    assert [said in message for message in messages] == [True] if said else messages == []


@pytest.mark.parametrize(
    ("pins", "expected", "assumed"),
    [
        ("widget>=1.1,<3", [("widget", "1.1.0", "2.0.0")], "not a pin"),
        ("widget==2.0.0.dev20260101+cu126", [("widget", "2.0.0.dev20260101", "2.0.0")], "pre-release"),
        (
            "gadget==0.1.0",
            [("widget", "1.0.0", "1.1.0"), ("gadget", "0.1.0", "0.2.0")],
            "gadget 0.1.0 pins widget",
        ),
    ],
)
def test_what_is_assumed_is_said(app, pins, expected, assumed):
    app.write("app/requirements.txt", pins)
    upgrades = check().upgrades
    assert [(u.package, u.from_, u.to) for u in upgrades] == expected
    assert assumed in upgrades[0].assumed


@pytest.mark.parametrize(
    ("pins", "options", "said"),
    [
        ("widget", {}, "Give --from widget==VERSION"),
        ("numpy==2", {}, "found no version of a package"),
        ("widget==2.0.0", {"to": ["widget==1.0.0"]}, "a downgrade is not checked"),
        ("", {"from_": ["widgit==1.0"]}, "Did you mean 'widget'"),
        ("", {"from_": ["1.0"]}, "not a package and a version"),
    ],
)
def test_what_cannot_be_checked_is_an_error(app, pins, options, said):
    app.write("app/requirements.txt", pins)
    with pytest.raises(TrackerError, match=said):
        check(**options)


def test_a_yanked_version_is_no_default_target(app, services):
    services.upload("widget-2.1.0-py3-none-any.whl", yanked="broken")
    assert check().upgrades[0].to == "2.0.0"
    assert check(to=["widget==2.1.0"]).warnings == ("widget 2.1.0 is yanked from the index: broken.",)


def test_each_directory_of_a_monorepo_has_its_own_pins(app):
    app.write("app/new/requirements.txt", "widget==2.0.0")
    for folder in ("new", "old/deep"):
        app.write(f"app/{folder}/a.py", BREAKS)
    assert places(check()) == [("old/deep/a.py", 2)]
    assert len(check(from_=["widget==1.1.0"]).findings) == 2


def test_gitignore_and_environments_are_respected(app):
    app.write("app/.gitignore", "build/\n*_gen.py\n")
    app.write("app/src/.gitignore", "!kept_gen.py\n")
    app.write("app/anyname/pyvenv.cfg", "")
    for name in ("build/a.py", "src/b_gen.py", "src/kept_gen.py", "anyname/lib/c.py"):
        app.write(f"app/{name}", BREAKS)
    assert places(check()) == [("src/kept_gen.py", 2)]


def test_an_environment_gives_versions_blockers_and_dependencies(app):
    site = "app/.venv/lib/python3.11/site-packages"
    app.write(f"{site}/widget-1.1.0.dist-info/METADATA", "Version: 1.1.0\n")
    app.write(f"{site}/addon-3.0.dist-info/METADATA", "Version: 3.0\nRequires-Dist: widget<2\n")
    for package in ("addon", "widget"):
        app.write(f"{site}/{package}/core.py", BREAKS)
    report = check(env="app/.venv", deps=True)
    assert (report.upgrades[0].from_, report.blockers[0].message) == (
        "1.1.0",
        "addon 3.0.0 requires widget<2",
    )
    assert places(report) == [(".venv/lib/python3.11/site-packages/addon/core.py", 2)]


def test_ignores_need_a_reason(app):
    lines = [
        "import widget",
        "widget.old_solve()  # tracker: ignore[102] pinned in production",
        "widget.old_solve()  # tracker: ignore",
    ]
    app.write("app/main.py", "\n".join([*lines, "widget.old_solve()  # tracker: ignore[999] another change"]))
    app.write("app/legacy/a.py", BREAKS)
    app.write(
        "app/pyproject.toml",
        '[[tool.tracker.ignore]]\npath = "legacy"\nchange = "widget.old_solve"\nreason = "frozen"',
    )
    report = check()
    assert places(report) == [("main.py", 3), ("main.py", 4)]
    assert [finding.ignored_because for finding in report.ignored] == ["frozen", "pinned in production"]
    assert "main.py:3: an ignore needs a reason" in report.warnings[0]
    app.write("app/pyproject.toml", '[[tool.tracker.ignore]]\npath = "legacy"')
    assert "pyproject.toml" in app.cli("check", "app", status=2).stderr


def test_a_teams_rule_sharpens_an_entry_or_stands_alone(app):
    common = "package: widget, version: 2.0.0, source: 'https://wiki.example/a'"
    app.write(
        "app/rules.yaml",
        f"rules:\n- {{{common}, ref: 102, title: A,"
        " match: [{symbol: widget.old_solve, when: passed, parameter: fast}]}\n"
        f"- {{{common}, title: B, advice: Ask us, match: [{{symbol: widget.other, when: used}}]}}\n",
    )
    app.write("app/pyproject.toml", '[tool.tracker]\nrules = ["rules.yaml"]')
    app.write("app/main.py", BREAKS + "widget.old_solve(fast=1)\nwidget.other\n")
    assert [(f.line, f.change.evidence, f.advice) for f in check().findings] == [
        (3, ("notes", "rule"), None),
        (4, ("rule",), "Ask us"),
    ]


def test_advice_that_has_expired_says_so(app, services):
    services.release("v1.1.0", "# Breaking\n- Remove `widget.ancient`. Use `widget.old_solve` instead.")
    app.write("app/main.py", "import widget\nwidget.ancient()")
    assert "2.0.0 removes that too" in check().findings[0].advice


def test_security(app, services):
    high = {"database_specific": {"severity": "HIGH"}}
    services.advisories["widget"] = [
        record("GHSA-a", START, {"fixed": "1.1"}, aliases=["CVE-1"], **high),
        record("PYSEC-1", START, {"fixed": "1.1"}, aliases=["CVE-1"]),
        record("CVE-2", START, {"fixed": "2.0"}, **high),
        record("CVE-3", START),
        record("CVE-4", START, {"fixed": "0.9"}),
    ]
    report = check(to=["widget==1.1.0"])
    assert [(a.id, a.severity, a.status, a.fixed_in) for a in report.advisories] == [
        ("CVE-1", "high", "fixed", "1.1.0"),
        ("CVE-2", "high", "open", "2.0.0"),
        ("CVE-3", "unknown", "open", None),
    ]
    assert report.upgrades[0].without_serious_advisories == "2.0.0"


def test_text_markdown_and_sarif(app, services):
    services.release(
        "v2.0.0", NOTES.replace("`widget.old_solve`", "`widget.old_solve` <T> @everyone [a] \x1b[31m")
    )
    app.write("app/my code.py", BREAKS)
    text, markdown, sarif = (
        app.cli("check", "app", "--format", f, status=1).stdout for f in ("text", "markdown", "sarif")
    )
    assert text.startswith("BREAKS: widget 1.0.0 → 2.0.0\nThis upgrade breaks your code")
    assert "my code.py:2" in text
    assert "\\<T\\> @\u200beveryone \\[a\\]" in markdown
    (result,) = json.loads(sarif)["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("widget-2.0.0-102", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20code.py"},
        "region": {"startLine": 2},
    }


@pytest.mark.parametrize("comment", ["ignore [77] why", "ignore(77) why", "ignored by mistake"])
def test_a_mistyped_ignore_does_not_cover_every_change(app, comment):
    app.write("app/main.py", f"import widget\nwidget.old_solve(a)  # tracker: {comment}\n")
    assert places(check()) == [("main.py", 2)]


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("git"), reason="needs links and git")
def test_scripts_linked_folders_and_tracked_files_are_read(app):
    for name in ("app/models/kept.py", "app/models/scratch.py", "common/shared.py"):
        app.write(name, BREAKS)
    app.write("app/train", f"#!/usr/bin/env python3\n{BREAKS}")
    app.write("app/.gitignore", "models/\n")
    Path("app/lib").symlink_to("../common")
    Path("common/loop").symlink_to("../app")
    for command in (["init", "-q"], ["add", "-f", "models/kept.py"]):
        subprocess.run(["git", *command], cwd="app", check=True)
    assert places(check()) == [("lib/shared.py", 2), ("models/kept.py", 2), ("train", 3)]


def test_a_pin_that_its_lock_contradicts_is_not_passed_over(app):
    app.write("app/uv.lock", '[[package]]\nname = "widget"\nversion = "2.0.0"\n')
    report = check()
    assert report.verdict == "incomplete"
    assert "widget 1.0.0 in requirements.txt:1" in report.unchecked[0].message


def test_a_pin_file_alone_says_that_no_code_was_read(app):
    assert Tracker().check("app/requirements.txt").verdict == "incomplete"


@pytest.mark.parametrize(
    "notes",
    [
        "See the release notes at https://docs.example/2.0",
        "**Full Changelog**: https://code.example/compare/v1...v2",
    ],
)
def test_notes_that_only_point_elsewhere_are_missing(app, services, notes):
    services.release("v2.0.0", notes)
    assert [gap.versions for gap in check().unchecked if gap.kind == "notes"] == [("2.0.0",)]


def test_a_refused_edit_leaves_the_check_incomplete(app, services):
    app.run()
    services.release("v2.0.0", "".join("  " * depth + "- Nest it\n" for depth in range(200)))
    app.run(1)
    assert [gap.versions for gap in check().unchecked if gap.kind == "notes"] == [("2.0.0",)]


def test_changes_that_name_no_symbol_are_counted_apart(app, services):
    services.release("v2.0.0", "## Breaking changes\n- The cache is gone (#1)\n- Remove `widget.a` (#2)\n")
    (upgrade,) = check().upgrades
    assert (upgrade.unmatched, upgrade.unmatchable) == (2, 1)


@pytest.mark.parametrize(("code", "named", "counted"), [("", ["CUDA"], 3), ("to('mps')", ["CUDA", "MPS"], 2)])
def test_platform_notes_that_cannot_touch_the_project_take_one_line(app, services, code, named, counted):
    dropped = ("CUDA 11", "Python 3.8", "MPS on macOS 12", "building with Bazel")
    services.release(
        "v2.0.0", "# Breaking changes\n" + "".join(f"- Drop support for {one}\n" for one in dropped)
    )
    app.write("app/main.py", f"import widget\n{code}")
    for format_ in ("text", "markdown"):
        printed = app.cli("check", "app", "--format", format_, status=None).stdout
        assert [word for word in ("CUDA", "MPS", "Bazel", "3.8") if word in printed] == named
        assert f"{counted + 1} notes on other platforms" in printed
    assert "Bazel" in app.cli("check", "app", "--all", status=None).stdout


def rule(version, title, condition):
    return (
        f"  - {{package: widget, version: {version}, title: {title}, effect: silent, "
        f"source: 'https://a.example/b', match: [{condition}]}}\n"
    )


def test_unlikely_places_give_way_to_likelier_ones_and_never_to_nothing(app):
    app.write(
        "rules.yaml", "rules:\n" + rule("1.1.0", "Ties", "{symbol: widget.cap, when: gradient, bounds: true}")
    )
    unlikely = "import widget\ndef f(x, y):\n  return widget.cap(x - y, 0)\n"
    app.write("app/main.py", unlikely)
    assert places(check(rules=["rules.yaml"])) == [("main.py", 3)]

    app.write("app/gate.py", "import widget\ndef g(x): return widget.cap(x, 0)\n")
    report = check(rules=["rules.yaml"])
    assert (places(report), [one.places for one in report.folded]) == ([("gate.py", 2)], [1])
    for format_ in ("text", "markdown"):
        printed = app.cli("check", "app", "--rules", "rules.yaml", "--format", format_).stdout
        assert "1 more place that it may affect (--all)" in printed
    assert len(app.json("check", "app", "--rules", "rules.yaml", "--all")["findings"]) == 2

    app.write("app/gate.py", "import widget\ndef g(x): return widget.cap(x, 0)  # tracker: ignore fine\n")
    assert places(check(rules=["rules.yaml"])) == [("main.py", 3)]


def test_a_default_that_changes_twice_is_told_once_and_still_stops_the_way(app):
    condition = "{symbol: widget.save, when: omitted, parameter: level}"
    app.write(
        "rules.yaml", "rules:\n" + rule("1.1.0", "Level 2", condition) + rule("2.0.0", "Level 3", condition)
    )
    app.write("app/main.py", "import widget\nwidget.save(a)\n")
    report = check(rules=["rules.yaml"])
    assert [finding.change.title for finding in report.findings] == ["Level 3"]
    assert report.upgrades[0].reachable is None
