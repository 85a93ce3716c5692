"""Which of a module's variables can change behind the back of the code that reads them."""

import ast
from collections import Counter
from functools import cached_property

from tracker.util import syntax


class Writes:
    """It walks the module only if it is asked, which few modules need."""

    def __init__(self, module: ast.Module) -> None:
        self._module = module

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return syntax.walk(self._module)

    @cached_property
    def rebound(self) -> set[str]:
        """Names that are assigned in more than one place."""
        names = (node for node in self._nodes if type(node) is ast.Name)
        bindings = Counter(name.id for name in names if not isinstance(name.ctx, ast.Load))
        return {name for name, count in bindings.items() if count > 1}

    @cached_property
    def altered(self) -> set[str]:
        """Names that are also written into, passed on, or have a method called."""
        reached: list[ast.expr] = []
        for node in self._nodes:
            if type(node) is ast.Call:
                reached += node.args + [keyword.value for keyword in node.keywords if keyword.arg]
            elif type(node) is ast.Attribute or (
                type(node) is ast.Subscript and type(node.ctx) is not ast.Load
            ):
                reached.append(node.value)
        return self.rebound | {node.id for node in reached if isinstance(node, ast.Name)}
