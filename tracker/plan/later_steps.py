"""What is left after the first step, as the smallest groups of packages that must move together."""

from collections.abc import Collection, Mapping
from functools import partial

from tracker.check.planning.plan import is_newer
from tracker.model.plans import Held
from tracker.model.report import Report
from tracker.plan.searching import is_obstacle
from tracker.plan.stack import Stack, VersionSet
from tracker.util import progress

# What mending an advisory is worth, by its severity. Being up to date is worth 1.
_WORTH = {"critical": 40, "high": 20}
_OTHER_ADVISORY = 2
# The work of verifying a silent change. An edit is 1.
_VERIFYING = 3


def find(stack: Stack, first: VersionSet, goal: VersionSet) -> tuple[list[VersionSet], list[Held]]:
    """Returns the steps in order, and the packages that none of them can take to the goal."""
    left = {}
    for package, version in goal.moving.items():
        if package not in first.moving or is_newer(version, first.moving[package]):
            left[package] = version
    stack = stack.after(first)
    groups = [{package, *_group(stack, [package], left).moving} for package in left]
    mended = {advisory.id for advisory in first.planned.advisories}
    steps, stuck = [], []
    while groups := [group & left.keys() for group in groups if group & left.keys()]:
        smallest = [group for group in groups if not any(other < group for other in groups)]
        chosen = max(smallest, key=partial(_worth, goal.report, mended))
        with progress.stage(", ".join(sorted(chosen))):
            step = _with_what_it_breaks(stack, _group(stack, chosen, left), left)
        if step.moving:
            steps.append(step)
            stack = stack.after(step)
        stuck += step.held
        for package in (*chosen, *step.targets):
            left.pop(package, None)
    return steps, stuck


def _group(stack: Stack, packages: Collection[str], left: Mapping[str, str]) -> VersionSet:
    """Returns the packages at their goals, with all that cannot stay. At worst, that is all that is left."""
    found = stack.settle({package: left[package] for package in left if package in packages}, left)
    if found.held:
        return stack.settle(left, left)
    return found


def _with_what_it_breaks(stack: Stack, step: VersionSet, left: Mapping[str, str]) -> VersionSet:
    """A dependency that installs beside the step, and then fails, has to move too."""
    while step.moving:
        broken = {}
        for finding in filter(is_obstacle, step.report.findings):
            package, _, version = (finding.mended_by or "").partition("==")
            if package and package not in step.targets:
                broken[package] = left.get(package, version)
        if not broken:
            break
        wider = stack.settle(step.targets | broken, left)
        if wider.held or not broken.keys() <= wider.targets.keys():
            break
        step = wider
    return step


def _worth(report: Report, mended: Collection[str], group: Collection[str]) -> float:
    """Returns what moving a group mends for its work, as the check of the whole upgrade tells."""
    worth = work = 1
    for advisory in report.advisories:
        if advisory.package in group and advisory.status == "fixed" and advisory.id not in mended:
            worth += _WORTH.get(advisory.severity, _OTHER_ADVISORY)
    silent = {
        change.id for upgrade in report.upgrades if upgrade.package in group for change in upgrade.general
    }
    for finding in filter(is_obstacle, report.findings):
        if finding.change.package in group and finding.change.effect == "silent":
            silent.add(finding.change.id)
        elif finding.change.package in group:
            work += 1
    return worth / (work + _VERIFYING * len(silent))
