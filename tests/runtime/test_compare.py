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
    trial = compare(
        "print('{')\nys = widget.squash([2.0, 0.0])\nprint(sum(widget.steady(ys)) > 2.5)", status=1
    )
    assert (trial["verdict"], summary(trial)) == (
        "differs",
        [
            (3, "widget.squash", "values", "[0]", "[1]"),
            (4, "print(sum(widget.steady(ys)) > 2.5)", "output", "False", "True"),
        ],
    )
    first = trial["differences"][0]
    assert (first["path"], first["pass"], first["change"]["id"]) == (
        "train.py",
        "forward",
        "widget-2.0.0-101",
    )
    shown = world.cli("compare", *environments, "--", "-m", "train", status=1).stdout
    assert shown.startswith("DIFFERS: widget 1.0.0 → 2.0.0") and "train.py:3  `widget.squash`" in shown
    assert shown.index("what it prints differs") < shown.index("`ys` differs") < shown.index("widget 2.0.0:")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "line", "what", "origin"),
    [
        ("xs = [0, 1]\nwidget.fill(xs)\nprint(xs)", 3, "values", None),
        ("n = widget.count()\ntext = str(n)\nprint(text)", 3, "values", 2),
        ("n = widget.count()\nif type(n) is int:\n    print('whole')", 3, "flow", 2),
        ("query = widget.Query([1, 2])\nx = 1\nrows = query.run()\nprint(rows)", 4, "shape", 2),
        ("try:\n    widget.check(1)\nexcept ValueError:\n    print('no')", 3, "flow", None),
        ("for x in (0, 1):\n    if x == widget.NEW:\n        continue\n    print(x)", 3, "flow", None),
        ("n = widget.count()\n[0] * n", 3, "error", 2),
        ("def f(xs):\n    widget.fill(xs)\nys = [0]\nz = f(ys)\nprint(ys)", 3, "values", None),
        (
            "class A:\n    def f(self):\n        self.x = widget.squash([0.0])\n        self.y = 1\n"
            "a = A()\na.f()\nprint(a.x)",
            4,
            "values",
            None,
        ),
        ("def f():\n    yield widget.squash([0.0])\nprint(list(f()))", 3, "values", None),
        ("for i in range(300):\n    x = widget.squash([i - 250.0])\n    print(x)", 3, "values", None),
        ("import json\nx = widget.scores()\njson.dump(x, open('a.json', 'w'))", 3, "values", None),
        ("import pickle\nx = widget.masked([1.0])\npickle.dump(x, open('a.bin', 'wb'))", 3, "values", None),
        ("print(widget.count())", 2, "output", None),
        ("import time\nt = time.time()\nprint(time.time() - t, 1 + widget.NEW)", 4, "output", None),
        ("import sys\nprint(widget.NEW, file=sys.stderr)", 3, "output", None),
        ("import os\nprint(os.getpid())\nos.write(1, b'x%d' % widget.NEW)", None, "output", None),
        ("import uuid\nopen(f'{uuid.uuid4()}.txt', 'w').write(str(widget.NEW))", 3, "file", None),
        ("print(1)\nlog = open('a.txt', 'w')\nprint(widget.NEW, file=log)", 3, "file", None),
        (
            "import atexit\natexit.register(lambda: open('a.txt', 'w').write(str(widget.NEW)))",
            3,
            "file",
            None,
        ),
    ],
    ids=[
        *(
            "in place",
            "another type",
            "a branch",
            "a lazy object",
            "a caught exception",
            "a jump",
            "a failure",
        ),
        *("through an argument", "through self", "a generator", "late in a loop", "a text file"),
        *("a binary file", "only in print", "beside a time", "standard error", "compiled output", "any name"),
        *("never closed", "at exit"),
    ],
)
def test_where_the_runs_part(compare, code, line, what, origin):
    first = compare(code, status=1)["differences"][0]
    assert (first["line"], first["what"]) == (line, what)
    assert first["origin"] == (origin and {"path": "train.py", "line": origin})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("xs = [1, 2]\nwidget.save(xs, 'a.bin')", "same"),
        ("query = widget.Query([1, 2])\nquery.save('a.bin')", "incomplete"),
        ("import os\nxs = widget.tokens('a')['ids']\nwidget.save([*xs, *os.urandom(9)], 'a.bin')", "differs"),
    ],
    ids=["its writer's version", "a lazy object", "beside a date"],
)
def test_a_binary_file_with_other_bytes(compare, code, verdict):
    trial = compare(code)
    assert (trial["verdict"], "a.bin" in str(trial["unchecked"])) == (verdict, True)


@pytest.mark.slow
def test_the_old_versions_warning_explains(compare):
    first = compare("x = max(\n    widget.soon(), 0)\nprint(x)", status=1)["differences"][0]
    assert (first["line"], first["old_warning"]) == (2, "FutureWarning: It will be 1")


