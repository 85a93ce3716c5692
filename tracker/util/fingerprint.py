"""Tells when our own code or data has changed, so that what it made is made again."""

import io
import os
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

from tracker.util.text import digest


@cache
def code_version(*places: ModuleType | Path) -> str:
    """A package stands for its Python files, and a folder for all of its files. None may be empty."""
    checksums: list[int] = []
    for place in places:
        files = sorted(_files(place))
        if not files:
            raise FileNotFoundError(f"{place} is missing or empty. Install the tracker again.")
        checksums += map(_checksum, files)
    return digest(*checksums)


def _checksum(name: str) -> int:
    with io.FileIO(name) as file:
        return zlib.crc32(file.readall())


def _files(place: ModuleType | Path) -> list[str]:
    """As strings: every command does this, and making 600 paths takes longer than reading them."""
    if isinstance(place, Path):
        return [name for name in _walk(place) if not name.endswith(".pyc")]
    file = Path(str(place.__file__))
    if file.stem == "__init__":
        return [name for name in _walk(file.parent) if name.endswith(".py")]
    return [str(file)]


def _walk(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        if "__pycache__" in folders:
            folders.remove("__pycache__")
        yield from (f"{parent}/{name}" for name in names)
