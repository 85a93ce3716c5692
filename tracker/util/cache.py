"""Results that are costly to compute, kept on disk. A lost or damaged entry costs only time.

Each entry is one file with a checksum, and its key holds a digest of the code that made it. The sections:

- `sources`: a version's Python files, by index, name and version, since published files never change.
- `parsed`: their definitions, and searches in them, by the files' content.
- `code`: the references in each of a project's files, and which of them an upgrade affects.
- `reports`: the report on a watch's project, by all that its check depends on.
"""

import io
import os
import pickle
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar, cast

from tracker.util import limits
from tracker.util.fingerprint import code_version
from tracker.util.text import digest, slug

T = TypeVar("T")

# A cache may have been restored from elsewhere, so an entry may build these classes and no others.
_RECORD_MODULES = ("tracker.model.", "tracker.apidiff.api.definitions", "tracker.usage.readers.base")
_PLAIN_CLASSES = {"datetime.datetime", "datetime.date", "datetime.timezone", "datetime.timedelta"}
_CHECKSUM_BYTES = 4
_SECTIONS = ("sources", "parsed", "code", "reports")
# Of each of a project's files, on average: as it is, as `--fix` would leave it, and as another branch has it.
_KEPT_VERSIONS = 3


class _RecordsOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(_RECORD_MODULES) or f"{module}.{name}" in _PLAIN_CLASSES:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name}")


def unpickled(data: bytes) -> Any:
    return _RecordsOnly(io.BytesIO(data)).load()


def reader_version(*readers: ModuleType) -> str:
    """A part of a key, which changes with the code that makes the entry, and with Python's parser."""
    return digest(code_version(*readers), sys.version_info[:2])


def _checksum(key: str, data: bytes) -> bytes:
    """It covers the key, so that an entry is of no use under another name."""
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)


@dataclass(frozen=True)
class Cache:
    """Each entry is one file, in the folder of its section. Without a `folder`, nothing is kept."""

    folder: Path | None = None

    def get(self, section: str, key: str) -> Any:
        """Returns None for an entry that is missing or damaged."""
        if self.folder is None:
            return None
        path = self.folder / section / slug(key)
        try:
            with path.open("rb", buffering=0) as file:
                checksum, data = file.read(_CHECKSUM_BYTES), file.read()
            value = unpickled(data) if checksum == _checksum(key, data) else None
        except Exception:  # Unpickling can raise nearly anything.
            return None
        with suppress(OSError):
            os.utime(path)
        return value

    def put(self, section: str, key: str, value: object) -> None:
        """An entry appears whole or not at all, and only this user can read it."""
        assert section in _SECTIONS
        if self.folder is None:
            return
        data, partial = pickle.dumps(value), None
        try:
            (self.folder / section).mkdir(parents=True, exist_ok=True)
            handle, partial = tempfile.mkstemp(dir=self.folder / section)
            with os.fdopen(handle, "wb") as file:
                file.writelines([_checksum(key, data), data])
            Path(partial).replace(self.folder / section / slug(key))
        except OSError:
            if partial:
                _remove(Path(partial))

    def trim(self, room: int) -> int:
        """Keeps the entries that were used last, as far as they fit. Returns the bytes that are left."""
        oldest = time.time() - limits.CACHE_DAYS * 24 * 3600
        for status, path in sorted(self._entries(), key=lambda entry: -entry[0].st_mtime):
            if status.st_size > room or status.st_mtime < oldest or path.is_dir():
                _remove(path)
            else:
                room -= status.st_size
        return room

    def _entries(self) -> list[tuple[os.stat_result, Path]]:
        if self.folder is None:
            return []
        entries = []
        for section in _SECTIONS:
            for path in (self.folder / section).glob("*"):
                with suppress(OSError):  # Another process may be trimming too.
                    entries.append((path.stat(), path))
        return entries


class Memo:
    """Many small results in one entry of a cache. Each is unpickled only when it is needed."""

    def __init__(self, cache: Cache, section: str, key: str) -> None:
        self._cache, self._section, self._key = cache, section, key
        self._stored: dict[str, bytes] = cache.get(section, key) or {}
        self._values: dict[str, Any] = {}

    def has(self, name: str) -> bool:
        return name in self._values or name in self._stored

    def put(self, name: str, value: object) -> None:
        self._values[name] = value

    def get(self, name: str, compute: Callable[[], T]) -> T:
        if name not in self._values:
            self._values[name] = unpickled(self._stored[name]) if name in self._stored else compute()
        return cast(T, self._values[name])

    def save(self) -> None:
        """Adds to what other processes have saved meanwhile."""
        added = {name: pickle.dumps(self._values[name]) for name in self._values.keys() - self._stored.keys()}
        if added:
            self._stored |= (self._cache.get(self._section, self._key) or {}) | added
            self._cache.put(self._section, self._key, self._stored)


class RecentItems(Generic[T]):
    """Results for the files of a project, in one entry of a cache. Those that were not used of late go."""

    def __init__(self, cache: Cache, section: str, key: str) -> None:
        self._cache, self._section, self._key = cache, section, key
        self._used: dict[str, T] = {}
        self._has_grown = False

    @cached_property
    def _stored(self) -> dict[str, T]:
        """Those that were used last come last."""
        return self._cache.get(self._section, self._key) or {}

    def get(self, name: str) -> T | None:
        if name in self._stored:
            self._used[name] = self._stored.pop(name)
        return self._used.get(name)

    def put(self, name: str, value: T) -> None:
        self._used[name] = value
        self._has_grown = True

    def save(self) -> None:
        if self._has_grown:
            items = list((self._stored | self._used).items())
            self._cache.put(self._section, self._key, dict(items[-_KEPT_VERSIONS * len(self._used) :]))


def folder_size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        with suppress(OSError):  # Another process may be at work in it.
            size += sum(Path(parent, name).lstat().st_size for name in names)
    return size


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
