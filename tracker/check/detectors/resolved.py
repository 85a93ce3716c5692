"""Follows each reference through the sources of both versions."""

from collections.abc import Iterator

from tracker.apidiff.api import routes
from tracker.check import guards
from tracker.check.detectors.advice import advice
from tracker.check.detectors.base import CheckContext, Hit
from tracker.check.resolving import calls, heirs, names
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.version_pair import VersionPair
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.usage.readers.base import ScannedFile


def detect(context: CheckContext) -> Iterator[Hit]:
    if context.apis is None:
        return
    judged: dict[object, list[Break]] = {}
    for file in context.files:
        roots = {routes.steps(reference.name)[0] for reference in file.references}
        roots = {
            root
            for root in roots
            if context.apis.concerns(root) and not is_shadowed(context.apis, file, root)
        }
        for reference in (
            reference for reference in file.references if routes.steps(reference.name)[0] in roots
        ):
            key = (
                reference.name,
                reference.role,
                reference.modules,
                reference.called,
                reference.arguments,
                *reference.keywords.items(),
            )
            key += (
                reference.objects,
                reference.taken_apart,
                reference.more_keywords,
                reference.more_positional,
            )
            if key not in judged:
                judged[key] = breaks(context.apis, reference)
            yield from (hit(context, file, reference, broken) for broken in judged[key])


def is_shadowed(apis: VersionPair, file: ScannedFile, root: str) -> bool:
    return root not in apis.local and apis.own.shadows(file.path, root)


def breaks(apis: VersionPair, reference: Reference, confirmed: str | None = None) -> list[Break]:
    if reference.role == "catch":
        return []
    if reference.role in ("class", "method", "field"):
        return list(heirs.breaks(apis, reference))
    found = list(names.breaks(apis, reference, confirmed))
    if reference.called and all(broken.fact.what == "deprecated" for broken in found):
        found += calls.breaks(apis, reference)
    return found


def hit(context: CheckContext, file: ScannedFile, reference: Reference, broken: Break) -> Hit:
    change, trigger = context.explainer.explain(broken)
    doubts = (
        guards.code_guard(change, trigger, reference),
        _provided_for(context, file, reference, broken),
        guards.weak_evidence(change),
        guards.open_condition(change, trigger),
    )
    doubt = {"medium": Doubt.PARTIAL_SOURCES, "low": Doubt.SUSPECTED}.get(broken.confidence)
    match = Match(broken.reason, doubt).weakened_by(*doubts)
    judged = (match.confidence, match.reason)
    others = [other for some in context.changes.values() for other in some] if change.replacements else []
    spot = context.explainer.spot(broken).id
    told = advice(change, others)
    return Hit(file.path, reference, change, trigger, *judged, told, direct=True, spot=spot, broken=broken)


def _provided_for(
    context: CheckContext, file: ScannedFile, reference: Reference, broken: Break
) -> Match | None:
    fact = broken.fact
    if fact.what == "only-raises":
        return None
    name = fact.parameter or fact.names[0].rpartition(".")[2]
    if (
        reference.tried
        and fact.what in ("name-removed", "module-removed")
        and name in reference.tried.split(".")
    ):
        return Match("the code has a fallback for when it is missing", Doubt.HANDLED)
    if name in file.attributes.probed and reference.role != "import":
        return Match("the code asks whether it is there", Doubt.HANDLED)
    if (
        fact.what == "name-removed"
        and reference.role == "read"
        and context.apis
        and name in context.apis.own.written
    ):
        return Match("the project also sets an attribute of that name", Doubt.MAY_BE_HANDLED)
    if context.apis and reference.deferred in context.apis.own.guarded:
        return Match("its callers check a version first", Doubt.MAY_BE_HANDLED)
    return None
