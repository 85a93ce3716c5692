"""The full syntax trees of definitions, for the questions that their records cannot answer."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from tracker.apidiff.api.definitions import Variable
from tracker.apidiff.api.expressions import string_values
from tracker.apidiff.api.functions import FunctionNode as FunctionNode
from tracker.apidiff.api.modules import Files
from tracker.apidiff.api.namespace import Declaration, Namespace
from tracker.util import syntax

DefinitionNode = ast.ClassDef | FunctionNode

Tree = TypeVar("Tree", bound=ast.AST)
T = TypeVar("T")


def once_per_tree(function: Callable[[Tree], T]) -> Callable[[Tree], T]:
    """Keeps a function's result for as long as the tree lives. Hundreds of subclasses ask about one base."""
    results: WeakKeyDictionary[Tree, T] = WeakKeyDictionary()

    @wraps(function)
    def cached(tree: Tree) -> T:
        if tree not in results:
            results[tree] = function(tree)
        return results[tree]

    return cached


def files(namespace: Namespace, module: str) -> Iterator[tuple[Files, str]]:
    """The source and the stub of a module, each as its owner and its path."""
    if module in namespace.modules:
        owner, paths = namespace.modules.files(module)
        for path in paths:
            yield owner, path


def mentions(namespace: Namespace, module: str, text: str) -> bool:
    """Whether a module has this text. It is a quick test, which spares most modules the parser."""
    return module in namespace.modules and namespace.modules.mentions(module, text)


def node(namespace: Namespace, declaration: Declaration) -> DefinitionNode | None:
    outermost, *inner_names = declaration.name.split(".")
    for owner, path in files(namespace, declaration.module):
        definition = _defined_in(owner.block(path, outermost)).get(outermost)
        for name in inner_names:
            definition = definition and _defined_in(definition).get(name)
        if definition:
            return definition
    return None


def assigned_value(namespace: Namespace, variable: Declaration) -> ast.expr | None:
    """What a module last assigns to one of its variables."""
    if not isinstance(variable.definition, Variable):
        return None
    for owner, path in files(namespace, variable.module):
        for statement in reversed(owner.tree(path).body):
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    if name == variable.name:
                        return value
    return None


@once_per_tree
def _defined_in(scope: ast.Module | DefinitionNode) -> dict[str, DefinitionNode]:
    return {inner.name: inner for inner in flat(scope.body) if isinstance(inner, DefinitionNode)}


def flat(statements: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope, those under conditions too."""
    for statement in statements:
        yield statement
        if not isinstance(statement, DefinitionNode):
            for block in ("body", "orelse", "finalbody"):
                yield from flat(getattr(statement, block, ()))


class Parts(NamedTuple):
    """What one walk over a tree finds."""

    strings: frozenset[str]
    variables: frozenset[str]
    keywords: frozenset[str]
    # Those below the root, which would else never be freed.
    names_and_calls: list[ast.Name | ast.Call]


@once_per_tree
def parts(tree: ast.AST) -> Parts:
    nodes = syntax.walk(tree)
    return Parts(
        frozenset(string_values(nodes)),
        frozenset(node.id for node in nodes if type(node) is ast.Name),
        frozenset(node.arg for node in nodes if type(node) is ast.keyword and node.arg),
        [node for node in nodes[1:] if isinstance(node, (ast.Name, ast.Call))],
    )


def strings(tree: ast.AST) -> frozenset[str]:
    return parts(tree).strings


def variables(tree: ast.AST) -> frozenset[str]:
    return parts(tree).variables


def keyword_names(tree: ast.AST) -> frozenset[str]:
    return parts(tree).keywords


def calls(tree: ast.AST) -> Iterator[ast.Call]:
    """Those below the root."""
    return (node for node in parts(tree).names_and_calls if isinstance(node, ast.Call))


def selects_by(tree: ast.AST, word: str, passed_to: str | None = None) -> bool:
    """Whether a string is one that code chooses by: compared, listed, a key or an enum's value.

    `passed_to` names the function in question. A call of that is only another user of the word.
    """
    candidates: list[ast.expr | None] = []
    for part in syntax.walk(tree):
        match part:
            case ast.Call(function) if syntax.last_name(function) == passed_to:
                pass
            case ast.Compare(_, _, options) | ast.List(options) | ast.Tuple(options) | ast.Set(options):
                candidates += options
            case ast.Dict(keys):
                candidates += keys
            case ast.Assign(_, value) | ast.Subscript(_, value) | ast.Call(_, [value, *_]):
                candidates.append(value)
            case ast.keyword("name", value):
                candidates.append(value)
    return word in string_values(candidates)
