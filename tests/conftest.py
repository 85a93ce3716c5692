import compileall
import gc
import json
import os
import re
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import caches
import feedparser
import forked
import pytest
import stamina
from fake_services import FakeServices
from hypothesis import settings as hypothesis

from tracker.config import settings
from tracker.workspace import Workspace

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
needs_corpus = pytest.mark.corpus

hypothesis.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
hypothesis.load_profile("seeded")
caches.install()

SOURCES = """\
tracker: 1
packages:
  widget:
    github: acme/widget
    tensor_class: widget.Tensor
"""

TORCH = "tracker: 1\npackages:\n  torch:\n    github: pytorch/pytorch\n    tensor_class: torch.Tensor\n"

NOTES = """\
# Breaking changes

- `widget.squash` now gives different gradients at its bound (#101)

  The gradient there changes from 1 to 0.

- Remove `widget.old_solve` (#102)
- Drop support for Python 3.9 (#103)

# Deprecations

- `widget.legacy` is deprecated, and will be removed in 3.0 (#104)

# Bug fixes

- Fix a crash on empty input (#105)
"""


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


def service_variables(url):
    return {"TRACKER_GITHUB_API": url, "TRACKER_OSV_API": f"{url}/osv", "TRACKER_INDEX_URL": f"{url}/simple/"}


class World:
    """A tracker with its own folder, services and clock."""

    # A run keeps a crash of ours to the part that it concerns, where a test would not notice it.
    expects_crashes = False

    def __init__(self, root, services):
        self.root, self.services, self.data = root, services, root / "data"
        self.now = datetime(2026, 3, 4, 12, tzinfo=UTC)
        self.configure(SOURCES)

    def configure(self, text):
        (self.root / "sources.yaml").write_text(text, "utf-8")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    @property
    def workspace(self):
        return Workspace(settings.load(), clock=lambda: self.now)

    def run(self, days_later=0):
        self.now += timedelta(days=days_later)
        work = self.workspace
        outcome = work.sync(work.sources())
        work.publish()
        if not self.expects_crashes:
            assert [fault for fault in work.faults() if fault.message.startswith("unexpected")] == []
        return outcome

    def cli(self, *args, status=0, stdin=None):
        start = forked.tracker if forked.AVAILABLE else tracker
        done = start(*args, stdin=stdin)
        assert "Traceback" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *args, status=None):
        return json.loads(self.cli(*args, "--format", "json", status=status).stdout)

    def sql(self, query, *parameters):
        with closing(sqlite3.connect(self.data / "tracker.db")) as connection, connection:
            return connection.execute(query, parameters).fetchall()

    def feed(self, name, extension="xml"):
        parsed = feedparser.parse((self.data / "site" / "feeds" / f"{name}.{extension}").read_bytes())
        assert not parsed.bozo, parsed.bozo_exception
        return parsed.entries

    def site(self, pattern="*"):
        return {
            f.relative_to(self.data).as_posix(): f.read_bytes()
            for f in (self.data / "site").rglob(pattern)
            if f.is_file()
        }


def tracker(*args, stdin=None, **more):
    command = [sys.executable, "-m", "tracker", *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", input=stdin, timeout=300, **more)


def pytest_collection_finish():
    """Spares the collector all that is imported by now, as the command does for itself."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("corpus") and not CORPUS.exists():
        pytest.skip("the corpus of real notes is not beside the project")


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """Where Python is told not to write bytecode, each command that a test starts would compile it anew."""
    compileall.compile_dir(ROOT / "tracker", quiet=2)


def isolate(monkeypatch, folder):
    """No test reaches the user's data, settings or network."""
    for name in list(os.environ):
        if re.match(r"(?:TRACKER|GITHUB|GH|PIP|UV|SSL)_|.*_(?:PROXY|CA_BUNDLE)$", name.upper()):
            monkeypatch.delenv(name)
    for name, value in service_variables(closed_port()).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("NETRC", str(folder / "netrc"))
    monkeypatch.setenv("TRACKER_DATA_DIR", str(folder / "data"))
    monkeypatch.setenv("TRACKER_DEBUG", "1")
    monkeypatch.setenv("TRACKER_PROGRESS", "off")  # What a command prints must not depend on its speed.
    monkeypatch.chdir(folder)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path)
    with stamina.set_testing(True, attempts=3, cap=True):
        yield


@pytest.fixture
def services(monkeypatch):
    with FakeServices() as fake:
        fake.releases["acme/widget"] = []
        fake.index["widget"] = []
        for name, value in service_variables(fake.url).items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
def world(tmp_path, services):
    return World(tmp_path, services)
