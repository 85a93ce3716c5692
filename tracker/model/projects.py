"""The result of `tracker projects`. Its JSON form is public; docs/reference/plan.md describes it."""

from datetime import date
from typing import NamedTuple

from tracker.model.advisories import Severity
from tracker.model.record import Record, Shown
from tracker.model.report import Blocker, Finding, Report, Unchecked, Upgrade, Verdict
from tracker.util.grouping import group_by


class OpenAdvisory(Record):
    id: str
    severity: Severity
    url: str


class PackageStatus(Record):
    """One package in one project."""

    package: str
    # The version in use. Where parts of the project differ, it is the oldest.
    version: str
    # Whether no exact pin gives that version.
    assumed: bool = False
    target: str
    # The number of releases since the version in use. None where the releases are not known.
    behind: int | None
    # That of the upgrade to `target`.
    verdict: Verdict
    # Those that affect the version in use, or that name no versions. None where they are not known.
    advisories: tuple[OpenAdvisory, ...] | None


class ProjectStatus(Record):
    name: str
    verdict: Verdict
    packages: tuple[PackageStatus, ...] = ()
    upgrades: tuple[Upgrade, ...] = ()
    findings: tuple[Finding, ...] = ()
    blockers: tuple[Blocker, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    # Why it could not be checked at all.
    error: Shown | None = None

    def by_change(self) -> list[list[Finding]]:
        return list(group_by(self.findings, lambda finding: finding.change.id).values())

    def package(self, name: str) -> PackageStatus | None:
        return next((status for status in self.packages if status.package == name), None)


class KeptReport(NamedTuple):
    """A report in the cache, with the digests of what it was made from."""

    report: Report
    of_project: str
    of_upgrades: str
    # The day on which it holds, if it depends on more than those.
    only_on: date | None
