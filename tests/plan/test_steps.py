"""`tracker plan`, on real wheels that uv resolves."""

import pytest
import wheels
from osv_records import START, record

from tracker import Tracker, TrackerError

FIT, SAVE = "def fit(rate=1): ...\n", "def save(): ...\n"


@pytest.fixture
def index(world, services):
    """widget loses `save` in 1.3, and needs a newer splitter from 2.0 on. No release has notes."""
    services.release("v1.0.0", "- Tidy")
    for version in ("1.0.0", "1.1.0", "1.2.0"):
        services.wheel("widget", version, FIT + SAVE, ["splitter<2"])
    services.wheel("widget", "1.3.0", FIT, ["splitter<2"])
    services.wheel("widget", "2.0.0", FIT, ["splitter>=2"])
    for version in ("1.0.0", "1.1.0", "2.0.0"):
        services.wheel("splitter", version, "def split(): ...")
        services.wheel("colours", version, "def red(): ...")
    world.write("app/a.py", "import colours, splitter, widget\nwidget.fit()\nwidget.save()\n")
    world.write("app/requirements.txt", "widget==1.0.0\nsplitter==1.0.0\ncolours==1.0.0\n")
    return services.wheel


def steps(plan):
    return [{upgrade.package: upgrade.to for upgrade in step.upgrades} for step in plan.steps]


def test_the_first_step_needs_no_edit_and_the_next_moves_what_must_go_together(world, index):
    plan = world.json("plan", "app", status=0)
    first, second = plan["steps"]
    moves = [(each["package"], each["from"], each["to"]) for each in first["upgrades"]]
    assert sorted(moves) == [
        ("colours", "1.0.0", "2.0.0"),
        ("splitter", "1.0.0", "1.1.0"),
        ("widget", "1.0.0", "1.2.0"),
    ]
    assert (first["findings"], plan["held"]) == ([], [])
    assert {each["package"]: each["from"] for each in second["upgrades"]} == {
        "splitter": "1.1.0",
        "widget": "1.2.0",
    }
    assert [(finding["path"], finding["line"]) for finding in second["findings"]] == [("a.py", 3)]
    assert any(gap["kind"] == "notes" and "1.2.0" in gap["versions"] for gap in plan["unchecked"])


def test_a_check_of_the_first_step_agrees_and_after_it_nothing_more_is_free(world, index):
    targets = [f"{name}=={version}" for name, version in steps(Tracker().plan("app"))[0].items()]
    report = Tracker().check("app", to=targets)
    assert (report.findings, report.blockers) == ((), ())
    Tracker().plan("app", apply=True)
    assert steps(Tracker().plan("app")) == [{}, {"widget": "2.0.0", "splitter": "2.0.0"}]


def test_a_version_that_breaks_between_two_that_do_not(world, index):
    index("widget", "2.1.0", FIT + SAVE, ["splitter>=2"])
    assert steps(Tracker().plan("app")) == [{"widget": "2.1.0", "splitter": "2.0.0", "colours": "2.0.0"}]


def test_a_silent_change_is_no_part_of_the_first_step(world, index):
    index("colours", "3.0.0", "def red(bright=False): ...")
    index("colours", "4.0.0", "def red(bright=True): ...")
    world.write("app/requirements.txt", "colours==3.0.0\n")
    world.write("app/a.py", "import colours\ncolours.red()\n")
    plan = Tracker().plan("app")
    assert steps(plan) == [{}, {"colours": "4.0.0"}]
    assert (len(plan.steps[1].silent), plan.steps[1].errors) == (1, [])


@pytest.mark.parametrize("vulnerable", ["widget", "colours"])
def test_the_step_that_mends_an_advisory_comes_first(world, services, index, vulnerable):
    index("colours", "3.0.0", "")
    world.write("app/b.py", "import colours\ncolours.red()\n")
    fixed = {"widget": "2.0.0", "colours": "3.0.0"}[vulnerable]
    severity = {"severity": "HIGH"}
    flaw = record("GHSA-1", START, {"fixed": fixed}, package=vulnerable, database_specific=severity)
    services.advisories[vulnerable].append(flaw)
    plan = Tracker().plan("app")
    assert len(plan.steps) == 3
    assert vulnerable in steps(plan)[1]
    assert [advisory.id for advisory in plan.steps[1].advisories] == ["GHSA-1"]


def test_what_cannot_move_says_what_holds_it(world, index):
    index("plugin", "1.0.0", requires=["widget<1.2"])
    world.write("app/requirements.txt", "widget==1.0.0\nplugin==1.0.0\n")
    plan = world.json("plan", "app")
    (held,) = plan["held"]
    assert (held["package"], held["at"]) == ("widget", "1.1.0")
    assert held["because"] == "plugin 1.0.0 needs widget<1.2"


