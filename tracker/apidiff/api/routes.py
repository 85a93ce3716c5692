"""Routes, such as `pkg.Model.load().config.size`, and the records of what they lead to.

A route is a dotted name in which `()` is a call, `^` is `super()` and `[]` is an item. After a call, `[0]`
is a part of the tuple that it returns; after a function, `[name]` is what it is given for that parameter.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.namespace import Declaration, Namespace

CALL, SUPER, ITEM = "()", "^", "[]"

Steps = tuple[str, ...]


class ResolvedObject(NamedTuple):
    declaration: Declaration
    instance: bool = False
    # False where the object may as well be of a subclass.
    exact: bool = True
    # For a member: the object that it was reached through.
    owner: "ResolvedObject | None" = None
    # How many classes of its lineage `super()` has passed over.
    skip: int = 0

    @property
    def identity(self) -> tuple[str, str, bool]:
        return *self.declaration.place, self.instance

    def member(self, namespace: Namespace, name: str) -> "ResolvedObject | None":
        """None only where the name is surely absent."""
        member = namespace.attribute(self.declaration, name, self.skip)
        if member:
            return ResolvedObject(member, owner=self)
        return None


# All that a route may lead to. Empty where we cannot tell.
ResolvedObjects = tuple[ResolvedObject, ...]


class Callee(NamedTuple):
    function: Function
    # Where it is defined. For a constructor without `__init__`, that is the class.
    declaration: Declaration
    # The class through which it is reached.
    owner: Declaration | None = None
    # True for a method that is called on its class, and so is given its instance too.
    unbound: bool = False


@lru_cache(maxsize=50_000)
def steps(route: str) -> Steps:
    return tuple(re.findall(r"^[!$].*|\(\)|\^|\[\w*\]|[^.()^[]+", route))


def written(route: Steps) -> str:
    """The dotted name, without the other steps."""
    return ".".join(filter(is_name, route))


def is_name(step: str) -> bool:
    return step not in (CALL, SUPER) and not step.startswith("[")


def is_property(declaration: Declaration) -> bool:
    return isinstance(declaration.definition, Function) and not declaration.definition.signatures


def union(alternatives: Iterable[ResolvedObjects]) -> ResolvedObjects:
    """The objects of all alternatives. One of which nothing is known makes the whole unknown."""
    objects = {}
    for alternative in alternatives:
        if not alternative:
            return ()
        for resolved in alternative:
            objects[resolved.identity] = resolved
    return tuple(objects.values())
