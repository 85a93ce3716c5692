"""Describes an exception: the user's line that it came from, its message and its traceback."""

from __future__ import annotations

import traceback
from typing import Any

from .origins import NOWHERE, TRACKER, FileOrigins

_LONGEST_TRACEBACK, _LONGEST_CHAIN = 20_000, 10


def describe(error: BaseException, origins: FileOrigins) -> dict[str, Any]:
    """An exit, or a test runner's own exception, may only wrap the one that tells."""
    for _ in range(_LONGEST_CHAIN):
        cause = error.__cause__ or error.__context__
        if cause is None or (not isinstance(error, SystemExit) and _user_line(error, origins) != NOWHERE):
            break
        error = cause
    report = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in report.stack if origins[frame.filename] != TRACKER]
    report.stack[:] = [frame for frame in frames if "runpy" not in frame.filename]
    return {
        "at": _user_line(error, origins),
        "text": f"{type(error).__name__}: {report}".strip()[:2000],
        "traceback": "".join(report.format())[-_LONGEST_TRACEBACK:],
    }


def _user_line(error: BaseException, origins: FileOrigins) -> tuple[str, int]:
    lines = [(frame.f_code.co_filename, line or 0) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno or 0))
    return origins.first_user_line(reversed(lines))
