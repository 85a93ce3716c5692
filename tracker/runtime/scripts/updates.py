"""Whether an optimizer moves its parameters otherwise, from the same gradients."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

from tracker.runtime.scripts.distances import distance, precision, scale
from tracker.runtime.scripts.traces import Event, Value

_TOLERANCE, _MARGIN, _ROUNDINGS = 1e-4, 100, 16


@dataclass
class History:
    # An optimizer remembers, so for each parameter: how far its inputs have ever been apart.
    worst: dict[object, float] = field(default_factory=lambda: defaultdict(float))

    def moved_otherwise(self, old: Event, new: Event) -> str | None:
        """The label of a parameter.

        Adam turns a gradient that is all rounding into a full step. So unless a parameter's inputs have
        always been equal to the bit, most of the parameters have to agree that the step is another.
        """
        labels = [label for label in old.outs if all(label in some for some in (old.ins, new.ins, new.outs))]
        moving, odd = 0, []
        for label in labels:
            key, gradient = (old.at, label, old.outs[label].shape), f"gradient {label}"
            inputs = [name for name in (label, gradient) if name in old.ins and name in new.ins]
            self.worst[key] = max(self.worst[key], *(distance(old.ins[n], new.ins[n]) for n in inputs))
            ours, theirs = (_move(one.ins[label], one.outs[label]) for one in (old, new))
            size = max(math.hypot(*ours), math.hypot(*theirs))
            if not size or len(ours) != len(theirs):
                continue
            moving += 1
            rounding = _ROUNDINGS * precision(old.outs[label]) * scale(old.outs[label]) * len(ours) ** 0.5
            if math.dist(ours, theirs) > size * (_TOLERANCE + _MARGIN * self.worst[key]) + rounding:
                odd.append((self.worst[key], label))
        if odd and (min(odd)[0] == 0 or 2 * len(odd) > moving):
            return min(odd)[1]
        return None


def _move(before: Value, after: Value) -> list[float]:
    return [end - start for start, end in zip(before.parts()[0], after.parts()[0], strict=False)]


def settings(old: Event, new: Event) -> dict[str, tuple[str, str]]:
    """Those that differ. At a small rate, what they do takes thousands of steps to show."""
    ours, theirs = (_settings(event) for event in (old, new))
    # Some optimizers keep what they learn beside their settings.
    keys = [key for key in ours if key in theirs and (key == "lr" or not old.step)]
    return {key: (", ".join(ours[key]), ", ".join(theirs[key])) for key in keys if ours[key] != theirs[key]}


def _settings(event: Event) -> dict[str, list[str]]:
    found = defaultdict(set)
    for key, text in re.findall(r"(\w+)=(\(.*?\)|\S+)", event.arguments):
        found[key].add(re.sub(r"\d+(?:\.\d+)?(?:e[-+]?\d+)?", lambda number: f"{float(number[0]):.5g}", text))
    return {key: sorted(texts) for key, texts in found.items()}
