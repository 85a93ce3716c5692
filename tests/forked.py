"""Runs a command in a process of its own, forked from one that has done the imports.

Importing is most of a short command's time. A test of how the command starts uses `conftest.tracker`.
"""

import errno
import functools
import multiprocessing.forkserver
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

# macOS cannot fork safely, and Windows cannot fork.
AVAILABLE = sys.platform == "linux"
_STREAMS = ("stdin", "stdout", "stderr")


@functools.cache
def _context():
    if not AVAILABLE:
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["preloaded", __name__])
    # The server does not take over our `sys.path` before it preloads.
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):
        multiprocessing.forkserver.ensure_running()
    return context


@contextmanager
def started(*args, stdin=None, prepare=None):
    """Yields the running process and its two files of output. The process calls `prepare` first."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in _STREAMS]
        for file, text in zip(files, (stdin or "", "", ""), strict=True):
            file.write_text(text, "utf-8")
        process = _context().Process(target=_main, args=(args, dict(os.environ), files, prepare))
        process.start()
        try:
            yield process, files[1:]
        finally:
            process.kill()
            process.join()


def tracker(*args, stdin=None, prepare=None):
    with started(*args, stdin=stdin, prepare=prepare) as (process, files):
        process.join(300)
        assert process.exitcode is not None, f"{args} did not end"
        printed = [file.read_text("utf-8") for file in files]
    return subprocess.CompletedProcess(args, process.exitcode, *printed)


def _main(args, variables, files, prepare):
    os.environ.clear()
    os.environ.update(variables)
    for number, file in enumerate(files):
        os.dup2(os.open(file, os.O_RDWR), number)
        setattr(sys, _STREAMS[number], os.fdopen(number, "w" if number else "r", encoding="utf-8"))
    sys.argv = ["tracker", *map(str, args)]
    if prepare:
        prepare()
    runpy.run_module("tracker", run_name="__main__")


def sabotage(function, how):
    """For `prepare`: the function, given by its dotted name, kills the process or finds the disk full."""

    def fail(*_, **__):
        if how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    owner, _, name = function.rpartition(".")
    setattr(pkgutil.resolve_name(owner), name, fail)
