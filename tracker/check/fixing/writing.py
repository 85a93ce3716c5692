"""Edits as a patch, and on the disk."""

import difflib
import io
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tracker.errors import InputError
from tracker.util.text import read_bytes

# Each file's content, before and after.
Files = Mapping[Path, tuple[bytes, bytes]]


def patch(files: Files, root: Path) -> bytes:
    """For `git apply`: in the current folder if the project is in there, and else in the project."""
    root = Path(os.path.commonpath([root, *files]))  # Pins may lie above the project.
    start = Path.cwd() if root.is_relative_to(Path.cwd()) else root
    lines = []
    for path, (old, new) in sorted(files.items()):
        name = os.fsencode(path.relative_to(start).as_posix())
        if b" " in name:
            name += b"\t"
        before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
        for line in difflib.diff_bytes(difflib.unified_diff, before, after, b"a/" + name, b"b/" + name):
            lines.append(line)
            if not line.endswith(b"\n"):
                lines.append(b"\n\\ No newline at end of file\n")
    return b"".join(lines)


def write(files: Files) -> None:
    """Every file is staged beside its target first, so that a full disk changes none."""
    staged: dict[Path, Path] = {}
    try:
        for path, (old, new) in files.items():
            target = path.resolve()
            if read_bytes(target) != old:
                raise InputError(f"{path}: it changed during the check, so nothing was edited. Try again.")
            if not target.stat().st_mode & 0o222 or not os.access(target, os.W_OK):
                raise InputError(f"{path}: it is read-only, so nothing was edited. See --diff.")
            staged[target] = target.with_name(f".{target.name}.partial")
            _stage(target, staged[target], new)
        for path, partial in staged.items():
            partial.replace(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. The file is as it was.") from error
    finally:
        for partial in staged.values():
            with suppress(OSError):
                partial.unlink()


def _stage(target: Path, partial: Path, content: bytes) -> None:
    partial.unlink(missing_ok=True)
    with partial.open("xb") as file:
        shutil.copymode(target, partial)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    with suppress(AttributeError, PermissionError):
        os.chown(partial, target.stat().st_uid, target.stat().st_gid)
