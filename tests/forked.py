"""Runs a command in a process of its own, forked from one that has done the imports.

Importing is most of a short command's time. A test of how the command starts uses `conftest.tracker`.
"""

import functools
import multiprocessing.forkserver
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

# macOS cannot fork safely, and Windows cannot fork.
AVAILABLE = sys.platform == "linux"
_STREAMS = ("stdin", "stdout", "stderr")


@functools.cache
def _context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["preloaded", __name__])
    # The server does not take over our `sys.path` before it preloads.
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):
        multiprocessing.forkserver.ensure_running()
    return context


def tracker(*args, stdin=None):
    command = ["tracker", *map(str, args)]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in _STREAMS]
        for file, text in zip(files, (stdin or "", "", ""), strict=True):
            file.write_text(text, "utf-8")
        process = _context().Process(target=_main, args=(command, dict(os.environ), files))
        process.start()
        try:
            process.join(300)
            assert process.exitcode is not None, f"{command} did not end"
        finally:
            process.kill()
        printed = [file.read_text("utf-8") for file in files[1:]]
    return subprocess.CompletedProcess(command, process.exitcode, *printed)


def _main(command, variables, files):
    os.environ.clear()
    os.environ.update(variables)
    for number, file in enumerate(files):
        os.dup2(os.open(file, os.O_RDWR), number)
        setattr(sys, _STREAMS[number], os.fdopen(number, "w" if number else "r", encoding="utf-8"))
    sys.argv = command
    runpy.run_module("tracker", run_name="__main__")
