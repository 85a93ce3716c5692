"""Finds where two runs part, as opposed to where a difference only grows or is handed on.

Each value of the old run has a drift: how far from its counterpart it may be, for reasons that we know. An
operation is suspected where its inputs agree better than its results. Inside a library anything else may
differ, but a value that reaches the user's code, a backward pass or a step must keep within its drift.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tracker.runtime.scripts import pairing, updates
from tracker.runtime.scripts.distances import distance, farthest, precision, scale
from tracker.runtime.scripts.traces import Event, Trace, Value

# What an operation may differ by on the same inputs, and by how many times it may enlarge a difference,
# before it is tried.
SUSPECT, _GROWTH = 1e-5, 4
# The same, where no trial can be made.
_TOLERANCE, _MARGIN = 1e-4, 10
# A gradient that is this much smaller than the others may be rounding alone.
_FAINT = 1e-2
_TIMING = re.compile(r"(?:[_']time|runtime|elapsed|duration|seconds?|_per_sec)s?'\]$")


class Suspect(NamedTuple):
    why: Literal["operation", "value", "random", "update"]
    old: Event
    new: Event
    side: Literal["ins", "outs"]
    label: str
    # How many times it is what we allow.
    excess: float
    # The event to name, where that is an earlier one.
    blamed: Event

    @property
    def values(self) -> tuple[Value, Value]:
        return getattr(self.old, self.side)[self.label], getattr(self.new, self.side)[self.label]

    @property
    def place(self) -> tuple[object, ...]:
        what = self.blamed.method or self.blamed.operation
        return self.why, self.blamed.at, self.blamed.kind, what, self.label if self.is_loose else ""

    @property
    def is_loose(self) -> bool:
        return self.why == "value" and is_loose(self.values[0])


def is_loose(value: Value) -> bool:
    """A plain float by itself may be a time, or an amount of memory."""
    return value[:2] == ("float", ())


class _Drift(NamedTuple):
    level: float = 0
    # For a gradient: the first operation since the two runs were last seen to agree.
    origin: Event | None = None


@dataclass
class Judged:
    suspects: list[Suspect] = field(default_factory=list)
    paired: int = 0
    alone: int = 0
    # The first of the user's values that had drifted too far for a change to show.
    lost: Event | None = None


def judge(old: Trace, new: Trace) -> Judged:
    return _Judge(old, new).all()


class _Judge:
    def __init__(self, old: Trace, new: Trace) -> None:
        self.old, self.new, self.pairs = old, new, pairing.pair(old.events, new.events)
        self.drifts: dict[Value, _Drift] = {}
        # For a value of unknown making: the drift of those of its size, since gradients are added up unseen,
        # and of those that have left the framework.
        self.by_size: dict[int, _Drift] = {}
        self.escaped = 0.0
        self.updates, self.judged = updates.History(), Judged()

    def all(self) -> Judged:
        for event in self.old.events:
            other = self.pairs.get(event)
            if other is None:
                self.judged.alone += event.kind in ("forward", "backward")
                self._hand_on(event)
            else:
                self.judged.paired += 1
                self.judged.suspects += self._compare(event, other)
        return self.judged

    def _drift(self, value: Value) -> _Drift:
        if value in self.drifts:
            return self.drifts[value]
        alike = self.by_size.get(value.size, _Drift())
        return alike._replace(level=max(alike.level, self.escaped))

    def _set(self, value: Value, drift: _Drift) -> None:
        self.drifts[value] = drift
        alike = self.by_size.get(value.size, _Drift())
        self.by_size[value.size] = _Drift(max(alike.level, drift.level), drift.origin or alike.origin)

    def _hand_on(self, event: Event, at_least: float = 0) -> None:
        """Results that cannot be compared may be off by as much as the inputs, and by their rounding."""
        level = max([at_least, *(self._drift(value).level for value in event.ins.values())])
        if event.kind == "exit":
            self.escaped = max(self.escaped, level)
        if event.kind not in ("forward", "backward", "step"):
            return
        earlier = (self.drifts.get(v, _Drift()).origin for k, v in event.ins.items() if "gradient" in k)
        origin = next(filter(None, earlier), event) if event.kind == "backward" else None
        for value in event.outs.values():
            self._set(value, _Drift(max(level, precision(value)), origin))

    def _compare(self, old: Event, new: Event) -> Iterator[Suspect]:
        if new.led and not any(one.why == "random" for one in self.judged.suspects):
            yield Suspect("random", old, new, "outs", next(iter(old.outs)), 1, self._first_odd_draw(old))
        if old.kind in ("forward", "backward"):
            yield from self._operation(old, new)
        elif old.kind == "step":
            yield from self._step(old, new)
        elif old.own:
            yield from self._crossing(old, new, "ins" if old.ins else "outs")
        if old.kind == "exit":
            self._hand_on(old)

    def _operation(self, old: Event, new: Event) -> Iterator[Suspect]:
        if old.own and farthest(old.outs, new.outs) > _TOLERANCE:
            yield from self._crossing(old, new, "ins")
        apart = {label: distance(old.ins[label], new.ins[label]) for label in old.ins if label in new.ins}
        is_understood = all(gap <= self._allowed(old.ins[label]) for label, gap in apart.items())
        is_asked_alike = (old.arguments, old.chance) == (new.arguments, new.chance)
        # With no input, a result depends on settings that a library may hold for a moment.
        is_closed = bool(old.ins or old.chance or old.own) and old.ins.keys() == new.ins.keys()
        results = {k: distance(value, new.outs[k]) for k, value in old.outs.items() if k in new.outs}
        if not (is_understood and is_asked_alike and is_closed):
            self._hand_on(old, self.escaped if old.arguments != new.arguments else 0)
            for label in (label for label, gap in results.items() if gap <= self._allowed(old.outs[label])):
                self._set(old.outs[label], _Drift(results[label]))
            yield from self._crossing(old, new, "outs") if old.own else ()
            return
        allowed = max(SUSPECT, _GROWTH * max(apart.values(), default=0))
        for label, gap in results.items():
            # A gradient often passes unchanged along several ways, of which only one may differ.
            known = self.drifts.get(old.outs[label], _Drift()) if old.kind == "backward" else _Drift()
            self._set(old.outs[label], _Drift(max(gap, known.level if known.origin is None else 0)))
        label = max(results, key=results.__getitem__, default="")
        if label and results[label] > allowed:
            excess = results[label] / max(allowed, precision(old.outs[label]))
            yield Suspect("operation", old, new, "outs", label, excess, old)

    def _allowed(self, value: Value) -> float:
        return max(_TOLERANCE, _MARGIN * self._drift(value).level)

    def _crossing(self, old: Event, new: Event, side: Literal["ins", "outs"]) -> Iterator[Suspect]:
        """The values that pass from one's code to another's. Each difference is told once."""
        ours, theirs = _aligned(old, new, side)
        gradients = [v for label, v in ours.items() if old.kind == "gradients" or "gradient" in label]
        floor = _FAINT * max(map(scale, gradients), default=0)
        found, measured = [], {}
        for label in (label for label in ours if label in theirs and not _TIMING.search(label)):
            value = ours[label]
            gap = measured[value] = distance(value, theirs[label], floor if value in gradients else 0)
            if gap > self._allowed(value):
                blamed = (value in gradients and self._drift(value).origin) or old
                found.append(Suspect("value", old, new, side, label, gap / self._allowed(value), blamed))
            elif gap * _MARGIN > 1 and not is_loose(value) and not gradients:
                self.judged.lost = self.judged.lost or old
        for value, gap in measured.items():
            if is_loose(value) or (value in gradients and value in self.drifts and not found):
                continue
            # What a library makes of such a value cannot be followed.
            self.escaped = max(self.escaped, gap if value not in self.drifts and not gradients else 0)
            self._set(value, _Drift(gap))
        yield from [one for one in found if not one.is_loose][:1] or found

    def _step(self, old: Event, new: Event) -> Iterator[Suspect]:
        yield from self._crossing(old, new, "ins")
        label = self.updates.moved_otherwise(old, new)
        if not label and updates.settings(old, new):
            label = min(old.outs.keys() & new.outs.keys(), default=None)
        if label:
            yield Suspect("update", old, new, "outs", label, 1, old)
        self._hand_on(old)
        for label in old.outs.keys() & new.outs.keys():
            self._set(old.outs[label], _Drift(distance(old.outs[label], new.outs[label])))

    def _first_odd_draw(self, led: Event) -> Event:
        """The random operation that one run has and the other lacks, before the first that was led."""
        for events, end, paired in (
            (self.new.events, self.pairs[led], {*self.pairs.values()}),
            (self.old.events, led, self.pairs),
        ):
            draws = [event for event in events[: events.index(end)] if event.chance]
            if draws and draws[-1] not in paired:
                return draws[-1]
        return led


def _aligned(old: Event, new: Event, side: str) -> tuple[dict[str, Value], dict[str, Value]]:
    """Nameless values are compared only where both runs have as many, of the same shapes."""
    ours, theirs = getattr(old, side), getattr(new, side)
    if old.kind in ("gradients", "step") and [v.shape for v in ours.values()] != [
        v.shape for v in theirs.values()
    ]:
        return {}, {}
    return ours, theirs
