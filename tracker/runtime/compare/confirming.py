"""What a second run of each version is asked for, and what that settles."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from tracker.runtime.compare import distances
from tracker.runtime.compare.judging import SUSPECT, Suspect, judge
from tracker.runtime.compare.traces import Trace, TracedValue
from tracker.runtime.recorder import sketches

MOST_SUSPECTS = 48
_WHOLE, _MOST_ELEMENTS = 200_000, 1_000_000
# Where float64 cannot settle it: how many roundings a difference has to exceed.
_GROSS = 1000


def choose(suspects: Sequence[Suspect]) -> tuple[list[Suspect], int]:
    """Returns the first and the strongest suspect of each place, and how many places are left out."""
    first = {suspect.place: suspect for suspect in reversed(suspects)}
    strongest = {suspect.place: suspect for suspect in sorted(suspects, key=lambda suspect: suspect.excess)}
    places = sorted(first, key=lambda place: (place[0] == "operation", -strongest[place].excess))
    ranked = [*map(strongest.get, places), *map(first.get, places)]
    chosen = set(map(id, ranked[:MOST_SUSPECTS]))
    left_out = sum(strongest[place].excess > 10 for place in places[MOST_SUSPECTS:])
    return [suspect for suspect in suspects if id(suspect) in chosen], left_out


def requests(suspects: Sequence[Suspect], is_old: bool) -> dict[str, Any]:
    """Returns the operations to replay, and the values whose elements to capture."""
    replays: dict[str, int] = {}
    captures: dict[str, list[object]] = {}
    input_files: dict[str, int] = {}
    for number, suspect in enumerate(suspects):
        event = suspect.old if is_old else suspect.new
        if suspect.reason == "operation":
            replays[event.forward_name] = input_files.setdefault(suspect.old.forward_name, number)
        capture = [f"{number}.values", suspect.side, suspect.label, *_window(*suspect.values)]
        captures.setdefault(event.name, []).append(capture)
    return {"replays": replays, "captures": captures}


def _window(old: TracedValue, new: TracedValue) -> tuple[int, int]:
    """Returns the range of all the elements, or of the part that differs most."""
    by_part = distances.part_distances(old, new)
    if old.size <= _WHOLE or not by_part:
        return 0, 2 * _WHOLE
    rows, width = sketches.layout(old.size)
    start = by_part.index(max(by_part)) * rows * width
    return start, start + min(rows * width, _MOST_ELEMENTS)


def noise(first: Trace, second: Trace) -> list[Suspect]:
    """Returns what differs between two runs of one version.

    Threads that add up in another order count as rounding.
    """
    suspects = judge(first, second).suspects
    return [suspect for suspect in suspects if suspect.reason != "operation" or _is_obvious(suspect)]


def confirmed(
    chosen: list[Suspect], noise: list[Suspect], first: Trace, old: Trace, new: Trace
) -> Iterator[tuple[Suspect, str]]:
    """Yields the suspects that the second runs, `old` and `new`, bear out, each with its capture's name."""
    open_places = {suspect.place for suspect in judge(old, new).suspects}
    order = {event: index for index, event in enumerate(first.events)}
    # By test.
    steady_until: dict[str, float] = defaultdict(lambda: math.inf)
    earliest_step = steady_until.copy()
    for suspect in noise:
        open_places.discard(suspect.place)
        steady_until[suspect.old.test] = min(steady_until[suspect.old.test], order[suspect.old])
    for number, suspect in enumerate(chosen):
        test = suspect.old.test
        if suspect.place not in open_places:
            continue
        if suspect.reason == "operation":
            is_real = _replay_differs(suspect, old, new)
        else:
            # Once a step has taken in a difference, only a replay can tell another from its consequences.
            is_real = order[suspect.old] < steady_until[test] and suspect.old.step <= earliest_step[test]
        if is_real:
            open_places.remove(suspect.place)
            earliest_step[test] = min(earliest_step[test], suspect.old.step)
            yield suspect, f"{number}.values"


def _replay_differs(suspect: Suspect, old_run: Trace, new_run: Trace) -> bool:
    """Whether an operation gives a different result on the very same inputs, and not for rounding."""

    def replayed(precise: bool) -> tuple[TracedValue | None, TracedValue | None]:
        label = f"{suspect.old.kind} {suspect.label}"
        old_results = old_run.replays.get((suspect.old.forward_name, precise), {})
        new_results = new_run.replays.get((suspect.new.forward_name, precise), {})
        return old_results.get(label), new_results.get(label)

    old, new = replayed(precise=False)
    if not old or not new:
        return _is_obvious(suspect)
    gap = distances.distance(old, new)
    if gap <= SUSPECT or not old.has_type_of(new):
        return gap > SUSPECT
    old_precise, new_precise = replayed(precise=True)
    if not old_precise or not new_precise:
        return _is_gross(old, new)
    if distances.distance(old_precise, new_precise, floor=distances.scale(old)) > SUSPECT:
        return True
    # A fault in one precision alone: one version is right by float64, and the other is far off.
    return gap > 0.1 and min(_error(old, old_precise), _error(new, new_precise)) < gap / 100


def _error(value: TracedValue, precise: TracedValue) -> float:
    return distances.distance(value._replace(dtype=precise.dtype, digest=""), precise)


def _is_obvious(suspect: Suspect) -> bool:
    """Whether the difference shows without a replay."""
    return distances.farthest(suspect.old.inputs, suspect.new.inputs) == 0 and _is_gross(*suspect.values)


def _is_gross(old: TracedValue, new: TracedValue) -> bool:
    return distances.distance(old, new) > min(_GROSS * distances.precision(old), 0.1)
