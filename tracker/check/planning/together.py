"""With no target given, the stack moves together, to the newest set of versions that installs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from packaging.specifiers import SpecifierSet

from tracker.check.installing.blockers import TargetChecks
from tracker.check.installing.setups import Setup, Setups
from tracker.check.installing.solver import Hold, Solver
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Step, available, malware, without_malware
from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.resolving import Conflict
from tracker.usage.project.project import Project
from tracker.util.text import unique


def settle(project: Project, lookups: Lookups, plan: Plan) -> None:
    """Lowers each of the plan's targets as far as it has to, with a warning that says why."""
    checks = TargetChecks(Setups(project, lookups, plan.steps))
    steps, reasons = [], {}
    for step in plan.steps:
        if step.moves and (reason := checks.missing_build(step)):
            reasons[step.package] = reason
            step = _newest_with_a_build(checks, step)
        steps.append(step)
    if not lookups.offline:
        for setup in Setups(project, lookups, steps).narrowed(None).all():
            with suppress(SourceError):  # The same question is asked again, and then reported.
                lowered = _resolve(lookups, setup, reasons)
                steps = [lowered.get(step, step) for step in steps]
    for newest, step in zip(plan.steps, steps, strict=True):
        if newest != step:
            plan.held[step.package] = reasons[step.package]
            hint = f"See `--to {step.package}=={newest.new}`."
            plan.warnings.append(f"{step.package} {newest.new} is newer, but {reasons[step.package]}. {hint}")
    plan.steps = steps
    plan.together = True


def _newest_with_a_build(checks: TargetChecks, step: Step) -> Step:
    """Where no newer version has a build for the project, the newest stays the target, and is blocked."""
    newer = available(checks.lookups, step.package, step.old, step.new)
    for version in reversed(without_malware(checks.lookups, step.package, newer)):
        lower = replace(step, new=version)
        if not checks.missing_build(lower):
            return lower
    return step


def _resolve(lookups: Lookups, setup: Setup, reasons: dict[str, str]) -> dict[Step, Step]:
    """Returns a lower step for each that does not resolve, and adds why to `reasons`.

    The newest are tried first: a resolver would pass over a version for the mere lack of a package.
    """
    solver = Solver(lookups, setup)
    answer = solver.solve(setup.targets)
    conflicting: Sequence[str] = ()
    if isinstance(answer, Conflict):
        holders, conflicting = [step.package for step in setup.involved_in(answer)], answer.packages
    elif not (holders := list(filter(solver.causes.get, solver.given_up))):
        return {}
    solver.holds.update(dict.fromkeys(solver.causes, Hold.FLOOR))
    answer = solver.solve({step.package: _range(lookups, step) for step in setup.steps})
    if isinstance(answer, Conflict):
        return {}
    lowered = {}
    for step in setup.steps:
        version = versions.parse(answer.get(step.package, ""))
        if version and versions.normalise(version) != step.new:
            lowered[step] = replace(step, new=versions.normalise(version))
            reasons[step.package] = _why_lowered(solver, step, answer, holders, conflicting)
    return lowered


def _why_lowered(
    solver: Solver, step: Step, solution: dict[str, str], holders: list[str], conflicting: Sequence[str]
) -> str:
    for holder in holders:
        solved = versions.parse(solution.get(holder, ""))
        if holder == step.package or not solved:
            continue
        wanted = solver.needs(holder, versions.normalise(solved)).get(step.package, "")
        if not SpecifierSet(wanted).contains(step.new, prereleases=True):
            return f"{holder} {solution[holder]} needs {step.package}{wanted}"
    if holders == [step.package] and step.package in solver.lacking:
        return f"{step.package} {step.new} does not install from the index"
    others = [name for name in (*holders, *conflicting) if name != step.package]
    return f"no set of versions resolves with it, because of {' and '.join(unique(others) or holders)}"


def _range(lookups: Lookups, step: Step) -> str:
    specifier = f">={step.old},<={step.new}"
    for version in available(lookups, step.package, step.old, step.new):
        if malware(lookups, step.package, version):
            specifier += f",!={version}"
    return specifier
