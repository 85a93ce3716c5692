"""Definitions that only hand on to another: the sign by which a package says that two names are one."""

import ast
import re
from collections.abc import Iterator, Sequence

from tracker.apidiff.api import bodies
from tracker.apidiff.api.expressions import dotted
from tracker.check.successors import messages
from tracker.util import syntax
from tracker.util.syntax import last_name

_TELLS = re.compile(r"(?i)warn|deprecat")


def target(node: ast.ClassDef | bodies.Function) -> str | None:
    """The dotted name of what it stands for."""
    if not all(_TELLS.search(dotted(one)) or last_name(one) == "property" for one in node.decorator_list):
        return None
    if not isinstance(node, ast.ClassDef):
        return _called(node)
    methods = _working(node.body)
    hands_on = all(
        isinstance(one, ast.FunctionDef) and _called(one) == f"super.{one.name}" for one in methods
    )
    # A subclass with nothing of its own may still be a kind of its own, as an exception is.
    warns = bool(node.decorator_list or methods)
    return dotted(node.bases[0]) if len(node.bases) == 1 and hands_on and warns else None


def _working(body: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Without the docstring, and what only warns."""
    return [statement for statement in body if not _is_idle(statement)]


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(function)):
            return _TELLS.search(dotted(function)) is not None
        case ast.Assign([ast.Name()], ast.Constant(str()) | ast.JoinedStr() as text):
            return messages.announcing([text], None) is not None
        case ast.If(_, body, other):
            return not _working(body + other)
        case ast.Expr(ast.Constant()) | ast.Pass():
            return True
    return False


def _called(node: bodies.Function) -> str | None:
    is_property = any(last_name(one) == "property" for one in node.decorator_list)
    match _working(node.body):
        case [ast.Return(ast.Attribute(ast.Name("self")) as attribute)] if is_property:
            return dotted(attribute)
        case [ast.Return(ast.Call() as call) | ast.Expr(ast.Call() as call)] if _passes_all(node.args, call):
            match call.func:
                case ast.Attribute(ast.Call(ast.Name("super")), name):
                    return f"super.{name}"
            return dotted(call.func) or None
    return None


def _passes_all(own: ast.arguments, call: ast.Call) -> bool:
    """Whether a call is given the function's own arguments, each as it is, and no other."""
    taken = [one.arg for one in (*own.posonlyargs, *own.args) if one.arg not in ("self", "cls")]
    taken += [f"*{own.vararg.arg}"] if own.vararg else []
    taken += [one.arg for one in own.kwonlyargs]
    taken += [f"**{own.kwarg.arg}"] if own.kwarg else []
    given = [ast.unparse(one) for one in call.args]
    named = [re.sub(r"^(\w+)=\1$", r"\1", ast.unparse(one)) for one in call.keywords]
    return given == taken[: len(given)] and sorted(named) == sorted(taken[len(given) :])


def namesakes(tree: ast.Module, name: str) -> Iterator[str]:
    """The other names that a module binds to the same object: `a = b = c`."""
    for statement in bodies.flat(tree.body):
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            parts = (*getattr(statement, "targets", [getattr(statement, "target", None)]), statement.value)
            names = [one.id for one in parts if isinstance(one, ast.Name)]
            yield from (other for other in names if name in names and other != name)


def keyword_targets(node: ast.AST, keyword: str) -> set[str]:
    """The names that get a keyword's value as it is, by a decorator or by an assignment."""
    found: set[str] = set()
    for decorator in getattr(node, "decorator_list", ()):
        if isinstance(decorator, ast.Call) and re.search(r"(?i)deprecat|renam|alias", dotted(decorator.func)):
            found |= _renamed_by(decorator, keyword)
    if messages.announcing([node], keyword):
        for part in syntax.walk(node):
            if isinstance(part, ast.Assign) and _holds(part.value, keyword):
                found |= {_word(one) for one in part.targets}
    return found - {keyword, ""}


def _renamed_by(decorator: ast.Call, keyword: str) -> set[str]:
    tables = [one for one in decorator.args if isinstance(one, ast.Dict)]
    pairs = [(_word(key), value) for t in tables for key, value in zip(t.keys, t.values, strict=True) if key]
    pairs += [(one.arg or "", one.value) for one in decorator.keywords]
    if named := {_word(value) for key, value in pairs if key == keyword}:
        return named
    given = [*decorator.args, *(one.value for one in decorator.keywords)]
    # Anything but words may be a way to convert the value.
    if not all(isinstance(one, ast.Constant) for one in given):
        return set()
    words = [_word(one) for one in given if _word(one).isidentifier()]
    return set(words[1:2]) if words[:1] == [keyword] else set()


def _word(node: ast.expr) -> str:
    """Of a variable, a field, a key or a string."""
    match node:
        case ast.Name(word) | ast.Attribute(ast.Name("self"), word) | ast.Constant(str(word)):
            return word
        case ast.Subscript(_, ast.Constant(str(word))):
            return word
        case ast.Call(ast.Attribute(_, "pop" | "get"), [ast.Constant(str(word)), *_]):
            return word
    return ""


def _holds(value: ast.expr, keyword: str) -> bool:
    match value:
        case ast.IfExp(_, one, other):
            return _holds(one, keyword) or _holds(other, keyword)
        case ast.BoolOp(ast.Or(), options):
            return any(_holds(option, keyword) for option in options)
    return _word(value) == keyword and not isinstance(value, ast.Constant)
