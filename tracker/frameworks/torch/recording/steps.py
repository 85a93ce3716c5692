"""Records each step of an optimizer as one operation, and a model's buffers at the first step."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

from .tensors import TensorReader

if TYPE_CHECKING:
    from tracker.runtime.recorder.writer import Recorded, TraceWriter


class StepRecorder:
    def __init__(self, writer: TraceWriter, tensors: TensorReader) -> None:
        self.writer = writer
        self.tensors = tensors
        # The inputs of each step that has begun. An optimizer may wrap another, or call its base's step.
        self._open_steps: list[dict[str, Recorded]] = []
        # The models that may have buffers, each with the line that made it.
        self._models: weakref.WeakKeyDictionary[Any, tuple[str, int]] = weakref.WeakKeyDictionary()
        self._seen: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    def start(self) -> None:
        register_optimizer_step_pre_hook(self._before_step)
        register_optimizer_step_post_hook(self._after_step)

    def read_model(self, value: Any) -> dict[str, Any] | None:
        """Returns a model's parameters when it is first seen, and keeps it for a look at its buffers."""
        if not issubclass(type(value), torch.nn.Module) or "_parameters" not in vars(value):
            return None
        if self._seen.get(id(value)) is value:
            return None
        self._seen[id(value)] = value
        if value._buffers.keys() - value._non_persistent_buffers_set or value._modules:
            self._models.setdefault(value, self.writer.user_line())
        return dict(torch.nn.Module.named_parameters(value))

    def _before_step(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        if self.writer.takes_operations:
            self._open_steps.append(self.tensors.record_all(_parameters(optimizer)))

    def _after_step(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        if not self._open_steps:
            return
        inputs = self._open_steps.pop()
        if self._open_steps or not self.writer.takes_operations:
            return
        with self.writer.ignoring_calls():
            self._record_step(optimizer, inputs)

    def _record_step(self, optimizer: Any, inputs: dict[str, Recorded]) -> None:
        parameters = _parameters(optimizer)
        with torch._C.DisableTorchFunction():
            for position, parameter in enumerate(parameters):
                self.tensors.mark_written(parameter)
                # Only now, since a closure computes the gradients during the step.
                if recorded := self.tensors.record(parameter.grad):
                    inputs[f"gradient {position}"] = recorded
        for model, made_at in list(self._models.items()):
            self._record_buffers(model, made_at)
        self._models.clear()
        module = type(optimizer).__module__
        if module.startswith("torch.optim"):
            module = "torch.optim"
        at = self.writer.user_line()
        self.writer.write_event(
            "step",
            self.writer.event_name("step", at, ""),
            inputs,
            self.tensors.record_all(parameters),
            at=at,
            operation=f"{module}.{type(optimizer).__name__}.step",
            arguments=_settings(optimizer),
            at_boundary=True,
            within=self.writer.current_call(),
        )

    def _record_buffers(self, model: Any, at: tuple[str, int]) -> None:
        """Running statistics reach no result while a model trains. Each is looked at once, and early."""
        buffers = {}
        for path, module in model.named_modules():
            for name, buffer in module._buffers.items():
                if buffer is not None and name not in module._non_persistent_buffers_set:
                    self.tensors.mark_written(buffer)
                    buffers[f".{path}.{name}"] = buffer
        if outputs := self.writer.record_values(buffers.items()):
            fields = {"at": at, "operation": type(model).__name__, "at_boundary": True}
            self.writer.write_event(
                "buffers", self.writer.event_name("buffers", at, ""), {}, outputs, **fields
            )


def _parameters(optimizer: Any) -> list[Any]:
    parameters = []
    for group in optimizer.param_groups:
        parameters += group["params"]
    return parameters


def _settings(optimizer: Any) -> str:
    settings = []
    for group in optimizer.param_groups:
        for key, value in sorted(group.items()):
            if type(value) in (int, float, tuple):
                settings.append(f"{key}={value!r}")
    return " ".join(dict.fromkeys(settings))
