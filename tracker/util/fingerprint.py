"""Tells when our own code or data has changed, so that what it made is made again."""

import inspect
import zlib
from functools import cache
from pathlib import Path
from types import ModuleType

from tracker.util.text import digest


@cache
def code_version(*places: ModuleType | Path) -> str:
    """A package stands for its Python files, and a folder for all of its files. None may be empty."""
    checksums = []
    for place in places:
        files = sorted(_files(place))
        if not files:
            raise FileNotFoundError(f"{place} is missing or empty. Install the tracker again.")
        checksums += [zlib.crc32(file.read_bytes()) for file in files]
    return digest(*checksums)


def _files(place: ModuleType | Path) -> list[Path]:
    if isinstance(place, Path):
        return [file for file in place.rglob("*") if file.suffix != ".pyc" and file.is_file()]
    file = Path(inspect.getfile(place))
    if file.stem == "__init__":
        return list(file.parent.rglob("*.py"))
    return [file]
