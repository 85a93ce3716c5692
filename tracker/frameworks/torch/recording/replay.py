"""Runs one suspected operation aside, in both versions on the very same inputs.

It does so once as it is, and once in float64. A difference that is only rounding is gone there.
"""

from __future__ import annotations

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_map

from .tensors import TensorReader, tensors_in

_MOST_ELEMENTS = 100_000_000


def replay(tensors: TensorReader, name: str, function: Any, args: Any, kwargs: Any) -> None:
    """The old run saves the operation's inputs, and both runs load them."""
    writer = tensors.writer
    operands = tensors_in((args, kwargs))
    file = Path(writer.plan["old_run"] or writer.folder) / f"{writer.plan['replays'][name]}.inputs"
    generator = kwargs.get("generator") or torch.default_generator
    state = generator.get_state()
    # A function may refuse float64, or anything else about this. The tracker then judges without it.
    with suppress(Exception), torch._C.DisableTorchFunction(), torch.random.fork_rng([]):
        if not writer.plan["old_run"] and sum(map(torch.numel, operands)) <= _MOST_ELEMENTS:
            torch.save([tensor.detach().clone() for tensor in operands], file)
        saved = torch.load(file, weights_only=True)
        for precise in (False, True):
            generator.manual_seed(0)
            results = writer.record_values(_results(function, (args, kwargs), saved, precise).items())
            outputs = {label: recorded.number for label, recorded in results.items()}
            writer.write("replay", name=name, precise=precise, outputs=outputs)
    generator.set_state(state)


def _results(function: Any, arguments: Any, saved: list[Any], precise: bool) -> dict[str, Any]:
    """Calls the function on copies of the saved inputs. Returns its results and gradients by their labels."""
    operands = tensors_in(arguments)
    dtype = next((tensor.dtype for tensor in operands if tensor.is_floating_point()), torch.float64)
    trained = {}
    copies: dict[int, Any] = {}
    for position, (tensor, operand) in enumerate(zip(saved, operands)):
        leaf = tensor.double() if precise and tensor.is_floating_point() else tensor.clone()
        if operand.requires_grad and torch.is_grad_enabled():
            trained[f"backward {position}"] = leaf.requires_grad_()
        copies.setdefault(id(operand), leaf.clone())

    def substitute(argument: Any) -> Any:
        if isinstance(argument, torch.Tensor):
            return copies[id(argument)]
        if precise and type(argument) is float and abs(argument) <= torch.finfo(dtype).max:
            # A bound has to stay tied with the values that were rounded to it.
            return torch.tensor(argument, dtype=dtype).item()
        return argument

    args, kwargs = tree_map(substitute, arguments)
    # A checkpoint counts what is saved for the backward pass, and this is not its to count.
    with torch.autograd.graph.saved_tensors_hooks(torch.detach, lambda tensor: tensor):
        outputs = tensors_in(function(*args, **kwargs)) or list(copies.values())[:1]
    results = {f"forward {position}": tensor for position, tensor in enumerate(outputs)}
    if roots := [tensor for tensor in outputs if tensor.requires_grad]:
        incoming = list(map(_uneven_gradient, roots))
        gradients = torch.autograd.grad(roots, list(trained.values()), incoming, allow_unused=True)
        results.update(zip(trained, gradients))
    return results


def _uneven_gradient(like: Any) -> Any:
    """Returns a gradient that is never 0, and exact in every precision."""
    steps = torch.arange(math.prod(like.shape)) * 7 % 13 + 4
    return (steps / 8).view(like.shape).to(like.device, like.dtype)
