"""Temporary folders that go even if their process is killed: the next one removes them."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


@contextmanager
def scratch_folder(parent: Path | None = None, prefix: str = "ml-release-tracker-") -> Iterator[Path]:
    """Yields a folder that only this user can read. A lock beside it shows that it is in use."""
    parent = (parent or Path(tempfile.gettempdir())).resolve()
    parent.mkdir(parents=True, exist_ok=True)
    for leftover in parent.glob(prefix + "?" * 8):
        _remove_if_unused(leftover)
    folder = parent / (prefix + secrets.token_hex(4))
    try:
        with FileLock(f"{folder}.lock"):
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        _remove_if_unused(folder)


def _remove_if_unused(folder: Path) -> None:
    # The lock's Timeout is an OSError, as is whatever another user's folder raises.
    with suppress(OSError):
        with FileLock(f"{folder}.lock", timeout=0):
            remove_tree(folder)
        Path(f"{folder}.lock").unlink()


def remove_tree(folder: Path) -> None:
    """Removes a folder, with what is read-only in it. It follows no link."""
    if folder.is_symlink():
        return
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        return
    for parent, folders, files in os.walk(folder):
        # Only Windows minds a read-only file. Elsewhere it may be a hard link to one of the user's.
        names = folders + files if os.name == "nt" else folders
        for name in names:
            if not Path(parent, name).is_symlink():
                Path(parent, name).chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
