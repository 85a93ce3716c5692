"""A report as marks on the lines of a repository, for code scanning and for annotations."""

import posixpath
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tracker.check.formats import wording
from tracker.model.changes import Change
from tracker.model.report import AdvisoryStatus, Finding, Place, Report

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
        own = Place(path=blocker.path, line=blocker.line) if blocker.path else None
        title = "The target is malware" if blocker.kind == "malware" else "The upgrade cannot be installed"
        yield Mark(
            f"blocker-{blocker.kind}", title, "error", blocker.message, _place(report, blocker.package, own)
        )
    yield from (_finding(report, finding) for finding in report.findings)
    yield from (_advisory(report, one) for one in report.advisories if one.status == "open")


def _finding(report: Report, finding: Finding) -> Mark:
    change, own = finding.change, Place(path=finding.path, line=finding.line)
    place = _place(report, change.package, finding.pin or own)
    where = "" if place == _in_repository(report, own) else f", in {own}"
    text = (
        f"{change.package} {change.version}: {change.title} ({finding.reason}{where}). {finding.advice or ''}"
    )
    if report.compare and change.effect == "silent":
        text = f"{text.strip()} {wording.trying(report)}"
    return Mark(change.id, change.title, _level(finding), text.strip(), place, change)


def _level(finding: Finding) -> Level:
    if finding.confidence == "high" and finding.change.kind == "breaking":
        return "error"
    return "note" if finding.confidence == "low" else "warning"


def _advisory(report: Report, advisory: AdvisoryStatus) -> Mark:
    how = "comes with this upgrade of" if advisory.introduced else "stays open in"
    fixed = f"fixed in {advisory.fixed_in or 'no version yet'}"
    message = f"{advisory.id} ({advisory.severity}) {how} {advisory.package}; {fixed}"
    level: Level = "error" if advisory.severity == "critical" else "warning"
    return Mark(advisory.id, advisory.summary, level, message, _place(report, advisory.package, None))


def _place(report: Report, package: str, own: Place | None) -> Place | None:
    """Its own, if that is in the repository; else the package's pin, or any file of the project."""
    pins = [pin for upgrade in report.upgrades if upgrade.package == package for pin in upgrade.pins]
    anchor = Place(path=report.anchor) if report.anchor else None
    places = (_in_repository(report, place) for place in (own, *pins, anchor) if place)
    return next(filter(None, places), None)


def _in_repository(report: Report, place: Place) -> Place | None:
    path = posixpath.normpath(posixpath.join(report.folder, place.path))
    is_installed = "site-packages" in path.split("/")
    return None if is_installed or path.startswith(("../", "/")) else Place(path=path, line=place.line)
