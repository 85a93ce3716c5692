"""A decorator or a docstring now marks a function, a class or its constructor as deprecated."""

import re
from collections.abc import Iterator
from typing import Self

from tracker.apidiff import remarks
from tracker.apidiff.api.definitions import Class, Function
from tracker.apidiff.api.docstrings import Note
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.calls import CallPair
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
        elif symbol.call and not _is_marked(before.declaration) and (note := _note(symbol.call)):
            change = cls(symbol, before.declaration, symbol.names(before.declaration))
            change.quote = remarks.quotable(note.text)
            yield change

    def advice(self) -> str | None:
        return self.quotation()


def _note(call: CallPair) -> Note | None:
    """One that stands before the first section, and does not open with some way to call the function."""
    name = call.new.declaration.name.removesuffix(".__init__").rpartition(".")[2]
    opening = rf"(?i)$|(?:please )?use\b|this (?:function|method|class)|(?:the )?\W*[\w.]*\b{name}\b"
    for note in call.new_notes:
        if note.directive == "deprecated" and not note.section and re.match(opening, note.text):
            return note
    return None


def _is_marked(declaration: Declaration) -> bool:
    return isinstance(declaration.definition, Function | Class) and declaration.definition.deprecated
