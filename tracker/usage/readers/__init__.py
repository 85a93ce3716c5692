"""From Python files and notebooks to their references."""

import hashlib
import pickle
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import tracker
from tracker.errors import InputError
from tracker.usage.readers import notebook
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python import file, source
from tracker.usage.readers.python.context import ScanFilter
from tracker.util import parallel, stack
from tracker.util.cache import Cache, RecentItems, reader_version, unpickled
from tracker.util.text import digest, read_bytes


def scan(
    paths: Sequence[Path], scan_filter: ScanFilter, cache: Cache, only_importers: bool = False
) -> list[ScannedFile]:
    """Reads the files whose content the cache has not seen with this filter.

    `only_importers` passes over files that never mention a package of interest, without parsing them.
    """
    slot = digest(scan_filter.fingerprint(), only_importers, reader_version(tracker))
    known: RecentItems[bytes] = RecentItems(cache, "code", slot)
    wanted = [name.encode() for name in (*scan_filter.modules, *scan_filter.spellings)]
    files, contents = {}, {}
    for path in paths:
        try:
            data = content(path, scan_filter)
        except InputError as error:
            files[path] = _unread(path, error)
            continue
        if only_importers and not any(name in data for name in wanted):
            files[path] = ScannedFile(path)
        else:
            contents[path] = data
    keys = {path: digest(slot, path, hashlib.sha256(data).hexdigest()) for path, data in contents.items()}
    unknown = {path: data for path, data in contents.items() if not known.get(keys[path])}
    read, size = partial(_read, replace(scan_filter, drafts={})), sum(map(len, unknown.values()))
    results = parallel.map_all(read, list(unknown.items()), size, "Reading the code")
    fresh = dict(zip(unknown, results, strict=True))
    for path, data in contents.items():
        files[path] = _unpacked(path, data, known.get(keys[path]) or fresh[path])
        files[path].key = digest(keys[path], files[path].problems)
        # A problem may be this machine's, such as a lack of memory.
        if path in fresh and not files[path].problems:
            known.put(keys[path], fresh[path])
    known.save()
    return [files[path] for path in paths]


def content(path: Path, scan_filter: ScanFilter) -> bytes:
    if path in scan_filter.drafts:
        return scan_filter.drafts[path]
    return read_bytes(path)


def source_of(path: Path, data: bytes) -> source.Source:
    """Returns any code file as Python. It raises where `scan_file` would name the whole file as a problem."""
    if path.suffix == ".ipynb":
        return notebook.source_of(data)
    return source.python(data)


def scan_file(path: Path, data: bytes, scan_filter: ScanFilter) -> ScannedFile:
    try:
        return stack.with_room(lambda: file.read(path, source_of(path, data), scan_filter))
    except Exception as error:  # Even a fault of our own costs only this file, and the report names it.
        return _unread(path, error)


def _unread(path: Path, error: Exception) -> ScannedFile:
    if isinstance(error, InputError):
        return ScannedFile(path, problems=[str(error).removeprefix(f"{path}: ")])
    return ScannedFile(path, problems=[source.describe(error)])


def _read(scan_filter: ScanFilter, item: tuple[Path, bytes]) -> bytes:
    """Returns the result as it is sent between processes and stored, which is without the file's text."""
    fields = vars(scan_file(*item, scan_filter))
    del fields["path"], fields["code"]
    return zlib.compress(pickle.dumps(fields), level=1)


def _unpacked(path: Path, data: bytes, packed: bytes) -> ScannedFile:
    scanned = ScannedFile(path, **unpickled(zlib.decompress(packed)))
    if scanned.definitions and path.suffix == ".ipynb":
        scanned.code = notebook.source_of(data).code
    elif scanned.definitions:
        scanned.code = source.plain_code(data)
    return scanned
