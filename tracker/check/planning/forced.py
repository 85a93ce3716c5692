"""The packages that nothing pins, and that an upgrade drags along."""

from collections.abc import Iterator
from dataclasses import replace

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Step, candidates, requirements
from tracker.model import versions
from tracker.usage.project.project import Project


def steps(project: Project, lookups: Lookups, planned: list[Step]) -> Iterator[Step]:
    """For each that the code imports, and whose newest version so far the target no longer allows."""
    taken = {(step.package, step.directory) for step in planned}
    for step in (step for step in planned if step.old != step.new and not project.options.assume_oldest):
        was, now = (
            dict(requirements(lookups.fetch_requirements(step.package, v))) for v in (step.old, step.new)
        )
        for name in sorted(name for name in was if name in now and was[name] != now[name]):
            pins = project.pins.inherited(step.directory, name)
            if (
                (name, step.directory) in taken
                or any(p.version for p in pins)
                or not project.may_import(name)
            ):
                continue
            lookups.history.update({name: None})
            known = [
                v for v in candidates(lookups.fetch_releases(name)) if all(pin.admits(v) for pin in pins)
            ]
            old, new = (list(wanted[name].specifier.filter(known)) for wanted in (was, now))
            if old and new and old[-1] not in new and versions.within(new[-1], old[-1], None):
                taken.add((name, step.directory))
                assumed = f"{step.package} {step.new} moves {name} from {old[-1]} to {new[-1]}"
                yield replace(step, package=name, old=old[-1], new=new[-1], assumed=assumed)
