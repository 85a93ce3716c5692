"""Records what each operation does in the backward pass."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Optional

import torch

from .tensors import tensors_in, unobserved

if TYPE_CHECKING:
    from tracker.runtime.recorder.writer import Recorded

    from .operations import OperationRecorder

_MARK = "recorded"
# Where an input's gradient goes, if it has one: a node, or the id of a leaf, and the number of its output.
Edge = Optional[tuple[Any, int]]


def edge(tensor: Any) -> Edge:
    """It has to be taken before the operation, since an operation in place replaces the node."""
    if not tensor.requires_grad or not torch.is_grad_enabled():
        return None
    if tensor.grad_fn:
        return tensor.grad_fn, tensor.output_nr
    return id(tensor), 0


class BackwardRecorder:
    """Records the gradients that one operation passes back to its inputs.

    The graph holds this object, so it holds no node, and no tensor for longer than one pass.
    """

    def __init__(
        self, mode: OperationRecorder, name: str, fields: dict[str, Any], inputs: dict[str, Recorded]
    ) -> None:
        self.mode = mode
        self.name = name
        self.nodes: list[str] = []
        self.fields: dict[str, Any] = fields | {"at_boundary": False, "forward": name}
        self.inputs = {label: recorded._replace(value=None) for label, recorded in inputs.items()}
        # For each input's label: how many nodes send it a share of its gradient, and the shares so far.
        self._expected: Counter[str] = Counter()
        self._shares: dict[str, list[Any]] = {}

    def attach(self, edges: list[Edge], outputs: list[Any]) -> None:
        """Hooks every node between outputs and inputs. One function may add several, and any may change."""
        labels = {edge: str(edges.index(edge)) for edge in edges if edge}
        # `x * x` passes back another gradient than `x * x.detach()`.
        self.fields["arguments"] += f" {[edge and labels[edge] for edge in edges]}"
        last_nodes = [tensor.grad_fn for tensor in outputs if tensor.grad_fn is not None]
        input_nodes = {node for node, _ in labels}
        for node in input_nodes:
            _record_inside_custom(self.mode, node)
        pending = list(last_nodes)
        while pending:
            node = pending.pop()
            if node in input_nodes or _MARK in node.metadata:
                continue
            node.metadata[_MARK] = True
            self.nodes.append(type(node).__name__)
            targets = {}
            for position, (next_node, number) in enumerate(node.next_functions):
                is_leaf = hasattr(next_node, "variable")
                key = (id(next_node.variable), 0) if is_leaf else (next_node, number)
                if key in labels:
                    targets[position] = labels[key]
                elif next_node is not None and not is_leaf:
                    pending.append(next_node)
            self._expected.update(targets.values())
            if node in last_nodes:
                node.register_hook(partial(self._on_received, last_nodes.index(node)))
            if targets:
                node.register_hook(partial(self._on_sent, targets))

    def _on_received(self, output: int, sent: Any, received: Any) -> None:
        if not self.mode.writer.takes_operations:
            return
        with self.mode.writer.ignoring_calls():
            for position, recorded in self.mode.tensors.record_all(received).items():
                self.inputs[f"gradient {output}.{position}"] = recorded._replace(value=None)

    def _on_sent(self, targets: dict[int, str], sent: Any, received: Any) -> None:
        if self.mode.writer.takes_operations:
            with self.mode.writer.ignoring_calls():
                self._record_sent(targets, sent)

    def _record_sent(self, targets: dict[int, str], sent: Any) -> None:
        writer = self.mode.writer
        for position, label in targets.items():
            self._shares.setdefault(label, []).append(sent[position])
            if len(self._shares[label]) < self._expected[label]:
                continue
            shares = tensors_in(self._shares.pop(label))
            if not shares:
                continue
            with unobserved():
                total = sum(shares[1:], shares[0])
            if recorded := self.mode.tensors.record(total):
                fields = self.fields | {"nodes": self.nodes[:12]}
                writer.write_event(
                    "backward", f"{self.name} {label}", self.inputs, {label: recorded}, **fields
                )


def _record_inside_custom(mode: OperationRecorder, node: Any) -> None:
    """The mode is off in a backward pass. Python code in it, as a checkpoint runs, is recorded too."""
    if isinstance(node, torch.autograd.function.BackwardCFunction) and _MARK not in node.metadata:
        node.metadata[_MARK] = True
        node.register_prehook(lambda _: torch.overrides._push_mode(mode))
        node.register_hook(_pop_mode)


def _pop_mode(*_: Any) -> None:
    """It returns nothing, since a hook's result would replace the gradients."""
    torch.overrides._pop_mode()


def record_pass(
    mode: OperationRecorder, fields: dict[str, Any], function: Any, args: Any, kwargs: Any
) -> Any:
    """Calls `backward` or `grad`. Whoever calls it, what goes in and what comes out has to stay the same."""
    roots = tensors_in(args[:1])
    is_nested = torch._C._current_graph_task_id() != -1
    fields = fields | {"at_boundary": not is_nested}
    mode.write_event("given", mode.tensors.record_all(roots), {}, fields)
    leaves = []
    if not is_nested and function.__name__ != "grad":
        with torch._C.DisableTorchFunction():
            leaves = list(_leaves(roots))
    result = function(*args, **kwargs)
    with torch._C.DisableTorchFunction():
        gradients = tensors_in(result) or [leaf.grad for leaf in leaves if leaf.grad is not None]
    if gradients:
        mode.write_event("gradients", {}, mode.tensors.record_all(gradients), fields)
    return result


def _leaves(roots: list[Any]) -> Iterator[Any]:
    pending = [root.grad_fn for root in roots]
    visited = {None}
    while pending:
        node = pending.pop()
        if node in visited:
            continue
        visited.add(node)
        pending += (next_node for next_node, _ in node.next_functions)
        if type(node).__name__ == "AccumulateGrad":
            yield node.variable