def test_what_reaches_no_outcome_is_harmless(compare):
    trial = compare("n = widget.count()\nunused = widget.squash([0.0])\nprint(n > 2)", status=0)
    assert [(each["line"], each["what"]) for each in trial["harmless"]] == [(2, "dtype"), (3, "values")]


def test_times_ids_addresses_paths_versions_and_rounding_are_the_same(compare):
    code = """
import importlib.metadata, sys, tempfile, time, uuid
start = time.time()
print(uuid.uuid4(), object(), tempfile.mkdtemp(), widget.__file__, importlib.metadata.version("widget"))
print(widget.steady([1 / 3]), f"{widget.steady([0.12344999999])[0]:.4f}")
time.sleep(1.1 * widget.NEW)
print(f"took {time.time() - start:.0f} s")
open(f"{time.time()}.log", "w").write(f"{time.time()} done")
"""
    trial = compare(code, status=0)
    assert "differ from run to run (train.py:5)" in str(trial["unchecked"])


def test_looking_runs_none_of_the_users_code_and_uses_nothing_up(compare):
    code = """
import os
class Loud:
    def fail(self, *_): os._exit(7)
    __getattr__ = __repr__ = __str__ = __eq__ = __hash__ = __len__ = __iter__ = __array__ = __bool__ = fail
    value = property(fail)
class LoudList(list):
    __iter__ = __len__ = __getitem__ = Loud.fail
class LoudDict(dict):
    __iter__ = items = keys = Loud.fail
loud = Loud()
held = [loud, LoudList([1]), LoudDict(a=loud), {"deep": [[(loud,)]]}]
held.append(held)
numbers, file = (n for n in range(3)), open(__file__)
assert list(numbers) == [0, 1, 2] and file.readline() == "import widget\\n"
"""
    assert compare(code, status=0)["unchecked"] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "what"),
    [
        ("widget.shuffled([1.0, -1.0] * 500)", "values"),
        ("widget.tokens('a')", "shape"),
        ("widget.masked([1.0] * 99)", "values"),
        ("widget.scores()", "values"),
        ("widget.fitted()", "values"),
        ("duration = widget.masked([1.0])", "values"),
    ],
    ids=[
        "the same sum",
        "shape",
        "beside a mask",
        "beside a timing",
        "in a dataclass",
        "named like a timing",
    ],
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
def test_work_that_is_all_in_another_process(world, compare):
    code = "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'])"
    world.write("child.py", "import widget\nwidget.squash([0.0])")
    assert compare(code, status=3)["verdict"] == "incomplete"
    world.write("child.py", "import widget\nprint(widget.squash([0.0]))")
    assert summary(compare(code, status=1)) == [(None, "the script", "output", "[0.0]", "[1.0]")]


@pytest.mark.slow
def test_bisect_names_the_first_release_that_differs(world, services, environments):
    for version in ("1.0.0", "1.1.0", "1.2.0", "1.4.0", "1.5.0", "2.0.0"):
        services.wheel("widget", version, WIDGET.format(new=int(version > "1.2.0")))
    services.wheel("widget", "1.3.0", "raise ImportError")
    world.write("a.py", "import widget\nprint(widget.squash([0.0]))")
    done = world.cli("compare", *environments, "--bisect=widget", "--format=json", "--", "a.py", status=1)
    found = {"package": "widget", "first": "1.4.0", "last_same": "1.2.0", "skipped": ["1.3.0"]}
    assert json.loads(done.stdout)["bisection"] == found


@pytest.mark.slow
def test_the_script_runs_as_under_python(world, compare, environments):
    world.write("tools/near.py", "")
    code = "import near, sys, __main__\n"
    code += "print(__name__, sys.argv, __main__.__file__.endswith('a.py'), 'tracker' in sys.modules)"
    world.write("tools/a.py", code)
    done = world.cli(
        "compare", *environments, "--verbose", "--", "tools/a.py", "--steps", "--", "x y", status=0
    )
    assert done.stderr.count("__main__ ['tools/a.py', '--steps', '--', 'x y'] True False") == 2


def test_bad_input(world, environments):
    world.write("a.py", "\n1 / 0")
    for arguments, message in (
        ([*environments, "--", "a.py"], "a.py:2: it fails in the old environment"),
        ([*environments, "--", "b.py"], "b.py: there is no such file"),
        ([*environments, "--", "a.py", "&&", "b"], "no shell runs this"),
        ([*environments, "--bisect", "other", "--", "a.py"], "has no newer other"),
        ([*environments], "There is no script"),
        ([environments[0], "--", "a.py"], "Write `tracker compare OLD_PYTHON"),
        ([environments[0], "nowhere", "--", "a.py"], "nowhere: there is no such Python"),
        (["--env", environments[0], "--to", "absent==1", "--", "a.py"], "absent==1 cannot be installed"),
    ):
        assert message in world.cli("compare", *arguments, status=2).stderr
    assert "two to six times" in " ".join(world.cli("compare", "--help").stdout.split())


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
