"""Records each step of an optimizer as one operation."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

from .tensors import Tensors

if TYPE_CHECKING:
    from tracker.runtime.recorder.tape import Seen, Tape


class Steps:
    def __init__(self, tape: Tape, tensors: Tensors) -> None:
        self.tape, self.tensors = tape, tensors
        # An optimizer may wrap another, or call the step of its base class.
        self._open: list[dict[str, Seen]] = []

    def start(self) -> None:
        register_optimizer_step_pre_hook(self._before)
        register_optimizer_step_post_hook(self._after)

    def _before(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        self._open.append(self.tensors.all(_parameters(optimizer)) if self.tape.is_on else {})

    def _after(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        ins, parameters = self._open.pop(), _parameters(optimizer)
        if self._open or not self.tape.is_on:
            return
        with torch._C.DisableTorchFunction():
            for place, parameter in enumerate(parameters):
                self.tensors.written(parameter)
                # Only now, since a closure computes them during the step.
                if parameter.grad is not None and (seen := self.tensors.see(parameter.grad)):
                    ins[f"gradient {place}"] = seen
        self._buffers()
        kind, at = type(optimizer), self.tape.owners.of(sys._getframe())
        module = "torch.optim" if kind.__module__.startswith("torch.optim") else kind.__module__
        settings = {
            f"{key}={value!r}": None
            for group in optimizer.param_groups
            for key, value in sorted(group.items())
            if type(value) in (int, float, tuple)
        }
        facts = {"at": at, "operation": f"{module}.{kind.__name__}.step", "arguments": " ".join(settings)}
        name, outs = self.tape.name("step", at, ""), self.tensors.all(parameters)
        self.tape.event("step", name, ins, outs, **facts, own=True, within="".join(self.tape.calls[-1:]))

    def _buffers(self) -> None:
        """Running statistics reach no result while a model trains. Each is looked at once, and early."""
        models = list(self.tensors.models.items())
        self.tensors.models.clear()
        for model, at in models:
            found = {
                f".{path}.{name}": buffer
                for path, module in model.named_modules()
                for name, buffer in module._buffers.items()
                if buffer is not None and name not in module._non_persistent_buffers_set
            }
            for buffer in found.values():
                self.tensors.written(buffer)
            if outs := {label: seen for label, one in found.items() if (seen := self.tensors.see(one))}:
                facts = {"at": at, "operation": type(model).__name__, "method": "buffers", "own": True}
                self.tape.event("return", self.tape.name("return", at, "buffers"), {}, outs, **facts)


def _parameters(optimizer: Any) -> list[Any]:
    return [parameter for group in optimizer.param_groups for parameter in group["params"]]
