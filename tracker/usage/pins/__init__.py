"""Finds the versions that a project states, in every form that teams use."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from tracker.errors import InputError
from tracker.usage.pins import (
    conda,
    conda_locks,
    docker,
    inline,
    locks,
    manifests,
    pixi,
    requirements,
)
from tracker.usage.pins.pin import Pin

Reader = Callable[[Path], Iterable[Pin | InputError]]

# Only such a folder says what its files are.
FOLDERS = ("requirements", "constraints", "envs", "conda")
# Matched against a file's folder and name, in lower case.
_READERS: list[tuple[str, Reader]] = [
    (r"/(?:uv|poetry|pdm)\.lock$|/pylock(?:\.[\w-]+)?\.toml$|\.py\.lock$", locks.toml),
    (r"/pixi\.lock$|conda-lock(?:[.-][\w.-]+)?\.ya?ml$", conda_locks.structured),
    (r"/pixi\.toml$", pixi.read),
    (r"/pipfile\.lock$", locks.pipfile),
    (r"/pyproject\.toml$", pixi.pyproject),
    (r"/pipfile$", manifests.toml),
    (r"/setup\.cfg$", manifests.setup_cfg),
    (r"/setup\.py$", manifests.setup_py),
    (r"/\.python-version$", manifests.python_version),
    (r"(?:requirements|constraints|\breqs|freeze).*\.(?:txt|in|lock|pip)$", requirements.read),
    (r"(?:conda|explicit|spec-file|spec-list|package-list)[^/]{0,80}\.(?:lock|txt)$", conda_locks.listed),
    (r"(?:env|conda).*\.ya?ml$", conda.read),
    (r"[/.](?:docker|container)file(?:[._-](?!dockerignore|md$)[\w.-]+)?$", docker.read),
]
_PATTERNS = [(re.compile(pattern), reader) for pattern, reader in _READERS]


def read(path: Path, named: bool = False) -> tuple[list[Pin], list[str]]:
    """A file's pins, and what could not be read. A file that the user `named` is read in any case."""
    reader = _reader(path, named)
    return _collect(reader, path) if reader else ([], [])


def within(code: Path) -> tuple[list[Pin], list[str]]:
    """The same for a script or a notebook, whose pins are about itself alone."""
    return _collect(inline.read, code)


def accepts(path: Path) -> bool:
    return _reader(path, named=False) is not None


def _collect(reader: Reader, path: Path) -> tuple[list[Pin], list[str]]:
    found: list[Pin | InputError] = []
    try:
        found.extend(reader(path))
    except InputError as error:
        found.append(error)
    pins = [pin for pin in found if isinstance(pin, Pin)]
    problems = [str(error) for error in found if isinstance(error, InputError)]
    return pins, problems


def _reader(path: Path, named: bool) -> Reader | None:
    folder = path.parent.name.lower()
    if folder not in FOLDERS:
        folder = ""
    where = f"{folder}/{path.name.lower()}"
    for pattern, reader in _PATTERNS:
        if pattern.search(where):
            return reader
    if not named:
        return None
    return conda.read if path.suffix in (".yml", ".yaml") else requirements.read
