"""Does once the work that our libraries would repeat in the new data folder of every test."""

import functools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import sqlite_utils.db
from uv import find_uv_bin

from tracker.sources.uv import Uv
from tracker.store import schema


def install():
    _split_migrations_once()
    _query_the_interpreter_once()


def _split_migrations_once():
    """sqlite-utils splits a script a character at a time, which takes longer than many a test."""
    split = sqlite_utils.db._iter_complete_sql_statements
    cached = functools.cache(lambda script: tuple(split(script)))
    for script in schema.MIGRATIONS:
        cached(script)
    sqlite_utils.db._iter_complete_sql_statements = cached


def _query_the_interpreter_once():
    """With an empty cache, uv spends most of its time on starting Python. Nothing of an index is shared."""
    seed = tempfile.TemporaryDirectory()
    command = [find_uv_bin(), "python", "find", sys.executable, "--cache-dir", seed.name]
    subprocess.run(command, capture_output=True, check=True)
    run = Uv.run

    def run_with_seed(uv, *arguments):
        for folder in Path(seed.name).glob("interpreter-*"):
            target = uv.settings.cache_dir / "uv" / folder.name
            if uv.settings.cache_dir.parent.exists() and not target.exists():
                shutil.copytree(folder, target, dirs_exist_ok=True)
        return run(uv, *arguments)

    Uv.run = run_with_seed
