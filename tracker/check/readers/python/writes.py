"""Which of a module's variables can change behind the back of the code that reads them."""

import ast
from collections import Counter
from functools import cached_property


class Writes:
    """It walks the module only if it is asked, which few modules need."""

    def __init__(self, module: ast.Module) -> None:
        self._module = module

    @cached_property
    def rebound(self) -> set[str]:
        """Names that are assigned in more than one place."""
        names = (
            n.id
            for n in ast.walk(self._module)
            if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)
        )
        return {name for name, count in Counter(names).items() if count > 1}

    @cached_property
    def altered(self) -> set[str]:
        """Names that are also written into, passed on, or have a method called."""
        reached: list[ast.expr] = []
        for node in ast.walk(self._module):
            if isinstance(node, ast.Attribute) or (
                isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
            ):
                reached.append(node.value)
            elif isinstance(node, ast.Call):
                reached += [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg)]
        return self.rebound | {node.id for node in reached if isinstance(node, ast.Name)}
