"""Records what happens beside the numbers: deprecation warnings, other processes and other threads."""

from __future__ import annotations

import logging
import multiprocessing.process
import re
import sys
import threading
import warnings
from types import FrameType
from typing import Any

from .origins import LIBRARY, TRACKER, USER
from .writer import TraceWriter

_CATEGORIES = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
_DEPRECATES = re.compile(r"(?i)deprecat|will be removed")
_STARTS = ("subprocess.Popen", "os.fork", "os.forkpty", "os.system", "os.exec", "os.spawn", "os.posix_spawn")
_EVENTS = frozenset((*_STARTS, "socket.connect"))


def watch(writer: TraceWriter) -> None:
    _watch_warnings(writer)
    _watch_logging(writer)
    _watch_processes(writer)
    _watch_threads(writer)


def _record_deprecation(writer: TraceWriter, text: str, blamed_file: str) -> None:
    """A warning counts if it blames the user's file, or comes from the library that the user called."""
    frames = writer.origins.library_frames(sys._getframe())
    packages = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame in frames}
    is_importing = any(frame.f_code.co_name == "<module>" for frame in frames)
    is_direct = len(packages) == 1 and not is_importing and frames[0].f_code.co_filename == blamed_file
    # A module that blames its importer finds our import hook in that place.
    blames_importer = len(frames) == 1 and writer.origins[blamed_file] == TRACKER
    if (is_direct or blames_importer or writer.origins[blamed_file] == USER) and not writer.is_looking:
        write_warning(writer, text, writer.user_line(), writer.current_call())


def write_warning(writer: TraceWriter, text: str, at: tuple[str, int], operation: str) -> None:
    writer.write_once("warning", at=at, operation=operation, text=" ".join(text.split())[:1000])


def is_deprecation(category: type[Warning], message: object) -> bool:
    return issubclass(category, _CATEGORIES) or bool(_DEPRECATES.search(str(message)))


def _watch_warnings(writer: TraceWriter) -> None:
    show_warning, add_filter = warnings.showwarning, warnings.filterwarnings

    def enable() -> None:
        for category in _CATEGORIES:
            add_filter("default", category=category)

    def record_and_show(message: Any, category: type[Warning], filename: str, *args: Any) -> None:
        if is_deprecation(category, message):
            _record_deprecation(writer, f"{category.__name__}: {message}", filename)
        show_warning(message, category, filename, *args)

    def keeping_enabled(original: Any) -> Any:
        def set_filter(action: str, *args: Any, **kwargs: Any) -> None:
            original(action, *args, **kwargs)
            if action == "ignore" and writer.origins.of(sys._getframe(1)) == USER:
                enable()

        return set_filter

    # pytest shows them all. A filter of ours would undo a project's `filterwarnings = error`.
    if writer.plan["is_suite"]:
        return
    if not sys.warnoptions:
        enable()
    vars(warnings).update(
        showwarning=record_and_show,
        filterwarnings=keeping_enabled(add_filter),
        simplefilter=keeping_enabled(warnings.simplefilter),
    )


def _watch_logging(writer: TraceWriter) -> None:
    original = logging.getLogRecordFactory()

    def make_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = original(*args, **kwargs)
        is_warning = record.levelno == logging.WARNING and isinstance(record.msg, str)
        if is_warning and _DEPRECATES.search(record.msg) and writer.origins[record.pathname] == LIBRARY:
            _record_deprecation(writer, record.msg, record.pathname)
        return record

    logging.setLogRecordFactory(make_record)


def _watch_processes(writer: TraceWriter) -> None:
    """A run is `unseen` where its results may go to a server or another program."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not writer.is_on:
            return
        if event == "socket.connect" and isinstance(arguments[1], tuple):
            writer.write_once("unseen", test=writer.scope.name)
            writer.gap("values", "what is sent over the network")
        if event not in _STARTS:
            return
        # Libraries ask small programs about the machine, and those compute nothing.
        is_from_library = writer.origins.library_frames(sys._getframe())
        if "fork" in event or not is_from_library or re.search(r"python|\.py\b", str(arguments[:2])):
            writer.gap("processes", "other processes")
        if not is_from_library:
            writer.write_once("unseen", test=writer.scope.name)

    sys.addaudithook(audit)
    writer.mark_opaque(multiprocessing.process.BaseProcess.start, "processes", "other processes")


def _watch_threads(writer: TraceWriter) -> None:
    def on_call(frame: FrameType, event: str, _: Any) -> None:
        if writer.origins.of(frame) == USER and writer.is_on:
            sys.settrace(None)
            writer.gap("threads", "other threads")

    threading.settrace(on_call)
