"""Binds values to the targets of assignments and loops."""

import ast

from tracker.frameworks.torch import flow
from tracker.model.references import has_unknown_head
from tracker.usage.readers.python import annotations, entries, names, values, versions
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.values import UNKNOWN, Value


def assign(reader: Reader, node: ast.Assign) -> None:
    value, first = reader.evaluate(node.value), node.targets[0]
    if isinstance(first, ast.Tuple | ast.List) and node.value in reader.calls:
        reader.calls[node.value].taken_apart = -1 if _has_star(first) else len(first.elts)
    if isinstance(first, ast.Name):
        reader.results[first.id] = reader.calls.get(node.value)
    if value.keys and isinstance(node.value, ast.Name):
        # Two names for one dict: a write through either changes both.
        reader.add_keys(node.value, entries.ANY)
        value = reader.variable(node.value.id)
    truth = versions.truth(reader, node.value)
    if truth is not None:
        value = Value(grad=False, truth=truth)
    for target in node.targets:
        bind(reader, target, reader.guarded(value), node.value)


def assign_annotated(reader: Reader, node: ast.AnnAssign) -> None:
    declared = annotations.instance(reader, node.annotation)
    value = reader.evaluate(node.value) if node.value else UNKNOWN
    declared_symbol, symbol = reader.symbols.value_of(declared.route), reader.symbols.value_of(value.route)
    if not has_unknown_head(value.route):
        # The wheels may know a subclass from the call, so its route stays.
        if declared_symbol.names and symbol.kind == "unknown" and value.route.endswith("()"):
            reader.symbols.declare(value.route, declared_symbol)
            value = declared._replace(route=value.route)
    elif declared_symbol.names and not symbol.names:
        value = declared
    elif not has_unknown_head(declared.route) and (declared_symbol.names or not symbol.names):
        value = value._replace(route=declared.route)
    if declared.mapped or not has_unknown_head(declared.item):
        value = value._replace(item=declared.item, mapped=declared.mapped)
    bind(reader, node.target, value)


def bind_item(reader: Reader, target: ast.expr, items: ast.expr) -> None:
    """Binds the variable of a loop over `items`."""
    whole = reader.evaluate(items)
    match items, target:
        case ast.Call(ast.Name("enumerate")), ast.Tuple([counter, inner]):
            bind(reader, counter, UNKNOWN)
            target = inner
        case ast.Call(ast.Attribute(_, "items")), ast.Tuple([key, inner]) if whole.mapped:
            bind(reader, key, UNKNOWN)
            target, whole = inner, Value(item=whole.mapped)
    if reader.kind(whole) in ("tensor", "plain"):
        bind(reader, target, values.part_of(reader.symbols, whole))
    else:
        bind(reader, target, Value(whole.item, literals=whole.listed))


def bind(reader: Reader, target: ast.expr, value: Value, source: ast.expr | None = None) -> None:
    """`source` is the expression that gave the value, which a dict keeps if it is a literal."""
    match target:
        case ast.Name(name):
            reader.scope[name] = value
        case ast.Tuple() | ast.List():
            part = values.part_of(reader.symbols, value)
            is_result = value.route.endswith("()") and not _has_star(target)
            for index, inner in enumerate(target.elts):
                if is_result:
                    part = part._replace(route=f"{value.route}[{index}]")
                bind(reader, inner, part)
        case ast.Starred(inner):
            bind(reader, inner, UNKNOWN)
        case ast.Attribute() | ast.Subscript():
            _write_into(reader, target, value, source)


def _write_into(
    reader: Reader, target: ast.Attribute | ast.Subscript, value: Value, source: ast.expr | None
) -> None:
    owner = names.resolve(reader, target.value)
    if isinstance(target, ast.Attribute) and owner.members is not None:
        value = value._replace(keys=None)  # Any method may add to it.
        owner.members[target.attr] = values.filled(reader.symbols, owner.members.get(target.attr), value)
        return
    reader.evaluate(target)
    match target:
        case ast.Subscript(_, ast.Constant(str()) as key):
            reader.add_keys(target.value, entries.single(key, source))
        case _ if owner.keys is not None:
            reader.add_keys(target.value, entries.ANY)
    # Writing into a tensor, or switching its gradient on, may let one flow.
    if isinstance(target, ast.Subscript):
        may_flow = value.grad is not False
    else:
        may_flow = target.attr == flow.GRADIENT_FLAG
    if may_flow and owner.grad is False and reader.kind(owner) != "name":
        reader.set_gradient(target.value, None)


def _has_star(target: ast.Tuple | ast.List) -> bool:
    return any(isinstance(part, ast.Starred) for part in target.elts)
