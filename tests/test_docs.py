"""The manual's examples are run, so that it cannot drift."""

import re
import runpy
import shlex
import shutil
import subprocess

import pytest
from conftest import ROOT, World, tracker

from tracker.config import tracked as config
from tracker.evidence import rules
from tracker.model.changes import Change

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
pytestmark = pytest.mark.xdist_group("docs")


def blocks(language):
    return [
        code
        for page in PAGES
        for code in re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))
    ]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("docs")


@pytest.fixture
def project(tmp_path, data, monkeypatch):
    """The project that the examples check, on the baseline alone."""
    world = World(tmp_path, None)
    world.configure("tracker: 1\npackages:\n  torch: {github: pytorch/pytorch, tensor_class: torch.Tensor}\n")
    world.write("requirements.txt", "torch==2.13.0\n")
    world.write(
        "model.py",
        "import torch\n\ngate = torch.nn.Parameter(torch.zeros(4))\ny = gate.clamp(0, 1)\nq, r = "
        "torch.qr(y)\n",
    )
    monkeypatch.setenv("TRACKER_DATA_DIR", str(data))
    monkeypatch.setenv("TRACKER_OFFLINE", "1")
    world.data = data
    return world


EXAMPLES = [
    example
    for block in blocks("console")
    for example in re.findall(r"(?m)^\$ (tracker .*)\n((?:[^$].*\n|\n)*)", block)
]


@pytest.mark.slow
@pytest.mark.parametrize(("command", "shown"), EXAMPLES, ids=[command for command, _ in EXAMPLES])
def test_commands(project, command, shown):
    done = tracker(*shlex.split(command, comments=True)[1:])
    assert done.returncode != 2, done.stderr
    assert done.stdout
    assert [
        line for line in shown.split("\n") if line.strip(" …") and line.rstrip(" …") not in done.stdout
    ] == []


def test_yaml(project):
    for number, code in enumerate(blocks("yaml")):
        file = project.write(f"example{number}.yaml", code)
        assert rules.load([file]) if code.startswith("rules:") else config.load(file).packages


def test_python(project, capsys):
    for code in blocks("python"):
        runpy.run_path(str(project.write("example.txt", code)))
    printed = capsys.readouterr().out.splitlines()
    assert "silent `torch.clamp` has a different gradient" in printed
    assert "breaks [('model.py', 4), ('model.py', 5)]" in printed


@pytest.mark.slow
def test_queries_in_plain_sqlite(project):
    project.cli("sql", "SELECT 1")
    assert len(blocks("sql")) == 14
    answered = [bool(project.sql(query)) for query in blocks("sql")]
    assert (
        sum(answered) == 9
    )  # The others ask for notes, advisories or figures, of which the baseline has none.
    if shell := shutil.which("sqlite3"):
        done = subprocess.run(
            [shell, project.data / "tracker.db"], input="".join(blocks("sql")), capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")


def test_every_column_field_and_key_is_documented(project):
    project.cli("sql", "SELECT 1")
    columns = project.sql(
        "SELECT c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'view'"
    )
    keys = [
        key
        for model in (
            config.Config,
            config.Package,
            config.Page,
            config.Schedule,
            config.Site,
            config.Watch,
            config.Channel,
            rules.Rule,
        )
        for key in model.model_fields
    ]
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    assert [
        name
        for name in {*(name for (name,) in columns), *Change.model_fields, *keys}
        if f"`{name}`" not in manual
    ] == []


def test_generated_pages_are_current():
    generate = runpy.run_path(str(ROOT / "scripts/generate_docs.py"))
    assert generate["commands"]() == (ROOT / "docs/commands.md").read_text("utf-8")
    assert generate["database"]() == (ROOT / "docs/database.md").read_text("utf-8")


def test_links():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert [link for page, link in links if not (page.parent / link).exists()] == []
