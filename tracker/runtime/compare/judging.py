"""Finds where two runs diverge, as opposed to where a difference only grows or is handed on.

Each value of the old run has a drift: how far from its counterpart it may be, for reasons that we know. An
operation is suspected where its inputs agree better than its results. Inside a library anything else may
differ, but a value that reaches the user's code, a backward pass or a step must keep within its drift.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tracker.runtime.compare import pairing, updates
from tracker.runtime.compare.distances import by_label, distance, farthest, precision, scale
from tracker.runtime.compare.traces import Observation, Side, Trace, TracedValue, TraceEvent
from tracker.util.grouping import group_by

# What an operation may differ by on the same inputs, and by how many times it may enlarge a difference,
# before it is replayed.
SUSPECT, _GROWTH = 1e-5, 4
# The same, where no replay can be made.
_TOLERANCE, _MARGIN = 1e-4, 10
# A gradient that is this much smaller than the others may be rounding alone.
_FAINT = 1e-2


class Suspect(NamedTuple):
    reason: Literal["operation", "value", "random", "update"]
    old: TraceEvent
    new: TraceEvent
    side: Side
    label: str
    # How many times it is what we allow.
    excess: float
    # The event to name, where that is an earlier one.
    blamed: TraceEvent

    @property
    def values(self) -> tuple[TracedValue, TracedValue]:
        return self.old.values(self.side)[self.label], self.new.values(self.side)[self.label]

    @property
    def place(self) -> tuple[object, ...]:
        return self.reason, self.blamed.at, self.blamed.kind, self.blamed.operation

    @property
    def is_own_fault(self) -> bool:
        """Whether the framework has computed something else, and was not merely given another value."""
        old, new = self.values
        return self.reason != "value" or (self.blamed.kind == "backward" and old.has_type_of(new))


class _Drift(NamedTuple):
    level: float = 0
    # For a gradient: the first operation since the two runs were last seen to agree.
    origin: TraceEvent | None = None


@dataclass
class Divergence:
    suspects: list[Suspect] = field(default_factory=list)
    paired: int = 0
    unpaired: int = 0
    # The first of the user's values that had drifted too far for a change to show.
    too_far_apart: TraceEvent | None = None
    # How far rounding in the operations has carried the runs apart, at each statement.
    drifts: dict[Observation, float] = field(default_factory=dict)


def judge(old: Trace, new: Trace) -> Divergence:
    """Each test is judged by itself."""
    divergence = Divergence()
    new_events = group_by(new.events, lambda event: event.test)
    tests = {event.test for event in old.events}
    timelines = group_by((event for event in old.timeline if event.test in tests), lambda event: event.test)
    for test, timeline in timelines.items():
        _Judge(timeline, new_events.get(test, []), divergence).run()
    return divergence


class _Judge:
    def __init__(
        self, timeline: list[TraceEvent | Observation], new: list[TraceEvent], divergence: Divergence
    ) -> None:
        self.timeline, self.divergence = timeline, divergence
        self.old, self.new = [event for event in timeline if isinstance(event, TraceEvent)], new
        self.pairs = pairing.pair(self.old, new)
        self.drifts: dict[TracedValue, _Drift] = {}
        # For a value of unknown making: the drift of those of its size, since gradients are added up unseen,
        # and of those that have left the framework.
        self.by_size: dict[int, _Drift] = {}
        self.escaped = 0.0
        self.updates = updates.UpdateChecker()
        # The reasons of the suspects so far.
        self.reasons: set[str] = set()

    def run(self) -> None:
        for event in self.timeline:
            if isinstance(event, Observation):
                self._note_drift(event)
            elif event in self.pairs:
                self.divergence.paired += 1
                suspects = list(self._compare(event, self.pairs[event]))
                self.divergence.suspects += suspects
                self.reasons.update(suspect.reason for suspect in suspects)
            else:
                self.divergence.unpaired += event.kind in ("forward", "backward")
                self._propagate(event)

    def _note_drift(self, statement: Observation) -> None:
        """Once a value has left its drift, the drifts hold more than rounding, and would excuse too much."""
        if "value" not in self.reasons:
            levels = [
                self.drifts[value].level for value in statement.outputs.values() if value in self.drifts
            ]
            self.divergence.drifts[statement] = max([self.escaped, *levels])

    def _drift(self, value: TracedValue) -> _Drift:
        if value in self.drifts:
            return self.drifts[value]
        alike = self.by_size.get(value.size, _Drift())
        return alike._replace(level=max(alike.level, self.escaped))

    def _set(self, value: TracedValue, drift: _Drift) -> None:
        self.drifts[value] = drift
        alike = self.by_size.get(value.size, _Drift())
        self.by_size[value.size] = _Drift(max(alike.level, drift.level), drift.origin or alike.origin)

    def _propagate(self, event: TraceEvent, at_least: float = 0) -> None:
        """Results that cannot be compared may be off by as much as the inputs, and by their rounding."""
        level = max([at_least, *(self._drift(value).level for value in event.inputs.values())])
        if event.kind == "exit":
            self.escaped = max(self.escaped, level)
        if event.kind not in ("forward", "backward", "step"):
            return
        origin = self._gradient_origin(event)
        for value in event.outputs.values():
            self._set(value, _Drift(max(level, precision(value)), origin))

    def _gradient_origin(self, event: TraceEvent) -> TraceEvent | None:
        if event.kind != "backward":
            return None
        for label, value in event.inputs.items():
            if "gradient" in label and (origin := self.drifts.get(value, _Drift()).origin):
                return origin
        return event

    def _compare(self, old: TraceEvent, new: TraceEvent) -> Iterator[Suspect]:
        if new.rng_synced and "random" not in self.reasons:
            yield Suspect("random", old, new, "outputs", next(iter(old.outputs)), 1, self._extra_draw(old))
        if old.kind in ("forward", "backward"):
            yield from self._operation(old, new)
        elif old.kind == "step":
            yield from self._step(old, new)
        elif old.at_boundary:
            yield from self._boundary(old, new, "inputs" if old.inputs else "outputs")
        if old.kind == "exit":
            self._propagate(old)

    def _operation(self, old: TraceEvent, new: TraceEvent) -> Iterator[Suspect]:
        if old.at_boundary and farthest(old.outputs, new.outputs) > _TOLERANCE:
            yield from self._boundary(old, new, "inputs")
        apart = by_label(old.inputs, new.inputs)
        is_understood = all(gap <= self._allowed(old.inputs[label]) for label, gap in apart.items())
        is_asked_alike = (old.arguments, old.rng_state) == (new.arguments, new.rng_state)
        # With no input, a result depends on settings that a library may hold for a moment.
        is_closed = (
            bool(old.inputs or old.rng_state or old.at_boundary) and old.inputs.keys() == new.inputs.keys()
        )
        results = by_label(old.outputs, new.outputs)
        if not (is_understood and is_asked_alike and is_closed):
            self._propagate(old, self.escaped if old.arguments != new.arguments else 0)
            for label, gap in results.items():
                if gap <= self._allowed(old.outputs[label]):
                    self._set(old.outputs[label], _Drift(gap))
            if old.at_boundary:
                yield from self._boundary(old, new, "outputs")
            return
        allowed = max(SUSPECT, _GROWTH * max(apart.values(), default=0))
        for label, gap in results.items():
            # A gradient often passes unchanged along several ways, of which only one may differ.
            known = self.drifts.get(old.outputs[label], _Drift())
            if old.kind == "backward" and known.origin is None:
                gap = max(gap, known.level)
            self._set(old.outputs[label], _Drift(gap))
        label = max(results, key=results.__getitem__, default="")
        if label and results[label] > allowed:
            excess = results[label] / max(allowed, precision(old.outputs[label]))
            yield Suspect("operation", old, new, "outputs", label, excess, old)

    def _allowed(self, value: TracedValue) -> float:
        return max(_TOLERANCE, _MARGIN * self._drift(value).level)

    def _boundary(self, old: TraceEvent, new: TraceEvent, side: Side) -> Iterator[Suspect]:
        """Judges the values that pass between the user's code and a library. Each difference counts once."""
        old_values, new_values = old.values(side), new.values(side)
        # Nameless values are compared only where both runs have as many, of the same shapes.
        if old.kind in ("gradients", "step") and _shapes(old_values) != _shapes(new_values):
            return
        gradients = [
            value for label, value in old_values.items() if old.kind == "gradients" or "gradient" in label
        ]
        floor = _FAINT * max(map(scale, gradients), default=0)
        found, measured = [], {}
        for label, value in old_values.items():
            if label not in new_values:
                continue
            gap = measured[value] = distance(value, new_values[label], floor if value in gradients else 0)
            if gap > self._allowed(value):
                blamed = (value in gradients and self._drift(value).origin) or old
                found.append(Suspect("value", old, new, side, label, gap / self._allowed(value), blamed))
            elif gap * _MARGIN > 1 and not gradients:
                self.divergence.too_far_apart = self.divergence.too_far_apart or old
        for value, gap in measured.items():
            if value in gradients and value in self.drifts and not found:
                continue
            # What a library makes of such a value cannot be followed.
            if value not in self.drifts and not gradients:
                self.escaped = max(self.escaped, gap)
            self._set(value, _Drift(gap))
        yield from found[:1]

    def _step(self, old: TraceEvent, new: TraceEvent) -> Iterator[Suspect]:
        yield from self._boundary(old, new, "inputs")
        label = self.updates.moved_otherwise(old, new)
        if not label and updates.changed_settings(old, new):
            label = min(old.outputs.keys() & new.outputs.keys(), default=None)
        if label:
            yield Suspect("update", old, new, "outputs", label, 1, old)
        self._propagate(old)
        for label, gap in by_label(old.outputs, new.outputs).items():
            self._set(old.outputs[label], _Drift(gap))

    def _extra_draw(self, synced: TraceEvent) -> TraceEvent:
        """Returns the random operation that one run alone has, before the first that was synced."""
        for events, end, paired in (
            (self.new, self.pairs[synced], {*self.pairs.values()}),
            (self.old, synced, self.pairs),
        ):
            draws = [event for event in events[: events.index(end)] if event.rng_state]
            if draws and draws[-1] not in paired:
                return draws[-1]
        return synced


def _shapes(values: dict[str, TracedValue]) -> list[tuple[int, ...]]:
    return [value.shape for value in values.values()]
