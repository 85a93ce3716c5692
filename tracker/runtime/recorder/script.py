"""Runs the script as Python would, and records how it ended."""

from __future__ import annotations

import atexit
import faulthandler
import os
import runpy
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from . import failures
from .outputs import FileRecorder
from .session import Session


def run(plan: dict[str, Any]) -> None:
    # faulthandler needs no turn from the interpreter, and so also ends a run that hangs in compiled code.
    stack_file = os.open(Path(plan["folder"], "stack"), os.O_WRONLY | os.O_CREAT)
    faulthandler.enable(stack_file, all_threads=False)
    faulthandler.dump_traceback_later(plan["seconds"], file=stack_file, exit=True)
    if plan["is_suite"]:
        _run_tests(plan["command"])
        return
    session = Session(plan)
    writer = session.writer
    # It runs last, after the script's threads and exit handlers.
    atexit.register(FileRecorder(writer).record)
    try:
        with session:
            _execute(plan["command"])
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code not in (0, None):
            writer.write("end", reason="error", **failures.describe(error, writer.origins))
            raise
    writer.write("end", reason="done")


def _run_tests(command: list[str]) -> None:
    """The plugin starts the recording, since xdist's workers have to do that too. They inherit the path."""
    sys.path.append(str(Path(__file__).with_name("plugin")))
    os.environ["TRACKER_RECORDER_PLAN"] = sys.argv[1]
    # A random order would give each run other state to start from.
    _execute([*command[:2], "-p", "tracker_recorder", "-p", "no:randomly", *command[2:]])


def _execute(command: list[str]) -> None:
    if command[0] == "-m":
        sys.argv = command[1:]
        sys.path.insert(0, str(Path.cwd()))
        runpy.run_module(command[1], run_name="__main__", alter_sys=True)
        return
    sys.argv = list(command)
    sys.path.insert(0, str(Path(command[0]).resolve().parent))
    # runpy would put the whole path into `sys.argv`.
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = str(Path(command[0]).absolute())
    exec(compile(Path(main.__file__).read_bytes(), main.__file__, "exec", dont_inherit=True), vars(main))
