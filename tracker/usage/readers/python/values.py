"""What we can tell of an expression without running it."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from tracker.frameworks.torch import flow
from tracker.model.references import UNKNOWN_HEAD, Guard
from tracker.usage.readers.python import entries
from tracker.usage.readers.python.symbols import PLAIN_HEAD, Symbols
from tracker.util.text import unique

T = TypeVar("T")


class Value(NamedTuple):
    # How the code came by it. See `Reference.name`.
    route: str = UNKNOWN_HEAD
    # Whether a gradient flows through it. None is "it may".
    grad: bool | None = None
    # Whether it went through a sum or a function, after which it seldom equals a given number exactly.
    computed: bool = False
    # The name whose import was tried with a fallback.
    tried: str | None = None
    # For a name that was bound under a guard, which its later uses do not show.
    guard: Guard | None = None
    # For a class of the project and its instances: the attributes that it has of its own.
    members: dict[str, "Value"] | None = None
    # For a dict: what it holds.
    keys: entries.Entries | None = None
    # For a collection: the route of what a loop gives. For a mapping and its methods: that of its values.
    item: str = UNKNOWN_HEAD
    mapped: str | None = None
    # The strings that it may be, and for a list, those that its items may be. Each is as `repr` writes it.
    literals: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()
    # For the result of a test of the package's version: what it is after the upgrade.
    truth: bool | None = None
    # Whether the expression itself takes the route's last step, and is no variable that holds its result.
    is_access: bool = False


UNKNOWN = Value()
PLAIN = Value(PLAIN_HEAD, grad=False)
# Equal to `UNKNOWN`, and told from it by `is`: an attribute that is None until some method fills it.
UNFILLED = Value()
# Likewise: a method of the project that may hand its keywords on.
FORWARDING = Value()


def gradient_of(operands: Sequence[Value]) -> bool | None:
    """A gradient flows through a result if it does through any operand."""
    grads = [operand.grad for operand in operands]
    if True in grads:
        return True
    return None if None in grads else False


def either(symbols: Symbols, first: Value, second: Value) -> Value:
    """Returns the value of a variable after two branches."""
    if first is second:
        return first
    left, right = symbols.value_of(first.route), symbols.value_of(second.route)
    symbol = left.merged(right)
    # `x = None` on one side is a placeholder.
    routes = {first.route, second.route} - {PLAIN_HEAD}
    route = routes.pop() if len(routes) == 1 else symbols.head_for(symbol)
    computed = first.computed and second.computed
    if left.kind == right.kind:
        # Each of two imports that are tried is the other's fallback.
        is_fallback = first.tried and second.tried and first.tried != second.tried
        return Value(
            route,
            grad=_common(first.grad, second.grad),
            computed=computed,
            tried=first.tried or second.tried,
            guard="exists" if is_fallback else first.guard or second.guard,
            members=first.members,
            keys=entries.either(first.keys, second.keys),
            item=_common(first.item, second.item) or UNKNOWN_HEAD,
            mapped=_common(first.mapped, second.mapped),
            literals=unique(first.literals + second.literals),
            listed=unique(first.listed + second.listed),
            truth=_common(first.truth, second.truth),
        )
    known = UNKNOWN
    if left.names:
        known = first
    elif right.names:
        known = second
    if "plain" in (left.kind, right.kind) or symbol.kind == "name":
        return known._replace(route=route)
    return known._replace(route=route, grad=None, computed=computed)


def _common(first: T, second: T) -> T | None:
    return first if first == second else None


def filled(symbols: Symbols, before: Value | None, value: Value) -> Value:
    """Returns the value of an attribute after one more method has set it."""
    if value.route == PLAIN_HEAD and (before is None or before is UNFILLED):
        return UNFILLED
    if before is None:
        return value
    merged = either(symbols, value, before)
    if before is UNFILLED:
        return merged._replace(route=value.route)
    return merged


def part_of(symbols: Symbols, whole: Value) -> Value:
    """Returns the value of an item. A part of a tensor is a tensor, and likewise for what is plain."""
    symbol = symbols.value_of(whole.route)
    if symbol.kind in ("tensor", "plain"):
        return whole._replace(route=symbols.head_for(symbol))
    return Value(computed=whole.computed)


def combined(symbols: Symbols, operands: Sequence[Value], shifts: bool = False) -> Value:
    """Returns the result of an operator. `shifts` is for one that moves a zero from where it was."""
    grad = gradient_of(operands)
    computed = shifts or any(operand.computed for operand in operands)
    is_plain = True
    for operand in operands:
        symbol = symbols.value_of(operand.route)
        if symbol.kind == "tensor":
            return Value(operand.route, grad, computed)
        is_plain &= symbol.kind == "plain" or symbol.module in flow.FOREIGN_ROOTS
    if is_plain:
        return PLAIN
    return Value(grad=grad, computed=computed)
