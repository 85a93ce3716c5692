"""Pipenv's `Pipfile.lock`."""

import json
from collections.abc import Iterator

from tracker.errors import InputError
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import entries
from tracker.usage.pins.toml_lock import locked


def read(file: PinFile) -> Iterator[Pin]:
    try:
        data = json.loads(file.text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.path}: not valid JSON: {error}") from error
    for category, packages in entries(data, ""):
        for name, entry in entries(packages, ""):
            if category != "_meta" and isinstance(entry, dict):
                yield from locked(file, name, entry, file.line_of(category, name))


READER = PinReader(r"/pipfile\.lock$", read, locked=True)
