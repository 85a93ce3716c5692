"""Where a gradient that changes only at a bound, as `clamp`'s did, is unlikely to matter."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tracker.model.references import BoundHint
from tracker.util.syntax import last_name

_BOUNDED = re.compile(r"\.(?:clamp(?:_min|_max)?|clip|f?max|f?min|maximum|minimum|hardtanh)_?(?:\.|$)")
_LOGARITHMS = ("log", "log2", "log10")
_OPTIMIZERS = "torch.optim."
_HUGE = 60_000  # Near the largest float16, and above the 16-bit integers that audio is cut to.
_WANTS_GRADIENT = re.compile(r"(?:needs?|requires)_(?:grad|derivative)|is_grad_enabled")
_EPSILON = re.compile(r"(?i)(?<![a-z])(?:eps|epsilon|tiny|finfo|iinfo)(?![a-z])")
_COUNTS = re.compile(
    r"(?i)(?<![a-z])(?:ids?|idx|index|indices|counts?|num|len|lengths?|steps?(?!_size)|masks?|valid|labels?)(?![a-z])"
)
_EXTENTS = re.compile(r"(?<![a-z])(?:height|width|depth|shape|size)(?![a-z])|^[HWD]$")


class Site(NamedTuple):
    """A call, with what the flow of values says of it. None is "a gradient may flow"."""

    call: ast.Call
    is_method: bool
    grad: bool | None
    input_grad: bool | None
    # Whether the input went through a sum or a function.
    computed: bool


def has_bounds(symbol: str) -> bool:
    """Whether one of torch's operators has a kink where its input meets a bound."""
    return symbol.startswith("torch.") and _BOUNDED.search(symbol) is not None


def doubts(module: ast.Module, sites: Sequence[Site], bases: Iterable[str]) -> Iterator[BoundHint]:
    """One for each site. `bases` are the base classes of the module's classes."""
    has_optimizer = any(base.startswith(_OPTIMIZERS) for base in bases)
    parents = {child: node for node in ast.walk(module) for child in ast.iter_child_nodes(node)}
    for site in sites:
        path = _way_up(parents, site.call) if site.call in parents else [site.call, module]
        harmless = _by_its_arguments(site, path) or _by_its_place(site, path, has_optimizer)
        yield BoundHint(harmless, _unlikely(site, path))


def _way_up(parents: dict[ast.AST, ast.AST], call: ast.Call) -> list[ast.AST]:
    """From a call up to the function or module that it stands in."""
    path: list[ast.AST] = [call]
    while not isinstance(path[-1], ast.FunctionDef | ast.AsyncFunctionDef | ast.Module):
        path.append(parents[path[-1]])
    return path


def _by_its_arguments(site: Site, path: list[ast.AST]) -> str | None:
    call = site.call
    given = [getattr(call.func, "value", call.func), *call.args] if site.is_method else call.args
    bounds = [*given[1:], *(keyword.value for keyword in call.keywords)]
    if bounds and all(map(_is_tiny, bounds)):
        return "an input rarely equals a bound that is an epsilon"
    if bounds and all(abs(_number(bound) or 0) >= _HUGE for bound in bounds):
        return "the bounds only guard against overflow"
    if _is_logged(path) and len(bounds) == 1 and _number(bounds[0]) != 0:
        return "the bound only keeps a logarithm finite"
    if any(map(_is_count, given[:1])) or _keeps_at_least_one(call, bounds) or any(map(_is_extent, bounds)):
        return "the input looks like a count, an index or a mask"
    return None


def _by_its_place(site: Site, path: list[ast.AST], has_optimizer: bool) -> str | None:
    if has_optimizer and not isinstance(path[-1], ast.Module):
        return "this file defines an optimizer, and those run without gradients"
    if site.grad:
        return None
    if any(map(_is_idle_branch, path, path[1:])):
        return "the code has just found that none is needed"
    return "only a bound could carry one" if site.input_grad is False else None


def _unlikely(site: Site, path: list[ast.AST]) -> str | None:
    # Where a gradient surely flows, only bounds on both sides of zero make a tie unlikely.
    if site.computed and (site.grad is None or _is_symmetric(site)):
        return "its input is computed, and so seldom lies exactly on a bound"
    overwrites = isinstance(path[1], ast.Expr) and last_name(site.call.func).endswith("_")
    if overwrites and site.grad is None:
        return "it only overwrites a tensor, which code that trains seldom does"
    return None


def _is_logged(path: list[ast.AST]) -> bool:
    parent = path[1]
    return last_name(parent.func if isinstance(parent, ast.Call) else parent) in _LOGARITHMS


def _is_idle_branch(child: ast.AST, parent: ast.AST) -> bool:
    if isinstance(parent, ast.If):
        return child in parent.body and _rules_out_gradients(parent.test)
    return isinstance(parent, ast.IfExp) and child is parent.body and _rules_out_gradients(parent.test)


def _rules_out_gradients(test: ast.expr) -> bool:
    """Such as `not x.requires_grad`, alone or as one of several demands."""
    match test:
        case ast.BoolOp(ast.And(), parts):
            return any(map(_rules_out_gradients, parts))
        case ast.UnaryOp(ast.Not(), inner):
            return _WANTS_GRADIENT.search(last_name(getattr(inner, "func", inner))) is not None
    return False


def _is_count(operand: ast.expr) -> bool:
    parts = list(ast.walk(operand))
    if any(isinstance(part, ast.FloorDiv | ast.Mod) for part in parts):
        return True
    variables = [part.id for part in parts if isinstance(part, ast.Name) and part.id not in ("self", "torch")]
    return bool(variables) and all(_COUNTS.search(name) for name in variables)


def _keeps_at_least_one(call: ast.Call, bounds: list[ast.expr]) -> bool:
    is_lower = all(keyword.arg == "min" for keyword in call.keywords) and "max" not in last_name(call.func)
    return is_lower and [getattr(bound, "value", None) for bound in bounds] == [1]


def _is_symmetric(site: Site) -> bool:
    """Whether the bounds are `-c` and `c`, between which a value that starts at zero lies."""
    match [*site.call.args[not site.is_method :], *(keyword.value for keyword in site.call.keywords)]:
        case [ast.UnaryOp(ast.USub(), low), high]:
            return ast.dump(low) == ast.dump(high)
    return False


def _number(node: ast.expr) -> float | None:
    value = getattr(getattr(node, "operand", node), "value", None)
    return value if isinstance(value, int | float) else None


def _is_extent(bound: ast.expr) -> bool:
    """Whether a bound is the size of something, or its last index: `width`, `n - 1`."""
    return any(
        _EXTENTS.search(last_name(part))
        or (
            isinstance(part, ast.BinOp)
            and isinstance(part.op, ast.Sub)
            and type(getattr(part.right, "value", None)) is int
        )
        for part in ast.walk(bound)
    )


def _is_tiny(node: ast.expr) -> bool:
    """Whether a bound is an epsilon, or is offset by one."""
    return any(
        (isinstance(number := getattr(part, "value", None), float) and 0 < number <= 1e-3)
        or _EPSILON.search(last_name(part))
        or _is_small_power(part)
        for part in ast.walk(node)
    )


def _is_small_power(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(ast.Constant(), ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(int(exponent)))):
            return exponent >= 4
    return False
