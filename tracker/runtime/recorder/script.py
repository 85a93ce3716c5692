"""Runs the script as Python would, and records how it ended."""

from __future__ import annotations

import faulthandler
import os
import random
import runpy
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from . import imports, side_effects
from .calls import CallRecorder
from .origins import TRACKER
from .readers import ArrayReader, NumberReader
from .writer import TraceWriter

_LONGEST_TRACEBACK = 20_000


def run(plan: dict[str, Any], load: Callable[[str, str], ModuleType]) -> None:
    writer = TraceWriter(plan)
    writer.readers += [ArrayReader(writer), NumberReader(writer)]
    # faulthandler needs no turn from the interpreter, and so also ends a run that hangs in compiled code.
    stack_file = os.open(writer.folder / "stack", os.O_WRONLY | os.O_CREAT)
    faulthandler.enable(stack_file, all_threads=False)
    faulthandler.dump_traceback_later(plan["seconds"], file=stack_file, exit=True)

    def install_framework(name: str, _: ModuleType) -> None:
        try:
            load(plan["frameworks"][name], f"_recorder_{name}").install(writer)
        except Exception as error:  # A version that its recorder was not written for.
            writer.gap("values", f"{name}'s operations, since this version cannot be recorded ({error})")

    def stop_in_child() -> None:
        writer.is_on = False
        sys.settrace(None)

    random.seed(plan["seed"])
    for name in plan["frameworks"]:
        writer.import_hooks[name] = partial(install_framework, name)
    writer.import_hooks["numpy.random"] = lambda module: module.seed(plan["seed"])
    imports.watch(writer.origins, writer.import_hooks)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=stop_in_child)
    side_effects.watch(writer)
    CallRecorder(writer).start()
    tracer = sys.gettrace()
    try:
        _execute(plan["command"])
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code not in (0, None):
            _record_failure(writer, error)
            raise
    finally:
        if sys.gettrace() is not tracer:
            writer.gap("values", "what libraries returned, from where a debugger or a tracer took over")
        sys.settrace(None)
    writer.write("end", reason="done")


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


def _record_failure(writer: TraceWriter, error: BaseException) -> None:
    if isinstance(error, SystemExit) and error.__context__:
        error = error.__context__
    report = traceback.TracebackException.from_exception(error)
    frames, lines = [], []
    for frame in report.stack:
        if writer.origins[frame.filename] != TRACKER and "runpy" not in frame.filename:
            frames.append(frame)
            lines.append((frame.filename, frame.lineno or 0))
    report.stack[:] = frames
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno or 0))
    writer.write(
        "end",
        reason="error",
        at=writer.origins.first_user_line(reversed(lines)),
        text=f"{type(error).__name__}: {error}".strip()[:2000],
        traceback="".join(report.format())[-_LONGEST_TRACEBACK:],
    )
