"""Definitions that only hand on to another: the sign by which a package says that two names are one."""

import ast
import re
from collections.abc import Iterator, Sequence

from tracker.apidiff.api import bodies, notices
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.util.syntax import last_name

_WARNS = re.compile(r"(?i)warn|deprecat")


def target(api: Api, declaration: Declaration) -> str | None:
    """Returns the dotted name of what a function only calls, or a class only derives from."""
    node = bodies.node(api.namespace, declaration)
    if node is None:
        return None
    for decorator in node.decorator_list:
        if not _WARNS.search(dotted(decorator)) and last_name(decorator) != "property":
            return None
    if not isinstance(node, ast.ClassDef):
        return _called(node)
    members = _without_warnings(node.body)
    for member in members:
        if not isinstance(member, ast.FunctionDef) or _called(member) != f"super.{member.name}":
            return None
    # A subclass that does not even warn may be a kind of its own, as an exception is.
    if len(node.bases) == 1 and (node.decorator_list or members):
        return dotted(node.bases[0])
    return None


def _without_warnings(body: Sequence[ast.stmt]) -> list[ast.stmt]:
    return [statement for statement in body if not _only_warns(statement)]


def _only_warns(statement: ast.stmt) -> bool:
    """Also true of a docstring and of `pass`."""
    match statement:
        case ast.Expr(ast.Call(function)):
            return _WARNS.search(dotted(function)) is not None
        case ast.Assign([ast.Name()], ast.Constant(str()) | ast.JoinedStr() as text):
            return notices.first([text]) is not None
        case ast.If(_, body, other):
            return not _without_warnings(body + other)
        case ast.Expr(ast.Constant()) | ast.Pass():
            return True
    return False


def _called(node: bodies.FunctionNode) -> str | None:
    is_property = "property" in map(last_name, node.decorator_list)
    match _without_warnings(node.body):
        case [ast.Return(ast.Attribute(ast.Name("self")) as attribute)] if is_property:
            return dotted(attribute)
        case [ast.Return(ast.Call() as call) | ast.Expr(ast.Call() as call)] if _passes_all(node.args, call):
            match call.func:
                case ast.Attribute(ast.Call(ast.Name("super")), name):
                    return f"super.{name}"
            return dotted(call.func) or None
    return None


def _passes_all(parameters: ast.arguments, call: ast.Call) -> bool:
    """Whether a call is given the function's own arguments, each as it is, and no other."""
    taken = [p.arg for p in (*parameters.posonlyargs, *parameters.args) if p.arg not in ("self", "cls")]
    if parameters.vararg:
        taken.append(f"*{parameters.vararg.arg}")
    taken += [p.arg for p in parameters.kwonlyargs]
    if parameters.kwarg:
        taken.append(f"**{parameters.kwarg.arg}")
    positional = list(map(ast.unparse, call.args))
    named = [re.sub(r"^(\w+)=\1$", r"\1", ast.unparse(keyword)) for keyword in call.keywords]
    return positional == taken[: len(positional)] and sorted(named) == sorted(taken[len(positional) :])


def synonyms(api: Api, module: str, name: str) -> Iterator[str]:
    """Yields the other names that a module binds to the same object: `a = b = c`."""
    for targets, value in assignments(api, module):
        names = [part.id for part in (*targets, value) if isinstance(part, ast.Name)]
        if name in names:
            yield from (other for other in names if other != name)


def assignments(api: Api, module: str) -> Iterator[tuple[Sequence[ast.expr], ast.expr]]:
    """Yields the targets and the value of each assignment at the top level of a module."""
    for files, path in bodies.files(api.namespace, module):
        for statement in bodies.flat(files.tree(path).body):
            if isinstance(statement, ast.Assign):
                yield statement.targets, statement.value
            elif isinstance(statement, ast.AnnAssign) and statement.value:
                yield [statement.target], statement.value
