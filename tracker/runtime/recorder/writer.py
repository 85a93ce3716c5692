"""Writes the trace of a run, as lines that each hold a JSON list of records.

`runtime/compare/traces.py` reads it.
"""

from __future__ import annotations

import atexit
import base64
import inspect
import json
import math
import os
import re
import sys
import tempfile
import threading
import time
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol

from . import callees, scopes, sketches
from .imports import Hooks
from .objects import Inspector
from .origins import NOWHERE, FileOrigins
from .scopes import Scope, Site
from .sketches import Element, Sketch

# Long enough for the tracker to notice children that have only just started.
_LINGER_SECONDS = 0.6
# A trace function. Called as `getattr(frame, "call", None)`, it returns None sooner than one in Python could.
# None itself would silence the frames that are being traced, and from Python 3.12 on is slow to set.
IGNORE_CALLS = getattr
_MOST_PARTS, _MOST_KNOWN, _BATCH = 2000, 20_000, 200


class Recorded(NamedTuple):
    """A value whose sketch is in the trace."""

    # Its position among the trace's values.
    number: int
    size: int = 0
    # None where it must not be kept alive.
    value: Any = None


class Reader(Protocol):
    def accepts(self, value: Any) -> bool: ...

    def record(self, value: Any) -> Recorded | None: ...

    def elements(self, value: Any, start: int, stop: int) -> Sequence[Element]: ...


