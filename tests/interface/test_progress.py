"""Long work shows what it is doing."""

import os
import re
import sys
import threading
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from tracker.cli import job
from tracker.cli import progress as display
from tracker.util import progress


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.delenv("TRACKER_PROGRESS")
    for name in ("_LINE_AFTER", "_LINE_EVERY", "_BAR_AFTER", "_BAR_EVERY"):
        monkeypatch.setattr(display, name, 0.01)


def work_until_shown(monkeypatch, stream):
    """Returns what was shown, once that tells of the second file."""
    shown, has_come = [], threading.Event()

    class Watched:
        def __getattr__(self, name):
            return getattr(stream, name)

        def write(self, text):
            if not isinstance(text, str):
                raise TypeError(text)
            shown.append(text)
            if "1 of 3" in text:
                has_come.set()

    monkeypatch.setattr(sys, "stderr", Watched())
    with display.shown(), progress.stage("Checking \x1b[31m[bold]app https://me:secret@host/"):
        for name in progress.counting("Reading", "abc"):
            if name == "b":
                assert has_come.wait(60)
    return "".join(shown)


def test_a_log_gets_plain_lines(monkeypatch):
    lines = work_until_shown(monkeypatch, sys.stderr).splitlines()
    assert all(re.fullmatch(r"\[0:0\d:\d\d\] [^\x1b]+", line) for line in lines)
    (line, *_) = [line for line in lines if "1 of 3" in line]
    assert "Checking [bold]app" in line and line.endswith(": Reading (1 of 3 done)") and "secret" not in line


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_that_is_cleared(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    leader, follower = os.openpty()
    with os.fdopen(leader, "rb"), os.fdopen(follower, "w", encoding="utf-8") as terminal:
        shown = work_until_shown(monkeypatch, terminal)
    assert "━" in shown and "[bold]app" in shown
    assert shown.endswith("\x1b[2K")


def test_it_can_be_switched_off(monkeypatch):
    monkeypatch.setenv("TRACKER_PROGRESS", "off")
    before = threading.active_count()
    with display.shown():
        assert threading.active_count() == before


@pytest.mark.parametrize("is_discarded", [True, False])
def test_cron_is_not_mailed_the_progress_of_a_run(world, monkeypatch, is_discarded):
    started = []
    monkeypatch.setattr(display, "_write_lines", started.append)
    with Path(os.devnull if is_discarded else "log").open("w") as output, redirect_stdout(output):
        job.run()
    assert len(started) == (0 if is_discarded else 1)
