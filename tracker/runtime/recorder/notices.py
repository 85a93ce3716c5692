"""What happens beside the numbers: deprecation warnings, other processes and other threads."""

from __future__ import annotations

import logging
import multiprocessing.process
import re
import sys
import threading
import warnings
from types import FrameType
from typing import Any

from .places import LIBRARY, OURS, USER
from .tape import Tape

_CATEGORIES = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
_DEPRECATES = re.compile(r"(?i)deprecat|will be removed")
_STARTS = ("subprocess.Popen", "os.fork", "os.forkpty", "os.system", "os.exec", "os.spawn", "os.posix_spawn")


def watch(tape: Tape) -> None:
    _warnings(tape)
    _log(tape)
    _processes(tape)
    _threads(tape)


def _deprecation(tape: Tape, text: str, blamed: str) -> None:
    """It is the user's if it says so, or if the library that the user called gives it of its own accord."""
    frames = list(tape.owners.below_the_user(sys._getframe()))
    inside = [frame for frame in frames if tape.owners[frame.f_code.co_filename] == LIBRARY]
    packages = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame in inside}
    importing = any(frame.f_code.co_name == "<module>" for frame in inside)
    is_direct = len(packages) == 1 and not importing and inside[0].f_code.co_filename == blamed
    # A module that blames its importer finds us in that place.
    is_direct |= len(inside) == 1 and tape.owners[blamed] == OURS
    if is_direct or tape.owners[blamed] == USER:
        at, operation = tape.owners.of(frames[-1]), "".join(tape.calls[-1:])
        tape.once("warning", at=at, operation=operation, text=" ".join(text.split())[:1000])


def _warnings(tape: Tape) -> None:
    show, add = warnings.showwarning, warnings.filterwarnings

    def listen() -> None:
        for category in _CATEGORIES:
            add("default", category=category)

    def shown(message: Any, category: type[Warning], filename: str, *more: Any) -> None:
        if issubclass(category, _CATEGORIES) or _DEPRECATES.search(str(message)):
            _deprecation(tape, f"{category.__name__}: {message}", filename)
        show(message, category, filename, *more)

    def still_listening(original: Any) -> Any:
        def set_filter(action: str, *more: Any, **named: Any) -> None:
            original(action, *more, **named)
            if action == "ignore" and tape.owners[sys._getframe(1).f_code.co_filename] == USER:
                listen()

        return set_filter

    if not sys.warnoptions:
        listen()
    vars(warnings).update(
        showwarning=shown,
        filterwarnings=still_listening(add),
        simplefilter=still_listening(warnings.simplefilter),
    )


def _log(tape: Tape) -> None:
    make = logging.getLogRecordFactory()

    def made(*given: Any, **named: Any) -> logging.LogRecord:
        record = make(*given, **named)
        is_warning = record.levelno == logging.WARNING and isinstance(record.msg, str)
        if is_warning and _DEPRECATES.search(record.msg) and tape.owners[record.pathname] == LIBRARY:
            _deprecation(tape, record.msg, record.pathname)
        return record

    logging.setLogRecordFactory(made)


def _processes(tape: Tape) -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _STARTS:
            return
        # Libraries ask small programs about the machine, and those compute nothing.
        owners = (tape.owners[f.f_code.co_filename] for f in tape.owners.below_the_user(sys._getframe()))
        if "fork" in event or LIBRARY not in owners or re.search(r"python|\.py\b", str(arguments[:2])):
            tape.gap("processes", "other processes")

    sys.addaudithook(audit)
    tape.cannot_see(multiprocessing.process.BaseProcess.start, "processes", "other processes")


def _threads(tape: Tape) -> None:
    def on_call(frame: FrameType, event: str, _: Any) -> None:
        if tape.owners[frame.f_code.co_filename] == USER:
            sys.settrace(None)
            tape.gap("threads", "other threads")

    threading.settrace(on_call)
