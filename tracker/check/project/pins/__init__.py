"""Finds the versions that a project states, in every form that teams use."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from tracker.check.project.pins import conda, docker, locks, manifests, requirements
from tracker.check.project.pins.pin import Pin
from tracker.errors import InputError

Reader = Callable[[Path], Iterable[Pin | InputError]]

# Matched against a file's folder and name, in lower case.
_READERS: list[tuple[str, Reader]] = [
    (r"/(?:uv|poetry|pdm)\.lock$|/pylock(?:\.[\w-]+)?\.toml$", locks.toml),
    (r"/pipfile\.lock$", locks.pipfile),
    (r"/pyproject\.toml$|/pipfile$", manifests.toml),
    (r"/setup\.cfg$", manifests.setup_cfg),
    (r"/setup\.py$", manifests.setup_py),
    (r"/\.python-version$", manifests.python_version),
    (r"(?:requirements|constraints|\breqs|freeze).*\.(?:txt|in|lock|pip)$", requirements.read),
    (r"(?:env|conda).*\.ya?ml$", conda.read),
    (r"[/.](?:docker|container)file(?:[._-](?!dockerignore|md$)[\w.-]+)?$", docker.read),
]
_PATTERNS = [(re.compile(pattern), reader) for pattern, reader in _READERS]


def read(path: Path, named: bool = False) -> tuple[list[Pin], list[str]]:
    """A file's pins, and what could not be read. A file that the user `named` is read in any case."""
    reader = _reader(path, named)
    if reader is None:
        return [], []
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
    # Only a folder such as `requirements/` says what its files are.
    if folder not in ("requirements", "constraints", "envs", "conda"):
        folder = ""
    where = f"{folder}/{path.name.lower()}"
    for pattern, reader in _PATTERNS:
        if pattern.search(where):
            return reader
    if not named:
        return None
    return conda.read if path.suffix in (".yml", ".yaml") else requirements.read
