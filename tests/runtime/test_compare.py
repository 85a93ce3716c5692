"""`tracker compare`, on small stand-in packages."""

import json
import os
import time
import venv
from contextlib import suppress

import psutil
import pytest
from conftest import NOTES
from repositories import snapshot
from stand_ins import WIDGET, install, make_environments


@pytest.fixture(scope="module")
def environments(tmp_path_factory):
    return make_environments(tmp_path_factory.mktemp("environments"))


@pytest.fixture
def compare(world, services, environments):
    services.release(
        "v2.0.0", NOTES.replace("different gradients", "different results").replace("gradient", "result")
    )

    def run(code, *flags, status=None):
        world.write("train.py", f"import widget\n{code}\n")
        done = world.cli(
            "compare", *environments, "--format", "json", *flags, "--", "train.py", status=status
        )
        return json.loads(done.stdout)

    return run


def summary(trial):
    return [
        (item["line"], item["operation"], item["what"], item["old"], item["new"])
        for item in trial["differences"]
    ]


def test_a_changed_result_has_its_line_its_numbers_and_its_note(world, compare, environments):
    trial = compare("print('{')\nys = widget.squash([2.0, 0.0])\nwidget.steady(ys)", status=1)
    assert (trial["verdict"], summary(trial)) == ("differs", [(3, "widget.squash", "values", "[0]", "[1]")])
    (first,) = trial["differences"]
    assert (first["path"], first["pass"], first["change"]["id"]) == (
        "train.py",
        "forward",
        "widget-2.0.0-101",
    )
    shown = world.cli("compare", *environments, "--", "-m", "train", status=1).stdout
    assert "widget 1.0.0 → 2.0.0    DIFFERS" in shown and "train.py:3  `widget.squash`" in shown


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "what"),
    [
        ("widget.shuffled([1.0, -1.0] * 500)", "values"),
        ("widget.tokens('a')", "shape"),
        ("widget.masked([1.0] * 99)", "values"),
        ("widget.scores()", "values"),
        ("widget.fitted()", "values"),
    ],
    ids=["the same sum", "shape", "beside a mask", "beside a timing", "in a dataclass"],
)
def test_what_no_stored_change_explains(compare, code, what):
    (found,) = compare(code, status=1)["differences"]
    assert (found["what"], found["change"]) == (what, None)


def test_rounding_seeded_chance_times_and_other_insides_are_the_same(compare):
    code = "widget.squash([2.0]), widget.steady([1.0] * 99), widget.rebuilt([1.0])\n"
    code += "widget.noise(), widget.clock()\n"
    code += "widget.each([1.0, 2.0], lambda x: widget.steady([x])), widget.reworded(), widget.inner()"
    assert compare(code, status=0)["verdict"] == "same"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "flags"),
    [
        ("import random; random.seed()\nwidget.rebuilt([int(x * 1e9) for x in widget.noise()])", []),
        ("import os\nos.mkdir('out')", ["--in-place"]),
    ],
    ids=["chance", "what a run leaves in place"],
)
def test_unrepeatable(compare, code, flags):
    trial = compare(code, *flags, status=3)
    assert (trial["verdict"], trial["differences"][0]["line"]) == ("unrepeatable", 3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "message", "change"),
    [
        ("widget.old_solve()", "has no attribute 'old_solve'", "widget-2.0.0-102"),
        ("widget.crash()", "The process ended", None),
        ("raise SystemExit(widget.NEW)", "SystemExit: 1", None),
    ],
)
def test_fails(compare, code, message, change):
    trial = compare(f"widget.steady([1.0])\n{code}", status=1)
    first = trial["differences"][0]
    assert (trial["verdict"], first["line"], message in first["new"]) == ("fails", 3, True)
    assert (first["change"] or {}).get("id") == change


@pytest.mark.slow
def test_new_deprecations_show_though_the_script_hides_them(compare):
    trial = compare(
        "import warnings; warnings.simplefilter('ignore')\nwidget.legacy()\nwidget.logged()", status=1
    )
    assert [(item["line"], item["what"]) for item in trial["differences"]] == [(3, "warning"), (4, "warning")]
    warned, logged = trial["differences"]
    assert (warned["change"]["id"], logged["change"]) == ("widget-2.0.0-104", None)


