"""Tells code from other files, and an environment's folders from a project's."""

import os
import re
from collections import deque
from contextlib import suppress
from pathlib import Path

from tracker.errors import InputError
from tracker.util.text import read_text

SEARCHED_ENTRIES = 100_000  # Behind a link, before we give up looking for code.
CODE = (".py", ".pyw", ".ipynb")
COMPILED = (
    ".c",
    ".cc",
    ".cpp",
    ".cxx",
    ".cu",
    ".cuh",
    ".h",
    ".hh",
    ".hpp",
    ".hxx",
    ".hip",
    ".mm",
    ".pyx",
    ".pxd",
)
NEVER = {".git", ".hg", ".ipynb_checkpoints", ".nox", ".tox", "__pycache__", "node_modules", "site-packages"}

_SCRIPT = re.compile(
    rb"\A(?:\xef\xbb\xbf)?#!.*(?:python|pypy|\b(?:uv|pipx|hatch|pdm)\b.* run\b(?!.*sh\b))|^# /// script\s*$",
    re.M,
)
_VERSIONED_LIBRARY = re.compile(r"(?:python|pypy)\d[\d.]*t?")
_PROGRAMS = ("activate", "python", "python3", "python.exe")


def has_no_type(path: Path) -> bool:
    """The `.2` of `train-1.2` says nothing about what it is."""
    return not path.suffix[1:2].isalpha()


def opening(file: Path) -> bytes:
    """Returns the first bytes of a file whose name has no type, and nothing for any other."""
    if has_no_type(file):
        with suppress(OSError), file.open("rb") as opened:
            return opened.read(1000)
    return b""


def text_of(file: Path) -> str:
    """Returns "" for a file that cannot be read. The reader of its code or pins names such a file."""
    try:
        return read_text(file)
    except InputError:
        return ""


def is_code(file: Path) -> bool:
    return file.suffix in CODE or bool(_SCRIPT.search(opening(file)))


def holds_code(folder: Path) -> bool | None:
    """Returns None if the folder is too large to tell, as a data set is."""
    pending = deque([folder])
    seen = {os.path.realpath(folder)}
    count = 0
    while pending:
        try:
            with os.scandir(pending.popleft()) as entries:
                for path in map(Path, entries):
                    count += 1
                    if count > SEARCHED_ENTRIES:
                        return None
                    if not os.path.isdir(path):  # noqa: PTH112 - it never raises.
                        if path.suffix in CODE + COMPILED or (path.is_file() and is_code(path)):
                            return True
                    elif path.name not in NEVER and (real := os.path.realpath(path)) not in seen:
                        seen.add(real)
                        pending.append(path)
        except OSError:
            return True  # The walk will name it.
    return False


def is_environment(folder: Path) -> bool:
    return _has(folder, "pyvenv.cfg", "conda-meta")


def is_only_an_environment(folder: Path) -> bool:
    """Others may have been made in a source folder, by `python -m venv .`."""
    if _has(folder, "conda-meta") and _has(folder, "bin/python", "python.exe", "condabin"):
        return True
    return folder.name in (".venv", "venv") and is_environment(folder)


def is_installed(folder: Path, environment: Path) -> bool:
    """Whether an installer made this folder, somewhere in an environment."""
    match folder.relative_to(environment).parts:
        case ["bin" | "Scripts"]:
            return _has(folder, *_PROGRAMS)
        case ["lib" | "lib64" | "Lib"]:
            # A project's own `lib` can lie in the same place, but then it has other code beside it.
            return _has(folder, "os.py") or not any(map(_is_project_code, environment.iterdir()))
        case ["lib" | "lib64", name]:
            return bool(_VERSIONED_LIBRARY.fullmatch(name))
        case ["include" | "Include" | "share" | "etc" | "conda-meta"]:
            return True
    return False


def _is_project_code(path: Path) -> bool:
    if path.name.lower() in ("lib", "lib64", "bin", "scripts", "include", "share", "etc"):
        return False
    return path.suffix in CODE or (path.is_dir() and bool(holds_code(path)))


def _has(folder: Path, *names: str) -> bool:
    return any(os.path.lexists(folder / name) for name in names)
