"""A package looks for a hook that it has dropped, only in order to refuse it."""

import ast
import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import bodies
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.functions import raised
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference
from tracker.util import syntax

_PROBES = re.compile(r"getattr|hasattr|\w*overrid\w*")


class OverrideRefused(ApiChange):
    """In the history it is a name that is gone."""

    kind = "override-refused"
    template = "Overrides of {name} are refused with {new}"
    supersedes = ("override-unused", "field-unread")

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.reference is None or symbol.subclass is None:
            return
        was, now = symbol.subclass.overridden
        if was is None or now is not None:
            return
        exception = _refusal(symbol.new.supplier(was.module), symbol.name)
        if exception and not _refusal(symbol.old.supplier(was.module), symbol.name):
            yield cls(symbol, was, (symbol.old.public_name(was), was.path), new=exception)

    def affects(self, reference: Reference) -> Match | None:
        return Match(f"it is overridden here, and the new version raises `{self.new}` for that")


def _refusal(package: Distribution | None, hook: str) -> str | None:
    """The exception that a package raises wherever it finds an object with that hook."""
    if package is None:
        return None
    for path in package.search(hook, r"""["']{}["']"""):
        for function in syntax.walk(package.tree(path)):
            if isinstance(function, bodies.FunctionNode) and (exception := _raised_by(function, hook)):
                return exception
    return None


def _raised_by(function: bodies.FunctionNode, hook: str) -> str | None:
    variables: set[str] = set()
    for statement in bodies.flat(function.body):
        match statement:
            case ast.Assign([target], value) | ast.For(target, value) if hook in bodies.strings(value):
                variables |= {node.id for node in ast.walk(target) if isinstance(node, ast.Name)}
            case ast.If(test, [*_, ast.Raise() as last]):
                for argument in _probed(test):
                    if getattr(argument, "value", None) == hook or dotted(argument) in variables:
                        return raised(last)
    return None


def _probed(test: ast.expr) -> Iterator[ast.expr]:
    """The arguments of the tests for an attribute whose presence alone makes a condition true."""
    match test:
        case ast.Call(ast.Name("callable"), [inner]):
            yield from _probed(inner)
        case ast.Compare(inner, [ast.IsNot()], [ast.Constant(None)]):
            yield from _probed(inner)
        case ast.BoolOp(ast.Or(), options):
            for option in options:
                yield from _probed(option)
        case ast.Call(function, arguments) if _PROBES.fullmatch(syntax.last_name(function)):
            yield from arguments
