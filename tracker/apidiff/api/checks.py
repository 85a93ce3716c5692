"""Follows a function's checks of its arguments, as far as a call's literals and the defaults decide them."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tracker.apidiff.api import bodies
from tracker.apidiff.api.evaluation import Evaluator, KnownValue, UnknownValue, combined, variable_key
from tracker.apidiff.api.expressions import string_values
from tracker.apidiff.api.functions import FunctionNode, raised
from tracker.frameworks import diffusers
from tracker.util import syntax
from tracker.util.text import printable, shorten

_WARNS = re.compile(r"warn|deprecat")
_TO_COME = re.compile(r"(?i)\bwill (?:be |now )?(?:chang|default|becom|switch|remov|rais|no longer|set\b)")


class Refusal(NamedTuple):
    exception: str
    parameter: str
    is_certain: bool
    message: str


class CallOutcome(NamedTuple):
    refusal: Refusal | None
    # The first value that the function assigns to each variable, as it does to an argument that is None.
    replaced: Mapping[str, KnownValue | None]
    # For a parameter: the text with which the function warns of a change to come.
    announced: Mapping[str, str]


def argument(name: str, literal: str | None, passed: bool) -> KnownValue | None:
    """What is known of a parameter, from the text of its argument or else of its default."""
    if literal and literal != "Ellipsis":
        with suppress(ValueError, SyntaxError, TypeError):
            return KnownValue(ast.literal_eval(literal), (name,))
    if passed:
        return KnownValue(UnknownValue(), (name,), is_certain=False)
    return None


def call_outcome(function: FunctionNode, arguments: Mapping[str, KnownValue], version: str) -> CallOutcome:
    """What the function does with these arguments. `self.name` is the key of a dataclass's field."""
    walk = _Walk(dict(arguments), version)
    walk.block(function.body, KnownValue(True))
    return CallOutcome(walk.refusal, walk.replaced, walk.announced)


def quotable(message: str) -> str:
    """A warning's or an error's text, on one short line."""
    return shorten(" ".join(printable(message).split()), 200)


class _Walk(Evaluator):
    def __init__(self, variables: dict[str, KnownValue], version: str) -> None:
        super().__init__(variables)
        self.version = version
        self.refusal: Refusal | None = None
        self.replaced: dict[str, KnownValue | None] = {}
        self.announced: dict[str, str] = {}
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
                if condition.sources and (text := _announcement(node)):
                    self.announced.setdefault(condition.sources[-1], text)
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


def _announcement(node: ast.stmt) -> str | None:
    """The text of a warning about a change to come."""
    for part in syntax.walk(node):
        if isinstance(part, ast.Call) and _WARNS.search(syntax.last_name(part.func)):
            text = max(sorted(bodies.strings(part)), key=len, default="")
            if _TO_COME.search(text):
                return text
    return None
