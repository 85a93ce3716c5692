"""From Python files and notebooks to their references."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tracker.errors import InputError
from tracker.usage.readers import notebook
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python import file, source
from tracker.usage.readers.python.context import ScanFilter
from tracker.util import parallel, stack
from tracker.util.text import read_bytes


def scan(paths: Sequence[Path], scan_filter: ScanFilter, only_importers: bool = False) -> list[ScannedFile]:
    """`only_importers` passes over files that never mention a package of interest, without parsing them."""
    size = sum(path.stat().st_size for path in paths if path.is_file())
    return parallel.map_all(
        partial(scan_file, scan_filter=scan_filter, only_importers=only_importers), paths, size
    )


def content(path: Path, scan_filter: ScanFilter) -> bytes:
    return scan_filter.drafts.get(path) or read_bytes(path)


def source_of(path: Path, data: bytes) -> source.Source:
    """Returns any code file as Python. It raises where `scan_file` would name the whole file as a problem."""
    if path.suffix == ".ipynb":
        return notebook.source_of(data)
    return source.python(data)


def scan_file(path: Path, scan_filter: ScanFilter, only_importers: bool = False) -> ScannedFile:
    modules = (*scan_filter.modules, *scan_filter.spellings)
    try:
        data = content(path, scan_filter)
        if only_importers and not any(module.encode() in data for module in modules):
            return ScannedFile(path)
        return stack.with_room(lambda: file.read(path, source_of(path, data), scan_filter))
    except InputError as error:
        return ScannedFile(path, problems=[str(error).removeprefix(f"{path}: ")])
    except Exception as error:  # Even a fault of our own costs only this file, and the report names it.
        return ScannedFile(path, problems=[source.describe(error)])
