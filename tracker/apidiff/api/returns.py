"""Whether a function returns a tuple, by its `return` statements, which are truer than its annotation."""

import ast
from collections.abc import Iterator

from tracker.apidiff.api import bodies
from tracker.apidiff.api.functions import FunctionNode

# A shape is a tuple's length, or one of these.
SOME_TUPLE, NO_TUPLE, UNKNOWN = -1, -2, -3


def shapes(function: FunctionNode) -> set[int]:
    statements = list(bodies.flat(function.body))
    returned: set[int] = set()
    for statement in statements:
        if isinstance(statement, ast.Return) and statement.value:
            returned.update(_shapes(statement.value, statements, ()))
    return returned


def _shapes(value: ast.expr, statements: list[ast.stmt], seen: tuple[str, ...]) -> Iterator[int]:
    match value:
        case ast.Tuple(parts) if any(isinstance(part, ast.Starred) for part in parts):
            yield SOME_TUPLE
        case ast.Tuple(parts):
            yield len(parts)
        case ast.IfExp(_, body, orelse):
            yield from _shapes(body, statements, seen)
            yield from _shapes(orelse, statements, seen)
        case ast.BinOp(left, _, right):
            operands = *_shapes(left, statements, seen), *_shapes(right, statements, seen)
            yield SOME_TUPLE if max(operands) >= SOME_TUPLE else NO_TUPLE
        case ast.Name(name) if name not in seen:
            yield from _of_variable(name, statements, (*seen, name))
        case _:
            yield UNKNOWN


def _of_variable(name: str, statements: list[ast.stmt], seen: tuple[str, ...]) -> Iterator[int]:
    """The shapes of its last assignment. The length is unknown where it is changed elsewhere too."""
    values, grows = [], False
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(target), *_], value) if target == name:
                values.append(value)
            case ast.AugAssign(ast.Name(target)) if target == name:
                grows = True
    if not values:
        yield UNKNOWN
        return
    for shape in _shapes(values[-1], statements, seen):
        if shape >= 0 and (grows or len(values) > 1):
            shape = SOME_TUPLE
        yield shape
