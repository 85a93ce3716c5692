"""Shows what long work is doing: as a bar on a terminal, and as a line now and then in a log."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import typer

from tracker.addresses import hide_secrets
from tracker.util import parallel, progress
from tracker.util.text import printable

# In seconds: when the first sign comes, and the time between two.
_BAR_AFTER, _BAR_EVERY = 1.0, 0.1
_LINE_AFTER, _LINE_EVERY = 2.0, 10.0


@contextmanager
def shown(in_logs: bool = True) -> Iterator[None]:
    """A thread does it, so that there is a sign of life also while the work waits for something."""
    is_off = os.environ.get("TRACKER_PROGRESS", "").lower() in ("0", "false", "no", "off")
    if is_off or not (in_logs or sys.stderr.isatty()):
        yield
        return
    finished = threading.Event()
    show = _draw_bar if sys.stderr.isatty() else _write_lines
    thread = threading.Thread(target=show, args=(finished,), name=parallel.FORK_SAFE_THREAD, daemon=True)
    progress.report("Starting")
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def is_output_discarded() -> bool:
    try:
        return os.path.samestat(os.fstat(sys.stdout.fileno()), Path(os.devnull).stat())
    except OSError:
        return False


def _status(started: float) -> str:
    parts = []
    for doing, done, total in progress.current():
        parts.append(f"{doing} ({done:,} of {total:,} done)" if total > 1 else doing)
    elapsed = timedelta(seconds=round(time.monotonic() - started))
    return printable(hide_secrets(f"[{elapsed}] {': '.join(parts)}"))


def _write_lines(finished: threading.Event) -> None:
    started, pause = time.monotonic(), _LINE_AFTER
    while not finished.wait(pause):
        with parallel.FORKING:
            typer.echo(_status(started), err=True)
        pause = _LINE_EVERY


def _draw_bar(finished: threading.Event) -> None:
    started = time.monotonic()
    if finished.wait(_BAR_AFTER):
        return
    with parallel.FORKING:
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Column, Table
        from rich.text import Text

        live = Live(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
        live.start()
    while not finished.wait(_BAR_EVERY):
        with parallel.FORKING:
            counted = [activity for activity in progress.current() if activity.total > 1]
            bar = ProgressBar(total=None, width=20)
            if counted:
                bar.update(counted[0].done, counted[0].total)
            row = Table.grid(Column(width=20), Column(no_wrap=True, ratio=1), padding=(0, 1), expand=True)
            row.add_row(bar, Text(_status(started)))
            live.update(row, refresh=True)
    live.stop()
