"""From files to their references. To read another kind of file, write a module and add it to `READERS`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tracker.check.readers import notebook
from tracker.check.readers.base import Reader, Scanned
from tracker.check.readers.python import file, source
from tracker.check.readers.python.context import Interest
from tracker.errors import InputError
from tracker.util import parallel, stack
from tracker.util.text import read_bytes

# The first that accepts a file reads it.
READERS = [Reader(notebook.accepts, notebook.read), Reader(file.accepts, file.read)]


def scan(paths: Sequence[Path], interest: Interest, only_importers: bool = False) -> list[Scanned]:
    """`only_importers` passes over files that never mention a package of interest, without parsing them."""
    size = sum(path.stat().st_size for path in paths if path.is_file())
    return parallel.map_all(partial(scan_file, interest=interest, only_importers=only_importers), paths, size)


def content(path: Path, interest: Interest) -> bytes:
    return interest.drafts.get(path) or read_bytes(path)


def source_of(path: Path, data: bytes) -> source.Source:
    """Any code file as Python. It raises where `scan_file` would name the whole file as a problem."""
    return notebook.source_of(data) if notebook.accepts(path) else source.python(data)


def scan_file(path: Path, interest: Interest, only_importers: bool = False) -> Scanned:
    try:
        data = content(path, interest)
        if only_importers and not any(
            name.encode() in data for name in (*interest.modules, *interest.spellings)
        ):
            return Scanned(path)
        # A script is known by its first lines, and may have any name.
        read = next((reader.read for reader in READERS if reader.accepts(path)), file.read)
        return stack.with_room(partial(read, path, data, interest))
    except InputError as error:
        return Scanned(path, problems=[str(error).removeprefix(f"{path}: ")])
    except Exception as error:  # Even a fault of our own costs only this file, and the report names it.
        return Scanned(path, problems=[source.describe(error)])
