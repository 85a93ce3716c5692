"""A function, a constructor or a module is still there, but all that it does is raise."""

from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import ResolvedObject
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Match
from tracker.model.references import Reference

# A method that raises this is left to subclasses, or is filled in by compiled code.
_ABSTRACT = "NotImplementedError"


class OnlyRaises(ApiChange):
    kind = "only-raises"
    template = "{name} now only raises {new}"
    ends_route = True
    supersedes = ("return-changed",)

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.imported_module:
            yield from cls._module(symbol, symbol.imported_module)
        elif (
            symbol.call and symbol.call.only_raises and symbol.call.new.declaration.name.endswith(".__init__")
        ):
            exception = symbol.call.new.function.raises
            yield cls.of_call(symbol, new=exception, is_stored=exception != _ABSTRACT)
        elif symbol.definitions:
            yield from cls._function(symbol, *symbol.definitions)

    @classmethod
    def _module(cls, symbol: Symbol, module: str) -> Iterator[Self]:
        before, after = symbol.old.namespace.modules, symbol.new.namespace.modules
        if module in after and after[module].raises and not before[module].raises:
            yield cls(symbol, Declaration(module, "", None), (module,), new=after[module].raises)

    @classmethod
    def _function(cls, symbol: Symbol, before: ResolvedObject, after: ResolvedObject) -> Iterator[Self]:
        was, now = (
            symbol.old.namespace.in_effect(before.declaration),
            symbol.new.namespace.in_effect(after.declaration),
        )
        if not isinstance(now, Function) or not now.raises or (isinstance(was, Function) and was.raises):
            return
        owner = after.owner
        if owner and not owner.exact:
            return  # The object may be of a subclass that overrides it.
        if now.raises == _ABSTRACT and owner and owner.declaration.is_class and not owner.skip:
            return
        yield cls(symbol, before.declaration, symbol.names(before.declaration), new=now.raises)

    def affects(self, reference: Reference) -> Match | None:
        if self.symbol.imported_module:
            return Match("it is imported here")
        return Match("it is used here")
