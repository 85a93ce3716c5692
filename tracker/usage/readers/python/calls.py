"""Evaluates calls: what is called, with which arguments, and what comes back."""

import ast
from collections.abc import Callable
from functools import partial

from tracker.apidiff.api.expressions import DISPLAYS, string_values
from tracker.frameworks.torch import bounds, flow
from tracker.model.references import UNKNOWN_HEAD, Reference
from tracker.usage.readers.python import entries, examining, names, reflection, values
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.symbols import RouteMeaning, is_layer, is_operator
from tracker.usage.readers.python.values import PLAIN, Value
from tracker.util.syntax import last_name
from tracker.util.text import unique

_LOOKING_BUILTINS = frozenset({"callable", "getattr", "hasattr", "help", "isinstance", "print"})
_KEEP_ITEMS = frozenset({"ModuleList", "enumerate", "list", "reversed", "sorted", "tuple"})


def evaluate(reader: Reader, call: ast.Call) -> Value:
    callee, positional = _callee(reader, call)
    symbol = reader.symbols.named_by(callee.route)
    if isinstance(call.func, ast.Name):
        reader.file.attributes.calls.add((call.func.id, reader.position.guard is not None))
    if looked_up := reflection.lookup(reader, call, symbol.name):
        return looked_up
    is_partial = symbol.name == "functools.partial" and bool(positional)
    if is_partial:
        callee, positional = names.resolve(reader, positional[0]), positional[1:]
    arguments = _arguments(reader, call, positional, symbol)
    reflection.patch(reader, call, arguments)
    examining.note_call(reader, call)
    _note_flag(reader, call, arguments)

    is_method = symbol.kind == "member" or not symbol.names
    operands = [callee, *arguments] if is_method else arguments
    grad = False if reader.position.no_grad else values.gradient_of(operands)
    first = operands[0] if operands else values.UNKNOWN
    keywords = {keyword.arg for keyword in call.keywords}
    is_telling = isinstance(call.func, ast.Attribute) and not reader.filter.keywords.isdisjoint(keywords)
    if reference := reader.refer(callee, call.func.end_lineno or call.lineno, in_any_case=is_telling):
        reader.calls[call] = reference
        _describe(reader, reference, call, positional, arguments)
        reference.grad = grad
        reference.more_keywords |= is_partial
        reference.more_positional |= is_partial
        if not reader.filter.bounded.isdisjoint(".".join(reference.dotted_names).split(".")):
            site = bounds.BoundedCall(call, is_method, grad, first.grad, first.computed)
            reader.bounded_calls.append((reference, site))

    if last_name(call.func) == "pop":
        reader.file.attributes.popped.update(string_values(call.args[:1]))
    if outcome := _dict_operation(reader, call, callee, arguments):
        return outcome
    if is_partial:
        return Value(computed=True)
    result = _result(reader, call, callee, grad)
    if arguments and last_name(call.func) in _KEEP_ITEMS:
        result = result._replace(item=arguments[0].item, listed=arguments[0].listed)
    if reader.kind(result) in ("tensor", "unknown"):
        result = result._replace(computed=first.computed or not flow.keeps_values(symbol.name))
    return result


def _callee(reader: Reader, call: ast.Call) -> tuple[Value, list[ast.expr]]:
    """Returns what is called, seen through `super()` and `__init__`, and its positional arguments."""
    match call.func:
        case ast.Attribute(ast.Call(ast.Name("super")), method):
            return Value(f"{reader.position.instance.route}^.{method}"), call.args
        case ast.Attribute(owner, "__init__"):
            return names.resolve(reader, owner), call.args[1:]
        case ast.Attribute(_, method) if method in flow.CASTS and flow.casts_to_integer(call):
            with reader.under(no_grad=True):
                return names.resolve(reader, call.func)._replace(grad=False), call.args
    return names.resolve(reader, call.func), call.args


def _arguments(
    reader: Reader, call: ast.Call, positional: list[ast.expr], callee: RouteMeaning
) -> list[Value]:
    """Returns the values of the positional arguments, and then of the keywords."""
    stops_gradient = callee.kind == "plain" or callee.name.rpartition(".")[2] in flow.STOPS
    index_position = flow.index_position(callee.name.removeprefix(UNKNOWN_HEAD))
    is_builtin = isinstance(call.func, ast.Name) and call.func.id in _LOOKING_BUILTINS
    only_looks = is_builtin or callee.module == "inspect"
    unpacked = [keyword.value for keyword in call.keywords if keyword.arg is None]
    hand_on, arguments = partial(names.hand_on, reader), []
    for position, node in enumerate(positional + [keyword.value for keyword in call.keywords]):
        if isinstance(node, ast.Constant):
            arguments.append(PLAIN)
            continue
        read: Callable[[ast.expr], Value] = reader.evaluate if only_looks or node in unpacked else hand_on
        if stops_gradient or position == index_position:
            with reader.under(no_grad=True):
                arguments.append(read(node))
        else:
            arguments.append(read(node))
    return arguments


