"""Starts one recorded run, and ends all that it starts."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import psutil

from tracker.errors import InputError
from tracker.runtime.compare import traces
from tracker.runtime.compare.traces import RunEnd, Trace
from tracker.runtime.isolation.project_copy import STARTUP, InPlace, Isolation, ProjectCopy
from tracker.runtime.recorder.origins import NOWHERE, FileOrigins
from tracker.util import limits, progress
from tracker.util.children import child_environment
from tracker.util.text import printable, read_text

_RECORDER = Path(__file__).parents[1] / "recorder" / "__main__.py"
_FRAMEWORKS = {"torch": str(Path(__file__).parents[2] / "frameworks" / "torch" / "recording")}
_TRACKER_FOLDERS = [*_FRAMEWORKS.values(), str(STARTUP)]
# The recorder ends itself. This is for a script that has turned that off.
_GRACE_SECONDS = 10
_POLL_SECONDS = 0.2
_SCRIPT_SECONDS, _SUITE_SECONDS = 120, 1800
_MOST_OUTPUT = 10 * limits.MB


@dataclass(frozen=True)
class Script:
    command: Sequence[str]
    # None lets it run to its end.
    steps: int | None = None
    seconds: float | None = None
    seed: int = 0
    # Is given what the script prints.
    echo: Callable[[str], None] = lambda _: None
    # None runs it in the real folder, with no guard.
    isolation: Isolation | None = field(default_factory=Isolation)
    # The files whose statements are watched in every test, and not only in those that differ.
    files: Sequence[str] = ()

    @property
    def name(self) -> str:
        return self.command[1] if self.command[0] == "-m" else self.command[0]

    @property
    def is_suite(self) -> bool:
        return list(self.command[:2]) == ["-m", "pytest"]

    @property
    def time_limit(self) -> float:
        return self.seconds or (_SUITE_SECONDS if self.is_suite else _SCRIPT_SECONDS)


@dataclass
class Runs:
    """The runs of one comparison. Second runs are made only where the first two differ."""

    script: str
    old: Trace
    new: Trace
    # The old and the new version of each package that has both.
    versions: Collection[tuple[str, str]]
    old_again: Trace | None = None
    new_again: Trace | None = None

    def all_four(self) -> tuple[Trace, Trace, Trace, Trace]:
        """A first run stands in for a second that was not made."""
        return self.old, self.new, self.old_again or self.old, self.new_again or self.new

    @property
    def is_cut(self) -> bool:
        """Whether one has not come as far as another."""
        return any(trace.end.reason in ("time", "error") or trace.is_partial for trace in self.all_four())


def step_counts_differ(old: Trace, new: Trace) -> bool:
    is_whole = {old.end.reason, new.end.reason} <= {"done", "steps"} and not (
        old.is_partial or new.is_partial
    )
    return old.steps != new.steps and is_whole and not old.outcomes


class ScriptRunner:
    """Runs the script in one environment."""

    def __init__(
        self, python: str, libraries: list[str], script: Script, project: ProjectCopy | InPlace
    ) -> None:
        self.python = python
        self.libraries = [*libraries, *map(project.inside, libraries)]
        self.script = script
        self.project = project
        self._last_line = ""

    def run(self, folder: Path, seconds: float, old_run: Trace | None = None, **requests: Any) -> Trace:
        """A run of the new version is given `old_run`. `requests` are `replays`, `captures` or `tests`."""
        folder.mkdir()
        script, project = self.script, self.project
        plan = {
            "command": list(map(project.inside, script.command)),
            "is_suite": script.is_suite,
            "steps": script.steps,
            "seconds": seconds,
            "seed": script.seed,
            "folder": str(folder),
            "project": str(project.root),
            "libraries": self.libraries,
            "frameworks": _FRAMEWORKS,
            "tracker": _TRACKER_FOLDERS,
            "records": limits.RECORDS,
            "old_run": old_run and str(old_run.folder),
            "replays": {},
            "captures": {},
            "tests": None,
            "files": script.files,
        }
        (folder / "plan").write_text(json.dumps(plan | requests), "utf-8")
        with project.fresh({"PYTHONHASHSEED": str(script.seed)} | child_environment()) as variables:
            status, output = self._execute(folder, seconds, variables)
            trace = traces.read(folder)
            if not script.is_suite:
                trace.add_standard_output(output)
            if trace.end.reason == "unknown":
                trace.end = self._abrupt_end(trace, status)
        trace.end = self._with_real_paths(trace.end)
        if trace.end.text.startswith("SystemExit") and self._last_line:
            trace.end = trace.end._replace(text=f"{trace.end.text}. Its last output was: {self._last_line}")
        trace.failures = {test: self._with_real_paths(end) for test, end in trace.failures.items()}
        for warning in trace.warnings:
            warning["text"] = project.outside(warning["text"])
        return trace

    def _with_real_paths(self, end: RunEnd) -> RunEnd:
        return end._replace(
            text=self.project.outside(end.text), traceback=self.project.outside(end.traceback)
        )

    def _execute(self, folder: Path, seconds: float, variables: dict[str, str]) -> tuple[int | None, str]:
        """Returns the exit status, or None if the process had to be ended, and its standard output."""
        path = os.pathsep.join([str(Path(self.python).parent), variables.get("PATH", "")])
        process = subprocess.Popen(
            [self.python, _RECORDER, folder / "plan"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.project.start,
            env=variables | {"PATH": path, "PYTHONUNBUFFERED": "1"},
            start_new_session=True,
        )
        self._last_line = ""
        output, start = bytearray(), time.monotonic()
        relays = [
            threading.Thread(target=self._relay, args=(process.stdout, output), daemon=True),
            threading.Thread(target=self._relay, args=(process.stderr, bytearray()), daemon=True),
        ]
        for relay in relays:
            relay.start()

        def show_progress() -> None:
            with suppress(OSError, ValueError):
                finished, collected = map(int, (folder / "progress").read_bytes().split())
                progress.report("tests", finished, collected)

        status = _wait(process, start + seconds + _GRACE_SECONDS, show_progress)
        for relay in relays:
            relay.join(_GRACE_SECONDS)
        return status, output[:_MOST_OUTPUT].decode(errors="replace")

    def _relay(self, stream: IO[bytes], kept: bytearray) -> None:
        with stream:
            while line := stream.readline(limits.MB):
                if len(kept) < _MOST_OUTPUT:
                    kept += line
                if text := printable(self.project.outside(line.decode(errors="replace"))).rstrip():
                    if not text[0].isspace():  # An indented line only goes on with the one before.
                        self._last_line = text[-300:]
                    self.script.echo(text)

    def _abrupt_end(self, trace: Trace, status: int | None) -> RunEnd:
        """Tells how a run ended from faulthandler's dump, where the recorder could not say."""
        if not (trace.folder / "stack").exists():
            raise InputError(f"{self.python}: it could not start the comparison. {self._last_line}")
        stack = read_text(trace.folder / "stack")
        origins = FileOrigins(self.libraries, _TRACKER_FOLDERS, self.project.start, self.project.root)
        frames = re.findall(r'File "(.+)", line (\d+)', stack.rpartition("most recent call first")[2])
        # The other Python's standard library is not where ours is.
        at = origins.first_user_line((name, int(line)) for name, line in frames if "/lib/python3" not in name)
        if at == NOWHERE and trace.timeline:
            at = trace.timeline[-1].at
        if status is None or stack.startswith("Timeout"):
            return RunEnd("time", at)
        if status == 0:
            return RunEnd("done")
        cause = stack.partition("\n")[0] or self._last_line
        return RunEnd("error", at, f"The process ended with status {status}. {cause}".strip())


def _wait(process: subprocess.Popen[bytes], deadline: float, on_poll: Callable[[], None]) -> int | None:
    """Children are noted as the process runs, since one may leave the group, and is no one's once it ends."""
    children: set[psutil.Process] = set()
    try:
        while time.monotonic() < deadline:
            with suppress(psutil.Error):
                children.update(psutil.Process(process.pid).children(recursive=True))
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
            on_poll()
        return None
    finally:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        for child in children:
            with suppress(psutil.Error):
                child.kill()
        process.wait()
