"""Results that are costly to compute, kept on disk. A lost or damaged entry costs only time."""

import io
import os
import pickle
import tempfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A cache may have been restored from elsewhere, so an entry may build these classes and no others.
_RECORD_MODULES = ("tracker.model.", "tracker.apidiff.api.definitions")
_PLAIN_CLASSES = {"datetime.datetime", "datetime.date", "datetime.timezone", "datetime.timedelta"}
_CHECKSUM_BYTES = 4


class _RecordsOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(_RECORD_MODULES) or f"{module}.{name}" in _PLAIN_CLASSES:
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name}")


def unpickled(data: bytes) -> Any:
    return _RecordsOnly(io.BytesIO(data)).load()


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


@dataclass(frozen=True)
class Cache:
    folder: Path

    def get(self, key: str) -> Any:
        """Returns None for an entry that is missing or damaged."""
        try:
            stored = (self.folder / key).read_bytes()
            data = stored[_CHECKSUM_BYTES:]
            value = unpickled(data) if stored.startswith(_checksum(data)) else None
        except Exception:  # Unpickling can raise nearly anything.
            return None
        with suppress(OSError):
            os.utime(self.folder / key)
        return value

    def put(self, key: str, value: object) -> None:
        """An entry appears whole or not at all."""
        data = pickle.dumps(value)
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            handle, partial = tempfile.mkstemp(dir=self.folder)
            with os.fdopen(handle, "wb") as file:
                file.write(_checksum(data) + data)
            Path(partial).replace(self.folder / key)

    def trim(self, room: int) -> None:
        """Removes the entries that were used longest ago, until the rest fit into that many bytes."""
        with suppress(OSError):  # Another process may be trimming it too.
            entries = [(file.stat(), file) for file in self.folder.iterdir()]
            for status, file in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                room -= status.st_size
                if room < 0:
                    file.unlink()
