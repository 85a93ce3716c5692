"""What we can tell of an expression without running it, and of a use of a name."""

import ast
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tracker.frameworks.torch import flow
from tracker.model.references import Guard, Role
from tracker.usage.readers.python import entries


class Value(NamedTuple):
    """`names` are a name's spellings, an instance's classes, or a tensor's class."""

    kind: Literal["name", "instance", "tensor", "foreign", "unknown"]
    names: tuple[str, ...] = ()
    # Whether a gradient flows through it. None is "it may".
    grad: bool | None = None
    sure: bool = True
    # The name whose import was tried with a fallback.
    tried: str | None = None
    # For a class of the project and its instances: the attributes that it has of its own.
    own: dict[str, "Value"] | None = None
    keys: entries.Entries | None = None
    # For the result of a test of the package's version: what it is after the upgrade.
    truth: bool | None = None
    of_instance: bool = False
    # Whether it went through a sum or a function, after which it seldom equals a given number exactly.
    computed: bool = False
    # How the code came by it, in a form that each version can follow. See apidiff/api/routes.py.
    route: str | None = None
    # For a name that was bound under a guard, which its later uses do not show.
    guard: Guard | None = None
    # For a collection: the route of each of its items.
    item: str | None = None


UNKNOWN = Value("unknown")
# Equal to `UNKNOWN`, and told from it by `is`: an attribute that is None until some method fills it.
UNFILLED = Value("unknown")
# Likewise: a method of the project that may hand its keywords on.
FORWARDING = Value("unknown")
# What is no tensor. A value of this kind, such as a data frame, may still have a route.
FOREIGN = Value("foreign", grad=False)


def flows(values: list[Value]) -> bool | None:
    """A gradient flows through a result if it does through any operand."""
    grads = [value.grad for value in values]
    if True in grads:
        return True
    return None if None in grads else False


def either(a: Value, b: Value) -> Value:
    """A variable after two branches."""
    if a is b:
        return a
    merged = _either(a, b)
    routes = {value.route for value in (a, b) if value != FOREIGN}
    return with_route(merged, routes.pop() if len(routes) == 1 else None)


def with_route(value: Value, route: str | None) -> Value:
    return value if value.route == route else value._replace(route=route)


def filled(before: Value | None, value: Value) -> Value:
    """An attribute, after one more method has set it."""
    if before is None and value == FOREIGN:
        return UNFILLED
    if before is None:
        return with_route(UNKNOWN, value.route) if value.kind == "foreign" else value
    merged = either(value, before)
    return with_route(merged, value.route) if before is UNFILLED else merged


def item_of(whole: Value) -> Value:
    """What a loop over a value gives."""
    return with_route(whole if whole.kind in ("tensor", "foreign") else UNKNOWN, whole.item)


def _either(a: Value, b: Value) -> Value:
    if a.kind == b.kind:
        grad = a.grad if a.grad == b.grad else None
        return a._replace(
            names=tuple(dict.fromkeys(a.names + b.names))[:4],
            grad=grad,
            tried=a.tried or b.tried,
            guard=a.guard or b.guard,
            keys=entries.either(a.keys, b.keys),
            truth=a.truth if a.truth == b.truth else None,
            computed=a.computed and b.computed,
            item=a.item if a.item == b.item else None,
        )
    # `x = None` on one side is a placeholder.
    known = next((value for value in (a, b) if value.names), UNKNOWN)
    if "foreign" in (a.kind, b.kind) or known.kind == "name":
        return known
    return known._replace(grad=None, computed=a.computed and b.computed)


@dataclass
class Attributes:
    """The names of the attributes, of any object, that a file reads, sets, and tests for."""

    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    probed: set[str] = field(default_factory=set)
    # The functions that it calls by a bare name, each with whether a guard stands over that call.
    calls: set[tuple[str, bool]] = field(default_factory=set)


def combined(operands: list[Value], shifts: bool = False) -> Value:
    computed = shifts or any(value.computed for value in operands)
    tensor = next((value for value in operands if value.kind == "tensor"), None)
    if tensor:
        return tensor._replace(grad=flows(operands), computed=computed)
    plain = all(
        v.kind == "foreign" or any(name.partition(".")[0] in flow.FOREIGN_ROOTS for name in v.names)
        for v in operands
    )
    return FOREIGN if plain else Value("unknown", grad=flows(operands), computed=computed)


def role_of(node: ast.Name | ast.Attribute) -> Role:
    return "write" if isinstance(node.ctx, ast.Store) else "read"


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    rest = [argument for argument in (arguments.vararg, arguments.kwarg) if argument]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *rest]


def class_of(instance: Value) -> Value:
    return instance._replace(kind="name", route=instance.route and instance.route.removesuffix("()"))
