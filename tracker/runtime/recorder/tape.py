"""What the recorder's parts write to. `probe/scripts/traces.py` reads it."""

from __future__ import annotations

import atexit
import base64
import inspect
import json
import os
import sys
import threading
import time
from array import array
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn, Protocol

from . import sketches
from .places import Owners
from .sketches import Sketch

# Long enough for the tracker to notice children that have only just started.
_LINGER = 0.6


class Reader(Protocol):
    def accepts(self, thing: Any) -> bool: ...

    def see(self, thing: Any) -> Seen | None: ...

    def elements(self, thing: Any, start: int, stop: int) -> Sequence[float]: ...


class Seen(NamedTuple):
    number: int
    # None where it must not be kept alive.
    thing: Any = None


class Tape:
    # For a framework's part, which cannot import them.
    sketches, seen = sketches, Seen

    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan, self.folder = plan, Path(plan["folder"])
        self.owners = Owners(plan["libraries"], plan["ours"], Path.cwd(), Path(plan["project"]))
        self.readers: list[Reader] = []
        # Each gives the named arrays of an object that is a model, and None for any other.
        self.models: list[Callable[[Any], Mapping[str, Any] | None]] = []
        # The functions whose work we cannot see, by name: the file, the kind of gap, and what to call it.
        self.blind: dict[str, tuple[str, str, str]] = {}
        # What to do as soon as a module is imported.
        self.hooks: dict[str, Callable[[ModuleType], object]] = {}
        # The calls from the user's code into libraries that have not returned.
        self.calls: list[str] = []
        self.is_on = True
        self._file = (self.folder / "trace").open("wb", buffering=0)
        self._lock = threading.RLock()
        self._counts: Counter[str] = Counter()
        self._told: set[object] = set()
        self._values = self._events = self._steps = 0
        self._has_children = False
        atexit.register(self._linger)

    def write(self, kind: str, **fields: Any) -> None:
        with self._lock:
            if self.is_on:
                self._file.write(json.dumps({"kind": kind, **fields}).encode() + b"\n")

    def once(self, kind: str, **fields: Any) -> None:
        key = kind, *fields.values()
        if key not in self._told and len(self._told) < self.plan["events"]:
            self._told.add(key)
            self.write(kind, **fields)

    def gap(self, gap: str, what: str) -> None:
        self._has_children |= gap == "processes"
        self.once("gap", gap=gap, what=what, at=self.owners.of(sys._getframe()))

    def cannot_see(self, function: Any, gap: str, what: str) -> None:
        code = inspect.unwrap(function).__code__
        self.blind[code.co_name] = code.co_filename, gap, what

    def name(self, kind: str, at: tuple[str, int], operation: str) -> str:
        """What the same event is called in another run of the same version."""
        key = f"{kind} {at[0]}:{at[1]} {operation}"
        self._counts[key] += 1
        return f"{key} {self._counts[key]}"

    def reader(self, thing: Any) -> Reader | None:
        return next((reader for reader in self.readers if reader.accepts(thing)), None)

    def see(self, thing: Any) -> Seen | None:
        reader = self.reader(thing)
        try:
            return reader.see(thing) if reader else None
        except Exception:  # An array of any library, which may be a mere placeholder.
            return None

    def value(self, sketch: Sketch) -> int:
        numbers = base64.b64encode(array("d", [*sketch.sums, *sketch.norms])).decode()
        with self._lock:
            self.write("value", v=[sketch.dtype, sketch.shape, numbers, sketch.digest, sketch.odd])
            self._values += 1
            return self._values - 1

    def event(
        self, kind: str, name: str, ins: Mapping[str, Seen], outs: Mapping[str, Seen], **fields: Any
    ) -> None:
        given, made = ({label: seen.number for label, seen in some.items()} for some in (ins, outs))
        self.write(kind, name=name, ins=given, outs=made, step=self._steps, **fields)
        for file, side, label, start, stop in self.plan["captures"].get(name, ()):
            seen = (outs if side == "outs" else ins).get(label)
            if seen and (reader := self.reader(seen.thing)):
                (self.folder / file).write_bytes(array("d", reader.elements(seen.thing, start, stop)))
        self._events += 1
        self._steps += kind == "step"
        if self._steps >= self.plan["steps"]:
            self.stop("steps")
        if self._events + self._values >= self.plan["events"]:
            self.stop("events")

    def stop(self, why: str) -> NoReturn:
        """At once, so that the script does not take half a run for a whole one, and save it."""
        self.write("end", why=why)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        self._linger()
        os._exit(0)

    def _linger(self) -> None:
        time.sleep(_LINGER if self._has_children and self.is_on else 0)