def _describe(
    reader: Reader, reference: Reference, call: ast.Call, positional: list[ast.expr], arguments: list[Value]
) -> None:
    """Fills in what a call passes."""
    keywords = _keywords(call, arguments)
    reference.called = True
    reference.keywords, reference.more_keywords = dict(keywords.known), keywords.open
    reference.arguments = tuple(entries.literal(node) for node in positional if type(node) is not ast.Starred)
    reference.more_positional = len(reference.arguments) < len(positional)
    places: list[str | int] = list(range(len(positional)))
    for keyword in call.keywords:
        places.append(keyword.arg or "**")
        if keyword.arg and keyword.lineno != reference.line:
            reference.keyword_lines[keyword.arg] = keyword.lineno
    nodes = positional + [keyword.value for keyword in call.keywords]
    for place, node, argument in zip(places, nodes, arguments, strict=True):
        if type(node) in DISPLAYS:
            reference.displays += ((place, DISPLAYS[type(node)]),)
        literals = argument.literals or reader.flags.get(getattr(node, "attr", ""), ())
        if literals:
            reference.options += ((place, literals),)
        if argument.route.endswith("()") and reader.is_routed(argument.route):
            reference.objects += ((place, argument.route),)
        if reader.kind(argument) == "tensor":
            reference.tensors |= {place}


def _note_flag(reader: Reader, call: ast.Call, arguments: list[Value]) -> None:
    """Takes the `choices` and the `default` of argparse's `add_argument`."""
    if last_name(call.func) != "add_argument":
        return
    flags = [text for text in string_values(call.args) if text.startswith("--")]
    if not flags:
        return
    literals: list[str] = []
    for keyword, value in zip(call.keywords, arguments[len(call.args) :], strict=True):
        if keyword.arg in ("choices", "default"):
            literals += value.listed or map(repr, string_values([keyword.value]))
    reader.flags[flags[0][2:].replace("-", "_")] = unique(literals)


def _keywords(call: ast.Call, arguments: list[Value]) -> entries.Entries:
    """Unlike a dict's update, a call cannot give one keyword twice."""
    known: dict[str, str | None] = {}
    is_open = False
    for keyword, value in zip(call.keywords, arguments[len(arguments) - len(call.keywords) :], strict=True):
        if keyword.arg:
            known[keyword.arg] = entries.literal(keyword.value)
        else:
            unpacked = value.keys or entries.ANY
            known.update(unpacked.known)
            is_open |= unpacked.open
    return entries.Entries(known, is_open)


def _dict_operation(reader: Reader, call: ast.Call, callee: Value, arguments: list[Value]) -> Value | None:
    """Follows `dict(...)` and the methods of a dict. Returns the result, where that tells anything."""
    match call.func:
        case ast.Name("dict"):
            return Value(keys=_entries_passed(call, arguments))
        case ast.Attribute(owner, "update" | "setdefault") if call is not reader.position.statement:
            reader.add_keys(owner, entries.ANY)
        case ast.Attribute(owner, "update"):
            reader.add_keys(owner, _entries_passed(call, arguments))
        case ast.Attribute(owner, "setdefault") if call.args:
            reader.add_keys(owner, entries.single(call.args[0]))
        case ast.Attribute(ast.Name(name), "copy") if reader.variable(name).keys:
            return reader.variable(name)
        case ast.Attribute(_, "get" | "pop") if callee.mapped:
            return Value(callee.mapped)
        case ast.Attribute(_, "values") if callee.mapped:
            return Value(item=callee.mapped)
        case ast.Attribute(_, "items") if callee.mapped:
            return Value(mapped=callee.mapped)
    return None


def _entries_passed(call: ast.Call, arguments: list[Value]) -> entries.Entries:
    mappings = [argument.keys for argument in arguments[: len(call.args)]]
    return entries.joined([*mappings, _keywords(call, arguments)])


def _result(reader: Reader, call: ast.Call, callee: Value, grad: bool | None) -> Value:
    """`grad` is whether a gradient flows into the call."""
    symbol, route = reader.symbols.named_by(callee.route), reader.symbols.shortened(f"{callee.route}()")
    kind = reader.symbols.named_by(route).kind
    if kind == "plain":
        return Value(route, grad=False)
    if symbol.kind == "class":
        return callee._replace(route=route, grad=None)
    if is_operator(symbol):
        return Value(route, _operator_gradient(reader, call, symbol.name, grad))
    if kind == "instance":
        return Value(route)
    if reader.position.no_grad:
        return Value(route, grad=False)
    has_weights = is_layer(symbol) and callee.members is None
    return Value(route, grad or has_weights or None)


def _operator_gradient(reader: Reader, call: ast.Call, name: str, grad: bool | None) -> bool | None:
    function = name.rpartition(".")[2]
    if requested := flow.asked_gradient(call, name):
        grad = bool(requested.value) if isinstance(requested, ast.Constant) else None
    elif function in flow.FRESH or function in flow.STOPS:
        grad = False
    if function.endswith("_") and isinstance(call.func, ast.Attribute) and grad is not False:
        reader.set_gradient(call.func.value, grad)
    return grad
