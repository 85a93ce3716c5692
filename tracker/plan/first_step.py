"""The furthest set of versions that installs, and for which a check has no breaking finding."""

from collections.abc import Iterator

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Span, available, is_newer, required_pins
from tracker.plan import searching
from tracker.plan.stack import Stack, VersionSet, lowest


def find(stack: Stack, goal: VersionSet) -> VersionSet:
    """Each round lowers what has a finding. Only a whole check ends the search, since packages interact."""
    ceilings, current = goal.targets, goal
    while current.moving and (limits := list(_limits(stack.lookups, current))):
        lowered: dict[str, str] = {}
        for span, version in limits:
            lowered |= _in_own_packages(stack, current, span, version)
        if not lowered:
            lowered = {step.package: step.old for step in current.steps}
        for package, version in lowered.items():
            ceilings[package] = lowest(version, ceilings.get(package, version))
        current = stack.settle(ceilings)
    return current


def _limits(lookups: Lookups, current: VersionSet) -> Iterator[tuple[Span, str]]:
    """Yields upgrades that cannot be made blindly, each with the newest version that can. The lowest last."""
    examination = current.examination
    compared: set[Span] = set()
    limits: list[tuple[Span, str]] = []
    for context, detections in examination.editable:
        if context.apis:
            compared.update(context.apis.moving.values())
        limits += searching.limits(context, detections, examination.report)
    for upgrade in examination.report.upgrades:
        span = Span(upgrade.package, upgrade.from_, upgrade.to)
        if span not in compared and span.old != span.new:
            limits.append((span, span.old))
        for change in upgrade.general:
            before = [each for each in available(lookups, *span) if is_newer(change.version, each)]
            limits.append((span, [span.old, *before][-1]))
    for span in dict.fromkeys(span for span, _ in limits):
        yield span, lowest(*(version for other, version in limits if other == span))


def _in_own_packages(stack: Stack, current: VersionSet, span: Span, version: str) -> dict[str, str]:
    """A package that nothing pins is held back through those that drag it along."""
    if span.package in current.moving:
        return {span.package: version}
    too_new = available(stack.lookups, span.package, version)
    lowered = {}
    for step in current.steps:

        def drags(candidate: str, holder: str = step.package) -> bool:
            needed = required_pins(stack.project, stack.lookups, holder, candidate).get(span.package)
            return needed is not None and any(map(needed.admits, too_new))

        if step.moves and drags(step.new) and not drags(step.old):
            candidates = available(stack.lookups, *step.span)[:-1]
            lowered[step.package] = searching.newest_passing(candidates, drags) or step.old
    return lowered
