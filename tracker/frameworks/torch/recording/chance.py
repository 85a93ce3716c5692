"""Random numbers. Where an upgrade draws more or fewer, the new run is given the old run's, and says so."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import torch

if TYPE_CHECKING:
    from tracker.runtime.recorder.tape import Tape

_MOST_STATES = 5000


class Draw(NamedTuple):
    key: str
    generator: Any
    state: Any
    followed: bool


class Chance:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self._draws: Counter[str] = Counter()
        leader = tape.plan["leader"]
        self._leader = {path.stem: path for path in Path(leader).glob("*.state")} if leader else {}

    def before(self, facts: dict[str, Any], given: list[Any], kwargs: dict[str, Any]) -> Draw:
        generator = kwargs.get("generator") or _default(given)
        shapes = [tuple(one.shape) for one in given if not one.is_nested]
        # A script that seeds itself otherwise is not led.
        key = f"{facts['at']} {facts['operation']} {facts['arguments']} {shapes} {generator.initial_seed()}"
        state, led = generator.get_state(), self._leader.get(self._file(key)) if self._leader else None
        if led:
            theirs = torch.frombuffer(bytearray(led.read_bytes()), dtype=torch.uint8)
            if len(theirs) == len(state) and not torch.equal(theirs, state):
                generator.set_state(theirs)
                return Draw(key, generator, theirs, True)
        return Draw(key, generator, state, False)

    def after(self, draw: Draw) -> dict[str, Any]:
        if torch.equal(draw.generator.get_state(), draw.state):
            return {}
        state = bytes(draw.state.tolist())
        if not self.tape.plan["leader"] and sum(self._draws.values()) < _MOST_STATES:
            (self.tape.folder / f"{self._file(draw.key)}.state").write_bytes(state)
        self._draws[draw.key] += 1
        return {"chance": self.tape.sketches.digest(state), "led": draw.followed}

    def _file(self, key: str) -> str:
        return str(self.tape.sketches.digest(f"{key} {self._draws[key]}".encode(errors="replace")))


def _default(given: list[Any]) -> Any:
    if given and given[0].is_cuda and torch.cuda.default_generators:
        return torch.cuda.default_generators[given[0].device.index]
    return torch.default_generator
