"""What the recorder has written of one run."""

import base64
import json
import math
from array import array
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

Place = tuple[str, int]
Kind = Literal["forward", "backward", "given", "return", "exit", "gradients", "step"]


class Value(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    # The sums, and then the norms, of `recorder/sketches.py`.
    numbers: bytes
    digest: str
    odd: str

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def parts(self) -> tuple["array[float]", "array[float]"]:
        numbers = array("d", self.numbers)
        return numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]


@dataclass(slots=True, eq=False)
class Event:
    kind: Kind
    name: str
    at: Place
    operation: str
    ins: dict[str, Value]
    outs: dict[str, Value]
    step: int = 0
    # Whether its values pass between the user's code and a library, where they have to stay the same.
    own: bool = False
    arguments: str = ""
    within: str = ""
    method: str = ""
    # Of a random operation: the generator's state, and whether that was set to the old run's.
    chance: str = ""
    led: bool = False
    # Of a backward pass: the name of the operation's own event, and its nodes in the graph.
    forward: str = ""
    nodes: list[str] = field(default_factory=list)


class End(NamedTuple):
    why: Literal["done", "error", "steps", "events", "time"]
    at: Place = ("", 0)
    text: str = ""
    traceback: str = ""


@dataclass
class Trace:
    folder: Path
    events: list[Event] = field(default_factory=list)
    warnings: list[dict[str, Any]] = field(default_factory=list)
    gaps: list[dict[str, Any]] = field(default_factory=list)
    # By an event's name, and whether in float64.
    trials: dict[tuple[str, bool], dict[str, Value]] = field(default_factory=dict)
    end: End = field(default_factory=lambda: End("error"))
    has_end: bool = False

    @property
    def steps(self) -> int:
        return sum(event.kind == "step" for event in self.events)

    @property
    def failed(self) -> bool:
        return self.end.why == "error"


def read(folder: Path) -> Trace:
    trace, values = Trace(folder), list[Value]()
    (folder / "trace").touch()
    with (folder / "trace").open("rb") as file:
        # A run that was ended may have left half a line.
        for record in (json.loads(line) for line in file if line.endswith(b"}\n")):
            record |= {"at": tuple(record["at"])} if "at" in record else {}
            for side in {"ins", "outs"} & record.keys():
                record[side] = {label: values[number] for label, number in record[side].items()}
            match record.pop("kind"):
                case "value":
                    dtype, shape, numbers, digest, odd = record["v"]
                    values.append(Value(dtype, tuple(shape), base64.b64decode(numbers), digest, odd))
                case "warning":
                    trace.warnings.append(record)
                case "gap":
                    trace.gaps.append(record)
                case "trial":
                    trace.trials[record["name"], record["precise"]] = record["outs"]
                case "end":
                    trace.end, trace.has_end = End(**record), True
                case kind:
                    trace.events.append(Event(kind, **record))
    return trace
