"""Runs the script as Python would, and says how it ended."""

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

from . import imports, notices, readers
from .calls import Calls
from .places import NOWHERE, OURS
from .tape import Tape

_LONGEST_TRACEBACK = 20_000


def run(plan: dict[str, Any], load: Callable[[str, str], ModuleType]) -> None:
    tape = Tape(plan)
    tape.readers += [readers.Arrays(tape), readers.Plain(tape)]
    # Its watchdog needs no turn from the interpreter, and so also ends a run that hangs in compiled code.
    stack = os.open(tape.folder / "stack", os.O_WRONLY | os.O_CREAT)
    faulthandler.enable(stack, all_threads=False)
    faulthandler.dump_traceback_later(plan["seconds"], file=stack, exit=True)

    def install(name: str, _: ModuleType) -> None:
        try:
            load(plan["frameworks"][name], f"_recorder_{name}").install(tape)
        except Exception as error:  # A version that it was not written for.
            tape.gap("values", f"{name}'s operations, since this version cannot be recorded ({error})")

    def in_a_child() -> None:
        tape.is_on = False
        sys.settrace(None)

    random.seed(plan["seed"])
    tape.hooks.update({name: partial(install, name) for name in plan["frameworks"]})
    tape.hooks["numpy.random"] = lambda module: module.seed(plan["seed"])
    imports.watch(tape.owners, tape.hooks)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=in_a_child)
    notices.watch(tape)
    Calls(tape).start()
    ours = sys.gettrace()
    try:
        _execute(plan["command"])
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code not in (0, None):
            tape.write("end", why="error", **_failure(tape, error))
            raise
    finally:
        if sys.gettrace() is not ours:
            tape.gap("values", "what libraries returned, from where a debugger or a tracer took over")
        sys.settrace(None)
    tape.write("end", why="done")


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


def _failure(tape: Tape, error: BaseException) -> dict[str, Any]:
    if isinstance(error, SystemExit) and error.__context__:
        error = error.__context__
    told = traceback.TracebackException.from_exception(error)
    told.stack[:] = [one for one in told.stack if tape.owners[one.filename] != OURS and "runpy" not in one[0]]
    places = [tape.owners.place(one.filename, one.lineno or 0) for one in told.stack]
    if isinstance(error, SyntaxError) and error.filename:
        places.append(tape.owners.place(error.filename, error.lineno or 0))
    return {
        "at": next((place for place in reversed(places) if place != NOWHERE), NOWHERE),
        "text": f"{type(error).__name__}: {error}".strip()[:2000],
        "traceback": "".join(told.format())[-_LONGEST_TRACEBACK:],
    }
