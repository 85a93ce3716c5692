"""Finds the statements that leave other values in two runs, apart from rounding and chance."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tracker.runtime.compare import distances, texts
from tracker.runtime.compare.traces import Key, Observation, SourceLine, Trace, TracedValue
from tracker.runtime.recorder.sketches import OPAQUE, PREVIEW, is_float

# By how much of its size a value may differ, and by how many times a statement may enlarge a known gap.
TOLERANCE, _GROWTH = 1e-5, 10
_FLOAT32_TOLERANCE = 1e-4
# A value below this is measured against this, since a residual is all rounding.
_FLOORS = {"float": 1e-7, "float64": 1e-7, "complex128": 1e-7}
_FLOAT32_FLOOR = 1e-2
# The label of what came after a statement, beside those of its values.
SEQUEL = ""

What = Literal["values", "shape", "dtype", "flow"]


class Mismatch(NamedTuple):
    old: Observation
    new: Observation
    label: str
    what: What

    @property
    def is_content(self) -> bool:
        """Otherwise it differs only in form: in its type, or in what a library keeps deep inside."""
        if self.what == "dtype":
            return False
        holder = re.sub(r"(\.\w+|\[[^\[]*\])$", "", self.label)
        outputs = self.old.outputs
        is_inner = any(
            value.dtype == OPAQUE and holder.startswith(f"{name}.") for name, value in outputs.items()
        )
        return not is_inner or holder in outputs

    @property
    def values(self) -> tuple[TracedValue, TracedValue]:
        return self.old.outputs[self.label], self.new.outputs[self.label]


@dataclass
class Mismatches:
    # The one that says most of each statement, in the old run's order.
    by_statement: dict[Key, Mismatch] = field(default_factory=dict)
    # The test, the line and the label of every one.
    places: set[tuple[str, SourceLine, str]] = field(default_factory=set)
    # The statements with a part that differs by chance, and those that hold nothing but such a number.
    noisy: set[Key] = field(default_factory=set)
    clocks: set[Key] = field(default_factory=set)
    # How far rounding has been seen to carry the runs apart, on the way to each statement.
    drifts: dict[Key, float] = field(default_factory=dict)
    paired: int = 0


def tolerance(drift: float) -> float:
    return max(TOLERANCE, _GROWTH * drift)


class MismatchFinder:
    def __init__(
        self,
        noise: Collection[tuple[str, SourceLine, str]] = (),
        versions: Collection[tuple[str, str]] = (),
        framework_drifts: Mapping[Observation, float] | None = None,
    ) -> None:
        """`noise` are the places that differ between two runs of one version."""
        self.noise, self.versions = noise, versions
        self.framework_drifts = framework_drifts or {}
        self.found = Mismatches()
        self._line_drifts: dict[tuple[str, SourceLine], float] = {}

    def find(self, old: Trace, new: Trace) -> Mismatches:
        found = self.found
        for key, statement in old.statements.items():
            drifts = [found.drifts.get(source.key, 0) for source in statement.sources]
            drifts += [self.framework_drifts.get(statement, 0), self._line_drifts.get(key[:2], 0)]
            if drift := max(drifts):
                found.drifts[key] = drift
            if other := new.statements.get(key):
                found.paired += 1
                self._compare(statement, other, drift)
        return found

    def _compare(self, old: Observation, new: Observation, drift: float) -> None:
        found, key = self.found, old.key
        noisy = {label for label in (*old.outputs, SEQUEL) if (old.test, old.at, label) in self.noise}
        if noisy:
            found.noisy.add(key)
        # A time may be rounded, and then come out alike in two runs.
        follows_clock = not noisy and any(source.key in found.clocks for source in old.sources)
        if (follows_clock or noisy >= old.outputs.keys()) and _holds_only_numbers(old):
            found.clocks.add(key)
            return
        if old.outputs == new.outputs and old.sequel == new.sequel:
            return
        mismatches = [each for each in self._mismatches(old, new, drift) if each.label not in noisy]
        found.places.update((old.test, old.at, each.label) for each in mismatches)
        if mismatches:
            found.by_statement[key] = min(
                mismatches, key=lambda each: (not each.is_content, "()" in each.label)
            )

    def _mismatches(self, old: Observation, new: Observation, drift: float) -> Iterator[Mismatch]:
        is_raised = "raises" in old.sequel + new.sequel
        if old.sequel != new.sequel and is_raised:
            yield Mismatch(old, new, SEQUEL, "flow")
        for label, value in old.outputs.items():
            other = new.outputs.get(label, value)
            if other == value:
                continue
            what, gap = self._compare_values(value, other, drift)
            if what:
                yield Mismatch(old, new, label, what)
            if gap > self.found.drifts.get(old.key, 0):
                self.found.drifts[old.key] = self._line_drifts[old.test, old.at] = gap
        if old.sequel != new.sequel and not is_raised:
            yield Mismatch(old, new, SEQUEL, "flow")

    def _compare_values(self, old: TracedValue, new: TracedValue, drift: float) -> tuple[What | None, float]:
        """Returns how they differ, and their distance if that is rounding."""
        gap = 0.0
        if OPAQUE not in (old.dtype, new.dtype):
            if old.shape != new.shape:
                return "shape", 0
            gap = self._distance(old, new, drift)
            if gap > max(tolerance(drift), _rounding(old), _rounding(new)) or gap >= 1:
                return "values", 0
        if (old.kind or old.dtype) != (new.kind or new.dtype):
            return "dtype", gap
        return None, gap

    def _distance(self, old: TracedValue, new: TracedValue, drift: float) -> float:
        if not old.size or not old.digest or not new.digest:
            return 0
        if old.dtype == new.dtype == "str" and max(len(old.text), len(new.text)) < PREVIEW:
            allowed = texts.Tolerance(tolerance(drift), self.versions)
            found = texts.compare(texts.SteadyText(old.text), texts.SteadyText(new.text), allowed, False)
            return float(bool(found and (not found.is_slight or old.text.split() == new.text.split())))
        if old.digest == new.digest and is_float(old.dtype) != is_float(new.dtype):
            return 0
        if old.outliers != new.outliers or not old.numbers or not new.numbers:
            return float((old.digest, old.outliers) != (new.digest, new.outliers))
        floor = max(_FLOORS.get(value.dtype, _FLOAT32_FLOOR) for value in (old, new))
        gap = max(distances.part_distances(old, new, floor))
        # A count or a label is exact, until the floats that it comes from are well apart.
        is_exact = not is_float(old.dtype + new.dtype) and drift < TOLERANCE
        return 1 if is_exact and (old.digest != new.digest or gap > TOLERANCE) else gap


class ChanceFinder(MismatchFinder):
    """For two runs of one version."""

    def _distance(self, old: TracedValue, new: TracedValue, drift: float) -> float:
        # The clock is so large a number that a minute would pass for rounding.
        if old.kind == "float" and old.outliers:
            return float(old.digest != new.digest)
        return super()._distance(old, new, drift)


def _rounding(value: TracedValue) -> float:
    if value.dtype in _FLOORS or not is_float(value.dtype):
        return 0
    return max(_FLOAT32_TOLERANCE, _GROWTH * distances.precision(value))


def _holds_only_numbers(statement: Observation) -> bool:
    """Whether it leaves single numbers or times, and nothing else."""
    kinds = {value.kind for value in statement.outputs.values()}
    return bool(kinds) and kinds <= {"float", "int", "datetime", "timedelta"}
