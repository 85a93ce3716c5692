"""Code that may not run: the guard that it stands under, and what the variables hold afterwards."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial, reduce

from tracker.model.references import Guard, has_unknown_head
from tracker.usage.readers.python import entries, examining, names, values, versions
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.scope import Before
from tracker.usage.readers.python.values import Value
from tracker.util import syntax
from tracker.util.syntax import last_name

Branch = tuple[Sequence[ast.stmt], AbstractContextManager[None]]


def run_if(reader: Reader, node: ast.If) -> None:
    reader.evaluate(node.test)
    truth = versions.truth(reader, node.test)
    if truth is not None or _guard_in(reader, node.test) == "version":
        examining.note_version_test(reader, node)
    body: Branch = node.body, _branch(reader, node.test, True, truth)
    orelse: Branch = node.orelse, _branch(reader, node.test, False, truth)
    if truth is None:
        if not reader.position.guard and _asks_for_newer(reader, node):
            orelse = node.orelse, reader.under(guard="older", conditional=True)
        run_either(reader, [body, orelse])
        return
    live, dead = body, orelse
    if not truth:
        live, dead = orelse, body
    # What the other versions' code binds counts only where ours binds nothing.
    reader.scope.bind(_run(reader, dead))
    _run(reader, live)


def conditional_expression(reader: Reader, node: ast.IfExp) -> Value:
    reader.evaluate(node.test)
    truth = versions.truth(reader, node.test)
    with _branch(reader, node.test, True, truth):
        body = reader.guarded(reader.evaluate(node.body))
    with _branch(reader, node.test, False, truth):
        orelse = reader.guarded(reader.evaluate(node.orelse))
    if truth is None:
        return values.either(reader.symbols, body, orelse)
    return body if truth else orelse


def guard_the_rest(reader: Reader, node: ast.stmt) -> None:
    """What follows an `assert`, or a branch that leaves, runs only for one outcome of its test."""
    match node:
        case ast.Assert(test):
            reader.scope.bind(_narrowed(reader, test, True))
            if not reader.position.guard and _guard_in(reader, test) == "exists":
                reader.move(guard="exists")
        case ast.If(test, [*_, ast.Return() | ast.Raise() as last]):
            truth = versions.truth(reader, test)
            reader.scope.bind(_narrowed(reader, test, False))
            if truth or isinstance(last, ast.Return):
                reader.move(guard=_guard(reader, test, False, truth))


def run_either(reader: Reader, branches: Sequence[Branch]) -> None:
    """Runs each branch from the same start, and merges what they bind."""
    scope, start = reader.scope, Before()
    ends: list[dict[str, Value]] = []
    for branch in branches:
        scope.bind(start)
        start = _run(reader, branch) | start
        ends.append({name: scope[name] for name in start})
    for name, initial in start.items():
        outcomes = [end.get(name, initial) for end in ends]
        scope[name] = reduce(partial(values.either, reader.symbols), filter(None, outcomes))


@contextmanager
def perhaps(reader: Reader) -> Iterator[None]:
    """For code that may not run, or not to its end: what it puts into a dict may be missing."""
    scope = reader.scope
    with scope.watched() as before:
        yield
    for name, earlier in before.items():
        value = scope[name]
        if value.keys and earlier is not None and value is not earlier:
            scope[name] = value._replace(keys=entries.either(earlier.keys, value.keys))


def _run(reader: Reader, branch: Branch) -> Before:
    block, context = branch
    with reader.scope.watched() as before, context:
        reader.run(block)
    return before


@contextmanager
def _branch(reader: Reader, test: ast.expr, outcome: bool, truth: bool | None) -> Iterator[None]:
    """The context of the code that runs if `test` has this outcome. `truth` is its outcome, if known."""
    scope, narrowed = reader.scope, _narrowed(reader, test, outcome)
    before = {name: reader.variable(name) for name in narrowed}
    scope.bind(narrowed)
    guard = _guard(reader, test, outcome, truth)
    is_open = truth is None and guard != "other-version" and last_name(test) != "TYPE_CHECKING"
    with reader.under(guard=guard, conditional=is_open or reader.position.conditional):
        yield
    for name, value in before.items():
        if scope[name] is narrowed[name]:
            scope[name] = value


def _narrowed(reader: Reader, test: ast.expr, outcome: bool) -> dict[str, Value]:
    """Returns the variables whose class is known where a test has this outcome."""
    narrowed = {}
    match test:
        case ast.Call(ast.Name("isinstance"), [ast.Name(name), ast.Name() | ast.Attribute() as cls]) if (
            outcome
        ):
            route = names.resolve(reader, cls).route
            if not has_unknown_head(route):
                narrowed[name] = reader.variable(name)._replace(route=f"{route}()")
        case ast.UnaryOp(ast.Not(), inner):
            return _narrowed(reader, inner, not outcome)
        case ast.BoolOp(operator, parts) if isinstance(operator, ast.And) == outcome:
            for part in parts:
                narrowed |= _narrowed(reader, part, outcome)
    return narrowed


def _guard(reader: Reader, test: ast.expr, outcome: bool, truth: bool | None) -> Guard | None:
    outer = reader.position.guard
    if outer == "other-version" or truth == (not outcome):
        return "other-version"
    if truth is not None:
        return outer
    if last_name(test) == "TYPE_CHECKING":
        return "typing" if outcome else outer
    guard = _guard_in(reader, test) or outer
    if not guard and not outcome and isinstance(test, ast.Call) and last_name(test.func) == "hasattr":
        return "fallback"
    return guard


def _guard_in(reader: Reader, test: ast.expr) -> Guard | None:
    """Whether a condition asks if one of the package's names exists, or which version is installed."""
    for node in syntax.walk(test):
        match node:
            case ast.Call(ast.Name("hasattr"), [ast.Name() | ast.Attribute() as owner, *_]):
                if reader.symbols.tracked_names(names.resolve(reader, owner).route):
                    return "exists"
            case ast.Name(name) | ast.Attribute(_, name):
                if versions.speaks_of_a_version(name, reader.filter.modules):
                    return "version"
    return None


def _asks_for_newer(reader: Reader, node: ast.If) -> bool:
    """Whether an `if` has its `else` for versions that lack a feature, or a method which its body calls."""
    match node.test:
        case ast.Call(ast.Name("hasattr"), [_, ast.Constant(str(method))]):
            return "_" in method.strip("_") and method in map(last_name, callees(node.body))
        case ast.Call(flag, []) | flag:
            return versions.speaks_of_a_newer_version(last_name(flag), reader.filter.modules)


def callees(block: Sequence[ast.stmt]) -> Iterator[ast.expr]:
    for statement in block:
        for node in ast.walk(statement):
            if isinstance(node, ast.Call):
                yield node.func
