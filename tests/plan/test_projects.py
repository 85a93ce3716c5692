"""`tracker projects`: the table, the view, the page, and what is not checked again."""

import shutil

import pytest
from conftest import SOURCES
from osv_records import START, record

from tracker import Tracker
from tracker.check import pipeline
from tracker.config import patterns, tracked

WATCHES = SOURCES + "watches:\n  repos: {path: repos/*}\n"


@pytest.fixture
def repos(world, services):
    for version, source in (("1.0.0", "def save(): ..."), ("1.1.0", "def save(): ..."), ("2.0.0", "")):
        services.wheel("widget", version, f"def fit(): ...\n{source}")
        services.release(f"v{version}", "- Tidy")
    services.advisories["widget"].append(record("GHSA-1", START, {"fixed": "1.1.0"}))
    for name, version, call in (
        ("Old App", "1.0.0", "save"),
        ("calm", "1.1.0", "fit"),
        ("new", "2.0.0", "fit"),
    ):
        world.write(f"repos/{name}/requirements.txt", f"widget=={version}\n")
        world.write(f"repos/{name}/secret_model.py", f"import widget\nwidget.{call}()\n")
    world.write("repos/notes.txt", "")
    world.write("repos/.cache/a.py", "")
    world.configure(WATCHES)


@pytest.fixture
def checked(monkeypatch):
    """The folders that are checked, in order."""
    names, check = [], pipeline.check

    def counting(project, lookups):
        names.append(project.tree.root.name)
        return check(project, lookups)

    monkeypatch.setattr(pipeline, "check", counting)
    return names


def verdicts(**options):
    return {status.name: status.verdict for status in Tracker().projects(**options)}


def test_each_folder_has_its_own_verdict(world, repos):
    projects = {each["name"]: each for each in world.json("projects", status=0)["projects"]}
    assert {name: each["verdict"] for name, each in projects.items()} == {
        "old-app": "breaks",
        "calm": "nothing-found",
        "new": "nothing-found",
    }
    old = projects["old-app"]
    assert [(each["from"], each["to"]) for each in old["upgrades"]] == [("1.0.0", "2.0.0")]
    assert [(each["path"], each["line"]) for each in old["findings"]] == [("secret_model.py", 2)]
    assert world.sql("SELECT project, version, behind, verdict, findings, advisories FROM projects") == [
        ("old-app", "1.0.0", 2, "breaks", 1, '["GHSA-1"]'),
        ("calm", "1.1.0", 1, "nothing-found", 0, "[]"),
        ("new", "2.0.0", 0, "nothing-found", 0, "[]"),
    ]
    lines = [line.split() for line in world.cli("projects").stdout.splitlines()]
    assert lines[2:4] == [
        ["Project", "Verdict", "widget"],
        ["old-app", "breaks", "1.0.0", "-2", "breaks", "!1"],
    ]


def test_a_target_concerns_those_that_are_behind_it(world, services, repos):
    world.write("repos/other/a.py", "import json")
    world.write("repos/unpinned/a.py", "import widget")
    services.wheel("plugin", "1.0.0", requires=["widget"])
    world.write("repos/indirect/requirements.txt", "plugin")
    world.write("repos/indirect/a.py", "import plugin")
    world.write("repos/unread/a.py", "")
    world.write("repos/unread/pyproject.toml", "[project")
    assert verdicts(to="widget==1.1.0") == {
        **dict.fromkeys(["old-app", "calm", "new", "other"], "nothing-found"),
        **dict.fromkeys(["unpinned", "indirect", "unread"], "incomplete"),
    }
    assert world.sql("SELECT * FROM projects") == []
    assert "Did you mean 'widget'" in world.cli("projects", "--to", "widgit==1.1.0", status=2).stderr


def test_a_target_is_known_by_the_name_that_is_imported(world, services, repos):
    services.wheel("fancy-lib", "2.0.0", {"zork/__init__.py": ""})
    world.write("repos/calm/b.py", "import zork")
    assert verdicts(to="fancy-lib==2.0.0")["calm"] == "incomplete"


