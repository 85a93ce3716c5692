"""A worker in another Python. One that crashes or hangs is replaced."""

import json
import queue
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from tracker.errors import InputError
from tracker.util.children import child_environment
from tracker.util.text import printable

_WORKER = Path(__file__).with_name("worker.py")
_START_SECONDS = 300


class Lost(Exception):
    """The worker gave no answer."""


def interpreter(given: str) -> str:
    """Takes an interpreter, or an environment's folder."""
    inside = [Path(given) / name for name in ("bin/python", "Scripts/python.exe", "python.exe")]
    found = next((str(path) for path in inside if path.is_file()), None) or shutil.which(given)
    if found is None:
        raise InputError(
            f"{given}: there is no such Python. Give an environment's interpreter, or its folder."
        )
    return str(Path(found).absolute())


class Worker:
    def __init__(self, python: str, adapter: Path, timeout: float) -> None:
        self.python, self._adapter, self._timeout = interpreter(python), adapter.absolute(), timeout
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._process: subprocess.Popen[str] | None = None
        self._answers: queue.Queue[str] = queue.Queue()
        # What a new process is asked first, so that slow imports do not count against an operator.
        self._warm_up: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.restart()
        self._folder.cleanup()

    def restart(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            with suppress(OSError):
                assert self._process.stdin
                self._process.stdin.close()
        self._process = None

    def setup(self, verb: str) -> Any:
        """Asks for something without which there is no probe."""
        try:
            answer = self._exchange(verb, [], _START_SECONDS)
        except Lost as error:
            message = f"{self.python}: {error}."
            if "No module" in str(error):
                message += " Install it there; torch's catalogue also needs expecttest and numpy."
            raise InputError(message) from error
        self._warm_up.append(verb)
        return answer

    def ask(self, verb: str, argument: list[Any]) -> Any:
        if self._process is None:
            for first in self._warm_up:
                self._exchange(first, [], _START_SECONDS)
        return self._exchange(verb, argument, self._timeout)

    def _start(self) -> subprocess.Popen[str]:
        try:
            process = subprocess.Popen(
                [self.python, str(_WORKER), str(self._adapter)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=self._folder.name,
                env={
                    name: value for name, value in child_environment().items() if not name.endswith("_TOKEN")
                },
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise InputError(f"{self.python}: {error.strerror}") from error
        self._answers = queue.Queue()
        threading.Thread(target=_relay, args=(process.stdout, self._answers), daemon=True).start()
        return process

    def _exchange(self, verb: str, argument: list[Any], timeout: float) -> Any:
        process = self._process = self._process or self._start()
        assert process.stdin
        try:
            print(json.dumps([verb, argument]), file=process.stdin, flush=True)
            answer = json.loads(self._answers.get(timeout=timeout))
        except queue.Empty as error:
            self.restart()
            raise Lost(f"no answer in {timeout:g} s") from error
        except (OSError, ValueError) as error:
            self.restart()
            raise Lost("the process crashed") from error
        if "failure" in answer:
            raise Lost(printable(": ".join(answer["failure"]))[:200])
        return answer["result"]


def _relay(stream: IO[str], answers: "queue.Queue[str]") -> None:
    with stream:
        for line in stream:
            if line.startswith('{"'):
                answers.put(line)
    answers.put("")
