"""Which event of the new run stands for which of the old, where the two call different operations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tracker.runtime.compare.distances import farthest
from tracker.runtime.compare.traces import TraceEvent

# How many events of one group may have come or gone in a row.
_REACH = 12
_CLOSE, _AKIN = 1e-3, 0.25


def pair(old: Sequence[TraceEvent], new: Sequence[TraceEvent]) -> dict[TraceEvent, TraceEvent]:
    """Events are grouped by what they are and where. Within a group, their order and their values decide."""
    new_groups = _grouped(new)
    pairs: dict[TraceEvent, TraceEvent] = {}
    for key, group in _grouped(old).items():
        pairs.update(_pairs(group, new_groups.get(key, [])))
    return pairs


def _grouped(events: Sequence[TraceEvent]) -> dict[object, list[TraceEvent]]:
    groups: dict[object, list[TraceEvent]] = defaultdict(list)
    for event in events:
        key: tuple[object, ...] = event.kind, event.at, event.step, event.at_boundary
        if event.kind in ("forward", "backward", "exit"):
            key += (event.operation,)
        if not event.at_boundary:
            key += *(value.shape for value in event.inputs.values()), *event.outputs
        groups[key].append(event)
    return groups


def _pairs(old: list[TraceEvent], new: list[TraceEvent]) -> Iterator[tuple[TraceEvent, TraceEvent]]:
    shift, spare, taken = 0, len(new) - len(old), set[int]()
    for place, event in enumerate(old):
        # The user's own lines keep their order, and are passed over only where one run has more of them.
        shifts = _towards(shift, spare) if event.at_boundary else _around(shift)
        free = [place + step for step in shifts if 0 <= place + step < len(new) and place + step not in taken]
        found = _nearest(event, new, free)
        if found is None and event.at_boundary and place + shift in free:
            if _is_extra(old[place : place + 1 + shift - spare][: _REACH + 1], new[place + shift]):
                shift -= 1
                continue
            found = place + shift
        if found is not None:
            shift = found - place
            taken.add(found)
            yield event, new[found]


def _around(shift: int) -> list[int]:
    return sorted(range(shift - _REACH, shift + _REACH + 1), key=lambda other: abs(other - shift))


def _towards(shift: int, spare: int) -> list[int]:
    return list(range(shift, max(shift, min(spare, shift + _REACH)) + 1))


def _is_extra(coming: list[TraceEvent], other: TraceEvent) -> bool:
    """Whether a later one of the old run is the other's counterpart."""
    return any(_apart(event, other) <= _CLOSE for event in coming[1:])


def _nearest(event: TraceEvent, new: list[TraceEvent], places: list[int]) -> int | None:
    best, least = None, _CLOSE if event.at_boundary else _AKIN
    for place in places:
        apart = _apart(event, new[place])
        if apart <= _CLOSE:
            return place
        if apart < least:
            best, least = place, apart
    return best


def _apart(old: TraceEvent, new: TraceEvent) -> float:
    if not old.inputs and old.kind != "forward":
        return farthest(old.outputs, new.outputs)
    apart = farthest(old.inputs, new.inputs)
    if old.arguments != new.arguments or old.rng_state != new.rng_state:
        return max(apart, 2 * _CLOSE)
    return apart
