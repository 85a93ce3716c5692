"""Hooks that a package looks for only in order to refuse them."""

import ast
import re

from tracker.apidiff.api import bodies
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.functions import raised
from tracker.util import syntax

_PROBES = re.compile(r"getattr|hasattr|\w*overrid\w*")


def refusal(package: Distribution, hook: str) -> str | None:
    """The exception that it raises wherever it finds an object with that hook."""
    for path in package.search(hook, r"""["']{}["']"""):
        for function in syntax.walk(package.tree(path)):
            if isinstance(function, bodies.Function) and (exception := _raised_by(function, hook)):
                return exception
    return None


def _raised_by(function: bodies.Function, hook: str) -> str | None:
    variables: set[str] = set()
    for statement in bodies.flat(function.body):
        match statement:
            case ast.Assign([target], value) | ast.For(target, value) if hook in bodies.strings(value):
                variables |= {node.id for node in ast.walk(target) if isinstance(node, ast.Name)}
            case ast.If(test, [*_, ast.Raise() as last]):
                for argument in _probed(test):
                    if getattr(argument, "value", None) == hook or getattr(argument, "id", "") in variables:
                        return raised(last)
    return None


def _probed(test: ast.expr) -> list[ast.expr]:
    """The arguments of the tests for an attribute whose presence alone makes a condition true."""
    match test:
        case ast.Call(ast.Name("callable"), [inner]) | ast.Compare(
            inner, [ast.IsNot()], [ast.Constant(None)]
        ):
            return _probed(inner)
        case ast.BoolOp(ast.Or(), options):
            return [argument for option in options for argument in _probed(option)]
        case ast.Call(function, arguments) if _PROBES.fullmatch(syntax.last_name(function)):
            return arguments
    return []
