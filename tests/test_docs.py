"""The manual's settings, queries and links work, and it names all that is public.

`test_guides.py` runs its commands.
"""

import re
import runpy
import shutil
import subprocess

import pytest
from conftest import ROOT, World
from manual import GUIDES, PAGES, Command, blocks

from tracker.config import tracked as config
from tracker.evidence import rules
from tracker.model.changes import Change
from tracker.serve.browse import saved_queries

pytestmark = pytest.mark.xdist_group("docs")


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


@pytest.mark.parametrize(
    ("shown", "output", "matches"),
    [
        ("a  b\n  c\n", "a b c\n", True),
        ("a\n…\nd\n", "a\nb\nc\nd\n", True),
        ("a\n", "a\nb\n", False),
        ("b\n…\na\n", "a\nb\n", False),
        ("", "a\n", False),
    ],
)
def test_shown_output_leaves_out_only_what_it_marks(shown, output, matches):
    assert Command("tracker", shown).matches(output) == matches


def test_commands_with_output_stand_only_where_they_are_run():
    assert blocks("console") == blocks("console", GUIDES)


def test_yaml(project):
    for number, code in enumerate(blocks("yaml")):
        file = project.write(f"example{number}.yaml", code)
        assert rules.load([file]) if code.startswith("rules:") else config.load(file).packages


def test_python(project, capsys):
    for code in blocks("python", [ROOT / "docs/reference/database.md"]):
        runpy.run_path(str(project.write("example.txt", code)))
    printed = capsys.readouterr().out.splitlines()
    assert "silent `torch.clamp` has a different gradient" in printed
    assert "breaks [('model.py', 4), ('model.py', 5)]" in printed


@pytest.mark.slow
def test_queries_in_plain_sqlite(project):
    project.cli("sql", "SELECT 1")
    queries = [*blocks("sql"), *(f"{query};\n" for query in saved_queries().values())]
    assert len(queries) == 14
    answered = [bool(project.sql(query)) for query in queries]
    assert (
        sum(answered) == 9
    )  # The others ask for notes, advisories or figures, of which the baseline has none.
    if shell := shutil.which("sqlite3"):
        done = subprocess.run(
            [shell, project.data / "tracker.db"], input="".join(queries), capture_output=True, text=True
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


def test_the_command_reference_is_current():
    generate = runpy.run_path(str(ROOT / "scripts/generate_docs.py"))
    assert generate["commands"]() == generate["PAGE"].read_text("utf-8")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_pages_that_the_code_names_exist():
    files = [
        file for folder in ("tracker", "scripts", "benchmarks") for file in (ROOT / folder).rglob("*.py")
    ]
    named = {page for file in files for page in re.findall(r"docs/[a-z/-]+\.md", file.read_text("utf-8"))}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
