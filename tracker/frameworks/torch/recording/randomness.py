"""Keeps two runs' random numbers in step.

Where an upgrade draws more or fewer, the new run is given the old run's state, and the trace says so.
"""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import torch

if TYPE_CHECKING:
    from tracker.runtime.recorder.writer import TraceWriter

_MOST_STATES = 5000


class Draw(NamedTuple):
    """The generator as it was before an operation that may draw from it."""

    key: str
    generator: Any
    state: Any
    was_synced: bool


class RandomStates:
    def __init__(self, writer: TraceWriter) -> None:
        self.writer = writer
        self._draws: Counter[str] = Counter()
        self._old_states: dict[str, Path] = {}
        if writer.plan["old_run"]:
            self._old_states = {path.name: path for path in Path(writer.plan["old_run"]).glob("*.state")}

    def before(self, fields: dict[str, Any], inputs: list[Any], kwargs: dict[str, Any]) -> Draw:
        generator = kwargs.get("generator") or _default_generator(inputs)
        shapes = [tuple(tensor.shape) for tensor in inputs if not tensor.is_nested]
        # The seed is part of the key, so a script that seeds itself otherwise is not synced.
        key = (
            f"{fields['at']} {fields['operation']} {fields['arguments']} {shapes} {generator.initial_seed()}"
        )
        key += self.writer.scope.name
        state = generator.get_state()
        if self._old_states and (file := self._old_states.get(self._file_name(key))):
            old_state = torch.frombuffer(bytearray(file.read_bytes()), dtype=torch.uint8)
            if len(old_state) == len(state) and not torch.equal(old_state, state):
                generator.set_state(old_state)
                return Draw(key, generator, old_state, was_synced=True)
        return Draw(key, generator, state, was_synced=False)

    def after(self, draw: Draw) -> dict[str, Any]:
        """Returns the event's fields about randomness, or none if the operation drew nothing."""
        if torch.equal(draw.generator.get_state(), draw.state):
            return {}
        state = bytes(draw.state.tolist())
        if not self.writer.plan["old_run"] and sum(self._draws.values()) < _MOST_STATES:
            (self.writer.folder / self._file_name(draw.key)).write_bytes(state)
        self._draws[draw.key] += 1
        return {"rng_state": self.writer.sketches.digest(state), "rng_synced": draw.was_synced}

    def _file_name(self, key: str) -> str:
        numbered = f"{key} {self._draws[key]}"
        return f"{self.writer.sketches.digest(numbered)}.state"


def _default_generator(inputs: list[Any]) -> Any:
    if inputs and inputs[0].is_cuda and torch.cuda.default_generators:
        return torch.cuda.default_generators[inputs[0].device.index]
    return torch.default_generator
