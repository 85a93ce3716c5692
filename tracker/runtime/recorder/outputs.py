"""Records what the user's program prints, and the files that it leaves."""

from __future__ import annotations

import gc
import hashlib
import io
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from .origins import NOWHERE
from .sketches import Sketch
from .writer import TraceWriter

_MOST_PRINTED, _LONGEST_TEXT_FILE, _MOST_FILES = 10_000_000, 2_000_000, 2000
# What these print tells of the libraries' files and lines.
_REPORTERS = ("warnings", "_py_warnings", "traceback")
_NO_RESULT = re.compile(r"(?i)(^|/)(\.[^/]+|[^/]*cache[^/]*|proc|dev)(/|$)")


class PrintRecorder:
    def __init__(self, writer: TraceWriter) -> None:
        self.writer = writer
        self._printed = 0

    def watch(self) -> None:
        """A test runner replaces the streams, so this may be called again."""
        self._wrap(sys.stdout, is_error=False)
        self._wrap(sys.stderr, is_error=True)

    def _wrap(self, stream: Any, is_error: bool) -> None:
        if not hasattr(stream, "__dict__") or "write" in vars(stream):
            return
        write = stream.write

        def record_and_write(text: str) -> Any:
            if self.writer.is_on and type(text) is str:
                self._record(text, is_error)
            return write(text)

        stream.write = record_and_write

    def _record(self, text: str, is_error: bool) -> None:
        """On standard error, libraries draw progress bars and complain. Only the user's own words count."""
        frame, origins = sys._getframe(2), self.writer.origins
        at = origins.user_line(frame)
        if at == NOWHERE and (is_error or self.writer.scope.name):
            return
        if is_error and (origins.library_frames(frame) or frame.f_globals.get("__name__") in _REPORTERS):
            return
        self._printed += len(text)
        if self._printed > _MOST_PRINTED:
            self.writer.write_once("gap", gap="limit", what="what is printed after 10 MB", at=NOWHERE)
        else:
            self.writer.write("output", test=self.writer.scope.name, at=at, text=self.writer.mask(text))


class FileRecorder:
    """Compiled code writes files unseen, so the project's folder is searched when the script ends."""

    def __init__(self, writer: TraceWriter) -> None:
        self.writer = writer
        self._root, self._start = Path(writer.plan["project"]), Path.cwd()
        self._before = {path: _stamp(path) for path in self._project_files()}
        # The line that opened each file for writing.
        self._opened: dict[Path, tuple[str, int]] = {}
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and len(self._opened) < _MOST_FILES:
            at = self.writer.user_line()
            if at != NOWHERE and isinstance(arguments[0], (str, Path)):
                self._opened[Path(arguments[0]).absolute()] = at

    def record(self) -> None:
        if self._opened:
            _flush_open_files()
        written = {path for path in self._project_files() if _stamp(path) != self._before.get(path)}
        for path in list(self._opened):
            is_ours = path.is_relative_to(self.writer.folder) or path.is_relative_to(tempfile.gettempdir())
            if not is_ours and not _NO_RESULT.search(path.as_posix()) and path.is_file():
                written.add(path)
        if len(written) > _MOST_FILES:
            self.writer.gap("limit", f"the files that it writes, after the first {_MOST_FILES:,}")
        for path in sorted(written)[:_MOST_FILES]:
            name = os.path.relpath(path, self._start) if path.is_relative_to(self._root) else path
            with suppress(OSError):
                number = self.writer.write_value(self._sketch(path)).number
                at = self._opened.get(path, NOWHERE)
                self.writer.write("file", name=Path(name).as_posix(), at=at, outputs={"": number})

    def _project_files(self) -> Iterator[Path]:
        for folder, folders, files in os.walk(self._root):
            if "pyvenv.cfg" in files:
                folders.clear()
            folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
            yield from (Path(folder, name) for name in files)

    def _sketch(self, path: Path) -> Sketch:
        size = path.stat().st_size
        if size <= _LONGEST_TEXT_FILE:
            with suppress(UnicodeDecodeError):
                text = self.writer.mask(path.read_bytes().decode())
                if "\0" not in text:
                    return Sketch("str", (), digest=self.writer.sketches.digest(text), text=text)
        checksum = hashlib.blake2b(digest_size=8)
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum.update(block)
        return Sketch(
            "bytes", (), digest=checksum.hexdigest(), text=f"{size} bytes, checksum {checksum.hexdigest()}"
        )


def _flush_open_files() -> None:
    """Python would write what is left in them only as it shuts down."""
    for candidate in gc.get_objects():
        if issubclass(type(candidate), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
            with suppress(OSError, ValueError):
                candidate.flush()


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.lstat()
        return status.st_size, status.st_mtime_ns
    return None
