"""Follows a route through one version's definitions, to the objects or the function that it leads to."""

from tracker.apidiff.api import constructors
from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.inference import TypeInference
from tracker.apidiff.api.namespace import OPAQUE, Declaration, Namespace
from tracker.apidiff.api.routes import (
    CALL,
    ITEM,
    SUPER,
    Callee,
    ResolvedObject,
    ResolvedObjects,
    Steps,
    union,
)
from tracker.apidiff.api.tracking import Table
from tracker.frameworks import pandas, tensorflow
from tracker.frameworks.torch import LAYER_CALL


class RouteResolver:
    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self.inference = TypeInference(namespace, self.reach)
        self._reached: Table[ResolvedObjects] = Table(namespace.modules.log)
        self._callees: Table[Callee | None] = Table(namespace.modules.log)

    def reach(self, route: Steps) -> ResolvedObjects:
        """Where a route leads. A variable or a property is given as itself, not as its value."""
        return self._reached.get(route, self._reach, route)

    def values(self, route: Steps) -> ResolvedObjects:
        """As `reach`, but a variable or a property is given as its value."""
        return union(map(self.inference.value, self.reach(route)))

    def _reach(self, route: Steps) -> ResolvedObjects:
        before, last = route[:-1], route[-1]
        if not before:
            return self._first_module(route)
        if stand_in := self._first_module(tensorflow.STAND_INS.get(route, ())):
            return stand_in
        if last == CALL:
            return self._results(before)
        if route[0] == "pandas" and last in pandas.ACCESSORS and CALL in route:
            return self._results(tuple(pandas.ACCESSORS[last].split(".")))
        if last == SUPER:
            return tuple(owner._replace(skip=1) for owner in self.values(before))
        if last == ITEM:
            return union(map(self._items, self.values(before)))
        if last.startswith("[") and before[-1] == CALL:
            position = int(last[1:-1])
            return union(self.inference.returned(called, position) for called in self.values(before[:-1]))
        if last.startswith("["):
            return self._arguments(before, last[1:-1])
        return self._members(before, last)

    def _first_module(self, names: tuple[str, ...]) -> ResolvedObjects:
        for name in names:
            if module := self.namespace.module(name):
                return (ResolvedObject(module),)
        return ()

    def _members(self, route: Steps, name: str) -> ResolvedObjects:
        members = [owner.member(self.namespace, name) for owner in self.values(route)]
        if any(member and member.declaration is OPAQUE for member in members):
            return ()
        return tuple(filter(None, members))

    def _results(self, route: Steps) -> ResolvedObjects:
        """What a call of the route returns."""
        functions = self.values(route)
        results = union(map(self.inference.result, functions))
        receivers = {method.owner.identity for method in functions if method.owner and method.owner.instance}
        if receivers and receivers == {result.identity for result in results} and SUPER not in route[-2:]:
            # The method returns its object, which may still be of a class that lacks this method.
            return self.values(route[:-1])
        return results

    def _items(self, container: ResolvedObject) -> ResolvedObjects:
        if not container.instance:
            return ()
        if known := pandas.ITEMS.get(container.declaration.path):
            return self._results(tuple(known.split(".")))
        method = container.member(self.namespace, "__getitem__")
        function = method and method.declaration.definition
        if not method or not isinstance(function, Function):
            return ()
        return self.inference.instances(method.declaration.module, function.returns, container)

    def _arguments(self, route: Steps, parameter: str) -> ResolvedObjects:
        """What a function is given for a parameter, by its annotation."""
        alternatives = []
        for resolved in self.reach(route):
            module, _, function = resolved.declaration
            if isinstance(function, Function):
                alternatives.append(self.inference.instances(module, dict(function.types).get(parameter, ())))
        return union(alternatives)

    def callee_at(self, route: Steps) -> Callee | None:
        """What a call of the route enters. None where that is unknown, or may be one of several."""
        return self._callees.get(route, self._callee_at, route)

    def _callee_at(self, route: Steps) -> Callee | None:
        if route[-1] == "__init__":
            owners = self.values(route[:-1])
            if len(owners) != 1:
                return None
            return self.callee(owners[0]._replace(instance=False))
        callees = list(map(self.callee, self.values(route)))
        if not callees or callees[0] is None:
            return None
        for other in callees[1:]:
            if other is None or other.function != callees[0].function:
                return None
        return callees[0]

    def callee(self, called: ResolvedObject) -> Callee | None:
        """What a call of a function, a class or an instance enters."""
        function, owner = self.namespace.in_effect(called.declaration), called.owner
        if isinstance(function, Function):
            through = None
            if owner and not owner.declaration.is_module:
                through = owner.declaration
            unbound = function.receives == "self" and not (owner and owner.instance)
            return Callee(function, called.declaration, through, unbound)
        if not called.instance:
            return self.constructor(called.declaration, called.skip)
        for name in ("__call__", LAYER_CALL):
            method = called.member(self.namespace, name)
            callee = method and isinstance(method.declaration.definition, Function) and self.callee(method)
            # A method that takes anything only hands its arguments on.
            if callee and called.exact and not _takes_anything(callee.function):
                return callee
        return None

    def constructor(self, called: Declaration, skip: int = 0) -> Callee | None:
        declared = constructors.declared(self.namespace, called, skip)
        return declared or constructors.guessed(self.namespace, called, skip)


def _takes_anything(function: Function) -> bool:
    signatures = function.signatures
    return len(signatures) == 1 and [parameter.kind for parameter in signatures[0]] == ["*", "**"]
