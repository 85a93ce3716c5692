"""Starts one recorded run, and ends all that it starts."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import psutil

from tracker.errors import InputError
from tracker.runtime.isolation.project_copy import STARTUP, InPlace, Isolation, ProjectCopy
from tracker.runtime.recorder.places import NOWHERE, Owners
from tracker.runtime.scripts import traces
from tracker.runtime.scripts.traces import End, Trace
from tracker.util import limits
from tracker.util.children import child_environment
from tracker.util.text import printable, read_text

_RECORDER = Path(__file__).parent.parent / "recorder" / "__main__.py"
_FRAMEWORKS = {"torch": str(Path(__file__).parents[2] / "frameworks" / "torch" / "recording")}
_OURS = [*_FRAMEWORKS.values(), str(STARTUP)]
# The recorder ends itself. This is for a script that has turned that off.
_GRACE, _POLL = 10, 0.2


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


@dataclass
class Runner:
    python: str
    libraries: list[str]
    script: Script
    project: ProjectCopy | InPlace

    def run(self, folder: Path, seconds: float, leader: Trace | None = None, **asked: Any) -> Trace:
        """`leader` is the old version's run. `asked` may hold `trials` and `captures`."""
        folder.mkdir()
        script, project = self.script, self.project
        plan = {
            "command": [project.inside(word) for word in script.command],
            "steps": script.steps,
            "seconds": seconds,
            "seed": script.seed,
            "folder": str(folder),
            "project": str(project.root),
            "libraries": self._libraries(),
            "frameworks": _FRAMEWORKS,
            "ours": _OURS,
            "events": limits.RECORDS,
            "leader": leader and str(leader.folder),
            "trials": {},
            "captures": {},
        }
        (folder / "plan").write_text(json.dumps(plan | asked), "utf-8")
        with project.fresh({"PYTHONHASHSEED": str(script.seed)} | child_environment()) as variables:
            status, last_words = self._execute(folder / "plan", seconds, variables)
            trace = traces.read(folder)
            if not trace.has_end:
                trace.end = self._abrupt_end(trace, status, last_words)
        text = project.outside(trace.end.text)
        if text.startswith("SystemExit") and last_words:
            text += f" ({last_words})"
        trace.end = trace.end._replace(text=text, traceback=project.outside(trace.end.traceback))
        for warning in trace.warnings:
            warning["text"] = project.outside(warning["text"])
        return trace

    def _libraries(self) -> list[str]:
        return [*self.libraries, *map(self.project.inside, self.libraries)]

    def _execute(self, plan: Path, seconds: float, variables: dict[str, str]) -> tuple[int | None, str]:
        """Its exit status, or None if it had to be ended; and the last line that it printed."""
        path = os.pathsep.join([str(Path(self.python).parent), variables.get("PATH", "")])
        process = subprocess.Popen(
            [self.python, str(_RECORDER), str(plan)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self.project.start,
            env=variables | {"PATH": path, "PYTHONUNBUFFERED": "1"},
            start_new_session=True,
        )
        lines: deque[str] = deque([""], maxlen=1)
        reader = threading.Thread(target=self._relay, args=(process.stdout, lines), daemon=True)
        reader.start()
        status = _wait(process, time.monotonic() + seconds + _GRACE)
        reader.join(1)
        return status, lines[-1][-300:]

    def _relay(self, stream: IO[bytes], lines: deque[str]) -> None:
        with stream:
            while line := stream.readline(limits.MB):
                if text := printable(self.project.outside(line.decode(errors="replace"))).rstrip():
                    lines.append(text)
                    self.script.echo(text)

    def _abrupt_end(self, trace: Trace, status: int | None, last_words: str) -> End:
        if not (trace.folder / "stack").exists():
            raise InputError(f"{self.python}: the recorder did not start. {last_words}")
        stack = read_text(trace.folder / "stack")
        owners = Owners(self._libraries(), _OURS, self.project.start, self.project.root)
        frames = re.findall(r'File "(.+)", line (\d+)', stack.rpartition("most recent call first")[2])
        places = [owners.place(name, int(line)) for name, line in frames if "/lib/python3" not in name]
        places += [event.at for event in trace.events[-1:]]
        at = next((place for place in places if place != NOWHERE), NOWHERE)
        if status is None or stack.startswith("Timeout"):
            return End("time", at)
        if status == 0:
            return End("done")
        said = stack.partition("\n")[0] or last_words
        return End("error", at, f"The process ended with status {status}. {said}".strip())


def _wait(process: "subprocess.Popen[bytes]", deadline: float) -> int | None:
    """Children are noted as it runs, since one may leave the group, and is no one's once its parent ends."""
    children: set[psutil.Process] = set()
    try:
        while time.monotonic() < deadline:
            with suppress(psutil.Error):
                children.update(psutil.Process(process.pid).children(recursive=True))
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL)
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
