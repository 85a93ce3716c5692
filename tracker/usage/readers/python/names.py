"""Variables and attributes: the routes that they stand for."""

import ast

from tracker.frameworks.torch import flow
from tracker.model.references import Role
from tracker.usage.readers.python import entries
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.symbols import UNKNOWN_SYMBOL
from tracker.usage.readers.python.values import FORWARDING, PLAIN, Value

_WITHOUT_GRADIENT = flow.STOPS | flow.LEAVES | {"data"}


def read(reader: Reader, node: ast.Name | ast.Attribute) -> Value:
    """Returns the value of a name that is used as it stands, and records the reference."""
    value = resolve(reader, node)
    kind = reader.symbols.named_by(value.route).kind
    if kind == "name" or value.is_access:
        reader.refer(value, node.end_lineno or node.lineno, _role(node))
    if not value.is_access:
        return value
    if kind == "member":
        return _content(reader, value)
    return value._replace(is_access=False)


def hand_on(reader: Reader, node: ast.expr) -> Value:
    """Returns the value of an argument or an element. If it is a function, other code will call it."""
    start = len(reader.file.references)
    value = reader.evaluate(node)
    if isinstance(node, ast.Name | ast.Attribute) and reader.kind(value) == "name":
        for reference in reader.file.references[start:]:
            reference.handed_on = reference.route == value.route
    if value.keys:
        reader.add_keys(node, entries.ANY)
    return value


def resolve(reader: Reader, node: ast.expr) -> Value:
    """Returns the value of an expression whose route is about to go on, so its last name is not recorded."""
    if isinstance(node, ast.Name):
        return reader.variable(node.id)
    if not isinstance(node, ast.Attribute):
        return reader.evaluate(node)
    if node.attr in _WITHOUT_GRADIENT:
        with reader.under(no_grad=True):
            owner = _owner(reader, node.value)
    else:
        owner = _owner(reader, node.value)
    if node.attr in ("pop", "popitem", "clear"):
        reader.forget_keys(node.value)
    attributes = reader.file.attributes
    if reader.filter.routed and _role(node) == "write":
        attributes.written.add(node.attr)
    elif reader.filter.routed:
        attributes.read.add(node.attr)
    return member(reader, owner, node.attr)


def member(reader: Reader, owner: Value, name: str) -> Value:
    route = f"{owner.route}.{name}"
    if owner.members is not None and name in owner.members:
        if owner.members[name] is not FORWARDING:
            return owner.members[name]
        reader.symbols.declare(route, UNKNOWN_SYMBOL)
        return Value(route)
    symbol = reader.symbols.value_of(owner.route)
    if symbol.kind == "plain":
        return Value(route, grad=False, is_access=True)
    if symbol.kind == "instance":
        return Value(route, tried=owner.tried, guard=owner.guard, is_access=True)
    return Value(
        route, owner.grad, owner.computed, owner.tried, owner.guard, mapped=owner.mapped, is_access=True
    )


def is_dotted(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _owner(reader: Reader, node: ast.expr) -> Value:
    """In `x.a.b` the dotted name `?.b` does not hold `a`, which therefore needs a reference of its own."""
    value = resolve(reader, node)
    if not value.is_access or reader.symbols.named_by(value.route).kind != "member":
        return value
    if reader.symbols.searched_names(value.route):
        reader.refer(value, node.end_lineno or node.lineno)
    return _content(reader, value)


def _content(reader: Reader, member: Value) -> Value:
    """Returns what a member of a tensor or of an unknown object holds."""
    name = member.route.rpartition(".")[2]
    if name in flow.LEAVES:
        return PLAIN
    grad = False if name in flow.DETACHED else member.grad
    return Value(reader.symbols.shortened(member.route), grad, member.computed)


def _role(node: ast.Name | ast.Attribute) -> Role:
    return "write" if isinstance(node.ctx, ast.Store) else "read"