def test_a_project_that_cannot_be_read_stops_no_other(world, repos):
    world.write("repos/bad/pyproject.toml", "[[tool.tracker.ignore]]\nchange = 'x'\n")
    world.configure(WATCHES + "  gone: {path: ~nobody-at-all/x}\n  none: {path: nowhere/*}\n")
    done = world.cli("projects", status=3)
    assert all(
        text in done.stdout for text in ("1 breaks, 3 incomplete", "needs a reason", "gone: ", "none: ")
    )
    assert world.sql("SELECT count(*) FROM projects WHERE error IS NOT NULL") == [(3,)]


def test_without_a_watch_it_says_how_to_make_one(world):
    assert "{path: ../repos/*}" in world.cli("projects", status=2).stderr


def test_only_what_has_changed_is_checked_again(world, services, repos, checked):
    first = Tracker().projects()
    assert Tracker().projects() == first
    assert checked == ["Old App", "calm", "new"]
    checked.clear()
    world.write("repos/calm/more.py", "import widget\nwidget.save()\n")
    world.write("repos/Old App/requirements.txt", "widget==2.0.0\n")
    world.write("repos/new/train.log", "loss")
    assert verdicts() == {"old-app": "nothing-found", "calm": "breaks", "new": "nothing-found"}
    assert checked == ["Old App", "calm"]


def test_a_new_release_or_new_notes_are_seen(world, services, repos):
    assert verdicts()["new"] == "nothing-found"
    services.wheel("widget", "3.0.0", "")
    services.release("v3.0.0", "- Tidy")
    Tracker().sync()
    assert verdicts()["new"] == "breaks"
    assert verdicts(to="widget==2.0.0")["calm"] == "nothing-found"
    services.release("v2.0.0", "# Breaking changes\n- `widget.fit` now gives other results (#1)")
    Tracker().sync()
    assert verdicts(to="widget==2.0.0")["calm"] in ("breaks", "review")


def test_a_failed_download_is_tried_again(world, services, repos):
    services.faults["/files/widget-1.0.0"] = lambda handler: handler.reply(403)
    assert verdicts()["old-app"] == "incomplete"
    services.faults.clear()
    assert verdicts()["old-app"] == "breaks"


def test_a_damaged_report_is_made_again(world, repos):
    first = Tracker().projects()
    for file in (world.data / "cache" / "reports").iterdir():
        file.write_bytes(file.read_bytes().replace(b"breaks", b"review"))
    assert Tracker().projects() == first


@pytest.mark.parametrize("show_paths", [False, True])
def test_the_page_names_files_only_with_show_paths(world, repos, show_paths):
    world.write("repos/calm/secret_broken.py", "import widget\nwidget.fit(")
    world.write("repos/bad/secret_part/pyproject.toml", "[[tool.tracker.ignore]]\nchange = 'x'\n")
    world.configure(SOURCES + f"watches:\n  repos: {{path: repos/*, show_paths: {show_paths}}}\n")
    world.run()
    page = world.site()["site/projects.html"].decode()
    assert "widget.save" in page
    for private in ("secret_model.py:2", "secret_broken.py", "secret_part"):
        assert (private in page) == show_paths
    assert len(world.feed("watches/old-app")) == 2


def test_a_folder_that_goes_leaves_the_site_and_the_view(world, repos, checked):
    work = world.workspace
    world.run()
    shutil.rmtree(world.root / "repos" / "calm")
    checked.clear()
    work.publish()
    assert world.sql("SELECT project FROM projects") == [("old-app",), ("new",)]
    assert (checked, world.site("calm*")) == ([], {})


def test_names_stay_apart_and_a_channel_gets_every_folder(world):
    for folder in ("a/api", "a/own", "b/api", "b/数据"):
        world.write(f"{folder}/a.py", "")
    world.configure(
        SOURCES + "watches:\n  a: {path: a/*}\n  b: {path: b/*}\n  mine: {path: a/own}\n"
        "notify:\n  team: {url_env: TEAM, feeds: [watches/a/weekly, releases]}\n"
    )
    config = patterns.expanded(tracked.load(world.root / "sources.yaml"), world.root)
    assert list(config.watches)[:3] == ["mine", "api", "b-api"]
    assert len(config.watches) == 4
    narrower = "watches:\n  a: {path: a/*}\n  silent: {path: a/*, effects: [silent]}\n"
    both = tracked.load(world.write("both.yaml", SOURCES + narrower))
    assert list(patterns.expanded(both, world.root).watches) == ["api", "own", "silent-api", "silent-own"]
    assert config.notify["team"].feeds == ("watches/api/weekly", "watches/mine/weekly", "releases")
