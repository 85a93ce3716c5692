"""Reads what the recorder has written of one run."""

import base64
import json
import math
import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tracker.runtime.recorder import sketches
from tracker.runtime.recorder.origins import NOWHERE

# A file of the user's, and a line in it.
SourceLine = tuple[str, int]
Side = Literal["inputs", "outputs"]
# What an observation is known by in every run: its test, its place, and its number or name there.
Key = tuple[str, SourceLine, str]
FAILING = ("failed", "error")


class TracedValue(NamedTuple):
    """A sketch, as `recorder/sketches.py` makes it."""

    dtype: str
    shape: tuple[int, ...]
    # The sums, and then the norms.
    numbers: bytes
    digest: str
    outliers: str
    text: str = ""
    kind: str = ""

    @classmethod
    def of_text(cls, text: str) -> "TracedValue":
        return cls("str", (), b"", sketches.digest(text), "", text)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def sums(self) -> Sequence[float]:
        return array("d", self.numbers[: len(self.numbers) // 2])

    @property
    def norms(self) -> Sequence[float]:
        return array("d", self.numbers[len(self.numbers) // 2 :])

    def has_type_of(self, other: "TracedValue") -> bool:
        return self.dtype == other.dtype and self.shape == other.shape


@dataclass(slots=True, eq=False)
class TraceEvent:
    """An operation of a framework."""

    kind: Literal["forward", "backward", "given", "buffers", "exit", "gradients", "step"]
    name: str
    at: SourceLine
    operation: str
    inputs: dict[str, TracedValue]
    outputs: dict[str, TracedValue]
    test: str = ""
    step: int = 0
    # Whether its values pass between the user's code and a library, where they have to stay the same.
    at_boundary: bool = False
    arguments: str = ""
    within: str = ""
    # Of a random operation: the generator's state, and whether that was set to the old run's.
    rng_state: str = ""
    rng_synced: bool = False
    # Of a backward pass: the name of the operation's forward event, and its nodes in the graph.
    forward: str = ""
    nodes: list[str] = field(default_factory=list)

    @property
    def forward_name(self) -> str:
        return self.forward or self.name

    def values(self, side: Side) -> dict[str, TracedValue]:
        return self.inputs if side == "inputs" else self.outputs


@dataclass(slots=True, eq=False)
class Observation:
    """One execution of a statement, all that a statement has printed, or a file."""

    kind: Literal["statement", "output", "file"]
    name: str
    at: SourceLine
    outputs: dict[str, TracedValue]
    test: str = ""
    # The statements that last gave a value to what this one reads.
    sources: list["Observation"] = field(default_factory=list)
    # What came next, such as a line or an exception.
    sequel: str = ""
    # The functions that it calls, in a run that was asked for them.
    calls: Sequence[str] = ()
    # Whether `outputs` holds all that it has given a value to.
    is_whole: bool = False
    # Whether it is in a test's own code, and not in the code under test.
    is_surface: bool = False
    # How many optimizer steps came before.
    step: int = 0
    # Of a file: what it is paired by.
    steady_name: str = ""

    @property
    def key(self) -> Key:
        if self.kind == "file":
            return "", NOWHERE, self.steady_name
        return self.test, self.at, self.name.rpartition("|")[2]


class RunEnd(NamedTuple):
    # "unknown" until the recorder says so, or the runner finds out.
    reason: Literal["done", "error", "steps", "time", "unknown"]
    at: SourceLine = NOWHERE
    text: str = ""
    traceback: str = ""


@dataclass
class Trace:
    folder: Path
    end: RunEnd
    # Operations and statements, in their order.
    timeline: list[TraceEvent | Observation] = field(default_factory=list)
    # Output and files.
    documents: list[Observation] = field(default_factory=list)
    # pytest's outcome, and the exception, of each test and of each file that could not be collected.
    outcomes: dict[str, str] = field(default_factory=dict)
    failures: dict[str, RunEnd] = field(default_factory=dict)
    # The tests that ended otherwise in an earlier run of this version.
    flaky: set[str] = field(default_factory=set)
    warnings: list[dict[str, Any]] = field(default_factory=list)
    gaps: list[dict[str, Any]] = field(default_factory=list)
    # By an event's name, and whether in float64.
    replays: dict[tuple[str, bool], dict[str, TracedValue]] = field(default_factory=dict)
    # Whether a server or another program may have been given its results.
    has_unseen_outcomes: bool = False
    # Whether the recorder came to one of its limits, and missed what followed.
    is_partial: bool = False
    # A pattern for what tells only where the run took place.
    incidental: str = "(?!)"

    @cached_property
    def events(self) -> list[TraceEvent]:
        return [event for event in self.timeline if isinstance(event, TraceEvent)]

    @cached_property
    def statements(self) -> dict[Key, Observation]:
        return {event.key: event for event in self.timeline if isinstance(event, Observation)}

    @property
    def steps(self) -> int:
        return sum(event.kind == "step" for event in self.events)

    @property
    def failed(self) -> bool:
        return self.end.reason == "error"

    def add_standard_output(self, text: str) -> None:
        """It also holds what compiled code and other processes print, which has no line."""
        if text:
            value = TracedValue.of_text(re.sub(self.incidental, "…", text))
            self.documents.append(Observation("output", "all", NOWHERE, {"": value}))


def read(folder: Path) -> Trace:
    """Under xdist, each worker has a file of its own."""
    trace, known = Trace(folder, RunEnd("unknown")), dict[str, Observation]()
    for path in sorted(folder.glob("trace*")):
        reader = _FileReader(trace, known)
        with path.open("rb") as file:
            for line in file:
                if line.endswith(b"\n"):  # A run that was ended may have left half a line.
                    for record in json.loads(line):
                        reader.add(record)
        reader.add_documents()
    return trace


class _FileReader:
    def __init__(self, trace: Trace, known: dict[str, Observation]) -> None:
        self.trace = trace
        # By name. Every worker imports the test files and makes the shared fixtures, and the first counts.
        self.known = known
        self.values: list[TracedValue] = []
        self.statements: list[Observation] = []
        self.printed: dict[tuple[str, SourceLine], list[str]] = defaultdict(list)
        self.files: dict[str, list[Observation]] = defaultdict(list)

    def add(self, record: dict[str, Any]) -> None:
        trace = self.trace
        if "at" in record:
            record["at"] = sys.intern(record["at"][0]), record["at"][1]
        if "test" in record:
            record["test"] = sys.intern(record["test"])
        for side in {"inputs", "outputs"} & record.keys():
            record[side] = {sys.intern(label): self.values[number] for label, number in record[side].items()}
        match record.pop("kind"):
            case "value":
                dtype, shape, numbers, *rest = record["v"]
                self.values.append(TracedValue(dtype, tuple(shape), base64.b64decode(numbers), *rest))
            case "statement":
                self._add_statement(record)
            case "output":
                self.printed[record["test"], record["at"]].append(record["text"])
            case "file":
                self._add_file(Observation("file", **record))
            case "test":
                if trace.outcomes.get(record["id"]) not in FAILING:
                    trace.outcomes[record["id"]] = record["outcome"]
            case "failure":
                trace.failures.setdefault(record.pop("id"), RunEnd("error", **record))
            case "start":
                trace.incidental = record["incidental"]
            case "unseen":
                trace.has_unseen_outcomes = True
            case "warning":
                trace.warnings.append(record)
            case "gap":
                trace.gaps.append(record)
                trace.is_partial |= record["gap"] == "limit"
            case "replay":
                trace.replays[record["name"], record["precise"]] = record["outputs"]
            case "end":
                trace.end = RunEnd(**record)
            case kind:
                trace.timeline.append(TraceEvent(kind, **record))

    def _add_statement(self, record: dict[str, Any]) -> None:
        if record["name"] not in self.known:
            sources = map(self.statements.__getitem__, record["sources"])
            # A global object would chain each test to all before it.
            record["sources"] = [
                each for each in sources if each.test == record["test"] or not is_test(each.test)
            ]
            self.known[record["name"]] = Observation("statement", **record)
            self.trace.timeline.append(self.known[record["name"]])
        self.statements.append(self.known[record["name"]])

    def _add_file(self, file: Observation) -> None:
        """A name may hold a date or an id. So files are paired by the rest of it, and then by their order."""
        pattern = re.sub(r"[0-9a-f-]*\d[0-9a-f-]*", "#", file.name)
        file.steady_name = f"{pattern} {len(self.files[pattern])}"
        file.outputs["name"] = TracedValue.of_text(file.name)
        self.files[pattern].append(file)
        self.trace.documents.append(file)

    def add_documents(self) -> None:
        for (test, at), texts in self.printed.items():
            value = TracedValue.of_text("".join(texts))
            self.trace.documents.append(Observation("output", "printed", at, {"": value}, test))


def is_test(scope: str) -> bool:
    """The other scopes of a suite are the imports of its files, and its shared fixtures."""
    return "::" in scope and not scope.startswith("fixture ")
