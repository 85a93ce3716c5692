"""Methods of objects whose class nothing tells, where only the old version has the name at all."""

from collections.abc import Iterator
from functools import cache

from tracker.check.detectors import resolved
from tracker.check.detectors.base import Hit, Scene
from tracker.check.readers.base import Scanned
from tracker.check.readers.python.values import Use
from tracker.check.resolving import names
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.sides import Sides
from tracker.model.comparisons import Fact
from tracker.surface import modules, routes
from tracker.surface.definitions import Class
from tracker.surface.distribution import Distribution
from tracker.surface.namespace import Found


def detect(scene: Scene) -> Iterator[Hit]:
    sides = scene.sides
    if sides is None:
        return
    used = (pair for pair in sides.moving if not scene.project.imports.isdisjoint(pair[0].outline.modules))
    lost = {name: old for old, new in used for name in old.methods - new.methods}
    judge = cache(lambda name: _break(scene, sides, lost[name], name))
    for file in scene.files:
        for use in (use for use in file.uses if use.sureness == "name"):
            name = use.name.split(".")[1]
            if name in lost and not _is_followed(sides, file, use, name) and (broken := judge(name)):
                yield resolved.hit(scene, file, use, broken)


def _is_followed(sides: Sides, file: Scanned, use: Use, name: str) -> bool:
    """Whether its object's class is known after all, and so has decided."""
    here = (routes.steps(one.name) for one in file.references if one.span == use.span)
    return any(name in route[1:] and sides.old.values(route[: route.index(name, 1)]) for route in here)


def _break(scene: Scene, sides: Sides, old: Distribution, name: str) -> Break | None:
    if name in sides.own.written or any(f"def {name}(" in file.code for file in scene.own):
        return None
    members = [(names.shortest(sides.old, one), one) for one in _members(sides, old, name)]
    public = [pair for pair in members if not sides.old.namespace.is_hidden(pair[0].rpartition(".")[0])]
    if not public:
        return None
    spelled, found = min(public, key=lambda pair: (pair[0].count("."), len(pair[0]), pair[0]))
    if names.is_defined_anywhere(sides, found, name):
        return None
    fact = Fact(what="name-removed", names=(spelled, f"{found.module}.{found.name}"))
    return Break(
        fact, "medium", "the object's class is not known, but no class has this name any more", found
    )


def _members(sides: Sides, old: Distribution, name: str) -> Iterator[Found]:
    """Of the classes that are still there."""
    for module in map(modules.name_of, old.search(name, r"^    def {}\(")):
        for owner, held in sides.old.namespace.modules[module].names.items():
            if isinstance(held, Class) and name in held.members and _stays(sides, module, owner):
                yield Found(module, f"{owner}.{name}", held.members[name])


def _stays(sides: Sides, module: str, owner: str) -> bool:
    supplier = sides.new.supplier(module)
    return supplier is not None and owner in supplier.classes
