"""One small package with a little of everything, on loopback, and a project that uses it."""

import os
import venv
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import wheels
from fake_services import FakeServices
from osv_records import START, record
from typer.testing import CliRunner

from tracker.cli import app

NOTES = "# Breaking changes\n\n- Remove `widget.solve` (#1)\n- Drop support for Python 3.9 (#2)\n"
WHEELS = {"1.0.0": "def solve(x): ...\ndef squash(x): ...\n", "2.0.0": "def squash(x): ...\n"}
FILES = {
    "notes.md": NOTES,
    "sources.yaml": """\
tracker: 1
packages:
  widget: {github: acme/widget}
watches:
  team: {symbols: [widget.solve]}
""",
    "adapter.py": """\
import os, sys
PACKAGE = "widget"
version = lambda: os.path.basename(sys.prefix)
scope = lambda: {"major": int(version()[0])}
operators = lambda: {"squash": {"names": ["widget.squash"], "related": []}}
cases = lambda name: [{"setup": "x = 1", "expression": "x * major", "aspect": "value", "family": "all"}]
describe = lambda result: [{"dtype": "float", "shape": [], "values": [result], "tolerance": 1e-6}]
""",
    "project/requirements.txt": "widget==1.0.0\n",
    "project/model.py": "import widget\n\nwidget.solve(1)\nwidget.squash(1, mode='fast')\n",
    "project/legacy.py": "import widget\n\nwidget.solve(1)\nwidget.squash(1, mode='fast')\n",
    "project/pyproject.toml": """\
[tool.tracker]
rules = ["rules.yaml"]
ignore = [{change = "widget.solve", path = "legacy.py", reason = "frozen"}]
""",
    "project/rules.yaml": """\
rules:
  - package: widget
    version: 2.0.0
    title: The fast mode is gone
    source: https://wiki.example/fast
    match: [{symbol: widget.squash, when: passed, parameter: mode}]
""",
}


@dataclass
class Sample:
    site: Path
    wheels: list[str]
    pythons: list[str]


def invoke(*arguments):
    """In this process, since starting one for each command would take most of the time."""
    return CliRunner().invoke(app, arguments)


def run(*arguments):
    done = invoke(*arguments)
    if done.exception and not isinstance(done.exception, SystemExit):
        raise done.exception
    assert done.exit_code != 2, f"tracker {' '.join(arguments)}: {done.output}"
    return done.stdout


@contextmanager
def sample(folder):
    made = Sample(folder / "data" / "site", [], [])
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    with FakeServices() as services, chdir(folder), patch.dict(os.environ, _variables(services), clear=True):
        for version, code in WHEELS.items():
            wheel = folder / f"widget-{version}-py3-none-any.whl"
            wheel.write_bytes(wheels.build("widget", version, {"widget/__init__.py": code}))
            services.upload(wheel.name, wheel.read_bytes(), requires_python=">=3.10")
            venv.create(folder / version, symlinks=os.name != "nt")
            made.wheels.append(wheel.name)
            made.pythons.append(version)
        flaw = record("CVE-2026-0001", START, {"fixed": "2.0.0"}, summary="A flaw in widget.solve")
        services.advisories["widget"].append(flaw)
        services.release("v1.0.0", "- Add `widget.solve`")
        services.release("v2.0.0", NOTES)
        run("sync", "--strict")
        services.release("v2.0.0", NOTES + "- Remove `widget.late` (#3)\n")
        run("run", "--strict")
        yield made


def _variables(services):
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith(("TRACKER_", "GITHUB_", "GH_")) and not name.upper().endswith("_PROXY")
    }
    return kept | {
        "TRACKER_GITHUB_API": services.url,
        "TRACKER_OSV_API": f"{services.url}/osv",
        "TRACKER_INDEX_URL": f"{services.url}/simple/",
    }
