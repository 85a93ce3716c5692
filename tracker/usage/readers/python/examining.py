"""Marks the calls whose result the code examines, as code does that is ready for two forms of it."""

import ast

from tracker.usage.readers.python.reader import Reader
from tracker.util import syntax


def note_function(reader: Reader, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    tests = [statement.test for statement in node.body[:2] if isinstance(statement, ast.If)]
    if node.args.args and any(node.args.args[0].arg in _tested(test) for test in tests):
        reader.examining.add(node.name)


def note_call(reader: Reader, call: ast.Call) -> None:
    """For `isinstance(result, …)`, and for a function of the file that does the same."""
    match call:
        case ast.Call(ast.Name(name), [first, *_]) if name == "isinstance" or name in reader.examining:
            _mark(reader, first)


def note_version_test(reader: Reader, node: ast.If) -> None:
    """For the results that its branches assign from."""
    for statement in (*node.body, *node.orelse):
        if isinstance(statement, ast.Assign):
            for part in syntax.walk(statement.value):
                if isinstance(part, ast.Name):
                    _mark(reader, part)


def _mark(reader: Reader, node: ast.expr) -> None:
    reference = reader.results.get(node.id) if isinstance(node, ast.Name) else reader.calls.get(node)
    if reference:
        reference.is_examined = True


def _tested(test: ast.expr) -> list[str]:
    names = []
    for node in ast.walk(test):
        match node:
            case ast.Call(ast.Name("isinstance"), [ast.Name(name), _]):
                names.append(name)
    return names