def test_a_package_that_is_held_keeps_its_other_warnings(world, services, index):
    index("plugin", "1.0.0", requires=["widget<1.2"])
    services.advisories["widget"].append(record("MAL-2026-1", START, {"fixed": "1.1.0"}))
    world.write("app/requirements.txt", "widget==1.0.0\nplugin==1.0.0\n")
    plan = Tracker().plan("app")
    assert [held.package for held in plan.held] == ["widget"]
    assert [warning.partition(" (")[0] for warning in plan.warnings] == ["widget 1.0.0 is malware"]


def test_a_pin_with_no_wheel_binds_the_others_by_its_source_archive(world, services, index):
    metadata = "Name: plugin\nVersion: 1.0.0\nRequires-Dist: splitter<2\n"
    services.upload("plugin-1.0.0.tar.gz", wheels.source_archive("plugin", "1.0.0", {"PKG-INFO": metadata}))
    world.write("app/requirements.txt", "widget==1.0.0\nplugin==1.0.0\n")
    world.write("app/a.py", "import widget\nwidget.fit()\n")
    plan = Tracker().plan("app")
    assert steps(plan) == [{"widget": "1.3.0"}]
    assert "because of splitter" in plan.held[0].because


def test_a_newer_python_holds_a_package_back(world, index):
    index(
        "colours", "3.0.0", "def red(): ...", metadata="Requires-Python: >=3.13\n", requires_python=">=3.13"
    )
    plan = Tracker().plan("app", python="3.11")
    assert [(held.package, held.at) for held in plan.held] == [("colours", "2.0.0")]
    assert "3.13" in plan.held[0].because


def test_the_way_to_one_target_leaves_the_rest(world, index):
    plan = Tracker().plan("app", to="widget==2.0.0")
    assert steps(plan) == [{"widget": "1.2.0", "splitter": "1.1.0"}, {"widget": "2.0.0", "splitter": "2.0.0"}]


def test_a_dependency_that_installs_and_then_fails_moves_in_the_same_step(world, index):
    index("plugin", "1.0.0", "from widget import save", ["widget"])
    index("plugin", "2.0.0", "from widget import fit", ["widget>=1.3"])
    world.write("app/requirements.txt", "widget==1.0.0\nplugin==1.0.0\n")
    world.write("app/a.py", "import plugin, widget\nwidget.fit()\n")
    assert steps(Tracker().plan("app", to="widget==1.3.0")) == [
        {"widget": "1.2.0"},
        {"widget": "1.3.0", "plugin": "2.0.0"},
    ]


def test_wheels_that_cannot_be_read_are_no_free_step(world, services, index):
    def only_for_uv(handler):
        return handler.answer() if handler.headers["User-Agent"].startswith("uv/") else handler.reply(403)

    services.faults["/files/widget-(?!1.0.0)"] = only_for_uv
    first, *_ = world.json("plan", "app", status=3)["steps"]
    assert {upgrade["package"] for upgrade in first["upgrades"]} == {"colours", "splitter"}


def test_the_text_and_the_ticket(world, index):
    index("colours", "3.0.0", "def crimson(): ...\n")
    world.write("app/b.py", "import colours\ncolours.red()\n")
    text = world.cli("plan", "app").stdout
    assert len(text.splitlines()) < 25
    for expected in (
        "Step 1: No code edits",
        "widget 1.0.0 → 1.2.0",
        "tracker plan app --apply",
        "1 line to edit in 1 file",
        "tracker check app --to widget==2.0.0 --to splitter==2.0.0",
    ):
        assert expected in text
    ticket = world.cli("plan", "app", "--format", "markdown").stdout
    assert "- [ ] Edit: `widget.save` is gone (`a.py:3`)" in ticket


def test_a_blocked_check_points_to_the_plan(world, index):
    done = world.cli("check", "app", "--to", "widget==2.0.0", status=1)
    assert "tracker plan app --to widget==2.0.0" in done.stdout


def test_offline_there_is_no_plan(world, index):
    with pytest.raises(TrackerError, match="search the wheels"):
        Tracker(offline=True).plan("app")


@pytest.mark.parametrize(
    ("files", "options", "reached"),
    [
        ({}, {}, "2.0.0"),
        ({}, {"python": "3.12"}, "3.0.0"),
        ({".python-version": "3.12"}, {}, "3.0.0"),
        (
            {".python-version": "3.12", "uv.lock": '[[package]]\nname = "colours"\nversion = "1.0.0"'},
            {},
            "2.0.0",
        ),
    ],
)
def test_no_step_drops_a_python_that_the_project_has_to_install_on(world, index, files, options, reached):
    index("colours", "3.0.0", "def red(): ...", requires_python=">=3.11")
    world.write("app/requirements.txt", "colours==1.0.0\n")
    world.write("app/pyproject.toml", '[project]\nname = "app"\nrequires-python = ">=3.10"\n')
    for name, text in files.items():
        world.write(f"app/{name}", text)
    plan = Tracker().plan("app", **options)
    assert steps(plan) == [{"colours": reached}]
    assert ["drops Python 3.10" in held.because for held in plan.held] == [True] * (reached == "2.0.0")
