"""The words with which a package warns of a name or a keyword, or refuses it."""

import ast
import re
from collections.abc import Iterator

from tracker.apidiff.api import bodies, notices
from tracker.apidiff.api.expressions import whole_string
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds import ApiChange
from tracker.check.successors.base import Recommendation
from tracker.util import syntax

_RECOMMENDED = re.compile(
    r"(?i)(?:\buse|\busing|\bto|\bby|\bwith|\bfavou?r of|\bas)\s+(?:the\s+)?[`'\"]*(?:--)?([a-z_][\w.-]*\w)"
)
_MOST_TABLES = 6
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


def about_name(change: ApiChange) -> Recommendation | None:
    old, new, written = change.symbol.old, change.symbol.new, change.names[0]
    owner, _, name = written.rpartition(".")
    for api, declaration in ((old, change.declaration), (new, new.namespace.at(written))):
        if declaration and (text := _in_definition(api, declaration, name)):
            return recommendation(api, declaration.module, text)
    for api in (new, old):
        if text := notices.first(table_entries(api, owner, name)):
            return recommendation(api, owner, text)
    return None


def recommendation(api: Api, module: str, text: str) -> Recommendation | None:
    """Returns None for a text of the project's own modules."""
    supplier = api.supplier(module)
    if supplier is None:
        return None
    return Recommendation(str(supplier), text, tuple(_RECOMMENDED.findall(text)))


def _in_definition(api: Api, declaration: Declaration, name: str) -> str | None:
    """What a module or a definition says whatever it is given is about itself, named or not."""
    if not declaration.name:
        statements = []
        for files, path in bodies.files(api.namespace, declaration.module):
            statements += files.tree(path).body
        return notices.first(_always_run(statements))
    node = bodies.node(api.namespace, declaration)
    if node is None:
        return None
    return notices.first([node], name) or notices.first([*node.decorator_list, *_always_run(node.body)])


def _always_run(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yields the calls and `raise` statements that always run, a constructor's too."""
    for statement in statements:
        match statement:
            case ast.Raise() | ast.Expr(ast.Call()):
                yield statement
            case ast.FunctionDef(name, _, body) if name in _CONSTRUCTORS:
                yield from _always_run(body)


def table_entries(api: Api, module: str, name: str) -> Iterator[ast.expr]:
    """Yields what the dicts behind a module's `__getattr__` hold for a name that it ends."""
    namespace = api.namespace
    if module not in namespace.modules or "__getattr__" not in namespace.modules[module].names:
        return
    imported = {namespace.absolute(module, load.module) for load in namespace.modules[module].loads}
    submodules = sorted(other for other in imported if other.rpartition(".")[0] == module)
    holders = [other for other in (module, *submodules) if bodies.mentions(namespace, other, f'"{name}":')]
    for holder in holders[:_MOST_TABLES]:
        for files, path in bodies.files(namespace, holder):
            for node in syntax.walk(files.tree(path)):
                if isinstance(node, ast.Dict):
                    entries = zip(node.keys, node.values, strict=True)
                    yield from (value for key, value in entries if whole_string(key) == name)
