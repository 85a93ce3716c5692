"""Writes the trace of a run, as lines of JSON. `runtime/compare/traces.py` reads it."""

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
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol

from . import sketches
from .imports import Hooks
from .origins import FileOrigins
from .sketches import Sketch

# Long enough for the tracker to notice children that have only just started.
_LINGER_SECONDS = 0.6


class Recorded(NamedTuple):
    """A value whose sketch is in the trace."""

    # Its position among the trace's values.
    number: int
    # None where it must not be kept alive.
    value: Any = None


class ValueReader(Protocol):
    def accepts(self, value: Any) -> bool: ...

    def record(self, value: Any) -> Recorded | None: ...

    def elements(self, value: Any, start: int, stop: int) -> Sequence[float]: ...


class TraceWriter:
    # For a framework's part, which cannot import it.
    sketches = sketches

    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan = plan
        self.folder = Path(plan["folder"])
        self.origins = FileOrigins(plan["libraries"], plan["tracker"], Path.cwd(), Path(plan["project"]))
        self.readers: list[ValueReader] = []
        # Each returns the named arrays of an object that is a model, and None for any other.
        self.model_readers: list[Callable[[Any], Mapping[str, Any] | None]] = []
        # The functions whose work we cannot see, by name: the file, the kind of gap, and what to call it.
        self.opaque: dict[str, tuple[str, str, str]] = {}
        self.import_hooks: Hooks = {}
        # The calls from the user's code into libraries that have not returned.
        self.open_calls: list[str] = []
        self.is_on = True
        self._file = (self.folder / "trace").open("wb", buffering=0)
        self._lock = threading.RLock()
        self._event_counts: Counter[str] = Counter()
        self._written_once: set[object] = set()
        self._values = self._events = self._steps = 0
        self._has_children = False
        atexit.register(self._linger)

    def user_line(self) -> tuple[str, int]:
        return self.origins.user_line(sys._getframe())

    def current_call(self) -> str:
        return self.open_calls[-1] if self.open_calls else ""

    def write(self, kind: str, **fields: Any) -> None:
        with self._lock:
            if self.is_on:
                self._file.write(json.dumps({"kind": kind, **fields}).encode() + b"\n")

    def write_once(self, kind: str, **fields: Any) -> None:
        key = kind, *fields.values()
        if key not in self._written_once and len(self._written_once) < self.plan["records"]:
            self._written_once.add(key)
            self.write(kind, **fields)

    def gap(self, gap: str, what: str) -> None:
        """Notes something that the trace leaves out."""
        if gap == "processes":
            self._has_children = True
        self.write_once("gap", gap=gap, what=what, at=self.user_line())

    def mark_opaque(self, function: Any, gap: str, what: str) -> None:
        """Has a gap noted whenever the function is called."""
        code = inspect.unwrap(function).__code__
        self.opaque[code.co_name] = code.co_filename, gap, what

    def event_name(self, kind: str, at: tuple[str, int], operation: str) -> str:
        """Returns a name that the same event also has in another run of the same version."""
        key = f"{kind} {at[0]}:{at[1]} {operation}"
        self._event_counts[key] += 1
        return f"{key} {self._event_counts[key]}"

    def reader_for(self, value: Any) -> ValueReader | None:
        for reader in self.readers:
            if reader.accepts(value):
                return reader
        return None

    def record_values(self, labelled: Iterable[tuple[object, Any]]) -> dict[str, Recorded]:
        """Writes the sketches of the values that can be read, and returns those by their labels."""
        found = {}
        for label, value in labelled:
            reader = self.reader_for(value)
            with suppress(Exception):  # An array of any library, which may be a mere placeholder.
                if reader and (recorded := reader.record(value)):
                    found[str(label)] = recorded
        return found

    def write_value(self, sketch: Sketch, value: Any = None) -> Recorded:
        numbers = base64.b64encode(array("d", [*sketch.sums, *sketch.norms])).decode()
        with self._lock:
            self.write("value", v=[sketch.dtype, sketch.shape, numbers, sketch.digest, sketch.outliers])
            self._values += 1
            return Recorded(self._values - 1, value)

    def write_event(
        self, kind: str, name: str, inputs: dict[str, Recorded], outputs: dict[str, Recorded], **fields: Any
    ) -> None:
        self.write(
            kind, name=name, inputs=_numbers(inputs), outputs=_numbers(outputs), step=self._steps, **fields
        )
        for file, side, label, start, stop in self.plan["captures"].get(name, ()):
            recorded = {"inputs": inputs, "outputs": outputs}[side].get(label)
            if recorded and (reader := self.reader_for(recorded.value)):
                elements = reader.elements(recorded.value, start, stop)
                (self.folder / file).write_bytes(array("d", elements))
        self._events += 1
        if kind == "step":
            self._steps += 1
        if self._steps >= self.plan["steps"]:
            self._stop("steps")
        if self._events + self._values >= self.plan["records"]:
            self._stop("records")

    def _stop(self, reason: str) -> NoReturn:
        """Exits at once, so that the script does not take half a run for a whole one, and save it."""
        self.write("end", reason=reason)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        self._linger()
        os._exit(0)

    def _linger(self) -> None:
        if self._has_children and self.is_on:
            time.sleep(_LINGER_SECONDS)


def _numbers(values: dict[str, Recorded]) -> dict[str, int]:
    return {label: recorded.number for label, recorded in values.items()}
