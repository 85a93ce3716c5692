"""Follows statements in order, keeping track of what each name stands for."""

import ast
from collections.abc import Sequence
from contextlib import nullcontext

from tracker.frameworks.torch import flow
from tracker.usage.readers.python import assignments, branches, definitions, handlers, imports
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.values import UNKNOWN


def run(reader: Reader, block: Sequence[ast.stmt]) -> None:
    guard = reader.position.guard
    for statement in block:
        reader.move(span=_span(statement))
        _run_statement(reader, statement)
        branches.guard_the_rest(reader, statement)
    if reader.position.guard != guard:
        reader.move(guard=guard)


def _span(statement: ast.stmt) -> tuple[int, int]:
    """Returns a statement's first and last line, without its body if it has one."""
    if body := getattr(statement, "body", None):
        return statement.lineno, max(body[0].lineno - 1, statement.lineno)
    return statement.lineno, statement.end_lineno or statement.lineno


def _run_statement(reader: Reader, node: ast.stmt) -> None:
    match node:
        case ast.Assign():
            assignments.assign(reader, node)
        case ast.Expr(value):
            reader.move(statement=value)
            reader.evaluate(value)
        case ast.AnnAssign():
            assignments.assign_annotated(reader, node)
        case ast.AugAssign(target, operator, value):
            operation = ast.copy_location(ast.BinOp(target, operator, value), node)
            assignments.bind(reader, target, reader.evaluate(operation))
        case ast.Import():
            imports.run_import(reader, node)
        case ast.ImportFrom():
            imports.run_import_from(reader, node)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            definitions.define_function(reader, node)
        case ast.ClassDef():
            definitions.define_class(reader, node)
        case ast.If():
            branches.run_if(reader, node)
        case ast.For() | ast.AsyncFor():
            assignments.bind_item(reader, node.target, node.iter)
            branches.run_either(reader, [(node.body, nullcontext()), (node.orelse, nullcontext())])
        case ast.With() | ast.AsyncWith():
            _run_with(reader, node)
        case ast.Try() | ast.TryStar():
            handlers.run_try(reader, node)
        case ast.While():
            with branches.perhaps(reader):
                _run_children(reader, node)
        case ast.Delete(targets):
            _run_children(reader, node)
            for deleted in targets:
                if isinstance(deleted, ast.Subscript):
                    reader.forget_keys(deleted.value)
        case _:
            _run_children(reader, node)


def _run_children(reader: Reader, node: ast.AST) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            reader.evaluate(child)
        elif isinstance(child, ast.stmt):
            run(reader, [child])
        else:
            with branches.perhaps(reader):
                _run_children(reader, child)


def _run_with(reader: Reader, node: ast.With | ast.AsyncWith) -> None:
    no_grad, within = reader.position.no_grad, reader.position.within
    for item in node.items:
        manager = reader.evaluate(item.context_expr)
        manager_names = definitions.context_names(reader, item.context_expr)
        no_grad = flow.is_off_under(item.context_expr, manager_names, no_grad)
        within += manager_names
        if item.optional_vars:
            is_instance = reader.kind(manager) == "instance"
            assignments.bind(reader, item.optional_vars, manager if is_instance else UNKNOWN)
    with reader.under(no_grad=no_grad, within=within):
        run(reader, node.body)
