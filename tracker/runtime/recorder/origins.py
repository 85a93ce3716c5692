"""Tells the user's code from a library's, from Python's and from our own."""

from __future__ import annotations

import os
import sysconfig
import time
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

USER, LIBRARY, PYTHON, TRACKER = "user", "library", "python", "tracker"
NOWHERE = ("", 0)


class FileOrigins(dict[object, str]):
    """Maps a file's name to its origin. It is asked at every call, so the usual case is a plain lookup."""

    def __init__(self, libraries: Iterable[str], tracker: Iterable[str], start: Path, project: Path) -> None:
        self._start = start.resolve()
        self._project = project.resolve()
        self._made = time.time()
        self._shown_paths: dict[str, str] = {}
        self._roots = [(Path(root).resolve(), TRACKER) for root in (*tracker, str(Path(__file__).parent))]
        self._roots += [(Path(root).resolve(), LIBRARY) for root in libraries]
        self._roots.append((Path(sysconfig.get_path("stdlib")).resolve(), PYTHON))

    def __missing__(self, name: object) -> str:
        self[name] = self._origin(str(name))
        return self[name]

    def _origin(self, name: str) -> str:
        # Generated code, and the sources of compiled modules, have names that are no files.
        if not os.path.isfile(name):  # noqa: PTH113 - it never raises.
            return PYTHON
        path = Path(name).resolve()
        origin = next((origin for root, origin in self._roots if root in path.parents), USER)
        if origin != TRACKER and {"site-packages", "dist-packages"}.intersection(path.parts):
            return LIBRARY
        if path.is_relative_to(self._project):
            path = Path(os.path.relpath(path, self._start))
        elif origin == USER and path.stat().st_mtime > self._made:
            return PYTHON  # A library has generated it.
        self._shown_paths[name] = path.as_posix()
        return origin

    def of(self, frame: FrameType) -> str:
        """Reading `f_code` runs every audit hook, so it is read only where the module is the user's."""
        origin = self[frame.f_globals.get("__file__")]
        return self[frame.f_code.co_filename] if origin == USER else origin

    def first_user_line(self, lines: Iterable[tuple[str, int]]) -> tuple[str, int]:
        for name, line in lines:
            if self[name] == USER:
                return self._shown_paths[name], line
        return NOWHERE

    def user_line(self, frame: FrameType | None) -> tuple[str, int]:
        """Returns the user's line that has led to a frame."""
        while frame is not None:
            if self.of(frame) == USER:
                return self._shown_paths[frame.f_code.co_filename], frame.f_lineno
            frame = frame.f_back
        return NOWHERE

    def library_frames(self, frame: FrameType | None) -> list[FrameType]:
        """Returns the libraries' frames between a frame and the user's code, the innermost first."""
        frames = []
        while frame is not None and (origin := self.of(frame)) != USER:
            if origin == LIBRARY:
                frames.append(frame)
            frame = frame.f_back
        return frames
