"""The full syntax trees of definitions, for the questions that their records cannot answer."""

import ast
import re
from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from tracker.apidiff.api.expressions import string_values
from tracker.apidiff.api.functions import FunctionNode as FunctionNode
from tracker.apidiff.api.modules import Files
from tracker.apidiff.api.namespace import Declaration, Namespace
from tracker.util import syntax

DefinitionNode = ast.ClassDef | FunctionNode

_SCOPES: WeakKeyDictionary[ast.AST, dict[str, DefinitionNode]] = WeakKeyDictionary()


def files(namespace: Namespace, module: str) -> Iterator[tuple[Files, str]]:
    """The source and the stub of a module, each as its owner and its path."""
    if module in namespace.modules:
        owner, paths = namespace.modules.files(module)
        for path in paths:
            yield owner, path


def mentions(namespace: Namespace, module: str, text: str) -> bool:
    """Whether a module has this text. It is a quick test, which spares most modules the parser."""
    pattern = re.escape(text.encode())
    if text[-1].isalnum():
        pattern += rb"\b"
    return any(re.search(pattern, owner.content(path)) for owner, path in files(namespace, module))


def node(namespace: Namespace, declaration: Declaration) -> DefinitionNode | None:
    outermost, *inner_names = declaration.name.split(".")
    for owner, path in files(namespace, declaration.module):
        definition = _defined_in(owner.block(path, outermost)).get(outermost)
        for name in inner_names:
            definition = definition and _defined_in(definition).get(name)
        if definition:
            return definition
    return None


def _defined_in(scope: ast.Module | DefinitionNode) -> dict[str, DefinitionNode]:
    if scope not in _SCOPES:
        _SCOPES[scope] = {
            inner.name: inner for inner in flat(scope.body) if isinstance(inner, DefinitionNode)
        }
    return _SCOPES[scope]


def flat(statements: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope, those under conditions too."""
    for statement in statements:
        yield statement
        if not isinstance(statement, DefinitionNode):
            for block in ("body", "orelse", "finalbody"):
                yield from flat(getattr(statement, block, ()))


def strings(tree: ast.AST) -> set[str]:
    return set(string_values(syntax.walk(tree)))


def selects_by(tree: ast.AST, word: str) -> bool:
    """Whether a string is one that code chooses by: compared, listed, a key or an enum's value."""
    candidates: list[ast.expr | None] = []
    for part in syntax.walk(tree):
        match part:
            case ast.Compare(_, _, options) | ast.List(options) | ast.Tuple(options) | ast.Set(options):
                candidates += options
            case ast.Dict(keys):
                candidates += keys
            case ast.Assign(_, value) | ast.Subscript(_, value) | ast.Call(_, [value, *_]):
                candidates.append(value)
            case ast.keyword("name", value):
                candidates.append(value)
    return word in string_values(candidates)
