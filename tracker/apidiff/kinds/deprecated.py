"""A decorator now marks a function, a class or its constructor as deprecated."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api.definitions import Class, Function
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol


class Deprecated(ApiChange):
    kind = "deprecated"
    template = "{name} is marked as deprecated"
    effect = None

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.definitions is None or (symbol.call and symbol.call.only_raises):
            return
        before, after = symbol.definitions
        if _is_marked(after.declaration) and not _is_marked(before.declaration):
            yield cls(symbol, before.declaration, symbol.names(before.declaration))
            return
        constructor = symbol.call if before.declaration.is_class else None
        if constructor and constructor.new.function.deprecated and not constructor.old.function.deprecated:
            yield cls.of_call(symbol)


def _is_marked(declaration: Declaration) -> bool:
    return isinstance(declaration.definition, Function | Class) and declaration.definition.deprecated
