"""The command line: arguments and terminal output.

Commands import what they need, so that each starts quickly.
"""

import gc
import io
import os
import sys

from tracker.cli import (
    action,
    analyst,
    changes,
    check,
    compare,
    evidence,
    init,
    job,
    notes,
    plan,
    projects,
    status,
)
from tracker.cli.common import app, warn
from tracker.errors import TrackerError

__all__ = [
    "action",
    "analyst",
    "app",
    "changes",
    "check",
    "compare",
    "evidence",
    "init",
    "job",
    "main",
    "notes",
    "plan",
    "projects",
    "status",
]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    # Looking for plugins, and building commands that were not asked for, is most of a quick command's time.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    for command in app.registered_commands:
        if command.callback and command.callback.__name__ in sys.argv[1:2]:
            app.registered_commands = [command]
            break
    gc.set_threshold(50_000)
    try:
        app(prog_name="tracker")
    except TrackerError as error:
        warn(str(error), "Error")
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        # Python's own status for a crash is 1, which here would mean that `check` found a risk.
        if os.environ.get("TRACKER_DEBUG"):
            raise
        warn(
            f"{type(error).__name__}: {error}. This is a bug in the tracker; TRACKER_DEBUG=1 shows where.",
            "Error",
        )
        sys.exit(2)
    finally:
        gc.freeze()  # So that the interpreter does not search all objects for cycles as it exits.
