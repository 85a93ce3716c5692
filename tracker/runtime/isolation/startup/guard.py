"""Refuses the writes outside the copy that Python can see, and says why."""

from __future__ import annotations

import errno
import functools
import json
import os
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from .redirect import find_after

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Audit events, with the positions of each path that they change and of the folder that it is relative to.
_CHANGES_AN_ENTRY = {
    "os.mkdir": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.rmdir": [(0, 1)],
    "os.rename": [(0, 2), (1, 3)],
    "os.symlink": [(1, 2)],
    "os.link": [(0, 2), (1, 3)],
}
_CHANGES_A_FILE = {"os.truncate", "os.chmod", "os.chown", "os.utime", "os.setxattr", "os.removexattr"}
_WATCHED = {"open", "shutil.rmtree", "sqlite3.connect", *_CHANGES_AN_ENTRY, *_CHANGES_A_FILE}
# These write from compiled code, which raises no event: the function, and its path's position and keyword.
_SAVERS = {
    "torch.serialization": ("save", 1, "f"),
    "torch.jit._serialization": ("save", 1, "f"),
    "safetensors": ("serialize_file", 1, "filename"),
}


def install(rules: dict[str, Any]) -> None:
    guard = Guard(rules)
    sys.addaudithook(guard.audit)
    sys.meta_path.insert(0, guard)


class Guard:
    def __init__(self, rules: dict[str, Any]) -> None:
        self.project = Path(rules["project"])
        self.scratch = Path(rules["scratch"])
        self.log = Path(rules["log"])
        # Whether a folder may be written. The nearest one above a path decides.
        self.writable = dict.fromkeys(map(Path, [*rules["protected"], os.path.realpath(sys.prefix)]), False)
        self.writable.update(dict.fromkeys(map(Path, rules["writable"]), True))
        self.writable[self.project] = False

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _WATCHED:
            return
        if event in _CHANGES_AN_ENTRY:
            for path, folder in _CHANGES_AN_ENTRY[event]:
                # A path that is relative to an open folder cannot be told. `rmtree` has its own event.
                is_known = arguments[folder] in (None, -1)
                if is_known and not (event == "os.mkdir" and os.path.lexists(arguments[path])):
                    self.check(arguments[path], follow=False)
        elif event == "sqlite3.connect":
            self._check_database(os.fsdecode(arguments[0]))
        elif event != "open" or arguments[2] & _WRITING:
            self.check(arguments[0])

    def _check_database(self, name: str) -> None:
        if name not in ("", ":memory:") and "mode=ro" not in name and "mode=memory" not in name:
            self.check(name.removeprefix("file:").partition("?")[0])

    def check(self, given: object, follow: bool = True) -> None:
        if not isinstance(given, (str, bytes, os.PathLike)) or given == os.devnull:
            return
        path = Path(os.fsdecode(given)).absolute()
        real = Path(os.path.realpath(path)) if follow else Path(os.path.realpath(path.parent), path.name)
        if self._allows(path, real):
            return
        if "__pycache__" not in real.parts:  # Python does without it.
            with self.log.open("a") as log:
                print(json.dumps(str(real)), file=log)
        raise PermissionError(errno.EACCES, "tracker refuses a write outside the project's copy", str(real))

    def _allows(self, path: Path, real: Path) -> bool:
        if "__pycache__" in real.parts and not real.is_relative_to(self.project):
            return True
        for folder in (real, *real.parents):
            if folder in self.writable:
                # A link may lead from the copy to the user's files beside a project in a temporary folder.
                is_way_out = path.is_relative_to(self.scratch) and self.project.is_relative_to(folder)
                return self.writable[folder] and not is_way_out
        return str(path).startswith("\\\\.\\")  # A device or a pipe on Windows.

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in _SAVERS:
            return None
        spec = find_after(self, name, path, target)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_guard(module: ModuleType) -> None:
                execute(module)
                self._guard_saver(module, *_SAVERS[name])

            vars(spec.loader)["exec_module"] = execute_and_guard
        return spec

    def _guard_saver(self, module: ModuleType, name: str, position: int, keyword: str) -> None:
        save = getattr(module, name, None)
        if save is None:
            return

        @functools.wraps(save)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            self.check(args[position] if len(args) > position else kwargs.get(keyword))
            return save(*args, **kwargs)

        setattr(module, name, guarded)
