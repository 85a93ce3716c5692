"""Runs one suspected operation aside, in both versions on the very same inputs.

It does so once as it is, and once in float64. A difference that is only rounding is gone there.
"""

from __future__ import annotations

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from .tensors import Tensors, mapped, within

_MOST_ELEMENTS = 100_000_000


def run(tensors: Tensors, name: str, function: Any, args: Any, kwargs: Any) -> None:
    tape, given = tensors.tape, within((args, kwargs))
    file = Path(tape.plan["leader"] or tape.folder) / f"{tape.plan['trials'][name]}.inputs"
    generator = kwargs.get("generator") or torch.default_generator
    state = generator.get_state()
    # A function may refuse float64, or anything else about this. The tracker then judges without it.
    with suppress(Exception), torch._C.DisableTorchFunction(), torch.random.fork_rng([]):
        if not tape.plan["leader"] and sum(one.numel() for one in given) <= _MOST_ELEMENTS:
            torch.save([one.detach().clone() for one in given], file)
        saved = torch.load(file, weights_only=True)
        for precise in (False, True):
            generator.manual_seed(0)
            results = _results(function, (args, kwargs), given, saved, precise)
            seen = {label: one.number for label, tensor in results.items() if (one := tensors.see(tensor))}
            tape.write("trial", name=name, precise=precise, outs=seen)
    generator.set_state(state)


def _results(
    function: Any, arguments: Any, given: list[Any], saved: list[Any], precise: bool
) -> dict[str, Any]:
    dtype = next((one.dtype for one in given if one.is_floating_point()), torch.float64)
    leaves = [one.double() if precise and one.is_floating_point() else one.clone() for one in saved]
    for leaf, real in zip(leaves, given):
        leaf.requires_grad_(real.requires_grad and torch.is_grad_enabled())
    # A checkpoint counts what is saved for the backward pass, and this is not its to count.
    with torch.autograd.graph.saved_tensors_hooks(lambda one: one.detach(), lambda one: one):
        copies: dict[int, Any] = {}
        for leaf, real in zip(leaves, given):
            copies.setdefault(id(real), leaf.clone())

        def stand_in(thing: Any) -> Any:
            if precise and type(thing) is float and abs(thing) <= torch.finfo(dtype).max:
                # A bound has to stay tied with the values that were rounded to it.
                return torch.tensor(thing, dtype=dtype).item()
            return copies[id(thing)] if isinstance(thing, torch.Tensor) else thing

        args, kwargs = mapped(arguments, stand_in)
        made = within(function(*args, **kwargs)) or list(copies.values())[:1]
    results = {f"forward {place}": one for place, one in enumerate(made)}
    wanted = {place: leaf for place, leaf in enumerate(leaves) if leaf.requires_grad}
    if flowing := [one for one in made if one.requires_grad]:
        found = torch.autograd.grad(
            flowing, [*wanted.values()], [*map(_gradient, flowing)], allow_unused=True
        )
        results |= {f"backward {place}": one for place, one in zip(wanted, found) if one is not None}
    return results


def _gradient(like: Any) -> Any:
    """Uneven, never 0, and exact in every precision."""
    steps = torch.arange(math.prod(like.shape)) * 7 % 13 + 4
    return (steps / 8).view(like.shape).to(like.device, like.dtype)
