"""Tries a successor in the place of the old name.

A check of the edited code cannot do that: the old version lacks the new name, so there is nothing to compare.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tracker.check.detectors import resolved
from tracker.check.detectors.base import Scene
from tracker.check.resolving.sides import Sides
from tracker.check.successors.base import Successor
from tracker.surface import routes
from tracker.surface.definitions import Class, Import, Module
from tracker.surface.namespace import Namespace


class _Made(NamedTuple):
    module: Module

    def definitions(self, path: str) -> Module:
        return self.module


def serves(scene: Scene, sides: Sides, successor: Successor) -> bool:
    """Whether all that the code does with the old name means the same with the new one behind it."""
    shimmed = Sides(scene.knowledge, sides.moving, sides.pins, sides.own)
    _shim(shimmed.new.namespace, sides.new.namespace, successor)
    word = successor.old.rpartition(".")[2]
    uses = [use for file in scene.files if word in file.code or not file.code for use in file.references]
    for use in (use for use in uses if sides.concerns(routes.steps(use.name)[0])):
        known = {broken.fact for broken in resolved.breaks(sides, use)}
        fresh = (broken for broken in resolved.breaks(shimmed, use) if broken.fact not in known)
        if any(broken.confidence != "low" and broken.fact.what != "deprecated" for broken in fresh):
            return False
    return True


def _shim(namespace: Namespace, plain: Namespace, successor: Successor) -> None:
    """`plain` is the same version's, and is asked so that `namespace` remembers nothing from before."""
    (owner, _, old), (home, _, new) = (name.rpartition(".") for name in successor[:2])
    holder, target = plain.at(owner), plain.at(successor.new)
    if successor.new in plain.modules and target and not target.name:
        names = {name: Import(successor.new, name) for name in plain.visible(successor.new)}
        namespace.modules.add(_Made(Module(dict(names))), [f"{successor.old.replace('.', '/')}.py"])
    elif holder and isinstance(holder.definition, Class):
        held = namespace.modules[holder.module].names.get(holder.name)
        if isinstance(held, Class) and target and target.definition:
            held.members[old] = target.definition
    else:
        if owner not in namespace.modules or not namespace.modules.files(owner)[1]:
            namespace.modules.add(_Made(Module({})), [f"{owner.replace('.', '/')}.py"])
        namespace.modules[owner].names[old] = Import(home, new)


def needs_import(sides: Sides, name: str) -> str | None:
    """The module that a dotted name leads into, unless each package on the way loads the next."""
    namespace, parts = sides.new.namespace, name.split(".")
    if sides.new.supplier(name) is None:
        return name.rpartition(".")[0]
    chain = [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
    chain = [one for one in chain if one in namespace.modules]
    for package, module in pairwise(chain):
        if module not in _loaded(namespace, package):
            return chain[-1]
    return None


def _loaded(namespace: Namespace, package: str) -> Iterator[str]:
    for one in (one for one in namespace.modules[package].loads if not one.conditional):
        module = namespace.absolute(package, one.module)
        parts = (f"{module}.{one.name}" if one.name else module).split(".")
        yield from (".".join(parts[:length]) for length in range(1, len(parts) + 1))
