"""Follows each reference through the sources of both versions."""

from collections.abc import Iterator
from itertools import chain

from tracker.apidiff.api import routes
from tracker.apidiff.diff import Impact
from tracker.apidiff.kinds import ApiChange
from tracker.check import guards
from tracker.check.detectors.advice import advice
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.unaffected import Comparer
from tracker.check.version_pair import VersionPair
from tracker.model.changes import Change
from tracker.model.references import Reference
from tracker.usage.readers.base import ScannedFile


def detect(context: CheckContext) -> Iterator[Detection]:
    apis = context.apis
    if apis is None:
        return

    def is_relevant(file: ScannedFile, reference: Reference) -> bool:
        if reference.role == "shell" or reference.setting:
            return True
        root = routes.steps(reference.route)[0]
        return apis.concerns(root) and not is_shadowed(apis, file, root)

    comparer = Comparer(apis, apis.own, is_relevant, context.lookups.cache)
    for file, reference, impact in comparer.impacts(context.files):
        yield detection(context, file, reference, impact)


def is_shadowed(apis: VersionPair, file: ScannedFile, root: str) -> bool:
    """Whether the file gets a module of the project where it imports a package's name."""
    return root not in apis.local and apis.own.shadows(file.path, root)


def detection(context: CheckContext, file: ScannedFile, reference: Reference, impact: Impact) -> Detection:
    """Returns an impact with the change that tells of it, and with the guards weighed in."""
    assert context.apis
    change, trigger = context.explainer.explain(impact.change)
    spot = context.explainer.spot(impact.change)
    provision = guards.project_guard(context.apis, file, reference, impact.change)
    match = impact.match.weakened_by(
        reference.caveat,
        guards.code_guard(change, trigger, reference),
        provision,
        guards.disproved(context.apis, impact.change),
        guards.weak_evidence(_surer(change, spot)),
        guards.open_condition(change, trigger),
    )
    others = list(chain(*context.changes.values())) if change.replacements else []
    return Detection(
        file.path,
        reference,
        change,
        trigger,
        match,
        advice(change, others) or _own_advice(change, impact.change),
        spot=spot.id,
        api_change=impact.change,
        is_weakened=provision is not None or match != impact.match,
    )


def _surer(stored: Change, spot: Change) -> Change:
    """A stored comparison read one package alone, while a check also reads those that it builds on."""
    is_in_doubt = stored.evidence == ("wheel",) and stored.confidence == "medium"
    return spot if is_in_doubt and spot.confidence == "high" else stored


def _own_advice(change: Change, found: ApiChange) -> str | None:
    is_in_the_title = found.quote and found.quote.rstrip(".") in change.title
    return None if is_in_the_title else found.advice()
