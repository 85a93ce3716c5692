"""What a second run of each version is asked for, and what that settles."""

from collections.abc import Sequence
from typing import Any

from tracker.runtime.recorder import sketches
from tracker.runtime.scripts import distances
from tracker.runtime.scripts.judging import SUSPECT, Suspect
from tracker.runtime.scripts.traces import Trace, Value

MOST_SUSPECTS = 48
_WHOLE, _MOST_ELEMENTS = 200_000, 1_000_000
# Where float64 cannot settle it: how many roundings a difference has to exceed.
_GROSS = 1000


def choose(suspects: Sequence[Suspect]) -> tuple[list[Suspect], int]:
    """Of each place the first and the strongest, in their order; and how many places are left out."""
    first = {one.place: one for one in reversed(suspects)}
    strongest = {one.place: one for one in sorted(suspects, key=lambda one: one.excess)}
    places = sorted(first, key=lambda place: (place[0] == "operation", -strongest[place].excess))
    ranked = [strongest[place] for place in places] + [first[place] for place in places]
    chosen = {id(one) for one in ranked[:MOST_SUSPECTS]}
    left_out = sum(strongest[place].excess > 10 for place in places[MOST_SUSPECTS:])
    return [one for one in suspects if id(one) in chosen], left_out


def requests(suspects: Sequence[Suspect], is_old: bool) -> dict[str, Any]:
    trials: dict[str, int] = {}
    captures: dict[str, list[object]] = {}
    owners: dict[str, int] = {}
    for number, suspect in enumerate(suspects):
        event = suspect.old if is_old else suspect.new
        if suspect.why == "operation":
            shared = owners.setdefault(suspect.old.forward or suspect.old.name, number)
            trials[event.forward or event.name] = shared
        wanted = [f"{number}.values", suspect.side, suspect.label, *window(*suspect.values)]
        captures.setdefault(event.name, []).append(wanted)
    return {"trials": trials, "captures": captures}


def window(old: Value, new: Value) -> tuple[int, int]:
    """All the elements, or those of the part that differs most."""
    gaps = distances.gaps(old, new)
    if old.size <= _WHOLE or not gaps:
        return 0, 2 * _WHOLE
    rows, width = sketches.layout(old.size)
    start = gaps.index(max(gaps)) * rows * width
    return start, start + min(rows * width, _MOST_ELEMENTS)


def is_real(suspect: Suspect, old: Trace, new: Trace) -> bool:
    """Whether an operation gives another result on the very same inputs, and not for rounding."""
    names = (suspect.old.forward or suspect.old.name, suspect.new.forward or suspect.new.name)
    label = f"{suspect.old.kind} {suspect.label}"
    ours, theirs, our_precise, their_precise = (
        trace.trials.get((name, precise), {}).get(label)
        for precise in (False, True)
        for trace, name in zip((old, new), names, strict=True)
    )
    if not ours or not theirs:
        return is_plain(suspect)
    gap = distances.distance(ours, theirs)
    if gap <= SUSPECT or ours[:2] != theirs[:2]:
        return gap > SUSPECT
    if not our_precise or not their_precise:
        return _is_gross(ours, theirs)
    if distances.distance(our_precise, their_precise, floor=distances.scale(ours)) > SUSPECT:
        return True
    # A fault in one precision alone: one version is right by float64, and the other is far off.
    errors = (
        distances.distance(value._replace(dtype=precise.dtype, digest=""), precise)
        for value, precise in ((ours, our_precise), (theirs, their_precise))
    )
    return gap > 0.1 and min(errors) < gap / 100


def is_plain(suspect: Suspect) -> bool:
    """Whether it shows without a trial."""
    return distances.farthest(suspect.old.ins, suspect.new.ins) == 0 and _is_gross(*suspect.values)


def _is_gross(old: Value, new: Value) -> bool:
    return distances.distance(old, new) > min(_GROSS * distances.precision(old), 0.1)
