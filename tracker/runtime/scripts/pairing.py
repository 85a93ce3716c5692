"""Which event of the new run stands for which of the old, where the two call different operations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tracker.runtime.scripts.distances import farthest
from tracker.runtime.scripts.traces import Event

# How many events of one sort may have come or gone in a row.
_REACH = 12
_CLOSE, _AKIN = 1e-3, 0.25


def pair(old: Sequence[Event], new: Sequence[Event]) -> dict[Event, Event]:
    """Events are sorted by what they are and where. Within a sort, their order and their values decide."""
    ours, theirs = _sorted(old), _sorted(new)
    return {one: other for key in ours if key in theirs for one, other in _pairs(ours[key], theirs[key])}


def _sorted(events: Sequence[Event]) -> dict[object, list[Event]]:
    sorts: dict[object, list[Event]] = defaultdict(list)
    for event in events:
        key: tuple[object, ...] = event.kind, event.at, event.step, event.own
        if event.kind in ("forward", "backward", "exit"):
            key += (event.operation,)
        if not event.own:
            key += *(value.shape for value in event.ins.values()), *event.outs
        sorts[*key, event.method].append(event)
    return sorts


def _pairs(old: list[Event], new: list[Event]) -> Iterator[tuple[Event, Event]]:
    shift, spare, taken = 0, len(new) - len(old), set[int]()
    for place, event in enumerate(old):
        # The user's own lines keep their order, and are passed over only where one run has more of them.
        shifts = _towards(shift, spare) if event.own else _around(shift)
        free = [place + one for one in shifts if 0 <= place + one < len(new) and place + one not in taken]
        found = _nearest(event, new, free)
        if found is None and event.own and place + shift in free:
            if _is_extra(old[place : place + 1 + shift - spare][: _REACH + 1], new[place + shift]):
                shift -= 1
                continue
            found = place + shift
        if found is not None:
            shift = found - place
            taken.add(found)
            yield event, new[found]


def _around(shift: int) -> list[int]:
    return sorted(range(shift - _REACH, shift + _REACH + 1), key=lambda one: abs(one - shift))


def _towards(shift: int, spare: int) -> list[int]:
    return list(range(shift, max(shift, min(spare, shift + _REACH)) + 1))


def _is_extra(coming: list[Event], other: Event) -> bool:
    """Whether a later one of the old run is the other's counterpart."""
    return any(_apart(event, other) <= _CLOSE for event in coming[1:])


def _nearest(event: Event, new: list[Event], places: list[int]) -> int | None:
    best, least = None, _CLOSE if event.own else _AKIN
    for place in places:
        apart = _apart(event, new[place])
        if apart <= _CLOSE:
            return place
        if apart < least:
            best, least = place, apart
    return best


def _apart(old: Event, new: Event) -> float:
    if not old.ins and old.kind != "forward":
        return farthest(old.outs, new.outs)
    differently_asked = old.arguments != new.arguments or old.chance != new.chance
    return max(farthest(old.ins, new.ins), 2 * _CLOSE * differently_asked)
