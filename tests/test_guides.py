"""Follows the README and each guide in a shell, on real release notes and real wheels."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import manual
import pytest
from conftest import ROOT, SHARED, closed_port, needs_corpus
from receivers import Webhook

WHEELS = Path(os.environ.get("TEST_ENVIRONMENTS", "")).absolute() / "wheels"
pytestmark = [
    needs_corpus,
    pytest.mark.frameworks,
    pytest.mark.skipif("TEST_ENVIRONMENTS" not in os.environ, reason="TEST_ENVIRONMENTS is not set"),
    pytest.mark.xdist_group("guides"),
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The guides share it, and with it the user's data folder."""
    folder = tmp_path_factory.mktemp("home")
    (folder / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
    return folder


@pytest.fixture
def variables(home):
    server = runpy.run_path(str(SHARED / "upstream.py"))["Upstream"]
    with server(wheels=WHEELS) as upstream, Webhook() as webhook:
        own = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        del own["TRACKER_DATA_DIR"]
        yield (
            own
            | upstream.env
            | {
                "HOME": str(home),
                "PATH": os.pathsep.join([str(Path(sys.executable).parent), own["PATH"]]),
                "PIP_INDEX_URL": upstream.env["TRACKER_INDEX_URL"],
                "PIP_DISABLE_PIP_VERSION_CHECK": "1",
                "TEAM_URL": webhook.url,
            }
        )


@pytest.fixture
def clone(tmp_path):
    """What the guides use of a clone. pytest would find its pyproject.toml from the example's folder."""
    folder = tmp_path / "clone"
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in ("sources.yaml", "pyproject.toml", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


def serve(command, folder, variables):
    """It never ends, so only its first line is read. The usual port may be taken."""
    port = closed_port().rpartition(":")[2]
    words = [sys.executable, "-m", *command.split(), "--port", port]
    with subprocess.Popen(words, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True) as process:
        line = process.stdout.readline()
        process.terminate()
        process.communicate()
    return line.replace(f":{port}/", ":8765/")


@pytest.mark.parametrize("page", manual.GUIDES, ids=lambda page: page.stem)
def test_each_command_prints_what_the_page_shows(page, clone, variables):
    steps, folder = manual.steps(page), clone
    assert any(isinstance(step, manual.Command) for step in steps)
    for step in steps:
        if isinstance(step, manual.File):
            (folder / step.name).write_text(step.content, "utf-8")
        elif step.text == "tracker serve":
            assert step.matches(serve(step.text, folder, variables))
        else:
            script = f'{step.text}\nstatus=$?; pwd >"$HOME/pwd"; exit $status'
            done = subprocess.run(
                ["bash", "-c", script], cwd=folder, env=variables, capture_output=True, encoding="utf-8"
            )
            told = f"$ {step.text}\n{done.stdout}{done.stderr}"
            assert done.returncode in ((0, 1, 3) if step.shown else (0,)), told
            assert step.matches(done.stdout), told
            folder = Path((Path(variables["HOME"]) / "pwd").read_text().strip())