class TraceWriter:
    # For a framework's part, which cannot import it.
    sketches = sketches

    def __init__(self, plan: dict[str, Any], name: str) -> None:
        self.plan = plan
        self.folder = Path(plan["folder"])
        self.origins = FileOrigins(plan["libraries"], plan["tracker"], Path.cwd(), Path(plan["project"]))
        self.inspector = Inspector(self.origins)
        # The last one accepts any value.
        self.readers: list[Reader] = []
        # Each returns the named arrays of an object that is a model, and None for any other.
        self.model_readers: list[Callable[[Any], Mapping[str, Any] | None]] = []
        # The functions whose work we cannot see, by file and name: the kind of gap, and what to call it.
        self.opaque: dict[object, dict[str, tuple[str, str]]] = {}
        self.import_hooks: Hooks = {}
        self.scope = Scope("", scopes.SCRIPT._replace(steps=plan["steps"] or scopes.SCRIPT.steps))
        # Whether the user's code is running, and whether we are looking at one of its values.
        self.is_on = self.is_looking = False
        self.is_full = False
        self._file = (self.folder / name).open("wb", buffering=0)
        self._lock = threading.RLock()
        self._batch: list[dict[str, Any]] = []
        self._seed: int = plan["seed"]
        self._generators: list[Callable[[int], object]] = []
        self._written_once: set[object] = set()
        self._known_values: dict[object, int] = {}
        self._values = self._events = self._statements = 0
        self._has_children = False
        temporary = re.escape(tempfile.gettempdir())
        self._incidental = re.compile(
            rf"(?<= at )0x[0-9a-fA-F]+|{re.escape(sys.prefix)}|{temporary}[^\s'\"]*"
        )
        self.write("start", incidental=self._incidental.pattern)
        atexit.register(self._linger)

    @property
    def takes_operations(self) -> bool:
        """Whether a framework's part is to record what it sees."""
        return self.is_on and not (self.is_looking or self.is_full) and self.scope.takes_operations()

    @contextmanager
    def ignoring_calls(self) -> Iterator[None]:
        """Spares work that runs none of the user's code the cost of being traced."""
        tracer = sys.gettrace()
        sys.settrace(tracer and IGNORE_CALLS)
        try:
            yield
        finally:
            sys.settrace(tracer)

    def close(self) -> None:
        """A forked child writes nothing. Another thread may have held the lock."""
        self._lock = threading.RLock()
        self._file.close()
        self.is_on = False

    def add_generator(self, set_seed: Callable[[int], object]) -> None:
        self._generators.append(set_seed)
        set_seed(self._seed)

    def reseed(self, seed: int) -> None:
        self._seed = seed
        for set_seed in self._generators:
            set_seed(seed)

    def user_line(self) -> tuple[str, int]:
        return self.origins.user_line(sys._getframe())

    def current_call(self) -> str:
        """Returns the name of the library's function that the user's code is waiting for, if there is one."""
        frames = self.origins.library_frames(sys._getframe())
        with suppress(Exception):
            return callees.of_frame(frames[-1])[0]
        return ""

    def mask(self, text: str) -> str:
        """Takes out what tells only where a run took place: addresses, the environment, temporary files."""
        return self._incidental.sub("…", text)

    def write(self, kind: str, **fields: Any) -> None:
        """Statements and values are many, and go in batches. Anything else has to outlive a crash."""
        fields["kind"] = kind
        self._batch.append(fields)
        if kind not in ("statement", "value") or len(self._batch) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        with self._lock:
            batch, self._batch = self._batch, []
            if batch and not self._file.closed:
                self._file.write(json.dumps(batch).encode() + b"\n")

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
        self.opaque.setdefault(code.co_filename, {})[code.co_name] = gap, what

    def event_name(self, kind: str, at: tuple[str, int], operation: str) -> str:
        """Returns a name that the same event also has in another run of the same version."""
        key = f"{self.scope.name}|{kind} {at[0]}:{at[1]} {operation}"
        self.scope.counts[key] += 1
        return f"{key} {self.scope.counts[key]}"

    def reader_for(self, value: Any) -> Reader:
        for reader in self.readers:
            if reader.accepts(value):
                break
        return reader

    def record_values(self, labelled: Iterable[tuple[object, Any]]) -> dict[str, Recorded]:
        """Writes the sketches of the values that can be read, and returns those by their labels."""
        found = {}
        with suppress(Exception):  # An object of any library, which may not be what its class promises.
            for label, value in labelled:
                if recorded := self.reader_for(value).record(value):
                    found[str(label)] = recorded
        return found

    def record_parts(self, value: Any, site: Site) -> dict[str, Recorded]:
        """Records one of the user's values, part by part. The labels are what follows its name."""
        parts = self.inspector.parts("", value)
        for read_model in self.model_readers:
            if arrays := read_model(value):
                parts = ((f".{name}", item) for name, item in arrays.items())
        self.is_looking = True
        try:
            found = self.record_values(islice(parts, _MOST_PARTS))
        finally:
            self.is_looking = False
        site.work += sum(1 + recorded.size // 1000 for recorded in found.values())
        return found

    def write_value(self, sketch: Sketch, value: Any = None) -> Recorded:
        """A value that was written a short time ago is not written again."""
        key = hash((*sketch.sums, sketch.dtype, sketch.shape, sketch.outliers, sketch.kind)), sketch.digest
        with self._lock:
            if key not in self._known_values:
                if len(self._known_values) > _MOST_KNOWN:
                    self._known_values.clear()
                numbers = base64.b64encode(array("d", [*sketch.sums, *sketch.norms])).decode()
                self.write("value", v=[sketch.dtype, sketch.shape, numbers, *sketch[4:]])
                self._known_values[key] = self._values
                self._values += 1
            return Recorded(self._known_values[key], math.prod(sketch.shape), value)

    def capture(self, name: str, side: str, values: dict[str, Recorded]) -> None:
        """Keeps the elements of those values that an earlier run has found to differ."""
        for file, wanted_side, label, start, stop in self.plan["captures"].get(name, ()):
            if wanted_side == side and label in values:
                value = values[label].value
                with suppress(Exception):
                    elements = self.reader_for(value).elements(value, start, stop)
                    (self.folder / file).write_text(json.dumps(elements))

    def write_statement(self, name: str, values: dict[str, Recorded], **fields: Any) -> int:
        """Returns its number, by which later ones refer to it."""
        fields |= {"test": self.scope.name, "step": self.scope.steps}
        self.write("statement", name=name, outputs=_numbers(values), **fields)
        self._statements += 1
        self._check_limit()
        return self._statements - 1

    def write_event(
        self, kind: str, name: str, inputs: dict[str, Recorded], outputs: dict[str, Recorded], **fields: Any
    ) -> None:
        """Writes an operation of a framework."""
        scope = self.scope
        fields |= {"test": scope.name, "step": scope.steps}
        self.write(kind, name=name, inputs=_numbers(inputs), outputs=_numbers(outputs), **fields)
        self.capture(name, "inputs", inputs)
        self.capture(name, "outputs", outputs)
        self._events += 1
        scope.operations += 1
        scope.steps += kind == "step"
        if not scope.name and scope.steps == self.plan["steps"]:
            self._stop()
        self._check_limit()
        if not scope.takes_operations():
            when = "late in a long test" if scope.name else f"after {scope.steps} optimizer steps"
            what = f"single operations and gradients {when}, except through the values of your statements"
            self.write_once("gap", gap="operations", what=what, at=NOWHERE)

    def _check_limit(self) -> None:
        if self._events + self._statements + self._values >= self.plan["records"]:
            what = f"values after the limit of {self.plan['records']:,} statements, operations and values"
            self.write_once("gap", gap="limit", what=what, at=NOWHERE)
            self.is_full = True

    def _stop(self) -> NoReturn:
        """Exits at once, so that the script does not take half a run for a whole one, and save it."""
        self.write("end", reason="steps")
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        self._linger()
        os._exit(0)

    def _linger(self) -> None:
        if self._has_children and not self._file.closed:
            time.sleep(_LINGER_SECONDS)


def _numbers(values: dict[str, Recorded]) -> dict[str, int]:
    return {label: recorded.number for label, recorded in values.items()}
