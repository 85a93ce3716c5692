"""Methods of objects whose class nothing tells, where only the old version has the name at all."""

from collections.abc import Iterator
from functools import cache

from tracker.apidiff.api import modules, routes
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.diff import Impact
from tracker.apidiff.kinds.name_removed import NameRemoved
from tracker.check.detectors import resolved
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.version_pair import VersionPair
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.usage.readers.base import ScannedFile


def detect(context: CheckContext) -> Iterator[Detection]:
    apis = context.apis
    if apis is None:
        return
    used = (pair for pair in apis.moving if not context.project.imports.isdisjoint(pair[0].outline.modules))
    lost = {name: old for old, new in used for name in old.methods - new.methods}
    judge = cache(lambda name: _break(context, apis, lost[name], name))
    for file in context.files:
        for reference in (reference for reference in file.uses if reference.sureness == "name"):
            name = reference.name.split(".")[1]
            if name in lost and not _is_followed(apis, file, reference, name) and (broken := judge(name)):
                yield resolved.hit(context, file, reference, broken)


def _is_followed(apis: VersionPair, file: ScannedFile, reference: Reference, name: str) -> bool:
    """Whether its object's class is known after all, and so has decided."""
    here = (routes.steps(one.name) for one in file.references if one.span == reference.span)
    return any(name in route[1:] and apis.old.values(route[: route.index(name, 1)]) for route in here)


def _break(context: CheckContext, apis: VersionPair, old: Distribution, name: str) -> Impact | None:
    if name in apis.own.written or any(f"def {name}(" in file.code for file in context.own):
        return None
    members = [(apis.old.public_name(one), one) for one in _members(apis, old, name)]
    public = [pair for pair in members if not apis.old.namespace.is_hidden(pair[0].rpartition(".")[0])]
    if not public:
        return None
    spelled, found = min(public, key=lambda pair: (pair[0].count("."), len(pair[0]), pair[0]))
    if apis.new.still_defines(found.module, name):
        return None
    change = NameRemoved(apis.symbol(routes.steps(spelled)), found, (spelled, found.path))
    reason = "the object's class is not known, but no class has this name any more"
    return Impact(change, Match(reason, Doubt.PROBABLE_NAME))


def _members(apis: VersionPair, old: Distribution, name: str) -> Iterator[Declaration]:
    """Of the classes that are still there."""
    for module in map(modules.name_of, old.search(name, r"^    def {}\(")):
        for owner, held in apis.old.namespace.modules[module].names.items():
            if isinstance(held, Class) and name in held.members and _stays(apis, module, owner):
                yield Declaration(module, f"{owner}.{name}", held.members[name])


def _stays(apis: VersionPair, module: str, owner: str) -> bool:
    supplier = apis.new.supplier(module)
    return supplier is not None and owner in supplier.classes
