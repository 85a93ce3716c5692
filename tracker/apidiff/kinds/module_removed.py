"""A module is gone. Of several inside each other, only the outermost counts."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference


class ModuleRemoved(ApiChange):
    kind = "module-removed"
    template = "The module {name} is gone"
    ends_route = True

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.removal and symbol.removal.is_a_module:
            yield cls(symbol, symbol.removal.declaration, symbol.removed_names)
        module = symbol.imported_module
        if module and _is_gone(symbol, module):
            parent, _, name = module.rpartition(".")
            # `from parent import name` still works where the parent has something else of that name.
            is_replaced = bool(parent) and symbol.new.namespace.lookup(parent, name) is not None
            # A shared library has the ending of a compiled module, and nothing imports it.
            is_library = name.startswith("lib") and symbol.old.namespace.modules.is_compiled(module)
            is_stored = not is_replaced and not is_library and name != "__main__"
            yield cls(symbol, Declaration(module, "", None), (module,), is_stored=is_stored)

    def affects(self, reference: Reference) -> Match | None:
        if self.symbol.removal:
            return self.symbol.removal.match(self.symbol.old, self.symbol.new)
        return Match("it is imported here")


def _is_gone(symbol: Symbol, module: str) -> bool:
    after = symbol.new.namespace.modules
    if module in after or module in symbol.old.namespace.stubs:
        return False
    parent, _, name = module.rpartition(".")
    if not parent:
        return True
    if parent not in after or name in after[parent].aliased:
        return False
    return not name.endswith(after[module.partition(".")[0]].made_up)
