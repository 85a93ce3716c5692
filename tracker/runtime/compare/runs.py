"""Starts one recorded run, and ends all that it starts."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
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
from tracker.util import limits
from tracker.util.children import child_environment
from tracker.util.text import printable, read_text

_RECORDER = Path(__file__).parents[1] / "recorder" / "__main__.py"
_FRAMEWORKS = {"torch": str(Path(__file__).parents[2] / "frameworks" / "torch" / "recording")}
_TRACKER_FOLDERS = [*_FRAMEWORKS.values(), str(STARTUP)]
# The recorder ends itself. This is for a script that has turned that off.
_GRACE_SECONDS = 10
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Script:
    command: Sequence[str]
    steps: int = 20
    seconds: float = 120
    seed: int = 0
    # Is given what the script prints.
    echo: Callable[[str], None] = lambda _: None
    # None runs it in the real folder, with no guard.
    isolation: Isolation | None = field(default_factory=Isolation)

    @property
    def name(self) -> str:
        return self.command[1] if self.command[0] == "-m" else self.command[0]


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
        """A run of the new version is given `old_run`. `requests` may hold `replays` and `captures`."""
        folder.mkdir()
        script, project = self.script, self.project
        plan = {
            "command": list(map(project.inside, script.command)),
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
        }
        (folder / "plan").write_text(json.dumps(plan | requests), "utf-8")
        with project.fresh({"PYTHONHASHSEED": str(script.seed)} | child_environment()) as variables:
            status = self._execute(folder / "plan", seconds, variables)
            trace = traces.read(folder)
            if trace.end.reason == "unknown":
                trace.end = self._abrupt_end(trace, status)
        text = project.outside(trace.end.text)
        if text.startswith("SystemExit") and self._last_line:
            text += f" ({self._last_line})"
        trace.end = trace.end._replace(text=text, traceback=project.outside(trace.end.traceback))
        for warning in trace.warnings:
            warning["text"] = project.outside(warning["text"])
        return trace

    def _execute(self, plan: Path, seconds: float, variables: dict[str, str]) -> int | None:
        """Returns the exit status, or None if the process had to be ended."""
        path = os.pathsep.join([str(Path(self.python).parent), variables.get("PATH", "")])
        process = subprocess.Popen(
            [self.python, _RECORDER, plan],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self.project.start,
            env=variables | {"PATH": path, "PYTHONUNBUFFERED": "1"},
            start_new_session=True,
        )
        self._last_line = ""
        relay = threading.Thread(target=self._relay, args=(process.stdout,), daemon=True)
        relay.start()
        status = _wait(process, time.monotonic() + seconds + _GRACE_SECONDS)
        relay.join(1)
        return status

    def _relay(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(limits.MB):
                if text := printable(self.project.outside(line.decode(errors="replace"))).rstrip():
                    self._last_line = text[-300:]
                    self.script.echo(text)

    def _abrupt_end(self, trace: Trace, status: int | None) -> RunEnd:
        """Tells how a run ended from faulthandler's dump, where the recorder could not say."""
        if not (trace.folder / "stack").exists():
            raise InputError(f"{self.python}: the recorder did not start. {self._last_line}")
        stack = read_text(trace.folder / "stack")
        origins = FileOrigins(self.libraries, _TRACKER_FOLDERS, self.project.start, self.project.root)
        frames = re.findall(r'File "(.+)", line (\d+)', stack.rpartition("most recent call first")[2])
        # The other Python's standard library is not where ours is.
        at = origins.first_user_line((name, int(line)) for name, line in frames if "/lib/python3" not in name)
        if at == NOWHERE and trace.events:
            at = trace.events[-1].at
        if status is None or stack.startswith("Timeout"):
            return RunEnd("time", at)
        if status == 0:
            return RunEnd("done")
        cause = stack.partition("\n")[0] or self._last_line
        return RunEnd("error", at, f"The process ended with status {status}. {cause}".strip())


def _wait(process: subprocess.Popen[bytes], deadline: float) -> int | None:
    """Children are noted as the process runs, since one may leave the group, and is no one's once it ends."""
    children: set[psutil.Process] = set()
    try:
        while time.monotonic() < deadline:
            with suppress(psutil.Error):
                children.update(psutil.Process(process.pid).children(recursive=True))
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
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
