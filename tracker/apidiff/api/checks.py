"""Follows a function's checks of its arguments, as far as a call's literals and the defaults decide them."""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from tracker.apidiff.api import bodies
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.functions import raised
from tracker.frameworks import diffusers
from tracker.util import syntax
from tracker.util.text import printable, shorten

_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}
_TYPES = {kind.__name__: kind for kind in (bool, bytes, dict, float, int, list, str, tuple)}
_KEEPS_TEXT = re.compile(r"str|fspath|\w*path_to_str\w*")
_WARNS = re.compile(r"warn|deprecat")
_TO_COME = re.compile(r"(?i)\bwill (?:be |now )?(?:chang|default|becom|switch|remov|rais|no longer|set\b)")
_SENTINEL = re.compile(r"(?i)deprecat|sentinel|unset|missing|not_?(?:set|given)|no_?value")


class Given:
    """An argument that is passed, and whose value we do not know. It is taken not to be None."""


class Known(NamedTuple):
    value: Any
    # The parameters on which it rests.
    sources: tuple[str, ...] = ()
    sure: bool = True


class Refusal(NamedTuple):
    exception: str
    parameter: str
    sure: bool
    message: str


class CallOutcome(NamedTuple):
    refusal: Refusal | None
    # What it first puts in the place of each argument that it replaces, as it does with None.
    replaced: Mapping[str, Known | None]
    # For a parameter: the text with which it warns of a change to come.
    announced: Mapping[str, str]


def argument(name: str, literal: str | None, passed: bool) -> Known | None:
    with suppress(ValueError, SyntaxError, TypeError):
        if literal != "Ellipsis":
            return Known(ast.literal_eval(literal or "?"), (name,))
    return Known(Given(), (name,), sure=False) if passed else None


def course(node: bodies.Function, arguments: Mapping[str, Known], version: str) -> CallOutcome:
    """What the function does with these arguments. `self.name` is the key of a dataclass's field."""
    run = _Run(dict(arguments), version)
    run.block(node.body, Known(True))
    return CallOutcome(run.refusal, run.replaced, run.announced)


def quotable(message: str) -> str:
    """A warning's or an error's text, on one short line."""
    return shorten(" ".join(printable(message).split()), 200)


