"""Has Linux refuse the other writes too: those of compiled code, and of programs that a run starts.

Landlock can only allow whole folders. So it does not protect what lies within a writable one.
"""

from __future__ import annotations

import os
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
# From REMOVE_DIR to REFER: removing, making and moving every kind of entry.
_CHANGE_ENTRIES = sum(1 << bit for bit in range(4, 14))


def install(rules: dict[str, Any]) -> None:
    writable = list(rules["writable"])
    if not Path(sys.prefix).resolve().is_relative_to(rules["project"]) and sys.prefix != sys.base_prefix:
        writable.append(sys.prefix)  # For its bytecode.
    # A Python may be built without ctypes.
    with suppress(ImportError):
        _restrict(writable)


def _restrict(writable: list[str]) -> None:
    if sys.platform != "linux":
        return
    import ctypes

    libc = ctypes.CDLL(None)

    def call(function: Any, *arguments: int | bytes) -> int:
        return int(function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)))

    version = call(libc.syscall, _CREATE_RULESET, 0, 0, _ASK_VERSION)
    if version < 2:  # The first version forbids every move from one folder to another.
        return
    on_files = _WRITE_FILE
    if version > 2:
        on_files |= _TRUNCATE
    on_folders = on_files | _CHANGE_ENTRIES
    ruleset = call(libc.syscall, _CREATE_RULESET, struct.pack("=Q", on_folders), 8, 0)
    for path in writable:
        with suppress(OSError):
            opened = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", on_folders if Path(path).is_dir() else on_files, opened)
            call(libc.syscall, _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
            os.close(opened)
    call(libc.prctl, _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    call(libc.syscall, _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
