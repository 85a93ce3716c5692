"""torch's part of the probe. It runs in the environment under test.

`probe/worker.py` has the interface.

Each case is source text, made once from the old version's catalogue, because the catalogue's own samples
differ between versions. So what is replayed is exactly the snippet that a report shows.
"""

from __future__ import annotations

import functools
import importlib
import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import torch

PACKAGE = "torch"

_MOST_SAMPLES, _MOST_ELEMENTS = 8, 600
_TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "complex32": 4e-3}
_EDGES = [0.0, 1.0, -1.0, 0.5, math.nan, math.inf, -math.inf]
_SEED = "torch.manual_seed(0)"

Call = tuple[list[Any], dict[str, Any]]


torch.set_num_threads(1)


def version() -> str:
    return str(torch.__version__)


def scope() -> dict[str, Any]:
    torch.set_default_dtype(torch.float32)
    return {"torch": torch}


@functools.cache
def _catalogue() -> dict[str, list[Any]]:
    """Returns the entries of torch's own catalogue of operators, under each name and alias."""
    entries: dict[str, list[Any]] = {}
    for entry in importlib.import_module("torch.testing._internal.common_methods_invocations").op_db:
        # What returns memory as it finds it can agree with itself by chance.
        if not entry.has_nondeterministic_output and "empty" not in entry.name:
            for spelling in (entry, *(entry.aliases or ())):
                entries.setdefault(spelling.name, []).append(entry)
    return entries


def _names(operator: str) -> list[str]:
    """Returns the operator's names as a function and as a method, where it has them."""
    names = []
    for path in (operator, f"Tensor.{operator}"):
        with suppress(AttributeError):
            if callable(functools.reduce(getattr, path.split("."), torch)):
                names.append(f"torch.{path}")
    return names


def operators() -> dict[str, dict[str, list[str]]]:
    found = {}
    for name, entries in sorted(_catalogue().items()):
        found[name] = {"names": _names(name), "related": []}
        if entries[0].name != name:
            found[name]["related"] = _names(entries[0].name)[:1]
    return found


def _minimal_calls() -> Iterator[tuple[str, Call]]:
    """Yields calls on one number at a time: alone, at a bound that is a number, and tied with a tensor."""
    tensor = torch.tensor
    for edge in _EDGES:
        yield "alone", ([tensor(edge)], {})
        yield "number", ([tensor(edge), edge], {})
        yield "tensor", ([tensor(edge), tensor(edge)], {})
        yield "tensor", ([tensor(edge), tensor(2.0)], {})
    yield "number", ([tensor(1.0), 0.0, 1.0], {})
    yield "tensor", ([tensor(1.0), tensor(0.0), tensor(1.0)], {})
    for dtype in (torch.int64, torch.bfloat16, torch.bool):
        for others in ([], [2.5], [1j], [tensor([1.0, 2.0])]):
            yield "dtype", ([tensor([1, 0], dtype=dtype), *others], {})


def _samples(entry: Any) -> list[Any]:
    """Returns a few of the catalogue's small samples, in the first usual dtype that the operator takes."""
    for dtype in (torch.float32, torch.int64, torch.complex64, torch.bool):
        if dtype in entry.supported_dtypes("cpu"):
            samples = list(filter(_is_small, itertools.islice(entry.sample_inputs("cpu", dtype), 200)))
            return samples[:: math.ceil(len(samples) / _MOST_SAMPLES) or 1]
    return []


def _is_small(sample: Any) -> bool:
    tensors = filter(torch.is_tensor, (sample.input, *sample.args))
    return all(0 < tensor.numel() <= _MOST_ELEMENTS for tensor in tensors)


def _catalogue_calls(operator: str) -> Iterator[tuple[str, Call]]:
    """Yields the samples, and the first few again with edge values as their input."""
    for entry in _catalogue()[operator]:
        for number, sample in enumerate(_samples(entry)):
            first = sample.input
            yield "sample", ([first, *sample.args], sample.kwargs)
            if number < 3 and _is_float_tensor(first) and first.layout == torch.strided:
                for values in ([0.0], [1.0], _EDGES[:4], _EDGES):
                    filled = torch.tensor((values * first.numel())[: first.numel()]).reshape(first.shape)
                    yield "sample", ([filled, *sample.args], sample.kwargs)