@pytest.mark.slow
def test_it_stops_by_itself_ends_the_children_and_says_what_it_did_not_see(world, compare):
    child = "import os, time; open(f'{os.getpid()}.pid', 'w'); time.sleep(600)"
    code = "import subprocess as s, sys, time\n"
    code += f"s.Popen([sys.executable, '-c', {child!r}], start_new_session=True)\n"
    trial = compare(code + "while True: time.sleep(0.1)", "--seconds", "1.5", "--in-place", status=3)
    assert trial["verdict"] == "incomplete"
    assert "limit" in {gap["kind"] for gap in trial["unchecked"]}
    children = [int(path.stem) for path in world.root.glob("*.pid")]
    assert not children or "processes" in {gap["kind"] for gap in trial["unchecked"]}
    for pid in filter(psutil.pid_exists, children):
        with suppress(psutil.NoSuchProcess):
            while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                assert time.time() - psutil.Process(pid).create_time() < 120


@pytest.mark.slow
def test_a_run_whose_time_ends_before_its_work_is_incomplete(compare):
    code = "import time\nwidget.steady([1.0])\ntime.sleep(600)\nwidget.squash([0.0])"
    assert compare(code, "--seconds", "2", status=3)["verdict"] == "incomplete"


@pytest.mark.slow
def test_the_script_runs_as_under_python(world, compare, environments):
    world.write("tools/near.py", "")
    code = "import near, sys, __main__\n"
    code += "print(__name__, sys.argv, __main__.__file__.endswith('a.py'), 'tracker' in sys.modules)"
    world.write("tools/a.py", code)
    done = world.cli(
        "compare", *environments, "--verbose", "--", "tools/a.py", "--steps", "--", "x y", status=3
    )
    assert done.stderr.count("__main__ ['tools/a.py', '--steps', '--', 'x y'] True False") == 2


def test_bad_input(world, environments):
    world.write("a.py", "\n1 / 0")
    for arguments, message in (
        ([*environments, "--", "a.py"], "a.py:2: it fails in the old environment"),
        ([*environments, "--", "b.py"], "b.py: there is no such file"),
        ([*environments], "There is no script"),
        ([environments[0], "--", "a.py"], "Write `tracker compare OLD_PYTHON"),
        ([environments[0], "nowhere", "--", "a.py"], "nowhere: there is no such Python"),
        (["--env", environments[0], "--to", "absent==1", "--", "a.py"], "absent==1 cannot be installed"),
    ):
        assert message in world.cli("compare", *arguments, status=2).stderr
    assert "more than once" in " ".join(world.cli("compare", "--help").stdout.split())


@pytest.mark.slow
def test_to_makes_the_new_environment_and_leaves_the_projects_alone(world, services):
    venv.create(".venv", symlinks=os.name != "nt")
    services.wheel("widget", "2.0.0", WIDGET.format(new=1))
    services.wheel("plugin", "2.0", "", ["widget>=2"])
    for name, code, needs in (
        ("widget", WIDGET.format(new=0), []),
        ("plugin", "", ["widget<2"]),
        ("ours", "", []),
    ):
        install(world.root / ".venv", name, "1.0.0", code, needs)
    world.write("train.py", "import ours, widget\nwidget.squash([0.0])")
    before = snapshot(world.root / ".venv")
    trial = json.loads(
        world.cli("compare", "--to", "widget==2.0.0", "--format", "json", "--", "train.py", status=1).stdout
    )
    assert [(item["package"], item["new"]) for item in trial["packages"]] == [
        ("plugin", "2.0"),
        ("widget", "2.0.0"),
    ]
    assert summary(trial) == [(2, "widget.squash", "values", "[0]", "[1]")]
    assert (snapshot(world.root / ".venv"), list(world.data.glob("cache/env-*"))) == (before, [])