class _Run:
    def __init__(self, known: dict[str, Known], version: str) -> None:
        self.known, self.version = known, version
        self.refusal: Refusal | None = None
        self.replaced: dict[str, Known | None] = {}
        self.announced: dict[str, str] = {}
        # False once a branch that we could not decide may have returned.
        self.sure = True

    def block(self, statements: Sequence[ast.stmt], because: Known) -> bool:
        """Whether the function goes on after these statements."""
        return all(self._statement(statement, because) for statement in statements)

    def _statement(self, node: ast.stmt, because: Known) -> bool:
        match node:
            case ast.Raise():
                return self._refuse(raised(node), node, because)
            case ast.Expr(ast.Call() as call) if diffusers.has_expired(call, self.version):
                return self._refuse("ValueError", node, because)
            case ast.Assert(test) if (found := self._truth(test)) and not found.value:
                return self._refuse("AssertionError", node, _joined(False, because, found))
            case ast.Return():
                return False
            case ast.If(test, body, other) if found := self._truth(test):
                return self.block(body if found.value else other, _joined(True, because, found))
            case ast.Assign([target], value) if name := _key(target):
                # We know only whether `a or b` is true, and not which of the two it is.
                found = None if isinstance(value, ast.BoolOp) else self._value(value)
                self.replaced.setdefault(name, found)
                self.known.pop(name, None)
                self.known |= {name: found} if found else {}
            case _:
                self._forget(node)
                if because.sources and (text := _announcement(node)):
                    self.announced.setdefault(because.sources[-1], text)
        return True

    def _forget(self, node: ast.stmt) -> None:
        stored, returns = _effects(node)
        for name in stored:
            self.replaced.setdefault(name, None)
            self.known.pop(name, None)
        self.sure &= not returns

    def _refuse(self, exception: str, node: ast.stmt, because: Known) -> bool:
        # Two unknown arguments are seldom both given where that is refused.
        if because.sources and (because.sure or len(set(because.sources)) == 1):
            texts = (part.value for part in syntax.walk(node) if isinstance(part, ast.Constant))
            message = max((text for text in texts if isinstance(text, str)), key=len, default="")
            self.refusal = Refusal(exception, because.sources[-1], because.sure and self.sure, message)
        return False

    def _truth(self, node: ast.expr) -> Known | None:
        found = self._value(node)
        return (
            None
            if found is None or isinstance(found.value, Given)
            else found._replace(value=bool(found.value))
        )

    def _value(self, node: ast.expr) -> Known | None:
        match node:
            case ast.Constant(value):
                return Known(value)
            case ast.Name() | ast.Attribute():
                return self.known.get(_key(node))
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts) if all(
                isinstance(p, ast.Constant) for p in parts
            ):
                return Known(tuple(getattr(part, "value", None) for part in parts))
            case ast.UnaryOp(ast.Not(), inner) if found := self._truth(inner):
                return found._replace(value=not found.value)
            case ast.BoolOp(kind, parts):
                return self._either(isinstance(kind, ast.Or), parts)
            case ast.IfExp(test, body, other) if found := self._truth(test):
                return self._value(body if found.value else other)
            case ast.Compare(left, [sign], [right]):
                return self._compared(self._value(left), sign, right)
            case ast.Call():
                return self._called(node)
        return None

    def _either(self, decisive: bool, parts: list[ast.expr]) -> Known | None:
        truths = [self._truth(part) for part in parts]
        known = [truth for truth in truths if truth]
        if deciding := next((truth for truth in known if truth.value == decisive), None):
            return deciding
        return _joined(not decisive, *known) if len(known) == len(truths) else None

    def _compared(self, left: Known | None, sign: ast.cmpop, node: ast.expr) -> Known | None:
        right = self._value(node)
        if left is None:
            return None
        is_marker = _SENTINEL.search(dotted(node) or str(getattr(node, "value", ""))) is not None
        if is_marker and right is None:
            right = Known(object())
        if right is None or (isinstance(left.value, Given) and right.value is not None and not is_marker):
            return None
        try:
            return _joined(_COMPARISONS[type(sign)](left.value, right.value), left, right)
        except TypeError:
            return None

    def _called(self, call: ast.Call) -> Known | None:
        match call:
            case ast.Call(ast.Name("isinstance"), [inner, ast.Name() | ast.Attribute() as kind]) if (
                found := self._value(inner)
            ):
                name = syntax.last_name(kind)
                if _SENTINEL.search(name):
                    return found._replace(value=False)
                if name in _TYPES and not isinstance(found.value, Given):
                    return found._replace(value=isinstance(found.value, _TYPES[name]))
            case ast.Call(ast.Attribute(inner, "endswith" | "startswith" as method), [ending]):
                text, part = self._value(inner), self._value(ending)
                with suppress(AttributeError, TypeError):
                    return _joined(getattr(text.value, method)(part.value), text) if text and part else None
            case ast.Call(function, [inner]) if _KEEPS_TEXT.fullmatch(syntax.last_name(function)):
                found = self._value(inner)
                return found if found and isinstance(found.value, str) else None
        return None


@lru_cache(maxsize=10_000)
def _effects(node: ast.stmt) -> tuple[list[str], bool]:
    """What a statement may assign to, and whether it may return."""
    parts = syntax.walk(node)
    stored = [_key(part) for part in parts if isinstance(getattr(part, "ctx", None), ast.Store)]
    return stored, any(isinstance(part, ast.Return) for part in parts)


def _announcement(node: ast.stmt) -> str | None:
    for part in syntax.walk(node):
        if isinstance(part, ast.Call) and _WARNS.search(syntax.last_name(part.func)):
            text = max(sorted(bodies.strings(part)), key=len, default="")
            if _TO_COME.search(text):
                return text
    return None


def _key(node: ast.AST) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name("self"), name):
            return f"self.{name}"
    return ""


def _joined(value: object, *parts: Known) -> Known:
    return Known(
        value, tuple(name for part in parts for name in part.sources), all(part.sure for part in parts)
    )
