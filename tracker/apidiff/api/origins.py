"""Where a value in a function's body comes from: a name, and the attributes and calls that follow it."""

import ast
from collections.abc import Iterator

from tracker.apidiff.api import bodies
from tracker.apidiff.api.expressions import dotted
from tracker.util import syntax

CALL, SUPER = "()", "^"

# A parameter, `SUPER` or a name of the module, and the steps from it. The name is empty where we cannot tell.
Chain = tuple[ast.arg | str, tuple[str, ...]]
_UNKNOWN: Chain = "", ()


def chain(value: ast.expr, inside: bodies.Function | None) -> Chain:
    match value:
        case ast.Call(ast.Name("super")):
            return SUPER, ()
        case ast.Call(inner) | ast.Attribute(inner):
            first, rest = chain(inner, inside)
            return first, (*rest, value.attr if isinstance(value, ast.Attribute) else CALL)
        case ast.Name():
            return _variable(value, inside) if inside else (value.id, ())
    return _UNKNOWN


def _variable(name: ast.Name, inside: bodies.Function) -> Chain:
    """By what it was last given, unless branches give it different things."""
    stores = [
        part
        for part in syntax.walk(inside)
        if isinstance(part, ast.Name) and part.id == name.id and isinstance(part.ctx, ast.Store)
    ]
    if not stores:
        given = (part for part in syntax.walk(inside.args) if isinstance(part, ast.arg))
        return next((one for one in given if one.arg == name.id), name.id), ()
    earlier = [
        one
        for one in bodies.flat(inside.body)
        if isinstance(one, ast.Assign) and one.targets[0] in stores and (one.end_lineno or 0) < name.lineno
    ]
    if not earlier or len(earlier) < sum(store.lineno < name.lineno for store in stores):
        return _UNKNOWN
    last = earlier[-1]
    is_refined = dotted(last.value).startswith(f"{name.id}.")
    return chain(last.value, inside) if last in inside.body or is_refined or not earlier[1:] else _UNKNOWN


def returned(node: bodies.Function, part: int | None) -> Iterator[ast.expr]:
    """What it returns, but for None; or one part of each tuple that it returns."""
    for statement in bodies.flat(node.body):
        match statement:
            case ast.Return(None | ast.Constant(None)):
                pass
            case ast.Return(ast.Tuple(parts)) if part is not None and part < len(parts):
                yield parts[part]
            case ast.Return(ast.expr() as value):
                yield value if part is None else ast.Constant(...)
