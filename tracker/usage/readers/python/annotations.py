"""What an annotation says of the value that it stands on."""

import ast

from tracker.usage.readers.python import names, values
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.values import PLAIN, UNKNOWN, Value


def instance(reader: Reader, annotation: ast.expr) -> Value:
    """Returns an instance of the type that an annotation names."""
    with reader.under(guard=reader.position.guard if reader.annotations_run else "typing"):
        return _instance(reader, annotation)


def _instance(reader: Reader, node: ast.expr) -> Value:
    symbols = reader.symbols
    match node:
        case ast.BinOp(left, _, right):
            return values.either(symbols, _instance(reader, left), _instance(reader, right))
        case ast.Subscript(generic, inner):
            if names.resolve(reader, generic).route == "typing.Optional":
                return _instance(reader, inner)
            reader.evaluate(node)
            return UNKNOWN
        case ast.Constant(constant):
            return PLAIN if constant is None else UNKNOWN
    annotated = reader.evaluate(node)
    symbol, route = symbols.named_by(annotated.route), f"{annotated.route}()"
    if symbols.named_by(route).kind == "plain":
        return Value(symbols.shortened(route), grad=False)
    if not symbols.tracked_names(annotated.route):
        return Value(symbols.shortened(route))
    # By its spelling alone, a class such as `torch.dtype` would be taken for a function.
    if symbol.name.islower():
        symbols.declare(route, symbol._replace(kind="instance"))
    return annotated._replace(route=symbols.shortened(route), grad=None)
