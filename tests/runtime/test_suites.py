"""`tracker compare -- pytest`, with the real pytest on a stand-in package."""

import json

import pytest
from stand_ins import make_environments

pytestmark = pytest.mark.slow
PROJECT = """\
import widget
def scale(xs):
    ys = widget.squash(xs)
    return [2 * y for y in ys]
def solve():
    return widget.old_solve()
def total():
    unused = widget.masked([1.0])
    return widget.count() * 2.0
"""
TESTS = """\
import os, time, unittest, uuid
import pytest, widget
import app
@pytest.fixture(scope="module")
def scaled():
    return app.scale([0.0])
@pytest.mark.parametrize("n", range(3))
def test_fails(n):
    app.solve()
def test_asserts():
    assert app.scale([0.0]) == [0.0]
def test_asserts_elsewhere(scaled):
    assert scaled[0] == 0
def test_loose():
    assert len(app.scale([0.0, 1.0])) == 2
def test_loose_fixture(scaled):
    assert scaled
def test_same(tmp_path):
    name, now, noise = uuid.uuid4().hex, time.time(), widget.noise()
    assert app.total() == 6
@pytest.mark.parametrize("n", [widget.count()])
def test_id(n):
    assert n == 3
def test_always_fails():
    assert not widget.squash([0.0])
class TestCase(unittest.TestCase):
    def setUp(self):
        self.ys = app.scale([0.0])
    def test_it(self):
        self.assertTrue(self.ys)
"""


@pytest.fixture(scope="module")
def environments(tmp_path_factory):
    return make_environments(tmp_path_factory.mktemp("environments"), with_pytest=True)


@pytest.fixture
def compare(world, environments, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("TRACKER_OFFLINE", "1")
    world.write("app.py", PROJECT)

    def run(tests, *arguments, pythons=environments, flags=(), status=1):
        world.write("test_app.py", tests)
        done = world.cli(
            "compare", *pythons, "--format=json", *flags, "--", "pytest", *arguments, status=status
        )
        return json.loads(done.stdout) if done.stdout else done.stderr

    return run


def results(comparison):
    return {
        test["id"].rpartition("::")[2]: (test["old"], test["new"], test["differs"])
        for test in comparison["tests"]
    }


def entries(comparison):
    return {
        (each["what"], (each["origin"] or each)["path"], (each["origin"] or each)["line"]): len(each["tests"])
        for each in comparison["differences"]
    }


@pytest.mark.parametrize("arguments", [["-x"], ["-p", "xdist", "-n", "2"]], ids=["alone", "xdist"])
def test_test_by_test_with_one_entry_for_each_cause(compare, arguments):
    comparison = compare(TESTS, *arguments)
    fails, loose, same = ("passed", "failed", False), ("passed", "passed", True), ("passed", "passed", False)
    assert results(comparison) == {
        **dict.fromkeys(["test_fails[0]", "test_fails[1]", "test_fails[2]"], fails),
        **dict.fromkeys(["test_asserts", "test_asserts_elsewhere"], fails),
        **dict.fromkeys(["test_loose", "test_loose_fixture", "test_it"], loose),
        **dict.fromkeys(["test_same", "test_id[3]"], same),
        "test_always_fails": ("failed", "failed", False),
    }
    assert comparison["verdict"] == "fails"
    assert entries(comparison) == {
        ("error", "app.py", 6): 3,
        ("error", "app.py", 3): 2,
        ("values", "app.py", 3): 3,
    }
    values = comparison["differences"][-1]
    assert (values["operation"], values["old"], values["new"]) == ("widget.squash", "[0]", "[1]")
    assert values["test"] in values["tests"]
    assert "1 test failing under both versions" in str(comparison["unchecked"])


def test_a_suite_beside_its_own_environment_is_the_same(compare, environments):
    comparison = compare(TESTS, pythons=environments[:1] * 2, status=0)
    assert (comparison["verdict"], comparison["harmless"], comparison["runs"]) == ("same", [], 3)


@pytest.mark.parametrize("file", ["test_app.py", "conftest.py"])
def test_a_file_that_no_longer_imports(world, compare, file):
    tests = "def test_a(): ...\ndef test_b(): ...\n"
    world.write("broken.py", "\nfrom widget import old_solve")
    world.write("conftest.py", "import broken" * (file == "conftest.py"))
    comparison = compare("import broken\n" + tests)
    assert set(results(comparison).values()) == {("passed", "error", False)}
    assert entries(comparison) == {("error", "broken.py", 2): 2}


def test_a_flaky_test_is_no_difference(world, compare, tmp_path):
    counter = tmp_path / "counter"
    counter.write_text("")
    tests = f"""
from pathlib import Path
def test_flaky():
    counter = Path({str(counter)!r})
    counter.write_text(counter.read_text() + "x")
    assert counter.read_text() != "xx"
def test_steady(): ...
"""
    comparison = compare(tests, flags=["--in-place"], status=0)
    assert [test["flaky"] for test in comparison["tests"]] == [True, False]
    assert "1 test whose result differs from run to run" in str(comparison["unchecked"])


def test_a_new_skip_and_a_new_warning(compare):
    tests = "import pytest, widget\n@pytest.mark.skipif(widget.NEW, reason='')\ndef test_a(): ...\n"
    comparison = compare(tests + "def test_b():\n    widget.legacy()")
    assert [(each["what"], each["line"], each["new"][:18]) for each in comparison["differences"]] == [
        ("outcome", None, "skipped"),
        ("warning", 5, "DeprecationWarning"),
    ]


def test_a_crash_is_a_failure(compare):
    comparison = compare("import widget\ndef test_a(): ...\ndef test_b():\n    widget.crash()")
    assert (comparison["verdict"], comparison["differences"][0]["path"]) == ("fails", "test_app.py")


def test_a_suite_that_is_cut_short_is_incomplete(compare):
    tests = "import time\ndef test_a(): ...\ndef test_b():\n    time.sleep(600)"
    assert compare(tests, flags=["--seconds=4"], status=3)["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("tests", "message"), [("", "fails in the old environment"), ("import absent", "test_app.py:1: it fails")]
)
def test_a_suite_with_nothing_that_passes_is_bad_input(compare, tests, message):
    assert message in compare(tests, status=2)
