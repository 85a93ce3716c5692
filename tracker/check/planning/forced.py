"""The packages that nothing pins, and that an upgrade drags along."""

from dataclasses import replace

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Step, available, is_newer, required_pins
from tracker.usage.pins.pin import Pin, exact
from tracker.usage.project.project import Project


def add_steps(project: Project, lookups: Lookups, plan: Plan) -> None:
    planned = {(step.package, step.directory) for step in plan.steps}
    added = set()
    ends = [(step.package, version) for step in plan.steps if step.moves for version in (step.old, step.new)]
    # Those that `required_pins` will ask for come sooner together.
    lookups.index.outlines(
        end
        for end in ends
        if end not in project.requires and lookups.history.stored_requirements(*end) is None
    )
    # The loop also reaches the steps that it adds, since those may drag others along.
    for step in plan.steps:
        if not step.moves:
            continue
        before = required_pins(project, lookups, step.package, step.old)
        after = required_pins(project, lookups, step.package, step.new)
        for name in sorted(before.keys() & after.keys()):
            # Two files in a folder may be for two machines, so each has its own dependencies.
            key = (name, step.directory, step.file)
            if before[name] == after[name] or (name, step.directory) in planned or key in added:
                continue
            if dragged := _dragged(project, lookups, step, before[name], after[name]):
                added.add(key)
                plan.steps.append(dragged)


def _dragged(project: Project, lookups: Lookups, step: Step, before: Pin, after: Pin) -> Step | None:
    """Returns a dependency's upgrade, where the target no longer allows its newest version so far."""
    name = after.name
    pins = project.pins.inherited(step.directory, name)
    if exact(pins):
        return None
    are_tracked = {step.package, name} <= lookups.config.packages.keys()
    if project.base and are_tracked and before.version and after.version:
        old, new = before.version, after.version
        assumed = f"{step.package} {step.new} pins {name} {new}"
    elif project.may_import(name):
        lookups.history.update({name: None})
        known = available(lookups, name)
        for pin in pins:
            known = list(filter(pin.admits, known))
        allowed_before, allowed_after = list(filter(before.admits, known)), list(filter(after.admits, known))
        if not allowed_before or not allowed_after or allowed_before[-1] in allowed_after:
            return None
        old, new = allowed_before[-1], allowed_after[-1]
        assumed = f"{step.package} {step.new} moves {name} from {old} to {new}"
    else:
        return None
    if not is_newer(new, old):
        return None
    lookups.history.update({name: new})
    return replace(step, package=name, old=old, new=new, assumed=assumed)
