"""How much two versions of a definition have in common."""

import ast
import re
from itertools import pairwise

from tracker.apidiff.api import bodies
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api

# Fewer words than this could be the same by chance.
_SUBSTANTIAL = 12


def statement(api: Api, found: Declaration) -> ast.AST | None:
    """A function or a class, or the value that is assigned to a module's variable."""
    if node := bodies.node(api.namespace, found):
        return node
    trees = (owner.tree(path) for owner, path in bodies.files(api.namespace, found.module))
    for one in (one for tree in trees for one in bodies.flat(tree.body)):
        match one:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                name == found.name
            ):
                return value
    return None


def words(node: ast.AST | None, name: str) -> list[str]:
    """Its code without its docstrings, and without one name."""
    if node is None:
        return []
    text = re.sub(r"""(?ms)^ *(['"]{3}).*?\1$""", "", ast.unparse(node))
    return ["" if word == name else word for word in re.findall(r"\w+|\S", text)]


def share(one: list[str], other: list[str]) -> float:
    """Of their pairs of neighbouring words, from 0 to 1."""
    ours, theirs = (set(pairwise(["^", *some])) for some in (one, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours and theirs else 0


def is_same(one: list[str], other: list[str]) -> bool:
    return one == other and len(one) >= _SUBSTANTIAL


def spelling(name: str) -> str:
    return name.replace("_", "").lower()


def has_same_defaults(one: Declaration, other: Declaration) -> bool:
    """Of the parameters that both name."""
    ours, theirs = (
        {p.name: p.default for signature in getattr(it.definition, "signatures", ()) for p in signature}
        for it in (one, other)
    )
    return all(default in (None, theirs.get(name, default)) for name, default in ours.items())
