"""`try` statements: the fallbacks that they give, and the calls that each handler covers."""

import ast
from itertools import chain

from tracker.model.references import Guard
from tracker.usage.readers.python import branches, names
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.values import Value
from tracker.util.syntax import last_name

_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


def run_try(reader: Reader, node: ast.Try | ast.TryStar) -> None:
    survived: set[str] = set()
    for handler in node.handlers:
        if not isinstance(handler.body[-1], ast.Raise):
            survived.update(map(last_name, _exceptions(handler.type)))
    falls_back = reader.position.tries_imports or not survived.isdisjoint(_IMPORT_ERRORS)
    afterwards = "exists" if "AttributeError" in survived else reader.position.guard
    guard = afterwards or ("retried" if "TypeError" in survived else None)
    start = len(reader.file.references)
    with reader.under(tries_imports=falls_back, guard=guard), branches.perhaps(reader):
        reader.run(node.body)
    calls = [reference.route for reference in reader.file.references[start:] if reference.called]
    _refer_to_calls(reader, node.handlers, list(dict.fromkeys(calls)))
    # An import in a handler is for the versions on which the first one fails.
    with reader.under(tries_imports=falls_back):
        outcomes: list[branches.Branch] = [(node.orelse, reader.under(guard=afterwards))]
        for handler in node.handlers:
            outcomes.append((handler.body, reader.under(guard=_guard(reader, node.body, handler))))
        branches.run_either(reader, outcomes)
    reader.run(node.finalbody)


def _exceptions(node: ast.expr | None) -> list[ast.expr]:
    """Returns the classes that an `except` names."""
    match node:
        case None:
            return [ast.Name("BaseException")]
        case ast.Name() | ast.Attribute():
            return [node]
        case ast.Tuple(parts):
            return list(chain.from_iterable(map(_exceptions, parts)))
    return []


def _refer_to_calls(reader: Reader, handlers: list[ast.ExceptHandler], calls: list[str]) -> None:
    caught = tuple(_routes(reader, handler) for handler in handlers)
    for number, handler in enumerate(handlers):
        with reader.under(span=(handler.lineno, handler.lineno)):
            for route in calls:
                if reference := reader.refer(Value(route), handler.lineno, "catch"):
                    reference.handlers, reference.handler = caught, number


def _routes(reader: Reader, handler: ast.ExceptHandler) -> tuple[str, ...]:
    """Returns the routes of the classes that a handler catches. A builtin has only its name."""
    routes = []
    for node in _exceptions(handler.type):
        route = names.resolve(reader, node).route
        routes.append(route if reader.is_routed(route) else ast.unparse(node))
    return tuple(routes)


def _guard(reader: Reader, tried: list[ast.stmt], handler: ast.ExceptHandler) -> Guard | None:
    outer = reader.position.guard
    caught = last_name(handler.type or handler)
    if caught == "AttributeError":
        return outer or "exists"
    if caught != "TypeError":
        return outer
    # A handler that makes the same call another way is for versions that refuse the first.
    first_calls = set(map(ast.dump, branches.callees(tried)))
    if first_calls.intersection(map(ast.dump, branches.callees(handler.body))):
        return "other-version"
    return outer or "fallback"
