"""Follows a route, such as `pkg.Model.load().config.size`, through one version's definitions.

A route is a dotted name in which `()` is a call and `^` is `super()`. After a call, `[0]` is a part of the
tuple that it returns; after a function, `[name]` is what it is given for that parameter.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tracker.apidiff.api import bodies, origins
from tracker.apidiff.api.definitions import Alias, Class, Function, Parameter, Variable
from tracker.apidiff.api.expressions import annotated, dotted
from tracker.apidiff.api.namespace import OPAQUE, Declaration, Namespace
from tracker.apidiff.api.origins import CALL as CALL
from tracker.apidiff.api.origins import SUPER as SUPER
from tracker.frameworks import tensorflow, transformers
from tracker.frameworks.torch import LAYER_CALL, REGISTERS
from tracker.util import syntax
from tracker.util.syntax import last_name

_SETTERS = ("setattr", *REGISTERS)
_MAKES_ITS_CLASS = re.compile(r"_?(?:from|load)_\w+|load")

Steps = tuple[str, ...]


class ResolvedObject(NamedTuple):
    found: Declaration
    instance: bool = False
    # False where it may as well be of a subclass.
    exact: bool = True
    # For a member: what it was reached through.
    owner: "ResolvedObject | None" = None
    # How many classes of its lineage `super()` has passed over.
    skip: int = 0


# All that a route may lead to. Empty where we cannot tell.
ResolvedObjects = tuple[ResolvedObject, ...]


class Callee(NamedTuple):
    function: Function
    # Its definition: for a constructor without `__init__`, the class.
    found: Declaration
    # The class through which it is reached.
    owner: Declaration | None = None
    # True for a method that is called on its class, and so is given its instance too.
    unbound: bool = False


@lru_cache(maxsize=50_000)
def steps(route: str) -> Steps:
    return tuple(re.findall(r"^[!$].*|\(\)|\^|\[\w+\]|[^.()^[]+", route))


def written(route: Steps) -> str:
    return ".".join(step for step in route if is_name(step))


def is_name(step: str) -> bool:
    return step not in (CALL, SUPER) and not step.startswith("[")


def is_property(found: Declaration) -> bool:
    return isinstance(found.definition, Function) and not found.definition.signatures


class Resolver:
    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self._reached: dict[Steps, ResolvedObjects] = {}
        self._quoted: dict[str, set[str]] = {}
        self._values: dict[tuple[str, str], ResolvedObjects] = {}
        self._inferred: dict[object, ResolvedObjects] = {}

    def reach(self, route: Steps) -> ResolvedObjects:
        """Where a route leads. A variable or a property is given as itself, not as its value."""
        if route not in self._reached:
            self._reached[route] = self._reach(route)
        return self._reached[route]

    def values(self, route: Steps) -> ResolvedObjects:
        return _union(map(self._value, self.reach(route)))

    def _reach(self, route: Steps) -> ResolvedObjects:
        if len(route) == 1:
            return (
                (ResolvedObject(Declaration(route[0], "", None)),)
                if route[0] in self.namespace.modules
                else ()
            )
        for module in tensorflow.STAND_INS.get(route, ()):
            if module in self.namespace.modules:
                return (ResolvedObject(Declaration(module, "", None)),)
        if route[-1].startswith("["):
            return self._part(route[:-1], route[-1][1:-1])
        owners, last = self.values(route[:-1]), route[-1]
        if last == CALL:
            results = _union(map(self._result, owners))
            objects = {_identity(one.owner) for one in owners if one.owner and one.owner.instance}
            if objects and objects == set(map(_identity, results)) and SUPER not in route[-3:]:
                # It returns its object, which may still be of a class that lacks this method.
                return self.values(route[:-2])
            return results
        if last == SUPER:
            return tuple(owner._replace(skip=1) for owner in owners)
        members = [member for owner in owners if (member := self.member(owner, last))]
        return () if any(member.found is OPAQUE for member in members) else tuple(members)

    def _part(self, route: Steps, key: str) -> ResolvedObjects:
        if route[-1] == CALL:
            return _union(self._returned(thing, int(key)) for thing in self.values(route[:-1]))
        declared = (
            (one.found, dict(getattr(one.found.definition, "types", ())))
            for one in self.reach(route)
            if isinstance(one.found.definition, Function)
        )
        return _union(self.instances(found.module, types.get(key, ()), None) for found, types in declared)

    def member(self, owner: ResolvedObject, name: str) -> ResolvedObject | None:
        found = owner.found
        if found.definition is None:
            member = self.namespace.lookup(found.module, name)
        elif isinstance(found.definition, Class):
            member = self.namespace.member(found, name, owner.skip)
        else:
            member = OPAQUE
        return ResolvedObject(member, owner=owner) if member else None

    def has(self, owner: ResolvedObject, name: str) -> bool | None:
        """None where we cannot tell."""
        if owner.found.definition is None:
            return self.namespace.has(owner.found.module, name)
        if not isinstance(owner.found.definition, Class):
            return None
        classes, whole = self.namespace.lineage(owner.found)
        seen = [one for one in classes[owner.skip :] if isinstance(one.definition, Class)]
        if any(name in getattr(one.definition, "members", ()) for one in seen) or hasattr(object, name):
            return True
        if any(self._sets_by_name(one, name) for one in seen):
            return True
        return False if whole else None

    def is_stray(self, owner: ResolvedObject, name: str) -> bool:
        """Whether a name counts as a member only since the class sets it on some other object."""
        if not isinstance(owner.found.definition, Class):
            return False
        classes = self.namespace.lineage(owner.found)[0]
        having = [one for one in classes if name in getattr(one.definition, "members", ())]
        return bool(having) and all(
            one.module
            and getattr(one.definition, "members", {})[name] == Variable(on_instance=True)
            and not bodies.mentions(self.namespace, one.module, f"self.{name}")
            for one in having
        )

    def may_set_by_name(self, owner: ResolvedObject, name: str) -> bool:
        classes = self.namespace.lineage(owner.found)[0] if isinstance(owner.found.definition, Class) else []
        return any(self._sets_by_name(found, name) for found in classes)

    def quoted(self, module: str) -> set[str]:
        if module not in self._quoted:
            self._quoted[module] = bodies.quoted(self.namespace, module)
        return self._quoted[module]

    def _sets_by_name(self, found: Declaration, name: str) -> bool:
        """Whether a class that makes attributes out of strings has this one among its strings."""
        quoted = name in self.quoted(found.module)
        if not quoted or not any(bodies.mentions(self.namespace, found.module, one) for one in _SETTERS):
            return False
        node = bodies.node(self.namespace, found)
        calls = [part for part in (syntax.walk(node) if node else ()) if isinstance(part, ast.Call)]
        given = [
            part.args[last_name(part.func) == "setattr" :]
            for part in calls
            if last_name(part.func) in _SETTERS
        ]
        names = [arguments[0] for arguments in given if arguments]
        if any(getattr(one, "value", None) == name for one in names):
            return True
        return (
            node is not None
            and not all(isinstance(one, ast.Constant) for one in names)
            and bodies.lists(node, name)
        )

    def callee(self, thing: ResolvedObject) -> Callee | None:
        found, owner = thing.found, thing.owner
        if isinstance(found.definition, Function):
            function = self.namespace.in_effect(found)
            assert isinstance(function, Function)
            through = owner.found if owner and owner.found.definition else None
            return Callee(
                function, found, through, function.receives == "self" and not (owner and owner.instance)
            )
        if not isinstance(found.definition, Class):
            return None
        if not thing.instance:
            return self.constructor(found, thing.skip)
        methods = (self.member(thing, name) for name in ("__call__", LAYER_CALL))
        callees = (self.callee(one) for one in methods if one and isinstance(one.found.definition, Function))
        # One that takes anything only hands on.
        return next(
            (one for one in callees if one and thing.exact and not _takes_anything(one.function)), None
        )

    def constructor(self, found: Declaration, skip: int = 0) -> Callee | None:
        lineage = self.namespace.lineage(found)[0][skip:]
        classes = [(one, one.definition) for one in lineage if isinstance(one.definition, Class)]
        if function := self.namespace.constructor(found, skip):
            maker, held = next(
                pair for pair in classes if pair[1].fields is not None or "__init__" in pair[1].members
            )
            own = Declaration(maker.module, f"{maker.name}.__init__", function)
            return Callee(function, own if held.fields is None else found, found)
        if any("__init__" in held.members for _, held in classes):
            return None
        # Pydantic, attrs, msgspec and their kin make a constructor out of the annotations.
        fields = [
            Parameter(field.name, "keyword", "Ellipsis") for _, held in classes for field in held.annotated
        ]
        guessed = Function(((Parameter("", "*"), *fields),), stub=True)
        return Callee(guessed, found, found) if fields else None

    def _value(self, thing: ResolvedObject) -> ResolvedObjects:
        found = thing.found
        if isinstance(found.definition, Function) and is_property(found):
            return self.instances(found.module, found.definition.returns, thing.owner)
        if isinstance(found.definition, Alias):
            return ()
        if not isinstance(found.definition, Variable):
            return (thing,)
        if found.definition.types:
            return self.instances(found.module, found.definition.types, None)
        if found is OPAQUE:
            return ()
        if found[:2] not in self._values:
            self._values[found[:2]] = ()  # In case of a cycle.
            self._values[found[:2]] = _union(self._assigned(found))
        return self._values[found[:2]]

    def _assigned(self, found: Declaration) -> Iterator[ResolvedObjects]:
        """What a variable of a module, or an attribute of a class, is declared as or given."""
        home, _, name = found.name.rpartition(".")
        if not home:
            for owner, path in bodies.files(self.namespace, found.module):
                yield from self._bound(found.module, owner.tree(path).body, name, None)
        elif node := bodies.node(self.namespace, found._replace(name=home)):
            yield from self._bound(found.module, node.body, name, None)
            for method in node.body:
                if isinstance(method, bodies.Function) and method.name in ("__init__", "__post_init__"):
                    yield from self._bound(found.module, method.body, f"self.{name}", method)

    def _bound(
        self, module: str, block: list[ast.stmt], target: str, inside: bodies.Function | None
    ) -> Iterator[ResolvedObjects]:
        for statement in bodies.flat(block):
            match statement:
                case ast.AnnAssign(ast.Name() | ast.Attribute() as name, annotation) if (
                    dotted(name) == target
                ):
                    yield self.instances(module, annotated(annotation), None)
                case ast.Assign([ast.Name() | ast.Attribute() as name], value) if dotted(name) == target:
                    if getattr(value, "value", ...) is not None:
                        yield self._evaluated(module, value, inside)

    def _evaluated(
        self,
        module: str,
        value: ast.expr,
        inside: bodies.Function | None,
        method: ResolvedObject | None = None,
    ) -> ResolvedObjects:
        """`method` is the function that `inside` defines, where its object is known."""
        first, rest = origins.chain(value, inside)
        if isinstance(first, ast.arg) and first.annotation:
            things = self.instances(module, annotated(first.annotation), None)
        elif isinstance(first, ast.arg):
            things = (method.owner,) if method and method.owner and first.arg == "self" else ()
        elif first == SUPER and method and method.owner and method.owner.found.definition:
            lineage = [one[:2] for one in self.namespace.lineage(method.owner.found)[0]]
            home = method.found.module, method.found.name.rpartition(".")[0]
            things = (method.owner._replace(skip=lineage.index(home) + 1),) if home in lineage else ()
        else:
            return self.reach((*module.split("."), first, *rest)) if first and rest[-1:] == (CALL,) else ()
        for step in rest:
            if step == CALL:
                things = _union(map(self._result, things))
            else:
                members = (self.member(thing, step) for thing in things)
                things = _union(self._value(member) if member else () for member in members)
        return tuple(thing._replace(skip=0) for thing in things)

    def _returned(self, thing: ResolvedObject, part: int | None = None) -> ResolvedObjects:
        """By a function's `return` statements, where no annotation tells. `part` is a place in a tuple."""
        key = thing.found[:2], thing.owner and (*_identity(thing.owner), thing.owner.exact), part
        if key not in self._inferred and isinstance(thing.found.definition, Function):
            self._inferred[key] = ()  # In case of a cycle.
            node = bodies.node(self.namespace, thing.found)
            if isinstance(node, ast.FunctionDef):
                values = origins.returned(node, part)
                self._inferred[key] = _union(
                    self._evaluated(thing.found.module, v, node, thing) for v in values
                )
        return self._inferred.get(key, ())

    def _result(self, thing: ResolvedObject) -> ResolvedObjects:
        found, owner = thing.found, thing.owner
        if isinstance(found.definition, Class) and not thing.instance:
            return (ResolvedObject(found, instance=True),)
        if not isinstance(found.definition, Function):
            return ()
        if (
            owner
            and found.definition.receives == "cls"
            and _MAKES_ITS_CLASS.fullmatch(found.name.rpartition(".")[2])
        ):
            if made := self.made_by(owner.found):
                return made
            return self.instances(found.module, found.definition.returns, owner) or (
                ResolvedObject(owner.found, True),
            )
        declared = found.definition.returns
        # A type variable says no more than no annotation does.
        is_open = all(re.fullmatch(r"_?T(?:_\w+)?", name) for name in declared)
        return self.instances(found.module, declared, owner) or (self._returned(thing) if is_open else ())

    def made_by(self, factory: Declaration) -> ResolvedObjects:
        bases = (self.namespace.at(name) for name in transformers.made_by(factory.module, factory.name))
        return tuple(
            ResolvedObject(base, True, False) for base in bases if base and isinstance(base.definition, Class)
        )

    def instances(self, module: str, names: Iterable[str], own: ResolvedObject | None) -> ResolvedObjects:
        return _union(self._instance(module, name, own) for name in names)

    def _instance(self, module: str, name: str, own: ResolvedObject | None) -> ResolvedObjects:
        if name.rpartition(".")[2] == "Self":
            return (ResolvedObject(own.found, True, own.exact),) if own and own.found.definition else ()
        found = self.namespace.annotation(module, name)
        return (ResolvedObject(found, True, False),) if found and isinstance(found.definition, Class) else ()


def _identity(thing: ResolvedObject) -> tuple[str, str, bool]:
    return thing.found.module, thing.found.name, thing.instance


def _takes_anything(function: Function) -> bool:
    return [[parameter.kind for parameter in signature] for signature in function.signatures] == [["*", "**"]]


def _union(parts: Iterable[ResolvedObjects]) -> ResolvedObjects:
    """One part of which nothing is known makes the whole unknown."""
    known: dict[object, ResolvedObject] = {}
    for part in parts:
        if not part:
            return ()
        known |= {_identity(thing): thing for thing in part}
    return tuple(known.values())
