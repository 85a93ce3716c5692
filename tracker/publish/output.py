"""Writes the site's files: each one atomically, and only if it changed."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tracker.errors import StoreError
from tracker.store import database, faults
from tracker.store.database import Database

Files = dict[str, bytes]
# None stands for a file that stays as it is.
Part = dict[str, bytes | None]


@dataclass
class Output:
    """Files come in groups. A group is not even built while its inputs and its files are as they were."""

    db: Database
    root: Path
    written: int = 0
    # The groups that could not be built, with the cause. Their files stay as they were.
    failed: dict[str, str] = field(default_factory=dict)
    _groups: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._before: dict[str, Any] = json.loads(database.get(self.db, "published") or "{}")
        self._marks = {path: mark for group in self._before.values() for path, mark in group["files"].items()}

    def is_current(self, name: str, inputs: str | None) -> bool:
        before = self._before.get(name, {})
        return bool(inputs) and before.get("inputs") == inputs and all(map(self.is_intact, before["files"]))

    def is_intact(self, path: str) -> bool:
        """Whether a file is as we last wrote it."""
        return path in self._marks and self._mark(path) == self._marks[path]

    def group(self, name: str, inputs: str | None, build: Callable[[], Files | Iterator[Part]]) -> None:
        """`inputs` is a digest of all that the group is made from, or None where that cannot be told."""
        if self.is_current(name, inputs):
            self._groups[name] = self._before[name]
            return
        with faults.contained(self.db, f"site {name}"):
            self._groups[name] = {"inputs": inputs, "files": self._build(build)}
        if message := faults.message(self.db, f"site {name}"):
            self.failed[name] = message
            self._groups[name] = {"inputs": None, "files": self._before.get(name, {}).get("files", {})}

    def _build(self, build: Callable[[], Files | Iterator[Part]]) -> dict[str, list[int] | None]:
        with self.db.atomic():  # Building announces items, and that is recorded before any reader sees them.
            files = build()
        marks = {}
        # A large group that announces nothing comes in parts, so that it is never in memory whole.
        for part in [files] if isinstance(files, dict) else files:
            for path, content in part.items():
                if content is not None:
                    self._write(self.root / path, content)
                marks[path] = self._mark(path)
        return marks

    def finish(self) -> None:
        """Removes what we wrote for a package or a watch that is no longer configured."""
        current = {path for group in self._groups.values() for path in group["files"]}
        for group in self._before.values():
            for path in set(group["files"]) - current:
                (self.root / path).unlink(missing_ok=True)
        for name in self._before.keys() - self._groups.keys():
            faults.clear(self.db, f"site {name}")
        if self._groups != self._before:
            database.put(self.db, "published", json.dumps(self._groups))

    def _mark(self, path: str) -> list[int] | None:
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
