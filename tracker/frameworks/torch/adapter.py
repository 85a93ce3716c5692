"""torch's part of the probe. It runs in the environment under test; `worker` describes the interface.

Each case is source text, made once from the old version's catalogue, because the catalogue's own samples
differ between versions. So what is replayed is exactly the snippet that a report shows.
"""

from __future__ import annotations

import functools
import importlib
import itertools
import math
from collections.abc import Iterator
from typing import Any

PACKAGE = "torch"

_MOST_SAMPLES, _MOST_ELEMENTS = 8, 600
_TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "complex32": 4e-3}
_EDGES = [0.0, 1.0, -1.0, 0.5, math.nan, math.inf, -math.inf]

Call = tuple[list[Any], dict[str, Any]]


@functools.cache
def _torch() -> Any:
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    return torch


def version() -> str:
    return str(_torch().__version__)


def scope() -> dict[str, Any]:
    _torch().set_default_dtype(_torch().float32)
    return {"torch": _torch()}


def _resolve(path: str) -> Any:
    return functools.reduce(lambda found, part: getattr(found, part, None), path.split(".")[1:], _torch())


@functools.cache
def _catalogue() -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for entry in importlib.import_module("torch.testing._internal.common_methods_invocations").op_db:
        # What returns memory as it finds it can agree with itself by chance.
        if not entry.has_nondeterministic_output and "empty" not in entry.name:
            for name in (entry.name, *(alias.name for alias in entry.aliases or ())):
                found.setdefault(name, []).append(entry)
    return found


def _names(operator: str) -> list[str]:
    return [name for name in (f"torch.{operator}", f"torch.Tensor.{operator}") if callable(_resolve(name))]


def operators() -> dict[str, dict[str, list[str]]]:
    return {
        name: {
            "names": _names(name),
            "related": _names(entries[0].name)[:1] if entries[0].name != name else [],
        }
        for name, entries in sorted(_catalogue().items())
    }


def _minimal_calls() -> Iterator[tuple[str, Call]]:
    """One number at a time: alone, at a bound that is a number, and tied with a tensor."""
    tensor = _torch().tensor
    for edge in _EDGES:
        yield "alone", ([tensor(edge)], {})
        yield "number", ([tensor(edge), edge], {})
        yield "tensor", ([tensor(edge), tensor(edge)], {})
        yield "tensor", ([tensor(edge), tensor(2.0)], {})
    yield "number", ([tensor(1.0), 0.0, 1.0], {})
    yield "tensor", ([tensor(1.0), tensor(0.0), tensor(1.0)], {})
    for dtype in (_torch().int64, _torch().bfloat16, _torch().bool):
        for others in ([], [2.5], [1j], [tensor([1.0, 2.0])]):
            yield "dtype", ([tensor([1, 0], dtype=dtype), *others], {})


def _catalogue_calls(entry: Any) -> Iterator[tuple[str, Call]]:
    torch = _torch()
    supported = entry.supported_dtypes("cpu")
    dtype = next(
        (d for d in (torch.float32, torch.int64, torch.complex64, torch.bool) if d in supported), None
    )
    samples = list(itertools.islice(entry.sample_inputs("cpu", dtype), 200)) if dtype else []
    small = [
        s
        for s in samples
        if all(0 < a.numel() <= _MOST_ELEMENTS for a in (s.input, *s.args) if torch.is_tensor(a))
    ]
    for number, sample in enumerate(small[:: math.ceil(len(small) / _MOST_SAMPLES) or 1]):
        first, rest = sample.input, list(sample.args)
        yield "sample", ([first, *rest], sample.kwargs)
        if (
            number < 3
            and torch.is_tensor(first)
            and first.is_floating_point()
            and first.layout == torch.strided
        ):
            for values in ([0.0], [1.0], _EDGES[:4], _EDGES):
                filled = torch.tensor((values * first.numel())[: first.numel()]).reshape(first.shape)
                yield "sample", ([filled, *rest], sample.kwargs)


