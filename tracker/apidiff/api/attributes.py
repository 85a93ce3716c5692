"""Whether an object has an attribute, also where its class sets attributes from strings."""

import ast

from tracker.apidiff.api import bodies
from tracker.apidiff.api.definitions import Variable
from tracker.apidiff.api.expressions import Collection, items, string_values
from tracker.apidiff.api.namespace import Declaration, Namespace
from tracker.apidiff.api.routes import ResolvedObject
from tracker.frameworks.torch import REGISTERS
from tracker.util import syntax

_SETTERS = ("setattr", *REGISTERS)


def has(namespace: Namespace, owner: ResolvedObject, name: str) -> bool | None:
    """None where we cannot tell."""
    if owner.declaration.is_module:
        return namespace.has(owner.declaration.module, name)
    if not owner.declaration.is_class:
        return None
    lineage = namespace.lineage(owner.declaration)
    classes = lineage.classes[owner.skip :]
    if any(name in base.members for base in classes) or hasattr(object, name):
        return True
    if any(_sets_by_name(namespace, base, name) for base in classes):
        return True
    if lineage.is_complete:
        return False
    return None


def is_stray(namespace: Namespace, owner: ResolvedObject, name: str) -> bool:
    """Whether a name counts as a member only because the class sets it on some other object."""
    having = [base for base in namespace.lineage(owner.declaration).classes if name in base.members]
    for base in having:
        if not base.module or base.members[name] != Variable(on_instance=True):
            return False
        if bodies.mentions(namespace, base.module, f"self.{name}"):
            return False
    return bool(having)


def may_set_by_name(namespace: Namespace, owner: ResolvedObject, name: str) -> bool:
    return any(_sets_by_name(namespace, base, name) for base in namespace.lineage(owner.declaration).classes)


def _sets_by_name(namespace: Namespace, base: Declaration, name: str) -> bool:
    """Whether a class that makes attributes out of strings has this one among its strings."""
    if name not in namespace.modules.quoted(base.module):
        return False
    if not any(bodies.mentions(namespace, base.module, setter) for setter in _SETTERS):
        return False
    node = bodies.node(namespace, base)
    return node is not None and name in _set_by_name(node)


@bodies.once_per_tree
def _set_by_name(node: bodies.DefinitionNode) -> set[str]:
    """Where the class computes a name, any string that it lists may be one."""
    set_names: list[ast.expr] = []
    listed = []
    for part in syntax.walk(node):
        match part:
            case ast.Call(function, arguments) if syntax.last_name(function) == "setattr":
                set_names += arguments[1:2]
            case ast.Call(function, arguments) if syntax.last_name(function) in REGISTERS:
                set_names += arguments[:1]
            case _ if isinstance(part, Collection):
                listed += string_values(items(part))
    if all(isinstance(argument, ast.Constant) for argument in set_names):
        return set(string_values(set_names))
    return {*string_values(set_names), *listed}
