"""Methods of objects whose class nothing tells, where only the old version has the name at all.

Such a use is `medium` if the name is long or has several words, a public class of the old version has it, and
neither the new version nor the project defines it anywhere.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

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
from tracker.model.references import UNKNOWN_HEAD, Reference, has_unknown_head


def detect(context: CheckContext) -> Iterator[Detection]:
    apis = context.apis
    if apis is None:
        return
    lost: dict[str, Distribution] = {}
    for old, new in apis.moving:
        if not context.project.imports.isdisjoint(old.outline.modules):
            lost |= dict.fromkeys(old.methods - new.methods, old)
    impact_on = cache(lambda name: _impact(apis, lost[name], name))
    is_own = cache(partial(_is_own, context, apis))
    for file in context.files:
        for reference in file.references:
            name = reference.route.rpartition(".")[2]
            if name not in lost or not _is_untyped(apis, reference, name):
                continue
            if "_" not in name and file.imported.isdisjoint(lost[name].outline.modules):
                continue  # One word may as well be another package's.
            impact = impact_on(name)
            # The project's own member of that name is likelier, unless the object may be of that very class.
            if impact and (impact.change.names[0] in reference.dotted_names or not is_own(name)):
                yield resolved.detection(
                    context, file, replace(reference, route=f"{UNKNOWN_HEAD}.{name}"), impact
                )


def _is_own(context: CheckContext, apis: VersionPair, name: str) -> bool:
    return name in apis.own.written or any(f"def {name}(" in file.code for file in context.own)


def _is_untyped(apis: VersionPair, reference: Reference, name: str) -> bool:
    """Whether it is a member of an object whose class not even the wheels tell."""
    is_member = reference.of_instance or f"{UNKNOWN_HEAD}.{name}" in reference.dotted_names
    if has_unknown_head(reference.route):
        return is_member
    route = routes.steps(reference.route)
    is_result = route[0] in apis.spans and routes.CALL in route
    return reference.role != "catch" and (is_member or is_result) and not apis.old.values(route[:-1])


def _impact(apis: VersionPair, old: Distribution, name: str) -> Impact | None:
    public: dict[str, Declaration] = {}
    for member in _members(apis, old, name):
        spelled = apis.old.public_name(member)
        if not apis.old.namespace.is_hidden(spelled.rpartition(".")[0]):
            public.setdefault(spelled, member)
    if not public:
        return None
    spelled = min(public, key=lambda dotted: (dotted.count("."), len(dotted), dotted))
    found = public[spelled]
    if apis.new.still_defines(found.module, name):
        return None
    change = NameRemoved(apis.symbol(routes.steps(spelled)), found, (spelled, found.path))
    reason = "the object's class is not known, but no class has this name any more"
    return Impact(change, Match(reason, Doubt.PROBABLE_NAME))


def _members(apis: VersionPair, old: Distribution, name: str) -> Iterator[Declaration]:
    """Yields the old methods of that name, of the classes that are still there."""
    for module in map(modules.name_of, old.search(name, r"^    def {}\(")):
        for owner, definition in apis.old.namespace.modules[module].names.items():
            if isinstance(definition, Class) and name in definition.members and _stays(apis, module, owner):
                yield Declaration(module, f"{owner}.{name}", definition.members[name])


def _stays(apis: VersionPair, module: str, owner: str) -> bool:
    supplier = apis.new.supplier(module)
    return supplier is not None and owner in supplier.classes
