"""Where a project stands with each of its packages: a row of `tracker projects`."""

from collections.abc import Iterator, Sequence

from tracker.apidiff.api.outline import Outline
from tracker.check import assess, security
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Step, admitted, available, required_pins
from tracker.evidence import vulnerabilities
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.projects import OpenAdvisory, PackageStatus, ProjectStatus
from tracker.model.report import Report, Unchecked, Verdict
from tracker.usage.pins.pin import NOT_PACKAGES
from tracker.usage.project import imports
from tracker.usage.project.project import Project
from tracker.util.grouping import group_by


def left_out(project: Project, lookups: Lookups, plan: Plan) -> Iterator[Unchecked]:
    """Yields a gap for each target that the project uses, at a version that it does not state."""
    yield from plan.unchecked
    known = plan.packages | {step.package for step in plan.ahead} | {gap.package for gap in plan.unchecked}
    for name, target in project.given.new.items():
        if name in known:
            continue
        if not project.imports.isdisjoint(_modules(lookups, name, target)):
            yield Unchecked(kind="pin", package=name, message=f"{name}, which is imported but not pinned")
        elif user := _needing(project, lookups, name):
            yield Unchecked(kind="pin", package=name, message=f"{name}, which {user} needs and nothing pins")


def _modules(lookups: Lookups, package: str, version: str | None) -> set[str]:
    found = {lookups.config.module(package), *imports.guesses(package)}
    wanted = [(package, each) for each in ([version] if version else available(lookups, package)[-1:])]
    for outline in lookups.index.outlines(wanted).values():
        if isinstance(outline, Outline):
            found.update(outline.modules)
    return found


def _needing(project: Project, lookups: Lookups, package: str) -> str | None:
    """Returns one of the project's own requirements that needs the package."""
    for pin in project.pins.effective_in(*project.scopes):
        if pin.name in NOT_PACKAGES:
            continue
        lookups.history.update({pin.name: None}, fetch=False)
        for version in [pin.version] if pin.version else admitted(lookups, pin)[-1:]:
            if package in required_pins(project, lookups, pin.name, version):
                return pin.name
    return None


def of(
    name: str, lookups: Lookups, plan: Plan, report: Report | None, gaps: Sequence[Unchecked]
) -> ProjectStatus:
    """`report` is None where no package has an upgrade to check. `gaps` are those beside the report's."""
    if report is None:
        report = Report(
            verdict="nothing-found", upgrades=(), findings=(), advisories=(), blockers=(), unchecked=()
        )
    report = report.model_copy(update={"unchecked": tuple(dict.fromkeys([*gaps, *report.unchecked]))})
    steps = group_by([*plan.steps, *plan.ahead], lambda step: step.package)
    advisories, _ = security.gather(lookups, steps)
    return ProjectStatus(
        name=name,
        verdict="incomplete" if report.verdict == "nothing-found" and report.incomplete else report.verdict,
        packages=tuple(
            _package(lookups, report, own, advisories.get(package)) for package, own in steps.items()
        ),
        upgrades=report.upgrades,
        findings=report.findings,
        blockers=report.blockers,
        unchecked=report.unchecked,
    )


def _package(
    lookups: Lookups, report: Report, steps: list[Step], advisories: list[Advisory] | None
) -> PackageStatus:
    oldest = min(steps, key=lambda step: versions.sort_key(step.old))
    package = oldest.package
    targets = [upgrade.to for upgrade in report.upgrades if upgrade.package == package]
    behind = None
    if available(lookups, package):
        behind = len(available(lookups, package, oldest.old))
    open_ = None
    if advisories is not None and _has_advisories(lookups, package):
        open_ = tuple(_affecting(advisories, [step.old for step in steps]))
    return PackageStatus(
        package=package,
        version=oldest.old,
        assumed=bool(oldest.assumed),
        target=max(targets, key=versions.sort_key, default=oldest.old),
        behind=behind,
        verdict=_verdict(report, package) if targets else "nothing-found",
        advisories=open_,
    )


def _has_advisories(lookups: Lookups, package: str) -> bool:
    if package not in lookups.config.packages:
        return True
    statuses = lookups.history.statuses(package)
    return any(status.source == "advisories" and status.last_success for status in statuses)


def _affecting(advisories: list[Advisory], in_use: list[str]) -> Iterator[OpenAdvisory]:
    for advisory in sorted(advisories, key=lambda each: vulnerabilities.SEVERITIES.index(each.severity)):
        if any(vulnerabilities.affects(advisory, version) is not False for version in in_use):
            yield OpenAdvisory(id=advisory.id, severity=advisory.severity, url=advisory.url)


def _verdict(report: Report, package: str) -> Verdict:
    """A gap that names no package, such as a file that does not parse, counts for all."""
    return assess.verdict(
        [blocker for blocker in report.blockers if blocker.package == package],
        [finding for finding in report.standing if finding.change.package == package],
        [gap for gap in report.unchecked if gap.package in (None, package)],
        any(upgrade.general for upgrade in report.upgrades if upgrade.package == package),
    )
