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
    where = f"{path.parent.name}/{path.name}".lower()
    # Only a folder such as `requirements/` says what its files are.
    where = (
        where
        if path.parent.name.lower() in ("requirements", "constraints", "envs", "conda")
        else f"/{path.name.lower()}"
    )
    reader = next((reader for pattern, reader in _PATTERNS if pattern.search(where)), None)
    if reader is None and named:
        reader = conda.read if path.suffix in (".yml", ".yaml") else requirements.read
    found: list[Pin | InputError] = []
    try:
        found.extend(reader(path) if reader else ())
    except InputError as error:
        found.append(error)
    return [pin for pin in found if isinstance(pin, Pin)], [
        str(e) for e in found if isinstance(e, InputError)
    ]
