"""With no target given, the stack moves together, to the newest set of versions that installs."""

from dataclasses import replace

from tracker.check.installing.blockers import Fitting
from tracker.check.installing.setups import Setup, Setups
from tracker.check.installing.solver import Hold, Solver
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Step, candidates, malware, newest_first
from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.report import Blocker
from tracker.model.resolving import Conflict
from tracker.usage.project.project import Project


def applies(project: Project) -> bool:
    """A watch is told of the newest release, whether or not it can be had yet."""
    return not (project.given.new or project.before or project.options.assume_oldest)


def settle(project: Project, lookups: Lookups, plan: Plan) -> Plan:
    fitting = Fitting(project, lookups, Setups(project, lookups, plan.steps))
    steps, reasons = [], {}
    for step in plan.steps:
        steps.append(_built_for_it(fitting, step))
        if blocker := _obstacle(fitting, step):
            reasons[step.package] = blocker.message
    for setup in () if lookups.offline else Setups(project, lookups, steps).all():
        try:
            lower, reason = _resolved(lookups, setup)
        except SourceError:
            continue  # The same question is asked again, and then reported.
        steps = [lower.get(step, step) for step in steps]
        reasons |= {step.package: reason for step in lower if lower[step] != step}
    warnings = []
    for newest, step in zip(plan.steps, steps, strict=True):
        if newest.new != step.new:
            reason = reasons.get(step.package, "not for this project")
            hint = f"See `--to {step.package}=={newest.new}`."
            warnings.append(f"{step.package} {newest.new} is newer, but {reason}. {hint}")
    return replace(plan, steps=steps, warnings=plan.warnings + warnings)


def _obstacle(fitting: Fitting, step: Step) -> Blocker | None:
    notes = fitting.builds(step) if step.old != step.new else ()
    return next((note for note in notes if isinstance(note, Blocker)), None)


def _built_for_it(fitting: Fitting, step: Step) -> Step:
    """Where no newer version has a build for the project, the newest stays the target, and is blocked."""
    newer = (v for v in newest_first(fitting.lookups, step.package) if versions.within(v, step.old, step.new))
    tried = (replace(step, new=version) for version in newer)
    return next((one for one in tried if not _obstacle(fitting, one)), step)


def _resolved(lookups: Lookups, setup: Setup) -> tuple[dict[Step, Step], str]:
    """With why they are not the newest, which are tried first: a resolver would pass over a version for the
    mere lack of a package on the index.
    """
    solver = Solver(lookups, setup)
    answer = solver.solve({step.package: f"=={step.new}" for step in setup.steps})
    holders = [name for name, hold in solver.holds.items() if hold is Hold.NOTHING and solver.causes[name]]
    if not isinstance(answer, Conflict) and not holders:
        return {}, ""
    if isinstance(answer, Conflict):
        holders = [step.package for step in setup.steps if step.package in answer.packages]
    for name in solver.pins:
        solver.holds[name] = Hold.FLOOR if name in solver.causes else Hold.WHOLE
    answer = solver.solve({step.package: _range(lookups, step) for step in setup.steps})
    chosen = {} if isinstance(answer, Conflict) else answer
    found = ((step, versions.parse(chosen.get(step.package, ""))) for step in setup.steps)
    lower = {step: replace(step, new=versions.normalise(version)) for step, version in found if version}
    return lower, f"no set of versions resolves with it, because of {' and '.join(holders)}"


def _range(lookups: Lookups, step: Step) -> str:
    between = (
        v for v in candidates(lookups.fetch_releases(step.package)) if versions.within(v, step.old, step.new)
    )
    barred = [f"!={version}" for version in between if malware(lookups, step.package, version)]
    return ",".join([f">={step.old}", f"<={step.new}", *barred])
