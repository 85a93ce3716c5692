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

from . import gradients, trials
from .chance import Chance
from .tensors import Tensors, is_traced, storage, unobserved, version, within

if TYPE_CHECKING:
    from tracker.runtime.recorder.tape import Seen, Tape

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
_SPELLED = (bool, int, float, complex, str, slice, type(None), type(...), torch.dtype, torch.memory_format)


class Operations(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, tape: Tape, tensors: Tensors) -> None:
        super().__init__()
        self.tape, self.tensors, self.chance = tape, tensors, Chance(tape)

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, short = kwargs or {}, getattr(function, "__name__", "")
        if short in _IDLE or not self.tape.is_on or is_traced():
            return function(*args, **kwargs)
        caller = _caller(sys._getframe(1), short)
        # A step is recorded as a whole, which saves ten passes over the parameters.
        if caller.f_code.co_filename.startswith(_OPTIMIZERS):
            return function(*args, **kwargs)
        at = self.tape.owners.of(caller)
        facts = {
            "at": at,
            "operation": _name(function),
            "own": self.tape.owners[caller.f_code.co_filename] == "user",
            "within": "".join(self.tape.calls[-1:]),
        }
        if short in ("backward", "grad"):
            return gradients.propagate(self, facts, function, args, kwargs)
        given = within((args, kwargs))
        if short in _EXITS:
            self.record("exit", self.tensors.all(given), {}, facts)
            return function(*args, **kwargs)
        return self._forward(facts, given, function, args, kwargs)

    def record(self, kind: str, ins: dict[str, Seen], outs: dict[str, Seen], facts: dict[str, Any]) -> None:
        self.tape.event(kind, self.tape.name(kind, facts["at"], facts["operation"]), ins, outs, **facts)

    def _forward(self, facts: dict[str, Any], given: list[Any], function: Any, args: Any, kwargs: Any) -> Any:
        tape, tensors = self.tape, self.tensors
        name, ins = tape.name("forward", facts["at"], facts["operation"]), tensors.all(given)
        if len(ins) < len(given):
            return function(*args, **kwargs)
        facts["arguments"] = _spelled(args, tape) + "".join(
            f" {k}={_spelled(v, tape)}" for k, v in kwargs.items()
        )
        if name in tape.plan["trials"]:
            trials.run(tensors, name, function, args, kwargs)
        with torch._C.DisableTorchFunction():
            before, edges = [version(one) for one in given], gradients.edges(given)
            draw = self.chance.before(facts, given, kwargs)
        result = function(*args, **kwargs)
        with torch._C.DisableTorchFunction():
            made = [one for one in within(result) if not any(one is other for other in given)]
            changed = [one for one, was in zip(given, before) if version(one) != was]
            # An inference tensor does not count its changes.
            changed += [one for one in given[:1] if before[0] is None and not made and result is not False]
            for one in changed:
                tensors.written(one)
            if "empty" in facts["operation"]:
                _clear(made)
            if not (made or changed):
                return result
            # A view, or a tensor that is being filled, may hold memory that nothing has written yet.
            is_view = bool(made and given and storage(made[0]) == storage(given[0]))
            facts["own"] &= not (is_view or changed)
            outs = tensors.all(made + changed)
            gradients.follow(self, name, facts, ins, edges, made + changed)
            tape.event("forward", name, ins, outs, **facts, **self.chance.after(draw))
        return result


def _caller(frame: FrameType, short: str) -> FrameType:
    """The frame that asked, past the function's own way here."""
    while frame.f_back and (frame.f_code.co_name == short or frame.f_code.co_name in _WRAPPERS):
        if not str(frame.f_globals.get("__name__")).startswith("torch."):
            break
        frame = frame.f_back
    return frame


def _clear(made: list[Any]) -> None:
    """What `empty` returns is left over from before, and differs from run to run."""
    with unobserved():
        for tensor in made:
            if storage(tensor) and not tensor.is_quantized:
                tensor.data.zero_()


@lru_cache(maxsize=4096)
def _name(function: Any) -> str:
    short = str(getattr(function, "__name__", function))
    homes = {"torch.Tensor": torch.Tensor, "torch": torch, "torch.nn.functional": torch.nn.functional}
    if home := next((name for name, owner in homes.items() if vars(owner).get(short) is function), None):
        return f"{home}.{short}"
    if getattr(torch.Tensor, short, None) is function:
        return f"torch.Tensor.{short}"
    family, _, rest = short.partition("_")
    if family in ("linalg", "fft", "special", "sparse"):
        return f"torch.{family}.{rest}"
    module = getattr(function, "__module__", None) or "torch"
    return f"{module}.{short}".replace("torch._ops.", "torch.ops.")


def _spelled(thing: Any, tape: Tape) -> str:
    """The arguments that are no tensors, short enough to keep."""
    if isinstance(thing, torch.Tensor):
        return "·"
    if isinstance(thing, (list, tuple)):
        text = f"({', '.join(_spelled(item, tape) for item in thing)})"
        return text if len(text) < 200 else f"(… {tape.sketches.digest(text.encode(errors='replace'))})"
    if isinstance(thing, slice):
        return ":".join(_spelled(end, tape) for end in (thing.start, thing.stop, thing.step))
    if isinstance(thing, _SPELLED):
        return repr(thing) if type(thing) is not float else f"{thing:.9g}"
    if type(thing).__module__ == "numpy":
        return f"array {tape.sketches.digest(thing.tobytes())}" if hasattr(thing, "tobytes") else str(thing)
    return type(thing).__name__
