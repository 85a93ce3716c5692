"""Reads what the recorder has written of one run."""

import base64
import json
import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

# A file of the user's, and a line in it.
SourceLine = tuple[str, int]
Side = Literal["inputs", "outputs"]


class TracedValue(NamedTuple):
    """A sketch, as `recorder/sketches.py` makes it."""

    dtype: str
    shape: tuple[int, ...]
    # The sums, and then the norms.
    numbers: bytes
    digest: str
    outliers: str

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
    kind: Literal["forward", "backward", "given", "return", "exit", "gradients", "step"]
    name: str
    at: SourceLine
    operation: str
    inputs: dict[str, TracedValue]
    outputs: dict[str, TracedValue]
    step: int = 0
    # Whether its values pass between the user's code and a library, where they have to stay the same.
    at_boundary: bool = False
    arguments: str = ""
    within: str = ""
    method: str = ""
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


class RunEnd(NamedTuple):
    # "unknown" until the recorder says so, or the runner finds out.
    reason: Literal["done", "error", "steps", "records", "time", "unknown"]
    at: SourceLine = ("", 0)
    text: str = ""
    traceback: str = ""


@dataclass
class Trace:
    folder: Path
    end: RunEnd
    events: list[TraceEvent] = field(default_factory=list)
    warnings: list[dict[str, Any]] = field(default_factory=list)
    gaps: list[dict[str, Any]] = field(default_factory=list)
    # By an event's name, and whether in float64.
    replays: dict[tuple[str, bool], dict[str, TracedValue]] = field(default_factory=dict)

    @property
    def steps(self) -> int:
        return sum(event.kind == "step" for event in self.events)

    @property
    def failed(self) -> bool:
        return self.end.reason == "error"


def read(folder: Path) -> Trace:
    trace = Trace(folder, RunEnd("unknown"))
    values: list[TracedValue] = []
    (folder / "trace").touch()
    with (folder / "trace").open("rb") as file:
        for line in file:
            if line.endswith(b"}\n"):  # A run that was ended may have left half a line.
                _add(trace, json.loads(line), values)
    return trace


def _add(trace: Trace, record: dict[str, Any], values: list[TracedValue]) -> None:
    if "at" in record:
        record["at"] = tuple(record["at"])
    for side in {"inputs", "outputs"} & record.keys():
        record[side] = {label: values[number] for label, number in record[side].items()}
    match record.pop("kind"):
        case "value":
            dtype, shape, numbers, digest, outliers = record["v"]
            values.append(TracedValue(dtype, tuple(shape), base64.b64decode(numbers), digest, outliers))
        case "warning":
            trace.warnings.append(record)
        case "gap":
            trace.gaps.append(record)
        case "replay":
            trace.replays[record["name"], record["precise"]] = record["outputs"]
        case "end":
            trace.end = RunEnd(**record)
        case kind:
            trace.events.append(TraceEvent(kind, **record))
