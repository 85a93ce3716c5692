"""Records what each operation does in the backward pass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Optional

import torch

from .tensors import unobserved, within

if TYPE_CHECKING:
    from tracker.runtime.recorder.tape import Seen

    from .operations import Operations

_MARK = "recorded"
# For each input: where its gradient goes, if it has one.
Edges = list[Optional[tuple[Any, int]]]


def edges(given: list[Any]) -> Edges:
    """Taken beforehand, since an operation in place replaces its node."""
    return [_edge(tensor) if tensor.requires_grad and torch.is_grad_enabled() else None for tensor in given]


def _edge(tensor: Any) -> tuple[Any, int]:
    return (tensor.grad_fn, tensor.output_nr) if tensor.grad_fn else (id(tensor), 0)


def follow(
    mode: Operations, name: str, facts: dict[str, Any], ins: dict[str, Seen], given: Edges, made: list[Any]
) -> None:
    """One function may add several nodes to the graph, and a change may be in any of them."""
    ends = {edge: str(given.index(edge)) for edge in given if edge}
    if not ends:
        return
    # `x * x` passes back another gradient than `x * x.detach()`.
    facts = facts | {"arguments": f"{facts['arguments']} {[edge and ends[edge] for edge in given]}"}
    tops = [one.grad_fn for one in made if one.grad_fn is not None]
    outside = {node for node, _ in ends}
    for node in outside:
        _enter_custom(mode, node)
    backward = _Backward(mode, name, facts, {k: seen._replace(thing=None) for k, seen in ins.items()})
    pending = list(tops)
    while pending:
        node = pending.pop()
        if node in outside or _MARK in node.metadata:
            continue
        node.metadata[_MARK] = True
        slots = {}
        for place, (following, number) in enumerate(node.next_functions):
            leaf = getattr(following, "variable", None)
            if slot := ends.get((following, number) if leaf is None else (id(leaf), 0)):
                slots[place] = slot
            elif following is not None and leaf is None:
                pending.append(following)
        backward.expected.update(slots.values())
        backward.nodes.append(type(node).__name__)
        if slots or node in tops:
            node.register_hook(partial(backward.passed, slots, tops.index(node) if node in tops else None))


class _Backward:
    """The graph holds it, so it holds no node, and no tensor for longer than one pass."""

    def __init__(self, mode: Operations, name: str, facts: dict[str, Any], ins: dict[str, Seen]) -> None:
        self.mode, self.name, self.facts, self.ins = mode, name, facts | {"own": False}, ins
        self.expected: Counter[str] = Counter()
        self.nodes: list[str] = []
        self._shares: dict[str, list[Any]] = {}

    def passed(self, slots: dict[int, str], top: int | None, sent: Any, received: Any) -> None:
        tensors, tape = self.mode.tensors, self.mode.tape
        if not tape.is_on:
            return
        for place, gradient in enumerate(received if top is not None else ()):
            if gradient is not None and (seen := tensors.see(gradient)):
                self.ins[f"gradient {top}.{place}"] = seen._replace(thing=None)
        for place, slot in slots.items():
            shares = self._shares.setdefault(slot, [])
            shares.append(sent[place])
            if len(shares) < self.expected[slot]:
                continue
            found = [share for share in self._shares.pop(slot) if share is not None]
            with unobserved():
                total = sum(found[1:], found[0]) if found else None
            if total is not None and (seen := tensors.see(total)):
                more = {"forward": self.name, "nodes": self.nodes[:12]}
                tape.event("backward", f"{self.name} {slot}", self.ins, {slot: seen}, **self.facts, **more)


def _enter_custom(mode: Operations, node: Any) -> None:
    """The mode is off in a backward pass. Python code in it, as a checkpoint runs, is recorded too."""
    if isinstance(node, torch.autograd.function.BackwardCFunction) and _MARK not in node.metadata:
        node.metadata[_MARK] = True
        node.register_prehook(lambda _: torch.overrides._push_mode(mode))
        node.register_hook(lambda *_: [torch.overrides._pop_mode(), None][1])


def propagate(mode: Operations, facts: dict[str, Any], function: Any, args: Any, kwargs: Any) -> Any:
    """Whoever calls it, what goes in and what comes out has to stay the same."""
    roots, is_nested = within(args[:1]), torch._C._current_graph_task_id() != -1
    facts = facts | {"own": not is_nested}
    mode.record("given", mode.tensors.all(roots), {}, facts)
    with torch._C.DisableTorchFunction():
        leaves = [] if is_nested or function.__name__ == "grad" else list(_leaves(roots))
    result = function(*args, **kwargs)
    with torch._C.DisableTorchFunction():
        found = within(result) or [leaf.grad for leaf in leaves if leaf.grad is not None]
    if found:
        mode.record("gradients", {}, mode.tensors.all(found), facts)
    return result


def _leaves(roots: list[Any]) -> Iterator[Any]:
    pending, seen = [root.grad_fn for root in roots], {None}
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += (following for following, _ in node.next_functions)
            if type(node).__name__ == "AccumulateGrad":
                yield node.variable
