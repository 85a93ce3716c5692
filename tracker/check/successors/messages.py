"""The words with which a package warns of a name or a keyword, or refuses it."""

import ast
import re
from collections.abc import Iterable, Iterator

from tracker.apidiff.api import bodies
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds import ApiChange
from tracker.check.successors.base import Told
from tracker.check.version_pair import VersionPair
from tracker.util import syntax

_ANNOUNCES = re.compile(
    r"(?i)deprecat|\binstead\b|\brenamed\b|\b(?:be|been|was) (?:removed|moved)|in favou?r of"
)
_HOLE = "…"
_MOST_TABLES = 6


def texts(node: ast.AST) -> Iterator[str]:
    """Each whole string in it, docstrings apart. What is filled in as it runs is left as a hole."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if (text := _text(node)) is not None:
        yield " ".join(text.split())
        return
    for child in ast.iter_child_nodes(node):
        yield from texts(child)


def _text(node: ast.AST) -> str | None:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(_text(part) or _HOLE for part in parts)
        case ast.BinOp(left, ast.Add(), right) if _text(left) or _text(right):
            return (_text(left) or _HOLE) + (_text(right) or _HOLE)
    return None


def announcing(nodes: Iterable[ast.AST], word: str | None) -> str | None:
    """The first text that announces the end of `word`, or of anything. It has to be the subject."""
    for text in (text for node in nodes for text in texts(node) if " " in text and _ANNOUNCES.search(text)):
        subject = re.split(r"(?i)\b(?:use|favou?r of|renamed to)\b", text, maxsplit=1)[0]
        # "Passing a list for `x`" ends a kind of value, and not the keyword.
        subject = re.sub(r"(?i)\b((?:using|passing) .{1,60}?) (?:for|as|to) \S+", r"\1", subject)
        if word is None or re.search(rf"(?<![\w-])(?:--)?{re.escape(word)}\b", subject):
            return text
    return None


def told(api: Api, found: Declaration, text: str | None) -> Told | None:
    supplier = api.supplier(found.module)
    return Told(str(supplier), text) if text and supplier else None


def of_a_name(apis: VersionPair, api_change: ApiChange) -> Told | None:
    found, written = api_change.declaration, api_change.fact.names[0]
    word = written.rpartition(".")[2]
    for api in (apis.old, apis.new):
        current = found if api is apis.old else api.namespace.at(written)
        if current and (text := _in_definition(api, current, word)):
            return told(api, current, text)
    owner = Declaration(written.rpartition(".")[0], "", None)
    listed = (told(api, owner, _in_a_table(api, owner.module, word)) for api in (apis.new, apis.old))
    return next(filter(None, listed), None) if "." not in found.name else None


def _in_definition(api: Api, found: Declaration, word: str) -> str | None:
    if not found.name:
        trees = (owner.tree(path) for owner, path in bodies.files(api.namespace, found.module))
        return announcing((one for tree in trees for one in tree.body if _is_a_notice(one)), None)
    node = bodies.node(api.namespace, found)
    if node is None:
        return None
    starts = [
        one for one in node.body if getattr(one, "name", "") in ("__init__", "__new__", "__post_init__")
    ]
    statements = [*node.body, *(one for start in starts for one in getattr(start, "body", ()))]
    # What it says whatever it is given is about itself.
    notices = [*node.decorator_list, *filter(_is_a_notice, statements)]
    return announcing([node], word) or announcing(notices, None)


def _is_a_notice(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Raise) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    )


def table_entries(api: Api, module: str, word: str) -> Iterator[ast.expr]:
    """What a module's tables hold under a name, as its `__getattr__` has them for the names that it ends."""
    if module not in api.namespace.modules or "__getattr__" not in api.namespace.modules[module].names:
        return
    imported = {api.namespace.absolute(module, one.module) for one in api.namespace.modules[module].loads}
    near = [module, *sorted(name for name in imported if name.rpartition(".")[0] == module)]
    holding = [name for name in near if bodies.mentions(api.namespace, name, f'"{word}":')]
    for owner, path in (
        file for name in holding[:_MOST_TABLES] for file in bodies.files(api.namespace, name)
    ):
        for table in (node for node in syntax.walk(owner.tree(path)) if isinstance(node, ast.Dict)):
            entries = zip(table.keys, table.values, strict=True)
            yield from (value for key, value in entries if key and _text(key) == word)


def _in_a_table(api: Api, module: str, word: str) -> str | None:
    return announcing(table_entries(api, module, word), None)
