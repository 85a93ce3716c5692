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
    def rebound(self) -> set[str]:
        """Names that are assigned in more than one place."""
        bindings: Counter[str] = Counter()
        for node in syntax.walk(self._module):
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                bindings[node.id] += 1
        return {name for name, count in bindings.items() if count > 1}

    @cached_property
    def altered(self) -> set[str]:
        """Names that are also written into, passed on, or have a method called."""
        reached: list[ast.expr] = []
        for node in syntax.walk(self._module):
            match node:
                case ast.Attribute(owner) | ast.Subscript(owner, _, ast.Store() | ast.Del()):
                    reached.append(owner)
                case ast.Call(_, arguments, keywords):
                    reached += arguments + [keyword.value for keyword in keywords if keyword.arg]
        return self.rebound | {node.id for node in reached if isinstance(node, ast.Name)}
