"""An exception has lost a base class, so that an `except` no longer catches it."""

import ast
from collections.abc import Iterator
from typing import Self

from tracker.apidiff.api import bodies, exceptions, modules, routes
from tracker.apidiff.api.functions import raised
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference


class BaseRemoved(ApiChange):
    """Its reference is a call inside a `try`, with one handler. `check/detectors/handlers.py` asks."""

    kind = "base-removed"
    template = "{name} is no longer caught by {old}"
    aspect = "behaviour"
    when = "called"
    is_about_a_value = True

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        if symbol.reference or symbol.definitions is None:
            return
        old, new = symbol.definitions[0].declaration, symbol.definitions[1].declaration
        if old.is_class and new.is_class:
            for base in exceptions.lost_bases(symbol.old.namespace, old, symbol.new.namespace, new):
                names = symbol.old.public_name(old), old.path
                yield cls(symbol, _first_to_lose(symbol, old, base), names, old=base)

    def advice(self) -> str:
        return f"Catch `{self.names[0]}` too."

    def affects(self, reference: Reference) -> Match | None:
        assert self.symbol.definitions
        old, new = self.symbol.definitions[0].declaration, self.symbol.definitions[1].declaration
        before, after = _catching(self.symbol.old, reference, old), _catching(self.symbol.new, reference, new)
        if min(before, default=None) != reference.handler or before[reference.handler] != self.old:
            return None
        # Code that also names the exception itself was written for both versions.
        if reference.handler in after or new.path in after.values():
            return None
        route = routes.steps(reference.route)
        doubt = _distance(self.symbol.new, route, new)
        if after and doubt is None:
            doubt = Doubt.MAY_BE_HANDLED
        raises = "may raise" if doubt else "raises"
        return Match(f"`{routes.written(route)}` {raises} it, and this `except` no longer catches it", doubt)


def _first_to_lose(symbol: Symbol, exception: Declaration, base: str) -> Declaration:
    """Its subclasses lose the base with it, and that is one change."""
    old, new = symbol.old.namespace, symbol.new.namespace
    for ancestor in reversed(symbol.old.ancestry(exception)):
        after = new.lookup(*ancestor.place)
        if after and after.is_class and base in exceptions.lost_bases(old, ancestor, new, after):
            return ancestor
    return exception


def _catching(api: Api, reference: Reference, exception: Declaration) -> dict[int, str]:
    """The handlers that match an exception, by their number, each with the class by which it does."""
    ancestors = exceptions.ancestors(api.namespace, exception)
    matching: dict[int, str] = {}
    for number, caught in enumerate(reference.handlers):
        named = {_class_name(api, route) for route in caught}
        for ancestor in ancestors:
            if ancestor in named:
                matching.setdefault(number, ancestor)
    return matching


def _class_name(api: Api, route: str) -> str:
    if builtin := exceptions.builtin(route):
        return builtin[0]
    declaration = api.namespace.at(route)
    return declaration.path if declaration and declaration.is_class else route


def _distance(api: Api, route: routes.Steps, exception: Declaration) -> Doubt | None:
    """The further from the called function an exception is raised, the more doubt there is."""
    namespace, callee, package = api.namespace, api.callee_at(route), api.supplier(exception.module)
    if callee is None or package is None:
        return Doubt.RARELY_MATTERS
    if body := bodies.node(namespace, callee.declaration):
        for statement in bodies.flat(body.body):
            if isinstance(statement, ast.Raise) and raised(statement) == exception.name:
                return None
    raising = set(map(modules.name_of, package.search(exception.name, r"\braise .*\b{}\b")))
    near = {callee.declaration.module}
    for load in namespace.modules[callee.declaration.module].loads:
        imported = namespace.absolute(callee.declaration.module, load.module)
        near |= {imported, f"{imported}.{load.name}"}
    is_at_the_top = api.public_name(exception).count(".") == 1
    if raising & near or (raising and is_at_the_top):
        return Doubt.MAY_NOT_RUN
    return Doubt.RARELY_MATTERS
