"""Follows a function's checks of its arguments, as far as a call's literals and the defaults decide them."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tracker.apidiff.api import bodies
from tracker.apidiff.api.evaluation import (
    NOT_GIVEN,
    Evaluator,
    KnownValue,
    UnknownValue,
    combined,
    is_sentinel,
    variable_key,
)
from tracker.apidiff.api.expressions import string_values
from tracker.apidiff.api.functions import FunctionNode, raised
from tracker.frameworks import diffusers
from tracker.util import syntax


class Refusal(NamedTuple):
    exception: str
    parameter: str
    is_certain: bool
    message: str


class CallOutcome(NamedTuple):
    refusal: Refusal | None
    # The first value that the function assigns to each variable, as it does to an argument that is None.
    replaced: Mapping[str, KnownValue | None]


def argument(name: str, literal: str | None, passed: bool) -> KnownValue | None:
    """What is known of a parameter, from the text of its argument or else of its default."""
    if literal and literal != "Ellipsis":
        with suppress(ValueError, SyntaxError, TypeError):
            return KnownValue(ast.literal_eval(literal), (name,))
    if passed:
        return KnownValue(UnknownValue(), (name,), is_certain=False)
    if literal and is_sentinel(literal):
        return KnownValue(NOT_GIVEN, (name,))
    return None


def call_outcome(function: FunctionNode, arguments: Mapping[str, KnownValue], version: str) -> CallOutcome:
    """What the function does with these arguments. `self.name` is the key of a dataclass's field."""
    walk = _Walk(dict(arguments), version)
    walk.block(function.body, KnownValue(True))
    return CallOutcome(walk.refusal, walk.replaced)


def assigned(node: ast.stmt) -> list[str]:
    """The variables that a statement may assign to."""
    return _effects(node)[0]


class _Walk(Evaluator):
    def __init__(self, variables: dict[str, KnownValue], version: str) -> None:
        super().__init__(variables)
        self.version = version
        self.refusal: Refusal | None = None
        self.replaced: dict[str, KnownValue | None] = {}
        # True after a branch that we could not decide, and that has a `return`.
        self.may_have_returned = False

    def block(self, statements: Sequence[ast.stmt], condition: KnownValue) -> bool:
        """Returns whether the function goes on after the statements. `condition` is why they are reached."""
        return all(self._statement(statement, condition) for statement in statements)

    def _statement(self, node: ast.stmt, condition: KnownValue) -> bool:
        match node:
            case ast.Raise():
                return self._refuse(raised(node), node, condition)
            case ast.Expr(ast.Call() as call) if diffusers.has_expired(call, self.version):
                return self._refuse("ValueError", node, condition)
            case ast.Assert(test) if (truth := self.truth(test)) and not truth.value:
                return self._refuse("AssertionError", node, combined(False, condition, truth))
            case ast.Return():
                return False
            case ast.If(test, body, orelse) if truth := self.truth(test):
                return self.block(body if truth.value else orelse, combined(True, condition, truth))
            case ast.Assign([target], ast.BoolOp()) if name := variable_key(target):
                # We know only whether `a or b` is true, and not which of the two it is.
                self._assign(name, None)
            case ast.Assign([target], value) if name := variable_key(target):
                self._assign(name, self.value(value))
            case _:
                names, may_return = _effects(node)
                for name in names:
                    self._assign(name, None)
                self.may_have_returned |= may_return
        return True

    def _assign(self, name: str, value: KnownValue | None) -> None:
        self.replaced.setdefault(name, value)
        if value:
            self.variables[name] = value
        else:
            self.variables.pop(name, None)

    def _refuse(self, exception: str, node: ast.stmt, condition: KnownValue) -> bool:
        # Two unknown arguments are seldom both given where that is refused.
        if condition.sources and (condition.is_certain or len(set(condition.sources)) == 1):
            message = max(string_values(syntax.walk(node)), key=len, default="")
            is_certain = condition.is_certain and not self.may_have_returned
            self.refusal = Refusal(exception, condition.sources[-1], is_certain, message)
        return False


@bodies.once_per_tree
def _effects(node: ast.stmt) -> tuple[list[str], bool]:
    """The variables that a statement may assign to, and whether it may return."""
    names, may_return = [], False
    for part in syntax.walk(node):
        if isinstance(part, ast.Name | ast.Attribute) and isinstance(part.ctx, ast.Store):
            names.append(variable_key(part))
        elif isinstance(part, ast.Return):
            may_return = True
    return names, may_return
