"""The full text of definitions, for the questions that their outlines cannot answer."""

import ast
import re
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from tracker.apidiff.api.modules import Files
from tracker.apidiff.api.namespace import Declaration, Namespace
from tracker.util import syntax

Function = ast.FunctionDef | ast.AsyncFunctionDef
_SCOPES: WeakKeyDictionary[ast.AST, dict[str, ast.AST]] = WeakKeyDictionary()


def files(namespace: Namespace, module: str) -> Iterator[tuple[Files, str]]:
    if module in namespace.modules:
        owner, paths = namespace.modules.files(module)
        for path in paths:
            yield owner, path


def mentions(namespace: Namespace, module: str, text: str) -> bool:
    """A quick test, which spares most modules the parser."""
    whole = re.compile(re.escape(text.encode()) + (rb"\b" if text[-1].isalnum() else b""))
    return any(whole.search(owner.content(path)) for owner, path in files(namespace, module))


def quoted(namespace: Namespace, module: str) -> set[str]:
    """The names that stand in quotes."""
    contents = (owner.content(path) for owner, path in files(namespace, module))
    return {name.decode() for content in contents for name in re.findall(rb"""["'](\w+)["']""", content)}


def node(namespace: Namespace, found: Declaration) -> ast.ClassDef | Function | None:
    for owner, path in files(namespace, found.module):
        held: ast.AST | None = owner.block(path, found.name.partition(".")[0])
        for name in found.name.split("."):
            held = held and _defined(held).get(name)
        if isinstance(held, ast.ClassDef | Function):
            return held
    return None


def _defined(scope: ast.AST) -> dict[str, ast.AST]:
    if scope not in _SCOPES:
        inside = flat(getattr(scope, "body", ()))
        _SCOPES[scope] = {one.name: one for one in inside if isinstance(one, ast.ClassDef | Function)}
    return _SCOPES[scope]


def flat(statements: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope, those under conditions too."""
    for statement in statements:
        yield statement
        if not isinstance(statement, ast.ClassDef | Function):
            for block in ("body", "orelse", "finalbody"):
                yield from flat(getattr(statement, block, ()))


def strings(tree: ast.AST) -> set[str]:
    return {
        part.value
        for part in syntax.walk(tree)
        if isinstance(part, ast.Constant) and isinstance(part.value, str)
    }


def selects_by(tree: ast.AST, word: str) -> bool:
    """Whether a string is one that code chooses by: compared, listed, a key or an enum's value."""
    for part in syntax.walk(tree):
        match part:
            case ast.Compare(_, _, options) | ast.List(options) | ast.Tuple(options) | ast.Set(options):
                held: Sequence[ast.AST | None] = options
            case ast.Dict(keys):
                held = keys
            case ast.Assign(_, value) | ast.Subscript(_, value) | ast.Call(_, [value, *_]):
                held = [value]
            case ast.keyword("name", value):
                held = [value]
            case _:
                continue
        if any(isinstance(one, ast.Constant) and one.value == word for one in held):
            return True
    return False


def lists(tree: ast.AST, word: str) -> bool:
    """Whether a string is an item or a key of a collection."""
    held = (getattr(part, "elts", None) or getattr(part, "keys", ()) for part in syntax.walk(tree))
    return any(isinstance(one, ast.Constant) and one.value == word for some in held for one in some)
