"""Whose code a frame runs."""

from __future__ import annotations

import os
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FrameType

USER, LIBRARY, PYTHON, OURS = "user", "library", "python", "ours"
NOWHERE = ("", 0)


class Owners(dict[str, str]):
    """By the name of a file. It is asked at every call, so the usual case is a plain lookup."""

    def __init__(self, libraries: Iterable[str], ours: Iterable[str], start: Path, project: Path) -> None:
        self._start, self._project, self._paths = start.resolve(), project.resolve(), dict[str, str]()
        self._roots = [(Path(root).resolve(), OURS) for root in (*ours, str(Path(__file__).parent))]
        self._roots += [(Path(root).resolve(), LIBRARY) for root in libraries]
        self._roots.append((Path(sysconfig.get_path("stdlib")).resolve(), PYTHON))

    def __missing__(self, name: str) -> str:
        self[name] = self._owner(name)
        return self[name]

    def _owner(self, name: str) -> str:
        # Generated code, and the sources of compiled modules, have names that are no files.
        if not os.path.isfile(name):  # noqa: PTH113 - it never raises.
            return PYTHON
        path = Path(name).resolve()
        owner = next((owner for root, owner in self._roots if root in path.parents), USER)
        if owner != OURS and {"site-packages", "dist-packages"} & {*path.parts}:
            return LIBRARY
        if path.is_relative_to(self._project):
            path = Path(os.path.relpath(path, self._start))
        self._paths[name] = path.as_posix()
        return owner

    def place(self, name: str, line: int) -> tuple[str, int]:
        return (self._paths[name], line) if self[name] == USER else NOWHERE

    def of(self, frame: FrameType | None) -> tuple[str, int]:
        """The user's line that has led to a frame."""
        while frame is not None:
            if self[frame.f_code.co_filename] == USER:
                return self._paths[frame.f_code.co_filename], frame.f_lineno
            frame = frame.f_back
        return NOWHERE

    def below_the_user(self, frame: FrameType | None) -> Iterator[FrameType]:
        """From the innermost."""
        while frame is not None and self[frame.f_code.co_filename] != USER:
            yield frame
            frame = frame.f_back
