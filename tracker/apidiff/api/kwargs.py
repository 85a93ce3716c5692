"""What a function's own statements do with a keyword that arrives in its `**kwargs`."""

import ast
import re
from typing import Literal

from tracker.apidiff.api import bodies
from tracker.apidiff.api.expressions import string_values, value_of, variable_name
from tracker.apidiff.api.functions import FunctionNode
from tracker.util import syntax

_ONLY_REPORTS = re.compile(r"(?i)_?(?:log_)?(?:warn|error|info|debug|print|deprecat)\w*|pop")


def passes_on(call: ast.AST | None, kwargs: str) -> bool:
    """Whether a node is a call with `**kwargs`."""
    if not isinstance(call, ast.Call):
        return False
    return any(keyword.arg is None and variable_name(keyword.value) == kwargs for keyword in call.keywords)


def status_when_named(function: FunctionNode, keyword: str) -> Literal["taken", "refused", "ignored"]:
    """A function may pick a keyword out only to raise, to warn or to throw it away."""
    naming = [statement for statement in function.body if keyword in bodies.strings(statement)]
    for statement in naming:
        match statement:
            case ast.If(ast.Compare(ast.Constant(name), [ast.In()]), [*_, ast.Raise()]) if name == keyword:
                return "refused"
    if naming and all(map(_is_idle, naming)):
        return "ignored"
    return "taken"


def is_only_reported(function: FunctionNode, parameter: str) -> bool:
    """Whether a function uses a parameter, and only to warn of it or to throw it away."""
    using = []
    for statement in function.body:
        names = bodies.variables(statement)
        if "locals" in names:
            return False
        if parameter in names:
            using.append(statement)
    return bool(using) and all(map(_is_idle, using))


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(function)) | ast.Assign([ast.Name("_")], ast.Call(function)):
            return _ONLY_REPORTS.fullmatch(syntax.last_name(function)) is not None
        case ast.If() | ast.For():
            return all(map(_is_idle, statement.body + statement.orelse))
    return isinstance(statement, ast.Pass | ast.Delete)


def only_looks(function: FunctionNode, keyword: str) -> bool:
    """Whether a function leaves a keyword among those that it passes on, and passes them on in any case."""
    if function.args.kwarg is None:
        return False
    kwargs, parts, looked_at = function.args.kwarg.arg, syntax.walk(function), []
    for part in parts:
        match part:
            case (
                ast.Call(ast.Attribute(_, "get" | "setdefault"), [ast.Constant(name), *_])
                | ast.Subscript(_, ast.Constant(name), ast.Load())
                | ast.Compare(ast.Constant(name), [ast.In() | ast.NotIn()])
            ):
                looked_at.append(name)
            case ast.Return() if part is not function.body[-1]:
                return False
            case ast.Name(variable, ast.Store()) if variable == kwargs:
                return False
    if looked_at.count(keyword) != string_values(parts).count(keyword):
        return False
    return any(passes_on(value_of(statement), kwargs) for statement in function.body)
