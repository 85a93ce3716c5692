"""`tracker compare` leaves the user's files alone."""

import ctypes
import json
import os
import sys
import tempfile
from pathlib import Path

import pytest
from conftest import SOURCES
from repositories import commit, snapshot, write
from stand_ins import install, make_environments, site_packages

from tracker.util import limits

HAS_LANDLOCK = sys.platform == "linux" and ctypes.CDLL(None).syscall(444, None, 0, 1) >= 2
FINDER = """
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "mine":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(Finder)
"""
CREATE = "import ctypes; ctypes.CDLL(None).creat({!r}.encode(), 0o600)"


class Project:
    def __init__(self, world):
        self.world, self.home = world, world.root / "home"
        self.root = self.home / "work" / "app"
        write(self.root, {"last.pt": "epoch 9", "inputs/a.csv": "1"})
        write(self.home, {"work/beside/b.csv": "2", "disk/c.csv": "3"})
        self.environments = make_environments(self.root)

    def compare(self, code, *flags, status=0, arguments=()):
        """Fails if it changes a file of the user's."""
        Path("train.py").write_text(f"import os, widget\nwidget.steady([1.0])\n{code}\n")
        before = snapshot(self.home)
        done = self.run(*flags, "--", "train.py", *arguments, status=status)
        assert snapshot(self.home) == before
        return json.loads(done.stdout) if done.stdout else " ".join(done.stderr.split())

    def run(self, *words, status=0):
        return self.world.cli("compare", *self.environments, "--format=json", *words, status=status)


@pytest.fixture
def project(world, monkeypatch):
    made = Project(world)
    monkeypatch.setenv("TRACKER_SOURCES", str(world.root / "sources.yaml"))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(made.home))
    monkeypatch.chdir(made.root)
    return made


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "open('last.pt', 'w').write('epoch 1')",
        "import shutil; shutil.rmtree('inputs'); os.mkdir('out'); os.chmod('out', 0o500)",
        "open(os.path.join(os.path.dirname(__file__), 'last.pt'), 'w')",
        "import sys; open(sys.argv[1], 'w'); open(sys.argv[2].partition('=')[2], 'w')",
        "open(os.environ['OUT'] + '/a.csv', 'w')",
        "os.system('echo 1 > absolute/a.csv && echo 1 > relative/a.csv && echo 1 > far/c.csv')",
        "assert open('../beside/b.csv').read() + open('far/c.csv').read() == '23'",
        "open('../app/last.pt', 'w'); open('../new.txt', 'x')",
        "import tempfile; open(tempfile.gettempdir() + '/once', 'x')",
    ],
)
def test_a_run_writes_to_its_copy(project, monkeypatch, code):
    links = {"absolute": project.root / "inputs", "relative": "inputs", "far": project.home / "disk"}
    for name, target in (links | {"loop": "loop", "up": ".."}).items():
        (project.root / name).symlink_to(target)
    monkeypatch.setenv("OUT", str(project.root / "inputs"))
    arguments = [project.root / "last.pt", f"--out={project.root / 'new.pt'}"]
    assert project.compare(code, arguments=arguments)["verdict"] == "same"


@pytest.mark.slow
def test_a_file_that_is_open_at_the_time_limit_is_not_left_empty(project):
    project.compare("import time; f = open('last.pt', 'w'); time.sleep(600)", "--seconds=1", status=3)


def test_every_run_starts_from_the_same_files(project):
    code = "if not os.path.exists('centers'):\n    open('centers', 'w').write(str(widget.squash([0.0])))"
    assert project.compare(code, status=1)["verdict"] == "differs"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["pth", "finder", "PYTHONPATH", "sys.path"])
def test_the_project_is_imported_from_the_copy(project, monkeypatch, kind):
    source = project.root / "src"
    write(source, {"mine/__init__.py": "", "mine/fit.py": "import widget\nx = widget.squash([0.0])"})
    installed = {
        "pth": {"mine.pth": str(source)},
        "finder": {"mine.pth": "import finder", "finder.py": FINDER.format(str(source / "mine/__init__.py"))},
    }
    for environment in project.environments:
        write(site_packages(environment), installed.get(kind, {}))
    if kind == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(source), os.environ.get("PYTHONPATH", "")]))
    code = f"import sys; sys.path.append({str(source)!r})\n" if kind == "sys.path" else ""
    code += "import mine.fit, subprocess, sys\nopen(mine.fit.__file__ + '.out', 'x').write(str(mine.fit.x))\n"
    if kind != "sys.path":
        code += (
            "subprocess.run([sys.executable, '-c', 'import mine; open(mine.__file__, \"a\")'], check=True)"
        )
    found, file = project.compare(code, status=1)["differences"]
    assert (found["path"], found["line"], file["what"]) == ("src/mine/fit.py", 2, "file")


