"""What an annotation says of the value that it stands on."""

import ast
from functools import partial, reduce

from tracker.usage.readers.python import names, values
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.values import PLAIN, UNKNOWN, Value
from tracker.util.syntax import last_name

# In lower case, since `typing` spells some of them with a capital.
_COLLECTIONS = frozenset(
    {"collection", "deque", "frozenset", "iterable", "iterator", "list", "sequence", "set"}
)
_MAPPINGS = frozenset({"defaultdict", "dict", "mapping", "mutablemapping", "ordereddict"})


def instance(reader: Reader, annotation: ast.expr) -> Value:
    """Returns an instance of the type that an annotation names."""
    if reader.annotations_run:
        return _instance(reader, annotation)
    with reader.under(guard="typing"):
        return _instance(reader, annotation)


def _instance(reader: Reader, node: ast.expr) -> Value:
    match node:
        case ast.BinOp(left, _, right):
            return _union(reader, [left, right])
        case ast.Subscript():
            return _generic(reader, node)
        case ast.Constant(None):
            return PLAIN
        case ast.Constant(str(quoted)) if names.is_dotted(quoted):
            # It is never run, so it is no reference.
            first, *rest = quoted.split(".")
            return _instance_of(reader, reduce(partial(names.member, reader), rest, reader.variable(first)))
        case ast.Constant():
            return UNKNOWN
    return _instance_of(reader, reader.evaluate(node))


def _generic(reader: Reader, node: ast.Subscript) -> Value:
    reader.evaluate(node.value)
    match last_name(node.value).lower(), node.slice:
        case "optional", inner:
            return _instance(reader, inner)
        case "union", ast.Tuple([_, *_] as alternatives):
            return _union(reader, alternatives)
        case "tuple", ast.Tuple([inner, ast.Constant()]):
            return Value(item=_instance(reader, inner).route)
        case name, inner if name in _COLLECTIONS:
            return Value(item=_instance(reader, inner).route)
        case name, ast.Tuple([key, inner]) if name in _MAPPINGS:
            return Value(item=_instance(reader, key).route, mapped=_instance(reader, inner).route)
    reader.evaluate(node.slice)
    return UNKNOWN


def _union(reader: Reader, alternatives: list[ast.expr]) -> Value:
    instances = [_instance(reader, alternative) for alternative in alternatives]
    objects = [value for value in instances if value != PLAIN]
    return reduce(partial(values.either, reader.symbols), objects or [PLAIN])


def _instance_of(reader: Reader, cls: Value) -> Value:
    symbols, route = reader.symbols, f"{cls.route}()"
    if symbols.named_by(route).kind == "plain":
        return Value(symbols.shortened(route), grad=False)
    if not symbols.tracked_names(cls.route):
        return Value(symbols.shortened(route))
    # By its spelling alone, a class such as `torch.dtype` would be taken for a function.
    symbol = symbols.named_by(cls.route)
    if not symbol.name.rpartition(".")[2][:1].isupper():
        symbols.declare(route, symbol._replace(kind="instance"))
    # A class that is imported only for type checkers still has instances that run.
    guard = None if cls.guard == "typing" else cls.guard
    return Value(symbols.shortened(route), tried=cls.tried, guard=guard, members=cls.members)
