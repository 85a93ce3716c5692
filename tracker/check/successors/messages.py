"""The words with which a package warns of a name or a keyword, or refuses it."""

import ast
import re
from collections.abc import Iterable, Iterator

from tracker.apidiff.api import bodies
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds import ApiChange
from tracker.check.successors.base import Recommendation
from tracker.util import syntax

_ANNOUNCES = re.compile(
    r"(?i)deprecat|\binstead\b|\brenamed\b|\b(?:be|been|was) (?:removed|moved)|in favou?r of"
)
_RECOMMENDED = re.compile(
    r"(?i)(?:\buse|\busing|\bto|\bby|\bwith|\bfavou?r of|\bas)\s+(?:the\s+)?[`'\"]*(?:--)?([a-z_][\w.-]*\w)"
)
# Stands for what is filled in as the code runs.
_HOLE = "…"
_MOST_TABLES = 6
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")


def about_name(change: ApiChange) -> Recommendation | None:
    old, new, written = change.symbol.old, change.symbol.new, change.names[0]
    owner, _, name = written.rpartition(".")
    for api, declaration in ((old, change.declaration), (new, new.namespace.at(written))):
        if declaration and (text := _in_definition(api, declaration, name)):
            return recommendation(api, declaration.module, text)
    for api in (new, old):
        if text := announcement(table_entries(api, owner, name)):
            return recommendation(api, owner, text)
    return None


def recommendation(api: Api, module: str, text: str) -> Recommendation | None:
    """Returns None for a text of the project's own modules."""
    supplier = api.supplier(module)
    if supplier is None:
        return None
    return Recommendation(str(supplier), text, tuple(_RECOMMENDED.findall(text)))


def announcement(nodes: Iterable[ast.AST], subject: str | None = None) -> str | None:
    """Returns the first string in the nodes that announces the end of `subject`, or else of anything."""
    for node in nodes:
        for text in _strings(node):
            if " " in text and _ANNOUNCES.search(text) and (subject is None or _is_about(text, subject)):
                return text
    return None


def _is_about(text: str, subject: str) -> bool:
    opening = re.split(r"(?i)\b(?:use|favou?r of|renamed to)\b", text, maxsplit=1)[0]
    # "Passing a list for `x`" ends a kind of value, and not the keyword.
    opening = re.sub(r"(?i)\b((?:using|passing) .{1,60}?) (?:for|as|to) \S+", r"\1", opening)
    return re.search(rf"(?<![\w-])(?:--)?{re.escape(subject)}\b", opening) is not None


def _strings(node: ast.AST) -> Iterator[str]:
    """Yields each whole string in a node, docstrings apart."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if text := _string(node):
        yield " ".join(text.split())
        return
    for child in ast.iter_child_nodes(node):
        yield from _strings(child)


def _string(node: ast.AST | None) -> str | None:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(_string(part) or _HOLE for part in parts)
        case ast.BinOp(left, ast.Add(), right):
            first, second = _string(left), _string(right)
            if first or second:
                return (first or _HOLE) + (second or _HOLE)
    return None


def _in_definition(api: Api, declaration: Declaration, name: str) -> str | None:
    """What a module or a definition says whatever it is given is about itself, named or not."""
    if not declaration.name:
        statements = []
        for files, path in bodies.files(api.namespace, declaration.module):
            statements += files.tree(path).body
        return announcement(_notices(statements))
    node = bodies.node(api.namespace, declaration)
    if node is None:
        return None
    return announcement([node], name) or announcement([*node.decorator_list, *_notices(node.body)])


def _notices(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yields the calls and `raise` statements that always run, a constructor's too."""
    for statement in statements:
        match statement:
            case ast.Raise() | ast.Expr(ast.Call()):
                yield statement
            case ast.FunctionDef(name, _, body) if name in _CONSTRUCTORS:
                yield from _notices(body)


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
                    yield from (value for key, value in entries if _string(key) == name)