def _is_float_tensor(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def _source(value: Any) -> str:
    """Returns code that makes the value. Raises TypeError for what cannot be written out."""
    if torch.is_tensor(value):
        return _tensor_source(value)
    if isinstance(value, float):
        return repr(float(f"{value:.4g}")) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, complex):
        return f"complex({_source(value.real)}, {_source(value.imag)})"
    if isinstance(value, list):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, tuple) and len(value) == 1:
        return f"({_source(value[0])},)"
    if isinstance(value, tuple):
        return f"({', '.join(map(_source, value))})"
    if value is None or isinstance(value, (bool, int, str, torch.dtype, torch.memory_format, torch.layout)):
        return repr(value)
    raise TypeError(type(value))


def _tensor_source(tensor: Any) -> str:
    if tensor.layout != torch.strided or tensor.numel() > _MOST_ELEMENTS:
        raise TypeError(tensor.layout)
    values = _source(tensor.tolist())
    if not tensor.numel():
        return f"torch.tensor({values}, dtype={tensor.dtype}).reshape({list(tensor.shape)})"
    if tensor.dtype in (torch.float32, torch.int64, torch.bool):
        return f"torch.tensor({values})"
    return f"torch.tensor({values}, dtype={tensor.dtype})"


def _cases(function: str, family: str, call: Call) -> Iterator[dict[str, Any]]:
    """Yields a case for the call's value, and those for its gradient."""
    positional, keywords = call
    arguments, setup, gradient_setup, trained = [], [], [], []
    for position, value in enumerate(positional):
        if not torch.is_tensor(value):
            arguments.append(_source(value))
            continue
        name = f"x{position or ''}"
        arguments.append(name)
        setup.append(f"{name} = {_source(value)}")
        gradient_setup.append(setup[-1])
        if value.dtype == torch.float32:
            trained.append(name)
            gradient_setup[-1] += ".requires_grad_()"
    for keyword, value in keywords.items():
        arguments.append(f"{keyword}={_source(value)}")
    expression = f"{function}({', '.join(arguments)})"
    rng_state, variables = torch.get_rng_state(), scope()
    exec("; ".join(setup), variables)
    result = eval(expression, variables)
    if not torch.equal(rng_state, torch.get_rng_state()):
        setup.append(_SEED)
        gradient_setup.append(_SEED)
    case = {"setup": "; ".join(setup), "expression": expression, "aspect": "value", "family": family}
    if family == "dtype":
        # A change that shows only in one dtype is a change of that dtype.
        yield case | {"related": [str(positional[0].dtype)]}
        return
    yield case
    if isinstance(result, (list, tuple)) and result:
        expression, result = f"{expression}[0]", result[0]
    if not trained or not _is_float_tensor(result):
        return
    losses = [f"{expression}.sum()"]
    if result.numel() > 1:
        # A plain sum hides the gradient of whatever normalises its output.
        losses.append(f"{expression}.square().sum()")
    for loss in losses:
        gradient = f"torch.autograd.grad({loss}, [{', '.join(trained)}], allow_unused=True)"
        yield case | {"setup": "; ".join(gradient_setup), "expression": gradient, "aspect": "gradient"}


def cases(operator: str) -> list[dict[str, Any]]:
    names = _names(operator)
    if not names:
        return []
    scope()
    unique = {}
    for family, call in itertools.chain(_minimal_calls(), _catalogue_calls(operator)):
        with suppress(Exception):  # The old version does not take this input, so there is nothing to compare.
            for case in _cases(names[0], family, call):
                unique[case["setup"], case["expression"]] = case
    minimal, samples = [], []
    for case in unique.values():
        if _SEED not in case["setup"] and case["family"] != "dtype":
            case["control"] = f"torch.set_default_dtype(torch.float64); {case['setup']}"
        if case["family"] == "sample":
            samples.append(case)
        else:
            minimal.append(case)
    return minimal + sorted(samples, key=lambda case: len(case["setup"]))


def describe(result: Any) -> list[dict[str, Any]]:
    if isinstance(result, (list, tuple)):
        return list(itertools.chain.from_iterable(map(describe, result)))
    if not torch.is_tensor(result):
        values = [result] if isinstance(result, (bool, int, float)) else []
        return [{"dtype": type(result).__name__, "shape": [], "values": values, "tolerance": 1e-4}]
    dtype = str(result.dtype).removeprefix("torch.")
    numbers = result.detach().to_dense().resolve_conj()
    if numbers.is_complex():
        numbers = torch.view_as_real(numbers.to(torch.complex128))
    tolerance = _TOLERANCES.get(dtype, 1e-4) if numbers.is_floating_point() else 0
    values = numbers.flatten()[:2000].tolist()
    return [{"dtype": dtype, "shape": list(result.shape), "values": values, "tolerance": tolerance}]
