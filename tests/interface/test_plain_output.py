"""What a newcomer reads: the help, the start and end of a report, and a run with failing sources."""

import shlex

import pytest
import typer.main
from conftest import NOTES

from tracker.cli import app
from tracker.cli.help import EXAMPLES


@pytest.fixture
def project(world, services):
    """Widget 1.1.0 to 1.4.0 and 1.6.0 have no notes."""
    for minor in range(7):
        services.wheel("widget", f"1.{minor}.0", "def old_solve(): ...\ndef squash(x): ...\ndef fit(): ...\n")
    services.wheel("widget", "2.0.0", "def squash(x): ...\ndef fit(): ...\n")
    for version, notes in (("1.0.0", "- Tidy"), ("1.5.0", "- Tidy"), ("2.0.0", NOTES)):
        services.release(f"v{version}", notes)
    world.write("app/requirements.txt", "widget==1.0.0\n")
    return world


def test_every_command_is_in_a_group_with_an_example_that_parses(world):
    root = typer.main.get_command(app)
    examples = {name: example for group in EXAMPLES.values() for name, example in group.items()}
    assert set(examples) == {name for name, command in root.commands.items() if not command.hidden}
    shown = world.cli("--help").stdout
    for name, example in examples.items():
        assert f"$ {example}" in shown
        _, command, *arguments = shlex.split(example)
        assert root.commands[command].make_context(command, arguments).info_name == name
    assert "..." not in shown.partition("\n")[2], "a summary is cut short"
    assert examples["check"] in world.cli("check", "--help").stdout


@pytest.mark.parametrize(
    ("code", "versions", "verdict", "step"),
    [
        ("widget.old_solve()", "1.0.0 2.0.0", "BREAKS", 'Edit the lines listed under "Error"'),
        ("def f(x):\n    return widget.squash(x)", "1.0.0 2.0.0", "REVIEW", "--run 'python main.py'"),
        ("widget.fit()", "1.0.0 2.0.0", "INCOMPLETE", 'what is listed under "Not checked"'),
        ("widget.fit()", "1.6.0 2.0.0", "NOTHING-FOUND", "Upgrade, and run your tests"),
    ],
)
def test_a_report_starts_with_the_verdict_and_ends_with_what_to_do(project, code, versions, verdict, step):
    project.write("app/main.py", f"import widget\n{code}\n")
    old, new = versions.split()
    command = ["check", "app", "--from", f"widget=={old}", "--to", f"widget=={new}"]
    text = project.cli(*command, status=None).stdout
    assert text.startswith(f"{verdict}: widget {old} → {new}\n")
    assert step in text.partition("\nNext\n")[2]
    markdown = project.cli(*command, "--format", "markdown", status=None).stdout
    assert markdown.startswith(f"## {verdict}: ")
    assert step in markdown.rpartition("### Next")[2]


def test_missing_notes_are_given_as_ranges(project):
    project.write("app/main.py", "import widget\n")
    assert "widget 1.1.0 to 1.4.0, 1.6.0, which are missing" in project.cli("check", "app", status=3).stdout
    assert "1.1.0 to 1.4.0, 1.6.0." in project.cli("changes", "widget", "1.0.0..2.0.0", status=3).stdout
    (gap,) = [gap for gap in project.json("check", "app")["unchecked"] if gap["kind"] == "notes"]
    assert gap["versions"] == ["1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.6.0"]


def test_sources_that_fail_alike_take_one_line(world):
    names = [f"package{number}" for number in range(9)]
    packages = "".join(f"  {name}: {{github: acme/{name}, index: false}}\n" for name in names)
    world.configure(f"tracker: 1\npackages:\n{packages}")
    done = world.cli("run")
    (line,) = done.stderr.splitlines()
    assert "answered 404" in line and "17 more sources like this" in line
    assert "18 sources failed, so news of package0, package1, package2, package3 and 5 more" in done.stdout
    assert "18 failing" in world.cli("status", status=None).stdout


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("check app --to widget==1.0.0", "You already use this version, so nothing was compared"),
        ("check app --to widget==2.0.9", "The package index has no widget 2.0.9. Its newest is 2.0.0"),
        ("check app --to widgets==1.0.0", "Or did you mean widget, which you pin?"),
        ("check app --run python app/main.py", "put the whole command in quotes"),
        ("plan app --from widget==1.6.0 --apply", "--apply wrote nothing"),
    ],
)
def test_a_slip_is_explained(project, services, arguments, told):
    services.wheel("widgets", "1.0.0")
    project.write("app/main.py", "import widget\nwidget.old_solve()\n")
    done = project.cli(*arguments.split(), status=None)
    assert told in done.stdout + done.stderr


@pytest.mark.parametrize(("text", "warns"), [("packages: {timm: {}}", True), ("sources: [dbt]", False)])
def test_a_sources_file_that_lacks_our_key(world, text, warns):
    world.configure(text)
    assert ("Add `tracker: 1`" in world.cli("status", status=None).stderr) == warns


def test_an_index_that_is_down_is_not_taken_for_being_up_to_date(world, services):
    services.faults["/simple/widget/"] = lambda handler: handler.reply(403)
    world.write("app/requirements.txt", "widget==1.0.0\n")
    world.write("app/main.py", "import widget\n")
    text = world.cli("check", "app", status=3).stdout
    assert text.startswith("INCOMPLETE: widget 1.0.0 (no upgrade)\nWe found nothing, but could not check")
    assert "Not checked" in text.partition("\nNext\n")[2]


@pytest.mark.parametrize(("target", "is_told"), [("2.0.9", True), ("2.1.0", False)])
def test_a_file_that_does_not_parse_is_no_failed_download(project, services, target, is_told):
    services.wheel("widget", "2.1.0", "def fit(:\n")
    project.write("app/main.py", "import widget\nwidget.fit()\n")
    arguments = "check", "app", "--to", f"widget=={target}"
    assert "wheels" in [gap["kind"] for gap in project.json(*arguments)["unchecked"]]
    assert ("could not fetch the code" in project.cli(*arguments, status=None).stdout) == is_told


def test_changes_names_the_package_as_the_index_does(project):
    project.run()
    assert project.cli("changes", "Widget", "1.6.0..2.0.0").stdout.startswith("widget 1.6.0 → 2.0.0")
