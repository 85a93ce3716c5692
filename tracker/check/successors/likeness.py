"""How much two versions of a definition have in common."""

import ast
import re
from itertools import chain, pairwise

from tracker.apidiff.api import bodies
from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.check.successors import forwarding

# Fewer tokens than this could be the same by chance.
_SUBSTANTIAL = 12
_DOCSTRING = re.compile(r"""(?ms)^ *(['"]{3}).*?\1$""")


def tokens(api: Api, declaration: Declaration) -> list[str]:
    """Returns the code of a function, a class or a variable's value, without docstrings."""
    node = bodies.node(api.namespace, declaration) or _value(api, declaration)
    if node is None:
        return []
    return re.findall(r"\w+|\S", _DOCSTRING.sub("", ast.unparse(node)))


def _value(api: Api, variable: Declaration) -> ast.expr | None:
    for targets, value in forwarding.assignments(api, variable.module):
        if isinstance(targets[0], ast.Name) and targets[0].id == variable.name:
            return value
    return None


def similarity(old: list[str], new: list[str]) -> float:
    """Returns the share of their pairs of neighbouring tokens that both have, from 0 to 1."""
    if not old or not new:
        return 0
    old_pairs, new_pairs = set(pairwise(["^", *old])), set(pairwise(["^", *new]))
    return 2 * len(old_pairs & new_pairs) / (len(old_pairs) + len(new_pairs))


def is_copy(old: list[str], new: list[str]) -> bool:
    return old == new and len(old) >= _SUBSTANTIAL


def is_respelling(old: str, new: str) -> bool:
    """Whether two names differ at most in case and underscores."""
    return old.replace("_", "").lower() == new.replace("_", "").lower()


def has_same_defaults(old: Declaration, new: Declaration) -> bool:
    """Compares the parameters that both functions name."""
    if not isinstance(old.definition, Function) or not isinstance(new.definition, Function):
        return True
    defaults = {parameter.name: parameter.default for parameter in chain(*new.definition.signatures)}
    return all(
        parameter.default in (None, defaults.get(parameter.name, parameter.default))
        for parameter in chain(*old.definition.signatures)
    )
