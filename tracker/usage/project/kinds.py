"""Tells code from other files, and an environment's folders from a project's."""

import os
import re
from collections import deque
from contextlib import suppress
from pathlib import Path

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


def is_code(file: Path) -> bool:
    if file.suffix in CODE:
        return True
    if has_no_type(file):
        with suppress(OSError), file.open("rb") as opened:
            return bool(_SCRIPT.search(opened.read(1000)))
    return False


def holds_code(folder: Path) -> bool | None:
    """None if it is too large to tell, as a data set is."""
    pending, left = deque([folder]), SEARCHED_ENTRIES
    seen = {os.path.realpath(folder)}
    while pending:
        try:
            with os.scandir(pending.popleft()) as entries:
                for entry in entries:
                    path, left = Path(entry.path), left - 1
                    if left < 0:
                        return None
                    if not os.path.isdir(path):  # noqa: PTH112 - it never raises.
                        if path.suffix in CODE + COMPILED or (path.is_file() and is_code(path)):
                            return True
                    elif entry.name not in NEVER and (real := os.path.realpath(path)) not in seen:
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
            others = (
                p for p in environment.iterdir() if p.name.lower() not in ("lib", "lib64", "bin", "scripts")
            )
            return _has(folder, "os.py") or not any(p.suffix in CODE or _is_source(p) for p in others)
        case ["lib" | "lib64", name]:
            return bool(_VERSIONED_LIBRARY.fullmatch(name))
        case ["include" | "Include" | "share" | "etc" | "conda-meta"]:
            return True
    return False


def _is_source(folder: Path) -> bool:
    return (
        folder.name not in ("include", "Include", "share", "etc")
        and folder.is_dir()
        and bool(holds_code(folder))
    )


def _has(folder: Path, *names: str) -> bool:
    return any(os.path.lexists(folder / name) for name in names)