def _source(value: Any) -> str:
    """Raises TypeError for what cannot be written out."""
    torch = _torch()
    if torch.is_tensor(value):
        if value.layout != torch.strided or value.numel() > _MOST_ELEMENTS:
            raise TypeError(value.layout)
        plain = value.dtype in (torch.float32, torch.int64, torch.bool) and value.numel()
        shape = "" if value.numel() else f".reshape({list(value.shape)})"
        return f"torch.tensor({_source(value.tolist())}{'' if plain else f', dtype={value.dtype}'}){shape}"
    if isinstance(value, float):
        return repr(float(f"{value:.4g}")) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, complex):
        return f"complex({_source(value.real)}, {_source(value.imag)})"
    if isinstance(value, (list, tuple)):
        inner = ", ".join(map(_source, value))
        return f"[{inner}]" if isinstance(value, list) else f"({inner}{',' * (len(value) == 1)})"
    if value is None or isinstance(value, (bool, int, str, torch.dtype, torch.memory_format, torch.layout)):
        return repr(value)
    raise TypeError(type(value))


def _cases(function: str, family: str, call: Call) -> Iterator[dict[str, Any]]:
    torch, (positional, keywords) = _torch(), call
    variables = {f"x{n or ''}": value for n, value in enumerate(positional) if torch.is_tensor(value)}
    arguments = [
        f"x{n or ''}" if torch.is_tensor(value) else _source(value) for n, value in enumerate(positional)
    ]
    arguments += [f"{name}={_source(value)}" for name, value in keywords.items()]
    expression = f"{function}({', '.join(arguments)})"
    setup = [f"{name} = {_source(value)}" for name, value in variables.items()]
    before, names = torch.get_rng_state(), scope()
    exec("; ".join(setup), names)
    result = eval(expression, names)
    seed = [] if torch.equal(before, torch.get_rng_state()) else ["torch.manual_seed(0)"]
    # A change that shows only in one dtype is a change of that dtype.
    related = [str(positional[0].dtype)] if family == "dtype" else []
    yield {
        "setup": "; ".join(setup + seed),
        "expression": expression,
        "aspect": "value",
        "family": family,
        "related": related,
    }
    if isinstance(result, (list, tuple)) and result:
        expression, result = f"{expression}[0]", result[0]
    trained = [name for name, value in variables.items() if value.dtype == torch.float32]
    if trained and family != "dtype" and torch.is_tensor(result) and result.is_floating_point():
        setup = [line + ".requires_grad_()" * (name in trained) for name, line in zip(variables, setup)]  # noqa: B905
        # A plain sum hides the gradient of whatever normalises its output.
        for loss in (".sum()", ".square().sum()")[: 1 + (result.numel() > 1)]:
            gradient = f"torch.autograd.grad({expression}{loss}, [{', '.join(trained)}], allow_unused=True)"
            yield {
                "setup": "; ".join(setup + seed),
                "expression": gradient,
                "aspect": "gradient",
                "family": family,
            }


def cases(operator: str) -> list[dict[str, Any]]:
    found: dict[tuple[str, str], dict[str, Any]] = {}
    scope()
    for function in _names(operator)[:1]:
        samples = (call for entry in _catalogue()[operator] for call in _catalogue_calls(entry))
        for family, call in itertools.chain(_minimal_calls(), samples):
            try:
                found.update(
                    {(case["setup"], case["expression"]): case for case in _cases(function, family, call)}
                )
            except Exception:  # The old version does not take this input, so there is nothing to compare.
                continue
    for case in found.values():
        if "manual_seed" not in case["setup"] and case["family"] != "dtype":
            case["control"] = f"torch.set_default_dtype(torch.float64); {case['setup']}"
    return sorted(found.values(), key=lambda case: len(case["setup"]) * (case["family"] == "sample"))


def describe(result: Any) -> list[dict[str, Any]]:
    torch = _torch()
    if isinstance(result, (list, tuple)):
        return [part for item in result for part in describe(item)]
    if not torch.is_tensor(result):
        values = [result] if isinstance(result, (bool, int, float)) else []
        return [{"dtype": type(result).__name__, "shape": [], "values": values, "tolerance": 1e-4}]
    dtype, dense = str(result.dtype).rpartition(".")[2], result.detach().to_dense().resolve_conj()
    numbers = torch.view_as_real(dense.to(torch.complex128)) if dense.is_complex() else dense
    tolerance = _TOLERANCES.get(dtype, 1e-4) if numbers.is_floating_point() else 0
    return [
        {
            "dtype": dtype,
            "shape": list(result.shape),
            "values": numbers.flatten()[:2000].tolist(),
            "tolerance": tolerance,
        }
    ]
