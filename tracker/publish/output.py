"""Writes the site's files: each one atomically, and only if it changed."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tracker.errors import StoreError
from tracker.store import database, faults
from tracker.store.database import Database
from tracker.util.text import digest

Files = dict[str, bytes]


@dataclass
class Output:
    """Files come in groups. A group is not even built while its inputs and its files are as they were."""

    db: Database
    root: Path
    # A digest of the code and the settings, which are inputs of every group.
    version: str
    written: int = 0
    # The groups that could not be built, with the cause. Their files stay as they were.
    failed: dict[str, str] = field(default_factory=dict)
    _groups: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._before: dict[str, Any] = json.loads(database.get(self.db, "published") or "{}")

    def is_current(self, name: str, inputs: object) -> bool:
        before = self._before.get(name)
        if inputs is None or before is None or before["inputs"] != digest(self.version, inputs):
            return False
        return all(self._stat(path) == stat for path, stat in before["files"].items())

    def group(self, name: str, inputs: object, build: Callable[[], Files]) -> None:
        """The text of `inputs` changes with all that the group is made from. With None it is always built."""
        if self.is_current(name, inputs):
            self._groups[name] = self._before[name]
            return
        with faults.contained(self.db, f"site {name}"):
            # Building announces items, and that is recorded before any reader sees them.
            with self.db.atomic():
                files = build()
            for path, content in files.items():
                self._write(self.root / path, content)
            stats = {path: self._stat(path) for path in files}
            self._groups[name] = {"inputs": digest(self.version, inputs), "files": stats}
        if message := faults.message(self.db, f"site {name}"):
            self.failed[name] = message
            self._groups[name] = {"inputs": None, "files": self._before.get(name, {}).get("files", {})}

    def finish(self) -> None:
        """Removes what we wrote for a package or a watch that is no longer configured."""
        obsolete = set()
        for group in self._before.values():
            obsolete.update(group["files"])
        for group in self._groups.values():
            obsolete.difference_update(group["files"])
        for path in obsolete:
            (self.root / path).unlink(missing_ok=True)
        for name in self._before.keys() - self._groups.keys():
            faults.clear(self.db, f"site {name}")
        if self._groups != self._before:
            database.put(self.db, "published", json.dumps(self._groups))

    def _stat(self, path: str) -> list[int] | None:
        try:
            status = (self.root / path).stat()
        except OSError:
            return None
        return [status.st_size, status.st_mtime_ns]

    def _write(self, target: Path, content: bytes) -> None:
        if target.is_file() and target.read_bytes() == content:
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(".partial")
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise StoreError(f"{target}: {error.strerror}. The file is as it was.") from error
        self.written += 1