@pytest.mark.slow
def test_the_whole_repository_is_copied_and_git_works_in_it(project, monkeypatch):
    commit(project.root, {".gitignore": "old\nnew", "fit.py": "import widget\nwidget.squash([0.0])"})
    monkeypatch.chdir(project.root / "inputs")
    code = "import sys; sys.path.append('..'); import fit\n"
    code += "assert not os.system('git log && git add --all && git tag run')"
    assert project.compare(code, status=1)["differences"][0]["path"] == "../fit.py"


def test_the_environments_own_sitecustomize_still_runs(project):
    for environment in project.environments:
        write(site_packages(environment), {"sitecustomize.py": "SET_UP = True"})
    project.compare("import sitecustomize; assert sitecustomize.SET_UP")


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "open(ROOT + '/last.pt', 'w')",
        "open(os.path.expanduser('~/notes.txt'), 'a')",
        "open('../beside/b.csv', 'r+')",
        "open('inputs/a.csv', 'w')",
        "os.replace('last.pt', ROOT + '/last.pt')",
        "os.remove(ROOT + '/last.pt')",
        "import shutil; shutil.rmtree(ROOT + '/inputs')",
        "import sqlite3; sqlite3.connect(ROOT + '/runs.db').execute('CREATE TABLE a (b)')",
        "import safetensors; safetensors.serialize_file({}, ROOT + '/last.pt')",
        "widget.NEW and open(ROOT + '/last.pt', 'w')",
    ],
)
def test_a_write_outside_the_copy_is_refused(project, code):
    saver = "import ctypes\ndef serialize_file(data, filename): ctypes.CDLL(None).creat(filename.encode(), 0)"
    for environment in project.environments:
        install(environment, "safetensors", "1.0", saver)
    message = project.compare(f"ROOT = {str(project.root)!r}\n{code}", "--share=inputs", status=2)
    assert f"train.py:4: it writes to {project.home}" in message and "--allow-write" in message


@pytest.mark.slow
def test_a_refusal_that_the_script_survives_is_named(project):
    child = f"open({str(project.root / 'last.pt')!r}, 'w')"
    trial = project.compare(f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])")
    assert ["last.pt" in gap["message"] for gap in trial["unchecked"] if gap["kind"] == "writes"] == [True]


@pytest.mark.slow
@pytest.mark.skipif(not HAS_LANDLOCK, reason="needs Linux with Landlock")
def test_compiled_code_and_other_programs_cannot_write_outside(project):
    if not os.access(Path(__file__).parent, os.W_OK) or Path(__file__).is_relative_to("/tmp"):
        pytest.skip("needs a folder that is not a temporary one")
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as folder:
        project.compare(CREATE.format(f"{folder}/a") + f"\nos.system('touch {folder}/b')")
        assert list(Path(folder).iterdir()) == []


@pytest.mark.skipif(os.name == "nt", reason="needs the C library")
def test_a_write_that_no_guard_stopped_is_named(project):
    write(
        project.root, {"a.py": "import widget; widget.steady([1.0])\n" + CREATE.format(f"{project.root}/b")}
    )
    trial = json.loads(project.run("--", "a.py", status=None).stdout)
    was_written = (project.root / "b").exists()
    assert (trial["verdict"], "b changed" in str(trial)) == (
        "incomplete" if was_written else "same",
        was_written,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "path"),
    [(["--in-place"], "last.pt"), (["--allow-write=inputs"], "inputs/a.csv"), ([], "../../.cache/model")],
)
def test_the_ways_out(project, flags, path):
    code = f"import widget; widget.steady([1.0]); open({str(project.root / path)!r}, 'w').write('new')"
    write(project.root, {"a.py": code})
    project.run(*flags, "--", "a.py")
    assert (project.root / path).read_text() == "new"


def test_a_large_project_stops_and_names_what_to_share(project):
    with (project.root / "inputs/images").open("wb") as file:
        file.truncate(limits.COPY_BYTES + 1)
    write(project.root, {"a.py": "import widget; widget.steady([1.0]); open('inputs/a.csv')"})
    assert "--share inputs\n" in project.run("--", "a.py", status=2).stderr
    project.run("--share", "inputs", "--", "a.py")
    for flag, message in (("--share=absent", "no such file"), ("--share=.", "--in-place")):
        assert message in project.run(flag, "--", "a.py", status=2).stderr


def test_the_script_gets_none_of_our_tokens(project, monkeypatch):
    project.world.configure(SOURCES + "notify: {team: {url_env: TEAM, feeds: [releases]}}")
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "TRACKER_COMMENT_TOKEN", "TEAM"):
        monkeypatch.setenv(name, "sesame")
    monkeypatch.setenv("HF_TOKEN", "the user's")
    project.compare("assert 'sesame' not in os.environ.values() and os.environ['HF_TOKEN']")
