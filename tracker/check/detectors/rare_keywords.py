"""Rare keywords that are passed to a method of an object whose class nothing tells."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tracker.apidiff.api import binding, modules, routes
from tracker.apidiff.api.definitions import Class, Function
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.diff import Impact
from tracker.apidiff.kinds.parameter_removed import ParameterRemoved
from tracker.check.detectors import resolved
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.version_pair import VersionPair
from tracker.model.confidence import Doubt, Match
from tracker.model.references import UNKNOWN_HEAD, Reference, has_unknown_head
from tracker.usage.readers.base import ScannedFile
from tracker.util.dotted import last_part

_CLASS_UNKNOWN = Match("the object's class is not known", Doubt.PROBABLE_NAME)


def telling(old: Distribution, new: Distribution) -> Iterator[str]:
    """Yields the keywords that have several words, and those that the methods of some name have all lost."""
    for keyword, methods in old.keywords.items():
        if "_" in keyword or methods.keys() - new.keywords.get(keyword, {}).keys():
            yield keyword


def detect(context: CheckContext) -> Iterator[Detection]:
    apis = context.apis
    if apis is None:
        return
    pairs = [pair for pair in apis.moving if not context.project.imports.isdisjoint(pair[0].outline.modules)]
    for file in context.files:
        for reference in file.references:
            for old, new in pairs:
                for keyword in filter(old.keywords.__contains__, reference.keywords):
                    if "_" not in keyword and not _is_lost_here(old, new, file, reference, keyword):
                        continue
                    impact = _impact(apis, old, new, reference, keyword)
                    if impact and not _is_own(context, reference, keyword):
                        untyped = replace(reference, route=f"{UNKNOWN_HEAD}.{last_part(reference.route)}")
                        yield resolved.detection(context, file, untyped, impact)


def _is_lost_here(
    old: Distribution, new: Distribution, file: ScannedFile, reference: Reference, keyword: str
) -> bool:
    """A plain word counts only in a file that imports the package, and where no such method is left."""
    name = last_part(reference.route)
    is_lost = name in old.keywords[keyword] and name not in new.keywords.get(keyword, ())
    return is_lost and not file.imported.isdisjoint(old.outline.modules)


def _is_own(context: CheckContext, reference: Reference, keyword: str) -> bool:
    """Whether the project has a function of that name that takes the keyword."""
    definition = re.compile(rf"def {re.escape(last_part(reference.route))}\([^)]*(?:\b{keyword}\b|\*\*)")
    return any(definition.search(file.code) for file in context.own)


def _impact(
    apis: VersionPair, old: Distribution, new: Distribution, reference: Reference, keyword: str
) -> Impact | None:
    name = last_part(reference.route)
    is_forgotten = keyword not in new.keywords
    if reference.setting or not (is_forgotten or name in old.keywords[keyword]):
        return None
    method = _taker(apis, old, keyword, name) if _is_untyped(apis, reference) else None
    if method is None:
        return None
    spelled = apis.old.public_name(method)
    owner, _, member = spelled.rpartition(".")
    guessed = replace(reference, route=f"{owner}().{member}")
    symbol = apis.symbol(routes.steps(guessed.route), guessed)
    if symbol.call:
        return _refusal(apis, guessed, keyword, is_forgotten)
    if not is_forgotten:
        return None
    change = ParameterRemoved(symbol, method, (spelled, method.path), parameter=keyword)
    reason = f"`{keyword}` is passed, and no method takes it any more"
    return Impact(change, Match(reason, Doubt.PROBABLE_NAME))


def _is_untyped(apis: VersionPair, reference: Reference) -> bool:
    """Whether it is a method's call that the wheels cannot follow. A module's function is none."""
    if has_unknown_head(reference.route):
        return "." in reference.route
    route = routes.steps(reference.route)
    is_on_a_result = route[0] in apis.spans and routes.CALL in route
    return is_on_a_result and not apis.old.values(route[:-1])


def _taker(apis: VersionPair, old: Distribution, keyword: str, name: str) -> Declaration | None:
    """An old method that takes the keyword: of that name, or of an object that such an attribute holds."""
    files = old.keywords[keyword]
    for member in filter(files.__contains__, (name, "__call__")):
        module = modules.name_of(files[member])
        names = apis.old.namespace.modules[module].names if module in apis.old.namespace.modules else {}
        for owner, definition in names.items():
            method = definition.members.get(member) if isinstance(definition, Class) else None
            takes_it = isinstance(method, Function) and binding.takes_by_name(method.parameters, keyword)
            if takes_it and (member == name or old.mentions(name, rf"\.{{}} = {owner}\(")):
                return Declaration(module, f"{owner}.{member}", method)
    return None


def _refusal(apis: VersionPair, guessed: Reference, keyword: str, is_forgotten: bool) -> Impact | None:
    """A guess at the class is worth making for what is then certain, or for a keyword that no method has."""
    for change, match in apis.affecting(guessed):
        is_refused = change.effect == "error" and match.doubt is None
        if change.parameter == keyword and (
            is_refused or (is_forgotten and change.kind == "parameter-removed")
        ):
            return Impact(change, match.weakened_by(_CLASS_UNKNOWN))
    return None
