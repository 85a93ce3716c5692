"""Evaluates the simple expressions with which a function tests its arguments."""

import ast
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from tracker.apidiff.api.expressions import dotted
from tracker.util.syntax import last_name

# What turns a path into a string, and so leaves a string as it is.
_AS_TEXT = re.compile(r"str|fspath|\w*(?:path\w*str|str\w*path)\w*")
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
_GENERATOR = re.compile(r"(?i)_?gen(?:erator)?_?type|Generator")
_SENTINEL = re.compile(
    r"(?i)deprecat|sentinel|unset|missing|omitted|not_?(?:set|given)|no_?(?:value|default)"
)
# The value of any default that only tells a function that no argument was given.
NOT_GIVEN = object()


def is_sentinel(spelling: str) -> bool:
    return _SENTINEL.search(spelling) is not None


class UnknownValue(NamedTuple):
    """An argument that is passed, and whose value we do not know. It is taken not to be None."""

    # The name of its class, where the call writes it as a list, a dict, a generator or the like.
    display: str | None = None


class KnownValue(NamedTuple):
    value: Any
    # The parameters on which the value rests.
    sources: tuple[str, ...] = ()
    # False where one of those has an `UnknownValue`.
    is_certain: bool = True


def combined(value: object, *parts: KnownValue) -> KnownValue:
    """A value that follows from all of these."""
    sources: tuple[str, ...] = ()
    is_certain = True
    for part in parts:
        sources += part.sources
        is_certain &= part.is_certain
    return KnownValue(value, sources, is_certain)


def variable_key(node: ast.AST) -> str:
    """`name` or `self.name`. Empty for any other expression."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name("self"), name):
            return f"self.{name}"
    return ""


class Evaluator:
    """Each method returns None where the variables do not decide the answer."""

    def __init__(self, variables: dict[str, KnownValue]) -> None:
        self.variables = variables

    def truth(self, node: ast.expr) -> KnownValue | None:
        known = self.value(node)
        if known is None or isinstance(known.value, UnknownValue) or known.value is NOT_GIVEN:
            return None
        return known._replace(value=bool(known.value))

    def value(self, node: ast.expr) -> KnownValue | None:
        match node:
            case ast.Constant(value):
                return KnownValue(value)
            case ast.Name() | ast.Attribute():
                return self.variables.get(variable_key(node))
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                constants = tuple(part.value for part in parts if isinstance(part, ast.Constant))
                if len(constants) == len(parts):
                    return KnownValue(constants)
            case ast.UnaryOp(ast.Not(), inner) if truth := self.truth(inner):
                return truth._replace(value=not truth.value)
            case ast.BoolOp(kind, parts):
                return self._boolean(parts, decisive=isinstance(kind, ast.Or))
            case ast.IfExp(test, body, orelse) if truth := self.truth(test):
                return self.value(body if truth.value else orelse)
            case ast.Compare(left, [sign], [right]) if known := self.value(left):
                return self._comparison(known, sign, right)
            case ast.Call():
                return self._call(node)
        return None

    def _boolean(self, parts: list[ast.expr], decisive: bool) -> KnownValue | None:
        """`decisive` is the truth that settles the whole: True for `or`, and False for `and`."""
        truths = list(filter(None, map(self.truth, parts)))
        for truth in truths:
            if truth.value == decisive:
                return truth
        if len(truths) < len(parts):
            return None
        return combined(not decisive, *truths)

    def _comparison(self, left: KnownValue, sign: ast.cmpop, other: ast.expr) -> KnownValue | None:
        right = self.value(other)
        spelling = str(other.value) if isinstance(other, ast.Constant) else dotted(other)
        if is_sentinel(spelling):
            right = right or KnownValue(NOT_GIVEN)
        elif right is None or (isinstance(left.value, UnknownValue) and right.value is not None):
            return None
        try:
            return combined(_COMPARISONS[type(sign)](left.value, right.value), left, right)
        except TypeError:
            return None

    def _call(self, call: ast.Call) -> KnownValue | None:
        match call:
            case ast.Call(ast.Name("isinstance"), [inner, kind]) if known := self.value(inner):
                return _is_instance(known, last_name(kind))
            case ast.Call(ast.Attribute(inner, "endswith" | "startswith" as method), [argument]):
                text, affix = self.value(inner), self.value(argument)
                if text and affix:
                    with suppress(AttributeError, TypeError):
                        return text._replace(value=getattr(text.value, method)(affix.value))
            case ast.Call(function, [inner, *_]) if last_name(function).startswith("validate_"):
                known = self.value(inner)
                if known and isinstance(known.value, bool):
                    return known
            case ast.Call(function, [inner]) if _AS_TEXT.fullmatch(last_name(function)):
                known = self.value(inner)
                if known and isinstance(known.value, str):
                    return known
        return None


def _is_instance(known: KnownValue, class_name: str) -> KnownValue | None:
    if is_sentinel(class_name):
        return known._replace(value=known.value is NOT_GIVEN)
    if _GENERATOR.fullmatch(class_name):
        class_name = "generator"
    elif class_name not in _TYPES:
        return None
    if not isinstance(known.value, UnknownValue):
        return known._replace(value=isinstance(known.value, _TYPES.get(class_name, ())))
    if known.value.display:
        return KnownValue(known.value.display == class_name, known.sources)
    return None
