"""Evaluates expressions as far as their text allows."""

import ast
import re
from collections.abc import Iterable
from functools import partial, reduce

from tracker.model.references import UNKNOWN_HEAD, has_unknown_head
from tracker.usage.readers.python import assignments, branches, calls, definitions, entries, names, values
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.scope import Scope
from tracker.usage.readers.python.values import PLAIN, UNKNOWN, Value
from tracker.util.syntax import last_name

_LONGEST_WORD, _MOST_WORDS = 60, 100
_INTROSPECTS = re.compile(r"(?i)signature|param|argspec|varnames|fields|^dir$|__dict__")


def evaluate(reader: Reader, node: ast.expr) -> Value:
    match node:
        case ast.Name() | ast.Attribute():
            return names.read(reader, node)
        case ast.Call():
            return calls.evaluate(reader, node)
        case ast.Constant(str(word)) if len(word) < _LONGEST_WORD:
            return Value(PLAIN.route, grad=False, literals=(repr(word),))
        case ast.Constant():
            return PLAIN
        case ast.BinOp(left, operator, right):
            # Scaling leaves a zero where it was. Adding does not.
            shifts = isinstance(operator, ast.Add | ast.Sub | ast.MatMult)
            operands = [evaluate(reader, left), evaluate(reader, right)]
            _refer_to_operator(reader, node, operator, operands)
            return values.combined(reader.symbols, operands, shifts)
        case ast.UnaryOp(_, operand):
            return values.combined(reader.symbols, [evaluate(reader, operand)])
        case ast.Subscript():
            return _subscript(reader, node)
        case ast.Compare():
            return _comparison(reader, node)
        case ast.IfExp():
            return branches.conditional_expression(reader, node)
        case ast.Dict():
            return _dict(reader, node)
        case ast.NamedExpr(target, inner):
            value = evaluate(reader, inner)
            assignments.bind(reader, target, value)
            return value
        case ast.Lambda(arguments, body):
            scope = Scope((parameter.arg, UNKNOWN) for parameter in definitions.parameters(arguments))
            with reader.under(scopes=(*reader.position.scopes, scope)):
                evaluate(reader, body)
            return UNKNOWN
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return Value(item=_item_route(reader, _comprehension(reader, node.generators, [node.elt])))
        case ast.DictComp():
            _comprehension(reader, node.generators, [node.key, node.value])
            return UNKNOWN
    parts = _elements(reader, ast.iter_child_nodes(node))
    if not parts:
        return UNKNOWN
    value = Value(grad=values.gradient_of(parts), computed=any(part.computed for part in parts))
    if isinstance(node, ast.List | ast.Tuple):
        listed = tuple(literal for part in parts[:_MOST_WORDS] for literal in part.literals)
        return value._replace(item=_item_route(reader, parts), listed=listed)
    return value


def _elements(reader: Reader, nodes: Iterable[ast.AST | None]) -> list[Value]:
    return [names.hand_on(reader, node) for node in nodes if isinstance(node, ast.expr)]


def _item_route(reader: Reader, items: list[Value]) -> str:
    """Constants say nothing of a list's items, since they often only hold places."""
    route = items[0].route
    if not has_unknown_head(route) and all(item.route == route for item in items):
        return route
    if all(reader.kind(item) == "instance" for item in items):
        return reduce(partial(values.either, reader.symbols), items).route
    return UNKNOWN_HEAD


def _subscript(reader: Reader, node: ast.Subscript) -> Value:
    whole, index = evaluate(reader, node.value), node.slice
    if node.value in reader.calls and isinstance(index, ast.Constant) and type(index.value) is int:
        reader.calls[node.value].taken_apart = -1
    with reader.under(no_grad=True):
        evaluate(reader, index)
    kind = reader.kind(whole)
    if kind == "plain" and isinstance(index, ast.List | ast.Slice | ast.Compare):
        return whole  # A selection from a table or an array is of the same class.
    is_named = isinstance(index, ast.Constant) and isinstance(index.value, str)
    if is_named and kind in ("plain", "instance") and reader.is_routed(whole.route):
        return Value(f"{whole.route}[]", grad=False if kind == "plain" else None)
    if kind in ("tensor", "plain"):
        return values.part_of(reader.symbols, whole)
    grad = whole.grad if kind == "unknown" else None
    if isinstance(index, ast.Slice):
        return Value(grad=grad, computed=whole.computed, item=whole.item)
    literals = () if isinstance(index, ast.Constant) else whole.listed
    return Value(whole.mapped or whole.item, grad, whole.computed, literals=literals)


def _comparison(reader: Reader, node: ast.Compare) -> Value:
    match node:
        case ast.Compare(ast.Constant(name), [ast.In() | ast.NotIn(), *_], [container, *_]):
            if any(_INTROSPECTS.search(last_name(part)) for part in ast.walk(container)):
                reader.file.attributes.probed.add(str(name))
    with reader.under(no_grad=True):
        operands = [evaluate(reader, operand) for operand in (node.left, *node.comparators)]
    _refer_to_operator(reader, node, node.ops[0], operands[:2])
    return values.combined(reader.symbols, operands)._replace(grad=False)


def _refer_to_operator(reader: Reader, node: ast.expr, operator: ast.AST, operands: list[Value]) -> None:
    name = type(operator).__name__
    if name not in reader.filter.operators:
        return
    objects = [(side, each.route) for side, each in enumerate(operands) if reader.is_routed(each.route)]
    if objects and (reference := reader.refer(Value(objects[0][1]), node.lineno, "operand")):
        reference.operator, reference.objects = name, tuple(objects)


def _dict(reader: Reader, node: ast.Dict) -> Value:
    _elements(reader, node.keys)
    contents = _elements(reader, node.values)
    parts = []
    for key, source, content in zip(node.keys, node.values, contents, strict=True):
        parts.append(entries.single(key, source) if key else content.keys)
    return Value(grad=values.gradient_of(contents) or None, keys=entries.joined(parts))


def _comprehension(reader: Reader, loops: list[ast.comprehension], results: list[ast.expr]) -> list[Value]:
    with reader.under(scopes=(*reader.position.scopes, Scope())):
        for loop in loops:
            assignments.bind_item(reader, loop.target, loop.iter)
            _elements(reader, loop.ifs)
        return _elements(reader, results)
