"""Warnings that only a release between the two versions gave, and that the target no longer has."""

from collections.abc import Iterator

from tracker.apidiff.api import routes
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.tracking import InputLog
from tracker.apidiff.api.version import Api
from tracker.apidiff.diff import ApiDiff
from tracker.check.detectors import resolved
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.planning.plan import Span, available
from tracker.check.unaffected import Comparer
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.references import Reference
from tracker.model.report import Unchecked
from tracker.usage.readers.base import ScannedFile


def detect(context: CheckContext) -> Iterator[Detection | Unchecked]:
    if context.apis is None:
        return
    for (old, new), span in context.apis.moving.items():
        if context.project.imports.isdisjoint(old.outline.modules):
            continue
        for version in _waypoints(context, span):
            try:
                between = context.lookups.index.distribution(old.outline.name, version)
            except (SourceError, InputError) as error:
                message = f"what {span.package} {version} warned of in the versions in between ({error})"
                yield Unchecked(
                    kind="wheels", package=span.package, message=message, incomplete=False, uncompared=False
                )
            else:
                yield from _expired_since(context, between, new)


def _waypoints(context: CheckContext, span: Span) -> list[str]:
    """The last release of each major version, and of the line before the target's.

    A package keeps a warning until one of these. Stored comparisons, where there are any, tell of the latter.
    """
    ends = versions.line(span.old), versions.line(span.new)
    between = [v for v in available(context.lookups, *span) if versions.line(v) not in ends]
    last_of_major = {_major(version): version for version in between}
    if context.lookups.history.covers(*span):
        last_of_major.pop(_major(span.new), None)
    return list(last_of_major.values())[-2:]


def _major(version: str) -> str:
    return version.partition(".")[0]


def _expired_since(context: CheckContext, between: Distribution, new: Distribution) -> Iterator[Detection]:
    apis, log = context.apis, InputLog()
    assert apis
    diff = ApiDiff(Api.of(between, log), Api.of(new, log), kinds=["warning-expired"])

    def is_relevant(file: ScannedFile, reference: Reference) -> bool:
        root = routes.steps(reference.route)[0]
        return reference.called and diff.concerns(root) and not resolved.is_shadowed(apis, file, root)

    comparer = Comparer(diff, apis.own, is_relevant, context.lookups.cache)
    for file, reference, impact in comparer.impacts(context.files):
        yield resolved.detection(context, file, reference, impact)
