"""A report as marks on the lines of a repository, for code scanning and for annotations."""

import posixpath
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tracker.check.formats import wording
from tracker.model.changes import Change
from tracker.model.places import Place
from tracker.model.report import AdvisoryStatus, Finding, Report

Level = Literal["error", "warning", "note"]


class Mark(NamedTuple):
    rule: str
    title: str
    level: Level
    message: str
    # From the top of the repository. None where there is no file to put it on.
    place: Place | None
    change: Change | None = None


def of(report: Report) -> Iterator[Mark]:
    for blocker in report.blockers:
        title = "The target is malware" if blocker.kind == "malware" else "The upgrade cannot be installed"
        place = _place(report, blocker.package, blocker.place)
        yield Mark(f"blocker-{blocker.kind}", title, "error", blocker.message, place)
    for finding in report.standing:
        yield _finding(report, finding)
    for change in wording.general(report):
        text = f"{change.package} {change.version}: {change.title}."
        text += f" It may affect any code: run `{report.settle}`."
        yield Mark(change.id, change.title, "warning", text, _place(report, change.package, None), change)
    for advisory in report.advisories:
        if advisory.status == "open":
            yield _advisory(report, advisory)


def _finding(report: Report, finding: Finding) -> Mark:
    change, reason = finding.change, wording.reason(finding)
    own = Place(path=finding.path, line=finding.line)
    place = _place(report, change.package, finding.pin or own)
    if place != in_repository(report, own):
        reason += f", in {own}"
    text = f"{change.package} {change.version}: {change.title} ({reason}). {finding.advice or ''}".strip()
    if report.compare and change.effect == "silent":
        text += f" {wording.compare_hint(report)}"
    return Mark(change.id, change.title, _level(finding), text, place, change)


def _level(finding: Finding) -> Level:
    if finding.confidence == "high" and finding.change.kind == "breaking":
        return "error"
    if finding.confidence == "low":
        return "note"
    return "warning"


def _advisory(report: Report, advisory: AdvisoryStatus) -> Mark:
    how = "comes with this upgrade of" if advisory.introduced else "stays open in"
    fixed = f"fixed in {advisory.fixed_in or 'no version yet'}"
    message = f"{advisory.id} ({advisory.severity}) {how} {advisory.package}; {fixed}"
    level: Level = "error" if advisory.severity == "critical" else "warning"
    return Mark(advisory.id, advisory.summary, level, message, _place(report, advisory.package, None))


def _place(report: Report, package: str, own: Place | None) -> Place | None:
    """Returns `own`, if that is in the repository; else the package's pin, or any file of the project."""
    places = [own]
    for upgrade in report.upgrades:
        if upgrade.package == package:
            places += upgrade.pins
    if report.anchor:
        places.append(Place(path=report.anchor))
    for place in places:
        if place and (found := in_repository(report, place)):
            return found
    return None


def in_repository(report: Report, place: Place) -> Place | None:
    path = posixpath.normpath(posixpath.join(report.folder, place.path))
    if {"site-packages", "dist-packages"} & set(path.split("/")) or path.startswith(("../", "/")):
        return None
    return Place(path=path, line=place.line)
