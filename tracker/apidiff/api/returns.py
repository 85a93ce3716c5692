"""Whether a function returns a tuple, by its `return` statements, which are truer than its annotation."""

import ast
from collections.abc import Iterator

from tracker.apidiff.api import bodies

# Beside a tuple's length.
SOME_TUPLE, NO_TUPLE, UNKNOWN = -1, -2, -3


def shapes(node: bodies.Function) -> set[int]:
    statements = list(bodies.flat(node.body))
    returned = (one.value for one in statements if isinstance(one, ast.Return) and one.value)
    return {shape for value in returned for shape in _shapes(value, statements, ())}


def _shapes(value: ast.expr, statements: list[ast.stmt], seen: tuple[str, ...]) -> Iterator[int]:
    match value:
        case ast.Tuple(parts):
            yield SOME_TUPLE if any(isinstance(part, ast.Starred) for part in parts) else len(parts)
        case ast.IfExp(_, body, other):
            yield from (shape for side in (body, other) for shape in _shapes(side, statements, seen))
        case ast.BinOp(left, _, right):
            is_tuple = any(s >= SOME_TUPLE for side in (left, right) for s in _shapes(side, statements, seen))
            yield SOME_TUPLE if is_tuple else NO_TUPLE
        case ast.Name(name) if name not in seen:
            yield from _of_variable(name, statements, (*seen, name))
        case _:
            yield UNKNOWN


def _of_variable(name: str, statements: list[ast.stmt], seen: tuple[str, ...]) -> Iterator[int]:
    """By what it is last given."""
    given = [
        one for one in statements if isinstance(one, ast.Assign) and getattr(one.targets[0], "id", "") == name
    ]
    grows = any(
        isinstance(one, ast.AugAssign) and getattr(one.target, "id", "") == name for one in statements
    )
    for shape in _shapes(given[-1].value, statements, seen) if given else [UNKNOWN]:
        yield SOME_TUPLE if shape >= 0 and (grows or given[1:]) else shape
