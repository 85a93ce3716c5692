"""The project's own functions and classes."""

import ast

from tracker.apidiff.api import bodies
from tracker.frameworks.torch import flow
from tracker.model.references import UNKNOWN_HEAD, Role, has_unknown_head
from tracker.usage.readers.python import annotations, examining, names
from tracker.usage.readers.python.reader import Position, Reader
from tracker.usage.readers.python.scope import Scope
from tracker.usage.readers.python.symbols import UNKNOWN_SYMBOL, RouteMeaning
from tracker.usage.readers.python.values import FORWARDING, UNKNOWN, Value
from tracker.util.syntax import last_name, walk

Function = ast.FunctionDef | ast.AsyncFunctionDef


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    variadic = filter(None, (arguments.vararg, arguments.kwarg))
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *variadic]


def context_names(reader: Reader, node: ast.expr) -> tuple[str, ...]:
    """Returns the dotted names of a decorator or a context manager."""
    match node:
        case ast.Call(ast.Name() | ast.Attribute() as target) | (ast.Name() | ast.Attribute() as target):
            return reader.symbols.named_by(names.resolve(reader, target).route).names
    return ()


def define_function(reader: Reader, node: Function, instance: Value | None = None) -> None:
    """Reads what runs at the `def`, and leaves the body for later. `instance` is a method's `self`."""
    no_grad = instance is not None and flow.CUSTOM_FUNCTION in reader.symbols.named_by(instance.route).names
    for decorator in node.decorator_list:
        reader.evaluate(decorator)
        no_grad = flow.is_off_under(decorator, context_names(reader, decorator), no_grad)
    _read_type_parameters(reader, node)
    examining.note_function(reader, node)
    for default in filter(None, (*node.args.defaults, *node.args.kw_defaults)):
        names.hand_on(reader, default)
    reader.scope[node.name] = Value(_route(reader, node.name, UNKNOWN_SYMBOL))

    outer, scope = reader.position, Scope()
    scopes = outer.scopes
    if instance is not None:
        scopes = scopes[:-1]  # A method does not see its class's variables.
        if "staticmethod" not in map(last_name, node.decorator_list) and parameters(node.args):
            first = parameters(node.args)[0].arg
            scope[first] = instance
            if first == "cls":
                scope[first] = instance._replace(route=instance.route.removesuffix("()"))
    position = Position(
        (*scopes, scope),
        instance or outer.instance,
        no_grad,
        guard=outer.guard,
        span=(node.lineno, node.body[0].lineno - 1),
        deferred=outer.deferred,
        conditional=outer.conditional,
    )
    reader.pending_functions.append((node, position))


def run_function(reader: Reader, node: Function) -> None:
    arguments = {parameter.arg: _argument(reader, node, parameter) for parameter in parameters(node.args)}
    reader.scope.bind({**arguments, **reader.scope})
    if node.returns:
        annotations.instance(reader, node.returns)
    route, owner = reader.position.instance.route, node.name
    if reader.is_routed(route):
        owner = route.removesuffix("()").rpartition(".")[2]
    reader.move(deferred=reader.position.deferred or owner)
    reader.run(node.body)


def _argument(reader: Reader, function: Function, parameter: ast.arg) -> Value:
    if parameter.annotation:
        return annotations.instance(reader, parameter.annotation)
    instance = reader.position.instance.route
    bases = reader.symbols.named_by(instance).names
    if flow.takes_tensors(function.name, bases):
        return Value(reader.symbols.head_for(reader.symbols.tensor(flow.MODULE)))
    if bases:
        # An override is given what the base's method declares.
        return Value(f"{instance}^.{function.name}[{parameter.arg}]")
    return UNKNOWN


def define_class(reader: Reader, node: ast.ClassDef) -> None:
    _read_type_parameters(reader, node)
    bases = [reader.evaluate(base) for base in node.bases]
    for extra in node.decorator_list + [keyword.value for keyword in node.keywords]:
        reader.evaluate(extra)
    tracked_bases: tuple[str, ...] = ()
    members: dict[str, Value] = {}
    for base in bases:
        tracked_bases += reader.symbols.tracked_names(base.route)
        members |= base.members or {}
    reader.bases += tracked_bases
    symbol = RouteMeaning("class", tracked_bases)
    route = _route(reader, node.name, symbol)
    if any(reader.is_routed(base.route) for base in bases):
        _refer_to_definitions(reader, node, route)
        instance = Value(f"{route}()", members=members)
    else:
        # A class with no such base has nothing of any package's.
        instance = Value(f"{reader.symbols.head_for(symbol)}()", members=members)

    methods = [statement for statement in node.body if isinstance(statement, Function)]
    for method in methods:
        members[method.name] = FORWARDING if method.args.kwarg else UNKNOWN
        if not tracked_bases and method.name in reader.filter.words and not _delegates(method):
            reader.file.methods.add(method.name)
    with reader.under(scopes=(*reader.position.scopes, Scope())):
        reader.run([statement for statement in node.body if not isinstance(statement, Function)])
        for name, field in reader.scope.items():
            # A default such as None says nothing of what an instance will hold.
            field_route = UNKNOWN_HEAD if has_unknown_head(field.route) else field.route
            members[name] = Value(field_route, item=field.item, mapped=field.mapped)
        for method in sorted(methods, key=_reading_order):
            reader.move(span=(method.lineno, method.lineno))
            define_function(reader, method, instance)
    reader.scope[node.name] = Value(route, members=members)


def _route(reader: Reader, name: str, symbol: RouteMeaning) -> str:
    """Returns the route of a definition. Only those at the top of the project's files can be followed."""
    if len(reader.position.scopes) > 1 or not reader.module:
        return reader.symbols.head_for(symbol)
    route = f"{reader.module.removesuffix('.__init__')}.{name}"
    reader.symbols.declare(route, symbol)
    return route


def _refer_to_definitions(reader: Reader, node: ast.ClassDef, route: str) -> None:
    reader.refer(Value(route), node.lineno, "class")
    for statement in node.body:
        role: Role
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                role = "method"
            case ast.Assign([ast.Name(name), *_]) | ast.AnnAssign(ast.Name(name)):
                role = "field"
                reader.file.attributes.written.add(name)
            case _:
                continue
        with reader.under(span=(statement.lineno, statement.lineno)):
            reader.refer(Value(f"{route}.{name}"), statement.lineno, role)


def _read_type_parameters(reader: Reader, node: Function | ast.ClassDef) -> None:
    for parameter in getattr(node, "type_params", ()):  # Python 3.11's trees have none.
        for child in ast.iter_child_nodes(parameter):
            if isinstance(child, ast.expr):
                reader.evaluate(child)


def _delegates(method: Function) -> bool:
    """Whether a method passes the call on to a method of the same name."""
    return any(isinstance(node, ast.Attribute) and node.attr == method.name for node in walk(method))


def _reading_order(method: Function) -> int:
    """What sets an object's attributes is read before what uses them."""
    if method.name == "__init__":
        return 0
    for node in bodies.flat(method.body):
        if isinstance(node, ast.Assign) and ast.Attribute in map(type, node.targets):
            return 1
    return 2
