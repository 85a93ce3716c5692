"""`.python-version`, as pyenv and uv write it."""

from collections.abc import Iterator

from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import interpreter


def read(file: PinFile) -> Iterator[Pin]:
    yield from interpreter(file.text, file.path, 1)


READER = PinReader(r"/\.python-version$", read)
