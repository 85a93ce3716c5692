"""Pipenv's `Pipfile`."""

from collections.abc import Iterator

from tracker.usage.pins import tables
from tracker.usage.pins.pin import PYTHON, Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import dig, specifier


def read(file: PinFile) -> Iterator[Pin]:
    data = file.toml()
    for python in dig(data, "requires.python_version"):
        yield Pin(PYTHON, specifier(f"=={python}.*"), file.path, file.line_of("python_version"))
    yield from tables.read(file, data, "packages", "dev-packages")


READER = PinReader(r"/pipfile$", read)
