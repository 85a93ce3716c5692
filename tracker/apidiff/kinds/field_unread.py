"""The code sets an attribute, or a subclass declares one, that the package no longer reads."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Variable
from tracker.apidiff.api.version import READS
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.subclasses import SubclassPair
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class FieldUnread(ApiChange):
    """In the history it is a name that is gone."""

    kind = "field-unread"
    template = "Nothing reads {name} any more"
    effect = "silent"
    ends_route = True

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.is_assigned and symbol.removal and not symbol.removal.is_a_module:
            yield cls(symbol, symbol.removal.declaration, symbol.removed_names)
        field = symbol.subclass and symbol.subclass.abandoned
        if field and (isinstance(field.definition, Variable) or routes.is_property(field)):
            yield cls(symbol, field, (symbol.old.public_name(field), field.path))

    def affects(self, reference: Reference) -> Match | None:
        symbol, module = self.symbol, self.declaration.module
        if symbol.subclass is None:
            package = symbol.new.supplier(module)
            if "." in self.declaration.name and package and package.mentions(symbol.name, READS):
                return Match("it is set here; other code reads an attribute of that name", Doubt.SUSPECTED)
            return Match("it is set here, to no effect", Doubt.MAY_BE_EQUIVALENT)
        if symbol.name.startswith("_") and (newer := _newer_setting(symbol.subclass)):
            return Match(f"it is declared here, but so is the new `{newer}`", Doubt.HANDLED)
        if symbol.name in symbol.read_by_project:
            return Match("it is declared here, and only this project still reads it", Doubt.HANDLED)
        if symbol.new.still_defines(module, symbol.name):
            return Match("it is declared here", Doubt.INFERRED)
        return Match("it is declared here")


def _newer_setting(subclass: SubclassPair) -> str | None:
    """A private setting that only the new base has. A class that declares one was written for both."""
    for name in subclass.new.own_members:
        now = subclass.new.inherited(name)
        is_setting = (
            now is not None and isinstance(now.definition, Variable) and not now.definition.on_instance
        )
        if name.startswith("_") and is_setting and subclass.old.inherited(name) is None:
            return name
    return None
