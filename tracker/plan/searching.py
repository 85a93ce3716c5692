"""Searches the wheels on the way for the last version without a check's breaking findings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from tracker.check import findings, pipeline
from tracker.check.detectors import DETECTORS, dependencies
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.planning.plan import Span, available, required_pins
from tracker.check.version_pair import VersionPair
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.report import Finding, Report
from tracker.usage.readers.base import ScannedFile
from tracker.util import progress
from tracker.util.grouping import group_by

# Reading the dependencies again for each version would cost more than all the rest.
_DETECTORS = [detector for detector in DETECTORS if detector is not dependencies.detect]

# A finding's path, line and parameter. Its change may be another one in each version.
Spot = tuple[str, int, str | None]


def is_obstacle(finding: Finding) -> bool:
    return finding.change.kind == "breaking" and finding.confidence != "low" and not finding.ignored_because


def limits(
    context: CheckContext, detections: Sequence[Detection], report: Report
) -> Iterator[tuple[Span, str]]:
    """Yields each upgrade that has breaking findings, with its newest version that has none."""
    for span in context.changes:
        blamed = [
            each for each in report.findings if is_obstacle(each) and each.change.package == span.package
        ]
        if not blamed or span.old == span.new or context.apis is None:
            continue
        spots = set(map(_spot, blamed))
        probe = _Probe(context, span, _suspects(context, detections, span))
        if not spots & probe.at(span, span.new):
            probe = _Probe(context, span, context.files)
        yield from list(probe.limits(spots)) or [(span, span.old)]


def newest_passing(candidates: Sequence[str], fails: Callable[[str], bool]) -> str | None:
    """Bisects, on the assumption that what fails goes on failing. Passes over what cannot be fetched."""
    left, newest = list(candidates), None
    while left:
        middle = len(left) // 2
        try:
            has_failed = fails(left[middle])
        except (SourceError, InputError):
            del left[middle]
            continue
        if has_failed:
            left = left[:middle]
        else:
            newest, left = left[middle], left[middle + 1 :]
    return newest


def _spot(finding: Finding) -> Spot:
    return finding.path, finding.line, finding.parameter


def _suspects(context: CheckContext, detections: Sequence[Detection], span: Span) -> list[ScannedFile]:
    """Returns the files with the upgrade's detections, cut down to the statements that have them."""
    blamed = [each for each in detections if each.change.package == span.package and each.confidence != "low"]
    files = {file.path: file for file in context.files}
    suspects = []
    for path, own in group_by(blamed, lambda detection: detection.path).items():
        statements = {detection.reference.span for detection in own}
        # The files of a dependency are not among the context's.
        file = files.get(path) or ScannedFile(path, [detection.reference for detection in own])
        suspects.append(
            replace(file, references=[each for each in file.references if each.span in statements])
        )
    return suspects


@dataclass
class _Probe:
    """The detectors, run again on a few files with one target lowered."""

    context: CheckContext
    # The upgrade that the findings are told under.
    blamed: Span
    files: Sequence[ScannedFile]

    def limits(self, spots: set[Spot]) -> Iterator[tuple[Span, str]]:
        """What stays with a package at its old version comes from one that it builds on."""
        context = self.context
        needed = required_pins(context.project, context.lookups, self.blamed.package, self.blamed.new)
        bases = [span for span in context.changes if span.package in needed and span.old != span.new]
        for span in (self.blamed, *bases):
            not_its_own = self.at(span, span.old)
            if spots - not_its_own:
                yield span, self._last_clean(span, not_its_own)
            if not (spots := spots & not_its_own):
                return

    def _last_clean(self, span: Span, not_its_own: set[Spot]) -> str:
        candidates = [each for each in available(self.context.lookups, *span) if each != span.new]
        return (
            newest_passing(candidates, lambda version: bool(self.at(span, version) - not_its_own)) or span.old
        )

    def at(self, span: Span, version: str) -> set[Spot]:
        context, apis = self.context, self.context.apis
        assert apis
        progress.report(f"Trying {span.package} {version}")
        shorter = span._replace(new=version)
        moving = {}
        for (old, new), other in apis.moving.items():
            if other == span:
                moving[old, context.lookups.index.distribution(new.outline.name, version)] = shorter
            else:
                moving[old, new] = other
        changes = {self.blamed: context.changes[self.blamed]} if span != self.blamed else {}
        changes[shorter] = [
            each for each in context.changes[span] if versions.within(each.version, None, version)
        ]
        pair = VersionPair(context.lookups, moving, apis.pins, apis.own)
        trial = replace(context, changes=changes, files=self.files, apis=pair)
        detections, _ = pipeline.detect(trial, _DETECTORS)
        return {
            _spot(each) for each in findings.collect(context.project, detections).found if is_obstacle(each)
        }
