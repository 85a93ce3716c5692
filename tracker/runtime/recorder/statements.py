"""Reads a user's file as a list of statements: which names each one binds, changes, reads and calls."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_BRANCHES = ("If", "For", "AsyncFor", "While", "Match", "ExceptHandler")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_JUMPS = (ast.Return, ast.Continue, ast.Break, ast.Raise)
_MOST_BRANCHES = 12
_CONDITIONAL = (ast.IfExp, ast.BoolOp, ast.Lambda, ast.comprehension)


@dataclass(eq=False)
class Statement:
    """A simple statement, or the head of a compound one. Several on one line count as one."""

    line: int
    last_line: int
    # The lines that decide whether it runs: an `if` or a loop around it, or a jump before it.
    branches: tuple[int, ...]
    # The names that it gives a new value.
    binds: set[str] = field(default_factory=set)
    # The names whose objects it may change in place, as `table` in `table["x"] = 1` or `shuffle(table)`.
    changes: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    # The dotted names that it calls, and the last part of every name that it calls.
    functions: list[str] = field(default_factory=list)
    methods: set[str] = field(default_factory=set)
    # The dotted names whose values are recorded after it.
    watched: list[str] = field(default_factory=list)
    # Whether the results of its calls get no name, so that only the calls show them.
    drops_results: bool = False
    # Whether a part of it may not run when it does, as with `or`, a lambda or a definition.
    is_conditional: bool = False


def parse(source: bytes) -> dict[int, Statement]:
    """Returns the statement of each line."""
    by_line: dict[int, Statement] = {}
    _add_block(ast.parse(source).body, (), by_line)
    return by_line


def _add_block(block: list[ast.stmt], branches: tuple[int, ...], by_line: dict[int, Statement]) -> None:
    for node in block:
        if not hasattr(node, "lineno"):  # A `case`.
            _add_block(node.body, branches, by_line)  # type: ignore[attr-defined]
            continue
        statement = _add_statement(node, branches, by_line)
        if isinstance(node, _DEFINITIONS):
            _add_block(node.body, (), by_line)
            continue
        inner = (statement.line,) if type(node).__name__ in _BRANCHES else branches
        for name in _BLOCKS:
            _add_block(getattr(node, name, []), inner, by_line)
            if isinstance(node, ast.Try) and name == "body":  # Any of its statements may raise.
                inner += tuple(part.lineno for part in node.body)
        if jumps := [part.lineno for part in ast.walk(node) if isinstance(part, _JUMPS)]:
            branches = (*branches, statement.line, *jumps)[-_MOST_BRANCHES:]


def _add_statement(node: ast.stmt, branches: tuple[int, ...], by_line: dict[int, Statement]) -> Statement:
    parts = list(_own_nodes(node))
    lines = [getattr(part, "lineno", node.lineno) for part in parts]
    lines += [getattr(part, "end_lineno", node.lineno) for part in parts[1:]]
    statement = by_line.get(min(lines)) or Statement(min(lines), max(lines), branches)
    statement.last_line = max(statement.last_line, *lines)
    by_line.update(dict.fromkeys(range(statement.line, statement.last_line + 1), statement))
    _describe(statement, node, parts)
    return statement


def _own_nodes(statement: ast.AST) -> Iterator[ast.AST]:
    """Yields a statement and its expressions, without the blocks under it."""
    yield statement
    for name, value in ast.iter_fields(statement):
        if name in _BLOCKS:
            continue
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield from ast.walk(child)


def _describe(statement: Statement, node: ast.stmt, parts: list[ast.AST]) -> None:
    inner_names: set[ast.AST] = set()
    for part in parts:
        if isinstance(part, ast.comprehension):
            inner_names.update(ast.walk(part.target))
    for part in parts:
        if part not in inner_names:
            _describe_part(statement, part)
    if isinstance(node, _DEFINITIONS):
        statement.binds.add(node.name)
        statement.is_conditional = True
    elif isinstance(node, ast.AugAssign):
        statement.reads.add(_dotted(node.target).partition(".")[0])
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        _describe_call_for_effect(statement, node.value)
    elif isinstance(node, ast.Assert):
        for part in ast.walk(node.test):
            if isinstance(part, ast.Name):
                _watch(statement, part.id)
    # What is made of a library's version is meant to differ.
    if any(getattr(part, "attr", None) == "__version__" for part in parts):
        statement.watched.clear()
    statement.drops_results |= isinstance(node, (ast.Expr, ast.Assert))


def _describe_part(statement: Statement, part: ast.AST) -> None:
    is_read = isinstance(getattr(part, "ctx", None), ast.Load)
    if isinstance(part, ast.Name) and is_read:
        statement.reads.add(part.id)
    elif isinstance(part, ast.Name):
        statement.binds.add(part.id)
        _watch(statement, part.id)
    elif isinstance(part, (ast.Attribute, ast.Subscript)) and not is_read:
        _mark_changed(statement, part)
    elif isinstance(part, ast.alias):
        statement.binds.add(part.asname or part.name.partition(".")[0])
    elif isinstance(part, ast.Call):
        statement.functions.append(_dotted(part.func))
        statement.methods.add(getattr(part.func, "attr", None) or getattr(part.func, "id", ""))
    elif isinstance(part, _CONDITIONAL):
        statement.is_conditional = True


def _describe_call_for_effect(statement: Statement, call: ast.Call) -> None:
    """A call whose result is dropped is there to change its object or its arguments."""
    if _dotted(call.func) == "print":
        return
    if isinstance(call.func, ast.Attribute):
        _mark_changed(statement, call.func.value)
    for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
        _mark_changed(statement, argument)


def _mark_changed(statement: Statement, node: ast.expr) -> None:
    if name := _dotted(node):
        statement.changes.add(name.partition(".")[0])
        _watch(statement, name)


def _watch(statement: Statement, name: str) -> None:
    # `self` would be read whole at every line of a class. `_` is what nobody wants.
    if name not in ("self", "cls", "_", *statement.watched):
        statement.watched.append(name)


def _dotted(node: ast.expr) -> str:
    """Returns the name that an expression starts with: `a.b` of `a.b[0].c`, and nothing of `f().b`."""
    attributes: list[str] = []
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        if isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
        else:
            attributes.clear()
        node = node.value
    if isinstance(node, ast.Name):
        return ".".join([node.id, *attributes])
    return ""
