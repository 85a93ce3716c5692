"""Where a gradient that changes only at a bound, as `clamp`'s did, is unlikely to matter."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tracker.model.references import BoundHint
from tracker.util.syntax import last_name

_Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.Module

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


class BoundedCall(NamedTuple):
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


def hints(module: ast.Module, sites: Sequence[BoundedCall], bases: Iterable[str]) -> Iterator[BoundHint]:
    """Yields a hint for each site. `bases` are the base classes of the module's classes."""
    has_optimizer = any(base.startswith(_OPTIMIZERS) for base in bases)
    for site in sites:
        path = _ancestors(site.call, module)
        harmless = _harmless_arguments(site, path) or _harmless_context(site, path, has_optimizer)
        yield BoundHint(harmless, _unlikely(site, path))


def _ancestors(call: ast.Call, module: ast.Module) -> list[ast.AST]:
    """Returns the nodes from a call up to the function or module that it stands in."""
    path = _path_down(module, call) or [module, call]
    start = max(number for number, node in enumerate(path) if isinstance(node, _Scope))
    return path[start:][::-1]


def _path_down(node: ast.AST, call: ast.Call) -> list[ast.AST] | None:
    if node is call:
        return [call]
    for child in _children_around(node, call.lineno):
        if path := _path_down(child, call):
            return [node, *path]
    return None


def _children_around(node: ast.AST, line: int) -> Iterator[ast.AST]:
    """Passes over those that end before the line. A long block is bisected, since it may have many sites."""

    def end(child: object) -> int:
        return getattr(child, "end_lineno", None) or line

    for _, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        for number in range(bisect_left(children, line, key=end), len(children)):
            if isinstance(children[number], ast.AST):
                yield children[number]


def _operand_and_bounds(site: BoundedCall) -> tuple[ast.expr | None, list[ast.expr]]:
    call = site.call
    keywords = [keyword.value for keyword in call.keywords]
    if not site.is_method:
        return next(iter(call.args), None), call.args[1:] + keywords
    if isinstance(call.func, ast.Attribute):
        return call.func.value, call.args + keywords
    return call.func, call.args + keywords


def _harmless_arguments(site: BoundedCall, path: list[ast.AST]) -> str | None:
    call = site.call
    operand, bounds = _operand_and_bounds(site)
    if bounds and all(map(_is_tiny, bounds)):
        return "an input rarely equals a bound that is an epsilon"
    if bounds and all((_magnitude(bound) or 0) >= _HUGE for bound in bounds):
        return "the bounds only guard against overflow"
    if _is_inside_logarithm(path) and len(bounds) == 1 and _magnitude(bounds[0]) != 0:
        return "the bound only keeps a logarithm finite"
    if (operand and _is_count(operand)) or _keeps_at_least_one(call, bounds) or any(map(_is_extent, bounds)):
        return "the input looks like a count, an index or a mask"
    return None


def _harmless_context(site: BoundedCall, path: list[ast.AST], has_optimizer: bool) -> str | None:
    if has_optimizer and not isinstance(path[-1], ast.Module):
        return "this file defines an optimizer, and those run without gradients"
    if site.grad:
        return None
    if any(map(_is_branch_without_gradients, path, path[1:])):
        return "the code has just checked that no gradient is needed"
    if site.input_grad is False:
        return "only a bound could carry one"
    return None


def _unlikely(site: BoundedCall, path: list[ast.AST]) -> str | None:
    # Where a gradient surely flows, only bounds on both sides of zero make a tie unlikely.
    if site.computed and (site.grad is None or _is_symmetric(site)):
        return "its input is computed, and so seldom lies exactly on a bound"
    overwrites = isinstance(path[1], ast.Expr) and last_name(site.call.func).endswith("_")
    if overwrites and site.grad is None:
        return "it only overwrites a tensor, which code that trains seldom does"
    return None


def _is_inside_logarithm(path: list[ast.AST]) -> bool:
    return _called_name(path[1]) in _LOGARITHMS


def _called_name(node: ast.AST) -> str:
    return last_name(node.func if isinstance(node, ast.Call) else node)


def _is_branch_without_gradients(child: ast.AST, parent: ast.AST) -> bool:
    if isinstance(parent, ast.If):
        return child in parent.body and _rules_out_gradients(parent.test)
    return isinstance(parent, ast.IfExp) and child is parent.body and _rules_out_gradients(parent.test)


def _rules_out_gradients(test: ast.expr) -> bool:
    """Such as `not x.requires_grad`, alone or as one of several demands."""
    match test:
        case ast.BoolOp(ast.And(), parts):
            return any(map(_rules_out_gradients, parts))
        case ast.UnaryOp(ast.Not(), inner):
            return _WANTS_GRADIENT.search(_called_name(inner)) is not None
    return False


def _is_count(operand: ast.expr) -> bool:
    parts = list(ast.walk(operand))
    if any(isinstance(part, ast.FloorDiv | ast.Mod) for part in parts):
        return True
    variables = [part.id for part in parts if isinstance(part, ast.Name) and part.id not in ("self", "torch")]
    return bool(variables) and all(_COUNTS.search(name) for name in variables)


def _keeps_at_least_one(call: ast.Call, bounds: list[ast.expr]) -> bool:
    match bounds:
        case [ast.Constant(1)]:
            return all(keyword.arg == "min" for keyword in call.keywords) and "max" not in last_name(
                call.func
            )
    return False


def _is_symmetric(site: BoundedCall) -> bool:
    """Whether the bounds are `-c` and `c`, between which a value that starts at zero lies."""
    match _operand_and_bounds(site)[1]:
        case [ast.UnaryOp(ast.USub(), low), high]:
            return ast.dump(low) == ast.dump(high)
    return False


def _magnitude(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(int(value) | float(value)) | ast.UnaryOp(
            _, ast.Constant(int(value) | float(value))
        ):
            return value
    return None


def _is_extent(bound: ast.expr) -> bool:
    """Whether a bound is the size of something, or its last index: `width`, `n - 1`."""
    for node in ast.walk(bound):
        match node:
            case ast.BinOp(_, ast.Sub(), ast.Constant(int())):
                return True
        if _EXTENTS.search(last_name(node)):
            return True
    return False


def _is_tiny(bound: ast.expr) -> bool:
    """Whether a bound is an epsilon, or is offset by one."""
    for node in ast.walk(bound):
        match node:
            case ast.Constant(float(number)) if 0 < number <= 1e-3:
                return True
            case ast.BinOp(ast.Constant(), ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(int(power)))) if (
                power >= 4
            ):
                return True
        if _EPSILON.search(last_name(node)):
            return True
    return False
