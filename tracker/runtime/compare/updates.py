"""Whether an optimizer moves its parameters otherwise, from the same gradients."""

import math
import operator
import re
from collections import defaultdict

from tracker.runtime.compare.distances import distance, precision, scale
from tracker.runtime.compare.traces import TraceEvent

_TOLERANCE, _MARGIN, _ROUNDINGS = 1e-4, 100, 16
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[-+]?\d+)?")


class UpdateChecker:
    def __init__(self) -> None:
        # An optimizer remembers, so for each parameter: how far its inputs have ever been apart.
        self._drifts: dict[object, float] = defaultdict(float)

    def moved_otherwise(self, old: TraceEvent, new: TraceEvent) -> str | None:
        """Returns the label of a parameter that the step moves otherwise.

        Adam turns a gradient that is all rounding into a full step. So unless a parameter's inputs have
        always been equal to the bit, most of the parameters have to agree that the step is another.
        """
        moving, differing = 0, []
        for label in set(old.outputs).intersection(old.inputs, new.inputs, new.outputs):
            value = old.outputs[label]
            key = old.at, label, value.shape
            for name in {label, f"gradient {label}"} & old.inputs.keys() & new.inputs.keys():
                self._drifts[key] = max(self._drifts[key], distance(old.inputs[name], new.inputs[name]))
            old_move, new_move = _move(old, label), _move(new, label)
            size = max(math.hypot(*old_move), math.hypot(*new_move))
            if not size or len(old_move) != len(new_move):
                continue
            moving += 1
            rounding = _ROUNDINGS * precision(value) * scale(value) * math.sqrt(len(old_move))
            if math.dist(old_move, new_move) > size * (_TOLERANCE + _MARGIN * self._drifts[key]) + rounding:
                differing.append((self._drifts[key], label))
        if not differing:
            return None
        least_drift, label = min(differing)
        if least_drift == 0 or 2 * len(differing) > moving:
            return label
        return None


def _move(step: TraceEvent, label: str) -> list[float]:
    return list(map(operator.sub, step.outputs[label].sums, step.inputs[label].sums))


def changed_settings(old: TraceEvent, new: TraceEvent) -> dict[str, tuple[str, str]]:
    """Returns both values of each. At a small rate, what a setting does takes thousands of steps to show."""
    old_settings, new_settings = _settings(old), _settings(new)
    changed = {}
    for key, texts in old_settings.items():
        # Some optimizers keep what they learn beside their settings.
        is_setting = key == "lr" or not old.step
        if is_setting and key in new_settings and texts != new_settings[key]:
            changed[key] = ", ".join(sorted(texts)), ", ".join(sorted(new_settings[key]))
    return changed


def _settings(step: TraceEvent) -> dict[str, set[str]]:
    settings = defaultdict(set)
    for key, text in re.findall(r"(\w+)=(\(.*?\)|\S+)", step.arguments):
        settings[key].add(_NUMBER.sub(lambda number: f"{float(number[0]):.5g}", text))
    return settings
