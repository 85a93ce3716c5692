"""The Markdown of a comment or a summary: its links, and what it says of `--fix`."""

import json
import re
import shlex

import pytest
from repositories import commit, git, write

from tracker import Tracker
from tracker.check.formats import markdown
from tracker.model.places import Place

OLD = "def old_solve(): ...\ndef sumAll(a): return a + 1"
NEW = "def sum_all(a): return a + 1"
CODE = "import gadget\ngadget.old_solve()\ngadget.sumAll(1)\n"
NOTEBOOK = json.dumps(
    {"cells": [{"cell_type": "code", "source": ["import gadget\n", "gadget.old_solve()"]}]}, indent=1
)
VARIABLES = {"GITHUB_SERVER_URL": "https://git.example", "GITHUB_REPOSITORY": "acme/app", "GITHUB_SHA": "abc"}
BLOB = "https://git.example/acme/app/blob/abc"
EDIT = "`gadget.sumAll` → `gadget.sum_all`"


@pytest.fixture
def app(world, services, monkeypatch):
    services.wheel("gadget", "1.0", OLD)
    services.wheel("gadget", "2.0", NEW)
    commit(world.root / "app", {"my svc/a.py": CODE, "my svc/requirements.txt": "gadget==1.0"})
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(world.root / "app")
    return world.root / "app"


def shown(world, *more):
    return world.cli("check", "my svc", "--to", "gadget==2.0", "--format", "markdown", *more, status=1).stdout


def test_places_link_to_their_lines(world, services, app):
    services.wheel("plugin", "1.0", requires=["gadget<2"])
    write(
        app / "my svc",
        {"é [1](#).py": CODE, "n.ipynb": NOTEBOOK, "requirements.txt": "gadget==1.0\nplugin==1.0"},
    )
    text = shown(world)
    assert f"[`a.py:2`]({BLOB}/my%20svc/a.py#L2)" in text
    assert f"[`requirements.txt:2`]({BLOB}/my%20svc/requirements.txt#L2)" in text
    assert f"[`é [1](#).py:2`]({BLOB}/my%20svc/%C3%A9%20%5B1%5D%28%23%29.py#L2)" in text
    assert f"[`n.ipynb:7 (cell 1)`]({BLOB}/my%20svc/n.ipynb?plain=1#L7)" in text


@pytest.mark.parametrize("name", VARIABLES)
def test_no_links_outside_a_workflow(world, app, monkeypatch, name):
    monkeypatch.delenv(name)
    assert "- `a.py:2` (high confidence)" in shown(world)


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"path": ".venv/lib/site-packages/a.py"},
        {"path": "../../a.py"},
        {"path": "/opt/a.py"},
        {"path": "plugin-1.0/plugin/a.py", "pin": Place(path="requirements.txt", line=2)},
    ],
)
def test_no_link_to_a_place_outside_the_repository(app, elsewhere):
    report = Tracker().check("my svc")
    report = report.model_copy(update={"findings": (report.findings[0].model_copy(update=elsewhere),)})
    assert BLOB not in markdown.render(report, markdown.Context(BLOB))


def test_the_summary_says_what_fix_would_mend_and_its_command_does_that(world, app, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(world.root / "summary"))
    world.cli("check", "my svc", "--to", "gadget==2.0", "--format", "github", status=1)
    summary = (world.root / "summary").read_text("utf-8")
    assert re.findall(r"`(a.py:\d)`.*`--fix` would change it: (.*)", summary) == [("a.py:3", EDIT)]
    assert git(app, "status", "--short") == ""
    (command,) = re.findall("Apply the automatic fixes: `tracker (.*)`", summary)
    world.cli(*shlex.split(command), status=1)
    assert "gadget.sum_all(1)" in (app / "my svc/a.py").read_text()


def test_the_comment_has_the_edits_and_the_printed_report_does_not(world, services, app, monkeypatch):
    posted = []

    def answer(handler):
        posted.append(handler.asked.get("body"))
        handler.reply(200, [])

    services.faults["/issues/7/comments"] = answer
    monkeypatch.setenv("TRACKER_COMMENT_TOKEN", "secret")
    assert world.json("check", "--comment", "7")["edits"] == []
    assert EDIT in posted[-1]


def test_edits_are_told_as_possible_or_as_made(world, app):
    assert "### Edits" not in shown(world)
    assert "### Edits that `--fix` would make" in shown(world, "--diff")
    fixed = shown(world, "--fix")
    assert ("### Edits that `--fix` made" in fixed, EDIT in fixed, "would" in fixed) == (True, True, False)
