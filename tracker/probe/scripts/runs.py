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
from tracker.probe.recorder.places import NOWHERE, Owners
from tracker.probe.scripts import traces
from tracker.probe.scripts.traces import End, Trace
from tracker.util import limits
from tracker.util.text import printable, read_text

_RECORDER = Path(__file__).parent.parent / "recorder" / "__main__.py"
_FRAMEWORKS = {"torch": str(Path(__file__).parents[2] / "frameworks" / "torch" / "recording")}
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
    variables: dict[str, str] = field(default_factory=dict)


@dataclass
class Runner:
    python: str
    libraries: list[str]
    script: Script

    def run(self, folder: Path, seconds: float, leader: Trace | None = None, **asked: Any) -> Trace:
        """`leader` is the old version's run. `asked` may hold `trials` and `captures`."""
        folder.mkdir()
        script = self.script
        plan = {"command": script.command, "steps": script.steps, "seconds": seconds, "seed": script.seed}
        plan |= {"folder": str(folder), "libraries": self.libraries, "frameworks": _FRAMEWORKS}
        plan |= {
            "events": limits.RECORDS,
            "leader": leader and str(leader.folder),
            "trials": {},
            "captures": {},
        }
        (folder / "plan").write_text(json.dumps(plan | asked), "utf-8")
        status, last_words = self._execute(folder / "plan", seconds)
        trace = traces.read(folder)
        if not trace.has_end:
            trace.end = self._abrupt_end(trace, status, last_words)
        elif trace.end.text.startswith("SystemExit"):
            trace.end = trace.end._replace(text=f"{trace.end.text} ({last_words})".removesuffix(" ()"))
        return trace

    def _execute(self, plan: Path, seconds: float) -> tuple[int | None, str]:
        """Its exit status, or None if it had to be ended; and the last line that it printed."""
        variables = {"PYTHONHASHSEED": str(self.script.seed)} | os.environ | self.script.variables
        variables["PATH"] = os.pathsep.join([str(Path(self.python).parent), os.environ.get("PATH", "")])
        process = subprocess.Popen(
            [self.python, str(_RECORDER), str(plan)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=variables | {"PYTHONUNBUFFERED": "1"},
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
                if text := printable(line.decode(errors="replace")).rstrip():
                    lines.append(text)
                    self.script.echo(text)

    def _abrupt_end(self, trace: Trace, status: int | None, last_words: str) -> End:
        if not (trace.folder / "stack").exists():
            raise InputError(f"{self.python}: the recorder did not start. {last_words}")
        stack, owners = read_text(trace.folder / "stack"), Owners(self.libraries, [*_FRAMEWORKS.values()])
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
