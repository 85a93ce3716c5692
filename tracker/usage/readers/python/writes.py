"""Which of a module's variables can change behind the back of the code that reads them."""

import ast
from collections import Counter
from functools import cached_property

from tracker.util import syntax


class Writes:
    """It walks the module only if it is asked, which few modules need."""

    def __init__(self, module: ast.Module) -> None:
        self._module = module

    @property
    def rebound(self) -> set[str]:
        """Names that are assigned in more than one place."""
        return self._found[0]

    @property
    def altered(self) -> set[str]:
        """Names that are also written into, passed on, or have a method called."""
        return self._found[1]

    @cached_property
    def _found(self) -> tuple[set[str], set[str]]:
        bound: Counter[str] = Counter()
        reached: list[ast.expr] = []
        for node in syntax.walk(self._module):
            if type(node) is ast.Name:
                bound[node.id] += type(node.ctx) is not ast.Load
            elif type(node) is ast.Attribute or (
                type(node) is ast.Subscript and type(node.ctx) is not ast.Load
            ):
                reached.append(node.value)
            elif type(node) is ast.Call:
                reached += [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg)]
        rebound = {name for name, count in bound.items() if count > 1}
        return rebound, rebound | {node.id for node in reached if isinstance(node, ast.Name)}
