"""Sketches of tensors, each made once for as long as the tensor is unchanged."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import torch
from torch.multiprocessing.reductions import StorageWeakRef

if TYPE_CHECKING:
    from tracker.runtime.recorder.sketches import Sketch
    from tracker.runtime.recorder.writer import Recorded, TraceWriter

_is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", bool)
_WORTH_NOT_COPYING = 100_000
_FIT_FLOAT32 = (
    torch.float32,
    torch.float16,
    torch.bfloat16,
    torch.bool,
    torch.uint8,
    torch.int8,
    torch.int16,
)


def tensors_in(value: Any) -> list[Any]:
    """Returns the tensors among arguments or results."""
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, (list, tuple)) or (len(value) > 64 and type(value[0]) in (int, float)):
        return []
    tensors = []
    for item in value:
        tensors += tensors_in(item)
    return tensors


def version_counter(tensor: Any) -> int | None:
    return None if tensor.is_inference() else int(tensor._version)


def storage_address(tensor: Any) -> int:
    """Returns 0 where the tensor has no storage that we can read."""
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


class _CachedSketch(NamedTuple):
    # A weak reference to the tensor itself would keep torch from swapping it.
    storage: Any
    changes: tuple[int, int]
    recorded: Recorded


class TensorReader:
    def __init__(self, writer: TraceWriter) -> None:
        self.writer = writer
        self._cache: dict[object, _CachedSketch] = {}
        # By storage. `.data` shares a tensor's memory, but not its count of changes.
        self._writes: Counter[int] = Counter()
        self._weights: dict[tuple[int, int, Any], Any] = {}

    def accepts(self, value: Any) -> bool:
        return issubclass(type(value), torch.Tensor)

    def mark_written(self, tensor: Any) -> None:
        self._writes[storage_address(tensor)] += 1

    def record(self, tensor: Any) -> Recorded | None:
        with torch._C.DisableTorchFunction():
            if (
                tensor is None
                or is_traced()
                or isinstance(tensor, torch.nn.parameter.UninitializedTensorMixin)
            ):
                return None
            address, counter = storage_address(tensor), version_counter(tensor)
            # Where operations are not recorded, nothing tells us of a change through `.data`.
            if not address or counter is None or tensor.is_nested or not self.writer.scope.takes_operations():
                return self.writer.write_value(self._sketch(tensor), tensor)
            key = (
                address,
                tensor.storage_offset(),
                tensor.shape,
                tensor.stride(),
                tensor.dtype,
                tensor.is_conj(),
            )
            changes = counter, self._writes[address]
            cached = self._cache.get(key)
            if cached is None or cached.storage.expired() or cached.changes != changes:
                recorded = self.writer.write_value(self._sketch(tensor))
                cached = _CachedSketch(StorageWeakRef(tensor.untyped_storage()), changes, recorded)
                self._cache[key] = cached
        return cached.recorded._replace(value=tensor)

    def record_all(self, tensors: Sequence[Any]) -> dict[str, Recorded]:
        """Returns those that can be read, by their positions."""
        found = {}
        for position, tensor in enumerate(tensors):
            if recorded := self.record(tensor):
                found[str(position)] = recorded
        return found

    def elements(self, tensor: Any, start: int, stop: int) -> Sequence[float]:
        with unobserved():
            return list(_flatten(tensor)[start:stop].tolist())

    def _sketch(self, tensor: Any) -> Sketch:
        sketches = self.writer.sketches
        with unobserved():
            shape = () if tensor.is_nested else tuple(map(int, tensor.shape))
            blank: Sketch = sketches.Sketch(str(tensor.dtype).removeprefix("torch."), shape)
            if tensor.is_meta or not tensor.numel():
                return blank
            # Such a subclass may only pretend to have values, or hold them on other machines.
            if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
                self.writer.gap("values", f"the values of tensors of the class {type(tensor).__name__}")
                return blank
            try:
                return self._fill(blank, _flatten(tensor))
            except (RuntimeError, TypeError, NotImplementedError):
                self.writer.gap("values", "the values of some tensors, such as those under `vmap`")
                return blank

    def _fill(self, blank: Sketch, flat: Any) -> Sketch:
        sketches = self.writer.sketches
        if len(flat) <= sketches.PARTS:
            small: Sketch = sketches.of_numbers(flat.tolist(), blank.dtype, blank.shape)
            return small
        rows, width = sketches.layout(len(flat))
        flat = flat.to(torch.float32 if flat.dtype in _FIT_FLOAT32 else torch.float64)
        blocks = _in_parts(flat, sketches.PARTS, rows * width)
        # Sums of the bits come out the same in any order, and so in any version.
        bits = array("i")
        for block in blocks:
            bits.extend(block.view(torch.int32).sum(1, dtype=torch.int32).tolist())
        sums, norms = self._project(blocks, rows, width)
        outliers = ""
        if sketches.is_float(blank.dtype) and not (sum(norms) < math.inf and max(norms) < sketches.LARGE):
            flat, outliers = _compress_outliers(flat, sketches.LARGE)
        # The squares of tiny values are lost in float32.
        if outliers or max(norms) < 1e-15:
            sums, norms = self._project(_in_parts(flat.double(), sketches.PARTS, rows * width), rows, width)
        return blank._replace(sums=sums, norms=norms, digest=sketches.digest(bits), outliers=outliers)

    def _project(self, blocks: list[Any], rows: int, width: int) -> tuple[list[float], list[float]]:
        sums, norms = [], []
        for block in blocks:
            row_sums = torch.mv(block.view(-1, width), self._weight(width, 0, block.dtype)).view(-1, rows)
            sums += torch.mv(row_sums.double(), self._weight(rows, 1, torch.float64)).tolist()
            norms += torch.linalg.vector_norm(block, dim=1).tolist()
        return sums, norms

    def _weight(self, count: int, seed: int, dtype: Any) -> Any:
        key = count, seed, dtype
        if key not in self._weights:
            self._weights[key] = torch.tensor(self.writer.sketches.weights(count, seed), dtype=dtype)
        return self._weights[key]


def _in_parts(flat: Any, parts: int, length: int) -> list[Any]:
    """Returns matrices with a row for each part. Of a large tensor, only the end is copied to be padded."""
    whole = len(flat) // length
    if whole == parts:
        return [flat.view(parts, length)]
    if len(flat) < _WORTH_NOT_COPYING:
        whole = 0
    padded = torch.cat([flat[whole * length :], flat.new_zeros(parts * length - len(flat))])
    return [block.view(-1, length) for block in (flat[: whole * length], padded) if len(block)]


def _compress_outliers(flat: Any, large: float) -> tuple[Any, str]:
    """Returns the values with logarithms in place of the large ones, and a checksum of where those are."""
    is_outlier = ~(flat.abs() < large)
    if not is_outlier.any():
        return flat, ""
    kinds = 1 + flat.isnan() + 2 * flat.isinf() + 4 * (flat > 0)
    checksum = (kinds * is_outlier * (torch.arange(len(flat)) % 65521 + 1)).sum()
    logarithms = (flat.sign() * flat.abs().log()).nan_to_num(0, 0, 0)
    return torch.where(is_outlier, logarithms, flat), str(checksum.item())


def _flatten(tensor: Any) -> Any:
    tensor = tensor.detach()
    if tensor.is_sparse:
        tensor = tensor.coalesce().values()
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.resolve_conj())
    return tensor.cpu().contiguous().view(-1)
