"""Entries that name a class, an operator or nothing, and warnings that only a release on the way gave."""

import json

import pytest
from conftest import SOURCES

from tracker import Tracker

CODE = """
class Table:
    def total(self): ...
    def __add__(self, other) -> "Table": ...
class Clock: ...
def read(path) -> Table: ...
"""
RULE = """
rules:
  - {package: widget, version: 2.0.0, title: Slices are copies, effect: silent, source: "https://w.example"}
"""


@pytest.fixture
def upgrade(world, services):
    def prepare(note, code, old=CODE, new=CODE):
        services.wheel("widget", "1.0.0", old)
        services.wheel("widget", "2.0.0", new)
        services.release("v1.0.0", "- Tidy")
        services.release("v2.0.0", f"## Breaking changes\n- {note}")
        world.configure(SOURCES)
        world.write("app/requirements.txt", "widget==1.0.0")
        world.write("app/train.py", code)

    return prepare


def lines(**options):
    return [finding.line for finding in Tracker().check("app", **options).findings]


def test_a_method_that_the_notes_name_without_its_module_is_found_on_a_result(upgrade):
    upgrade(
        "`Table.total` now returns 0 instead of NaN", "import widget\nwidget.read('a').total()\nother.total()"
    )
    assert lines() == [2]


def test_an_entry_on_an_operator_reaches_the_operands_that_it_names(upgrade):
    code = "import widget\na = widget.read('a')\na + 1\na - 1\nwidget.Clock() + 1\n1 + 2"
    upgrade("Adding `int` to a `Table` with `+` now gives floats instead of integers", code)
    assert lines() == [3]


def test_a_change_that_names_nothing_applies_to_all_code_and_says_what_would_settle_it(world, upgrade):
    upgrade("Remove `widget.unused`", "import widget\nwidget.read('a')")
    world.write("rules.yaml", RULE)
    command = "check", "app", "--rules", "rules.yaml"
    report = json.loads(world.cli(*command, "--format", "json").stdout)
    assert (report["verdict"], report["findings"]) == ("review", [])
    assert [change["title"] for change in report["upgrades"][0]["general"]] == ["Slices are copies"]
    assert report["settle"] == "tracker check app --to widget==2.0.0 --run 'python train.py'"
    for form in ("text", "markdown"):
        text = " ".join(world.cli(*command, "--format", form).stdout.split())
        assert "may affect any code" in text and "Slices are copies" in text and "--run" in text
    world.write("app/tests/test_train.py", "")
    assert json.loads(world.cli(*command, "--format", "json").stdout)["settle"].endswith("--run pytest")


@pytest.mark.parametrize(
    ("ignore", "verdict"),
    [
        ('change = "{id}"', "nothing-found"),
        ('change = "{id}"\npath = "old"', "review"),
        ('path = "*"', "review"),
    ],
)
def test_only_an_ignore_of_its_id_for_the_whole_project_dismisses_it(world, upgrade, ignore, verdict):
    upgrade("Remove `widget.unused`", "import widget\nwidget.read('a')")
    world.write("rules.yaml", RULE)
    command = "check", "app", "--rules", "rules.yaml"
    (change,) = world.json(*command)["upgrades"][0]["general"]
    assert f"(id {change['id']})" in world.cli(*command).stdout
    world.write(
        "app/pyproject.toml", f'[[tool.tracker.ignore]]\nreason = "reviewed"\n{ignore.format(**change)}'
    )
    assert world.json(*command)["verdict"] == verdict


def test_it_does_not_apply_to_a_project_that_never_imports_the_package(world, upgrade):
    upgrade("Remove `widget.unused`", "print(1)")
    world.write("rules.yaml", RULE)
    report = json.loads(
        world.cli("check", "app", "--rules", "rules.yaml", "--to", "widget==2.0.0", "--format", "json").stdout
    )
    assert (report["verdict"], report["settle"]) == ("nothing-found", None)


def test_a_warning_that_only_a_release_on_the_way_gave(services, upgrade):
    quiet = "def rank(x, ties=None): return x"
    upgrade(
        "Remove `widget.unused`", "import widget\nwidget.rank(1)\nwidget.rank(1, ties='low')", quiet, quiet
    )
    warning = (
        "warn('Ties will be averaged in a future version. Pass ties=\"low\" to keep them.', FutureWarning)"
    )
    services.wheel("widget", "1.5.0", f"def rank(x, ties=None):\n if ties is None: {warning}\n return x")
    (finding,) = Tracker().check("app").findings
    assert (finding.line, finding.confidence) == (2, "medium")
    assert 'Pass ties="low"' in finding.advice


def test_a_lost_base_is_told_with_the_class_that_lost_it(upgrade):
    classes = "class Mixin:\n def generate(self): ...\nclass Model{}: ..."
    code = "import widget\nwidget.Model().generate()"
    upgrade("Remove `widget.unused`", code, classes.format("(Mixin)"), classes.format(""))
    (finding,) = Tracker().check("app").findings
    assert finding.change.title == "`widget.Model` has lost its base `Mixin`, and with it `generate`"
