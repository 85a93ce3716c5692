"""Sketches of tensors, each made once for as long as the tensor is unchanged."""

from __future__ import annotations

import math
import sys
import weakref
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

if TYPE_CHECKING:
    from tracker.runtime.recorder.sketches import Sketch
    from tracker.runtime.recorder.tape import Seen, Tape

_is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", bool)
_NARROW = (torch.float32, torch.float16, torch.bfloat16, torch.bool, torch.uint8, torch.int8, torch.int16)


def within(thing: Any) -> list[Any]:
    """The tensors among arguments or results."""
    if isinstance(thing, torch.Tensor):
        return [thing]
    if isinstance(thing, dict):
        thing = list(thing.values())
    if not isinstance(thing, (list, tuple)) or (len(thing) > 64 and type(thing[0]) in (int, float)):
        return []
    return [tensor for item in thing for tensor in within(item)]


def mapped(thing: Any, change: Callable[[Any], Any]) -> Any:
    if type(thing) is dict:
        return {key: mapped(item, change) for key, item in thing.items()}
    if type(thing) in (list, tuple):
        return type(thing)(mapped(item, change) for item in thing)
    return change(thing)


def version(tensor: Any) -> int | None:
    return None if tensor.is_inference() else int(tensor._version)


def storage(tensor: Any) -> int:
    """0 where it has none that we can read."""
    try:
        return int(tensor.untyped_storage().data_ptr())
    except (RuntimeError, NotImplementedError):
        return 0


def is_traced() -> bool:
    """A tracer or an exporter would take our own operations for the script's."""
    return bool(torch.jit.is_tracing() or torch._C._len_torch_dispatch_stack() or _is_compiling())


@contextmanager
def unobserved() -> Iterator[None]:
    with torch._C.DisableTorchFunction(), torch._C._DisableAutocast(), torch.no_grad():
        yield


class Tensors:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        # Those that may hold state, each with the line that made it.
        self.models: weakref.WeakKeyDictionary[Any, tuple[str, int]] = weakref.WeakKeyDictionary()
        self._known: dict[object, tuple[Any, object, int]] = {}
        # `.data` shares a tensor's memory, but not its count of changes.
        self._writes: Counter[int] = Counter()
        self._weights: dict[tuple[int, int, Any], Any] = {}

    def accepts(self, thing: Any) -> bool:
        return issubclass(type(thing), torch.Tensor)

    def of_a_model(self, thing: Any) -> Mapping[str, Any] | None:
        if not issubclass(type(thing), torch.nn.Module) or "_parameters" not in vars(thing):
            return None
        if thing._buffers.keys() - thing._non_persistent_buffers_set or thing._modules:
            self.models.setdefault(thing, self.tape.owners.of(sys._getframe()))
        return dict(torch.nn.Module.named_parameters(thing))

    def written(self, tensor: Any) -> None:
        self._writes[storage(tensor)] += 1

    def see(self, tensor: Any) -> Seen | None:
        with torch._C.DisableTorchFunction():
            if is_traced() or isinstance(tensor, torch.nn.parameter.UninitializedTensorMixin):
                return None
            place, changes = storage(tensor), version(tensor)
            if not place or changes is None or tensor.is_nested:
                return self.tape.seen(self.tape.value(self._sketch(tensor)), tensor)
            key = (
                place,
                tensor.storage_offset(),
                tensor.shape,
                tensor.stride(),
                tensor.dtype,
                tensor.is_conj(),
            )
            stamp, held = (changes, self._writes[place]), self._known.get(key)
            if held is None or held[0].expired() or held[1] != stamp:
                # A weak reference to the tensor itself would keep torch from swapping it.
                memory = StorageWeakRef(tensor.untyped_storage())
                held = self._known[key] = memory, stamp, self.tape.value(self._sketch(tensor))
        return self.tape.seen(held[2], tensor)

    def all(self, tensors: Sequence[Any]) -> dict[str, Seen]:
        return {str(place): seen for place, one in enumerate(tensors) if (seen := self.see(one))}

    def elements(self, tensor: Any, start: int, stop: int) -> Sequence[float]:
        with unobserved():
            return list(_flat(tensor)[start:stop].tolist())

    def _sketch(self, tensor: Any) -> Sketch:
        sketches = self.tape.sketches
        with unobserved():
            dtype, shape = str(tensor.dtype).replace("torch.", ""), () if tensor.is_nested else tensor.shape
            bare: Sketch = sketches.Sketch(dtype, tuple(map(int, shape)))
            if tensor.is_meta or not tensor.numel():
                return bare
            # Such a subclass may only pretend to have values, or hold them on other machines.
            if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
                self.tape.gap("values", f"the values of tensors of the class {type(tensor).__name__}")
                return bare
            try:
                flat = _flat(tensor)
                if len(flat) <= sketches.PARTS:
                    small: Sketch = sketches.of_numbers(flat.tolist(), dtype, bare.shape)
                    return small
                return self._of_many(flat, bare)
            except (RuntimeError, TypeError, NotImplementedError):
                self.tape.gap("values", "the values of some tensors, such as those under `vmap`")
                return bare

    def _of_many(self, flat: Any, bare: Sketch) -> Sketch:
        sketches = self.tape.sketches
        rows, width = sketches.layout(len(flat))
        flat = flat.to(torch.float32 if flat.dtype in _NARROW else torch.float64)
        if lacking := sketches.PARTS * rows * width - len(flat):
            flat = torch.cat([flat, flat.new_zeros(lacking)])
        # Sums of the bits come out the same in any order, and so in any version.
        bits = flat.view(torch.int32).view(sketches.PARTS, -1).sum(1, dtype=torch.int32)
        (sums, norms), odd = self._project(flat, rows, width), ""
        if sketches.is_float(bare.dtype) and not (sum(norms) < math.inf and max(norms) < sketches.LARGE):
            flat, odd = _tamed(flat, sketches.LARGE)
        # The squares of tiny values are lost in float32.
        if odd or max(norms) < 1e-15:
            sums, norms = self._project(flat.double(), rows, width)
        return bare._replace(
            sums=sums, norms=norms, digest=sketches.digest(array("i", bits.tolist())), odd=odd
        )

    def _project(self, flat: Any, rows: int, width: int) -> tuple[list[float], list[float]]:
        parts = self.tape.sketches.PARTS
        across = torch.mv(flat.view(-1, width), self._weight(width, 0, flat.dtype)).view(parts, rows)
        sums = torch.mv(across.double(), self._weight(rows, 1, torch.float64))
        return sums.tolist(), torch.linalg.vector_norm(flat.view(parts, -1), dim=1).tolist()

    def _weight(self, count: int, seed: int, dtype: Any) -> Any:
        key = count, seed, dtype
        if key not in self._weights:
            self._weights[key] = torch.tensor(self.tape.sketches.weights(count, seed), dtype=dtype)
        return self._weights[key]


def _tamed(flat: Any, large: float) -> tuple[Any, str]:
    is_odd = ~(flat.abs() < large)
    if not is_odd.any():
        return flat, ""
    kinds = 1 + flat.isnan() + 2 * flat.isinf() + 4 * (flat > 0)
    places = (kinds * is_odd * (torch.arange(len(flat)) % 65521 + 1)).sum()
    return torch.where(is_odd, (flat.sign() * flat.abs().log()).nan_to_num(0, 0, 0), flat), str(places.item())


def _flat(tensor: Any) -> Any:
    tensor = tensor.detach()
    if tensor.is_sparse:
        tensor = tensor.coalesce().values()
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.resolve_conj())
    return tensor.cpu().contiguous().view(-1)
