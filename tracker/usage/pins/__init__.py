"""Finds the versions that a project states, in every form that teams use.

To read another kind of file, add a module here that has a `READER`, as `python_version.py` does.

`reader.py` says what its function is given. Discovery and `--base` follow from that. Add a test to
`tests/check/test_pins.py`, and the file's name to docs/reference/check.md.
"""

import pkgutil
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from tracker.errors import InputError
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import Load, PinFile, PinReader
from tracker.util.text import decode, read_bytes


@cache
def readers() -> list[PinReader]:
    """Returns the `READER` of each module of this package, the highest priority first."""
    found: list[PinReader] = []
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        if reader := vars(import_module(module.name)).get("READER"):
            found.append(reader)
    return sorted(found, key=lambda reader: -reader.priority)


@cache
def folders() -> set[str]:
    """Returns the names of the folders that hold pins for the folder around them."""
    return set().union(*(reader.folders for reader in readers()))


def accepts(path: Path) -> bool:
    return reader_for(path) is not None


def read(path: Path, load: Load = read_bytes, named: bool = False) -> tuple[list[Pin], list[str]]:
    """Returns a file's pins, and what could not be read. A file that the user `named` is read in any case."""
    reader = reader_for(path)
    if named and not reader:
        is_yaml = path.suffix in (".yml", ".yaml")
        reader = reader_for(Path("environment.yml" if is_yaml else "requirements.txt"))
    try:
        return _run(reader, path, load)
    except InputError as error:
        return [], [str(error)]


def read_inline(path: Path, load: Load = read_bytes) -> tuple[list[Pin], list[str]]:
    """Returns the same for a script or a notebook, whose pins are about itself alone."""
    with suppress(InputError):  # Reading its code reports that.
        return _run(reader_for(path, inline=True), path, load)
    return [], []


def reader_for(path: Path, inline: bool = False) -> PinReader | None:
    folder, name = path.parent.name.lower(), path.name.lower()
    for reader in readers():
        prefix = folder if folder in reader.folders else ""
        if reader.inline == inline and re.search(reader.files, f"{prefix}/{name}"):
            return reader
    return None


def _run(reader: PinReader | None, path: Path, load: Load) -> tuple[list[Pin], list[str]]:
    """Raises InputError only where the file cannot be loaded."""
    if not reader or (content := load(path)) is None:
        return [], []
    file = PinFile(path, decode(content), load)
    found = []
    try:
        for pin in reader.read(file):
            found.append(replace(pin, locked=pin.locked or reader.locked))
    except InputError as error:
        file.problems.append(str(error))
    return found, file.problems
