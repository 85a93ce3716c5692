"""Where a value in a function's body comes from: a name, and the attributes and calls that follow it."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api import bodies
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.functions import FunctionNode
from tracker.apidiff.api.routes import CALL, SUPER, Steps
from tracker.util import syntax
from tracker.util.grouping import group_by


class ValueOrigin(NamedTuple):
    # A parameter, `SUPER` or a name of the module. None where we cannot tell.
    start: ast.arg | str | None = None
    steps: Steps = ()


def of(value: ast.expr, function: FunctionNode | None) -> ValueOrigin:
    match value:
        case ast.Call(ast.Name("super")):
            return ValueOrigin(SUPER)
        case ast.Call(inner):
            start, steps = of(inner, function)
            return ValueOrigin(start, (*steps, CALL))
        case ast.Attribute(inner, attribute):
            start, steps = of(inner, function)
            return ValueOrigin(start, (*steps, attribute))
        case ast.Name() if function:
            return _of_variable(value, function)
        case ast.Name(name):
            return ValueOrigin(name)
    return ValueOrigin()


def _of_variable(name: ast.Name, function: FunctionNode) -> ValueOrigin:
    """The origin of what it was last given, unless branches give it different things."""
    stores = _stores(function).get(name.id)
    if not stores:
        for part in syntax.walk(function.args):
            if isinstance(part, ast.arg) and part.arg == name.id:
                return ValueOrigin(part)
        return ValueOrigin(name.id)
    earlier = []
    for statement in bodies.flat(function.body):
        is_earlier = (statement.end_lineno or 0) < name.lineno
        if is_earlier and isinstance(statement, ast.Assign) and statement.targets[0] in stores:
            earlier.append(statement)
    if not earlier or len(earlier) < sum(store.lineno < name.lineno for store in stores):
        return ValueOrigin()
    last = earlier[-1]
    is_refined = dotted(last.value).startswith(f"{name.id}.")
    if last in function.body or is_refined or len(earlier) == 1:
        return of(last.value, function)
    return ValueOrigin()


@bodies.once_per_tree
def _stores(function: FunctionNode) -> dict[str, list[ast.Name]]:
    names = (node for node in syntax.walk(function) if isinstance(node, ast.Name))
    return group_by((name for name in names if isinstance(name.ctx, ast.Store)), lambda name: name.id)


def returned(function: FunctionNode, position: int | None) -> Iterator[ast.expr]:
    """What a function returns, except None; or one position of each tuple that it returns."""
    for statement in bodies.flat(function.body):
        match statement:
            case ast.Return(None | ast.Constant(None)):
                pass
            case ast.Return(ast.expr() as value) if position is None:
                yield value
            case ast.Return(ast.Tuple(parts)) if position is not None and position < len(parts):
                yield parts[position]
            case ast.Return():
                yield ast.Constant(...)  # Nothing is known of that position.
