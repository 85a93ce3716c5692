"""A worker in another Python. One that crashes or hangs is replaced."""

import json
import queue
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

from tracker.errors import InputError
from tracker.runtime.environments import find_interpreter
from tracker.util.children import child_environment
from tracker.util.text import printable

_WORKER = Path(__file__).with_name("worker.py")
_START_SECONDS = 300


class NoAnswer(Exception):
    """The worker crashed, hung or failed."""


class Worker:
    def __init__(self, python: str, adapter: Path, timeout: float) -> None:
        self.python = find_interpreter(python)
        self._adapter = adapter.absolute()
        self._timeout = timeout
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._process: subprocess.Popen[str] | None = None
        self._answers: queue.Queue[str] = queue.Queue()
        # What a new process is asked first, so that slow imports do not count against an operator.
        self._warm_up: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()

    def stop(self) -> None:
        """Ends the process. The next question starts another."""
        if self._process:
            self._process.kill()
            self._process.wait()
            assert self._process.stdin
            with suppress(OSError):
                self._process.stdin.close()
        self._process = None

    def setup(self, verb: str) -> Any:
        """Asks for something without which there is no probe."""
        try:
            answer = self._exchange(verb, [], _START_SECONDS)
        except NoAnswer as error:
            message = f"{self.python}: {error}."
            if "No module" in message:
                message += " Install it there; torch's catalogue also needs expecttest and numpy."
            raise InputError(message) from error
        self._warm_up.append(verb)
        return answer

    def ask(self, verb: str, arguments: list[Any]) -> Any:
        if self._process is None:
            for setup_verb in self._warm_up:
                self._exchange(setup_verb, [], _START_SECONDS)
        return self._exchange(verb, arguments, self._timeout)

    def _start(self) -> subprocess.Popen[str]:
        variables = {
            name: value for name, value in child_environment().items() if not name.endswith("_TOKEN")
        }
        try:
            process = subprocess.Popen(
                [self.python, _WORKER, self._adapter],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=self._folder.name,
                env=variables,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise InputError(f"{self.python}: {error.strerror}") from error
        self._answers = queue.Queue()
        threading.Thread(target=_relay, args=(process.stdout, self._answers), daemon=True).start()
        return process

    def _exchange(self, verb: str, arguments: list[Any], timeout: float) -> Any:
        if self._process is None:
            self._process = self._start()
        try:
            print(json.dumps([verb, arguments]), file=self._process.stdin, flush=True)
            answer = json.loads(self._answers.get(timeout=timeout))
        except queue.Empty as error:
            self.stop()
            raise NoAnswer(f"no answer in {timeout:g} s") from error
        except (OSError, ValueError) as error:
            self.stop()
            raise NoAnswer("the process crashed") from error
        if "failure" in answer:
            raise NoAnswer(printable(answer["failure"])[:200])
        return answer["result"]


def _relay(stream: IO[str], answers: queue.Queue[str]) -> None:
    with stream:
        for line in stream:
            if line.startswith('{"'):
                answers.put(line)
    answers.put("")
