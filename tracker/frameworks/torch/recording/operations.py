"""Records each call of a torch function.

It works at the level of Python's functions. Below that, at the dispatcher, the same function may be made of
other operators in the next version, and give the same result.
"""

from __future__ import annotations

import sys
from functools import lru_cache
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

import torch

from . import gradients
from .randomness import RandomStates
from .replay import replay
from .tensors import TensorReader, is_traced, storage_address, tensors_in, unobserved, version_counter

if TYPE_CHECKING:
    from tracker.runtime.recorder.writer import Recorded, TraceWriter

# They take values to where we cannot follow them.
_EXITS = {
    "item",
    "tolist",
    "numpy",
    "__array__",
    "__float__",
    "__int__",
    "__index__",
    "__bool__",
    "__dlpack__",
}
# They compute nothing, and are called often.
_IDLE = {"__get__", "__set__", "__delete__", "__len__", "__hash__", "__repr__", "__format__", "__reduce_ex__"}
_IDLE |= {"size", "dim", "numel", "stride", "is_floating_point", "is_complex", "is_contiguous", "data_ptr"}
_OPTIMIZERS = str(Path(torch.optim.__file__).parent)
_WRAPPERS = ("handle_torch_function", "wrapped", "fn")
_LITERALS = (bool, int, float, complex, str, type(None), type(...), torch.dtype, torch.memory_format)
_NAMESPACES = {"torch.Tensor": torch.Tensor, "torch": torch, "torch.nn.functional": torch.nn.functional}


class OperationRecorder(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, writer: TraceWriter, tensors: TensorReader) -> None:
        super().__init__()
        self.writer = writer
        self.tensors = tensors
        self.random_states = RandomStates(writer)

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        short_name = getattr(function, "__name__", "")
        if short_name in _IDLE or not self.writer.takes_operations or is_traced():
            return function(*args, **kwargs)
        caller = _caller(sys._getframe(1), short_name)
        # A step is recorded as a whole, which saves ten passes over the parameters.
        if caller.f_code.co_filename.startswith(_OPTIMIZERS):
            return function(*args, **kwargs)
        fields = {
            "at": self.writer.origins.user_line(caller),
            "operation": _public_name(function),
            "at_boundary": self.writer.origins.of(caller) == "user",
            "within": self.writer.current_call(),
        }
        if short_name in ("backward", "grad"):
            return gradients.record_pass(self, fields, function, args, kwargs)
        if short_name in _EXITS:
            self.write_event("exit", self.tensors.record_all(tensors_in((args, kwargs))), {}, fields)
            return function(*args, **kwargs)
        with self.writer.ignoring_calls():
            return self._run_forward(fields, function, args, kwargs)

    def write_event(
        self, kind: str, inputs: dict[str, Recorded], outputs: dict[str, Recorded], fields: dict[str, Any]
    ) -> None:
        name = self.writer.event_name(kind, fields["at"], fields["operation"])
        self.writer.write_event(kind, name, inputs, outputs, **fields)

    def _run_forward(self, fields: dict[str, Any], function: Any, args: Any, kwargs: Any) -> Any:
        name = self.writer.event_name("forward", fields["at"], fields["operation"])
        operands = tensors_in((args, kwargs))
        inputs = self.tensors.record_all(operands)
        if len(inputs) < len(operands):
            return function(*args, **kwargs)
        fields["arguments"] = self._describe(args)
        for keyword, value in kwargs.items():
            fields["arguments"] += f" {keyword}={self._describe(value)}"
        if name in self.writer.plan["replays"]:
            replay(self.tensors, name, function, args, kwargs)
        with torch._C.DisableTorchFunction():
            counters = list(map(version_counter, operands))
            edges = list(map(gradients.edge, operands))
            draw = self.random_states.before(fields, operands, kwargs)
        result = function(*args, **kwargs)
        with torch._C.DisableTorchFunction():
            created, modified = _effects(operands, counters, result)
            for tensor in modified:
                self.tensors.mark_written(tensor)
            if "empty" in fields["operation"]:
                _fill_with_zeros(created)
            results = created + modified
            if not results:
                return result
            # A view, or a tensor that is being filled, may hold memory that nothing has written yet.
            if modified or (operands and storage_address(created[0]) == storage_address(operands[0])):
                fields["at_boundary"] = False
            outputs = self.tensors.record_all(results)
            if any(edges):
                gradients.BackwardRecorder(self, name, fields, inputs).attach(edges, results)
            self.writer.write_event(
                "forward", name, inputs, outputs, **fields, **self.random_states.after(draw)
            )
        return result

    def _describe(self, argument: Any) -> str:
        """Returns a text for the arguments that are no tensors, short enough to keep."""
        digest = self.writer.sketches.digest
        if isinstance(argument, torch.Tensor):
            return "·"
        if isinstance(argument, (list, tuple)):
            text = f"({', '.join(map(self._describe, argument))})"
            if len(text) < 200:
                return text
            return f"(… {digest(text)})"
        if isinstance(argument, slice):
            return ":".join(map(self._describe, (argument.start, argument.stop, argument.step)))
        if type(argument) is float:
            return f"{argument:.9g}"
        if isinstance(argument, _LITERALS):
            return repr(argument)
        if type(argument).__module__ != "numpy":
            return type(argument).__name__
        if hasattr(argument, "tobytes"):
            return f"array {digest(argument.tobytes())}"
        return str(argument)


def _effects(operands: list[Any], counters: list[int | None], result: Any) -> tuple[list[Any], list[Any]]:
    """Returns the tensors that an operation created, and those that it modified in place."""
    operand_ids = set(map(id, operands))
    created = [tensor for tensor in tensors_in(result) if id(tensor) not in operand_ids]
    modified = [tensor for tensor, before in zip(operands, counters) if version_counter(tensor) != before]
    # An inference tensor does not count its changes.
    if operands and counters[0] is None and not created and result is not False:
        modified.append(operands[0])
    return created, modified


def _caller(frame: FrameType, short_name: str) -> FrameType:
    """Returns the frame that called the function, past torch's own wrappers."""
    while frame.f_back and frame.f_code.co_name in (short_name, *_WRAPPERS):
        if not str(frame.f_globals.get("__name__")).startswith("torch."):
            break
        frame = frame.f_back
    return frame


def _fill_with_zeros(tensors: list[Any]) -> None:
    """What `empty` returns is left over from before, and differs from run to run."""
    with unobserved():
        for tensor in tensors:
            if storage_address(tensor) and not tensor.is_quantized:
                tensor.data.zero_()


@lru_cache(maxsize=4096)
def _public_name(function: Any) -> str:
    short_name = str(getattr(function, "__name__", function))
    for prefix, namespace in _NAMESPACES.items():
        if vars(namespace).get(short_name) is function:
            return f"{prefix}.{short_name}"
    if getattr(torch.Tensor, short_name, None) is function:
        return f"torch.Tensor.{short_name}"
    family, _, rest = short_name.partition("_")
    if family in ("linalg", "fft", "special", "sparse"):
        return f"torch.{family}.{rest}"
    module = getattr(function, "__module__", None) or "torch"
    return f"{module}.{short_name}".replace("torch._ops.", "torch.ops.")
