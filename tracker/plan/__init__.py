"""`tracker plan`: the way to the newest versions, in steps. Each step is one check of the project.

`stack` finds versions that install together, `first_step` lowers them until no edit is needed, `later_steps`
groups and orders the rest, and `pins` and `locks` write the first step down.
"""

from collections.abc import Iterable
from dataclasses import replace

from tracker.check.fixing.writing import Files
from tracker.check.lookups import Lookups
from tracker.errors import InputError
from tracker.model.plans import UpgradePlan
from tracker.model.report import Unchecked
from tracker.plan import first_step, later_steps, pins
from tracker.plan.stack import Stack
from tracker.usage.project.project import Project


def make(project: Project, lookups: Lookups) -> tuple[UpgradePlan, Files]:
    """Returns the plan, and the files of pins as its first step would leave them. Writes nothing."""
    if lookups.offline:
        raise InputError("TRACKER_OFFLINE is set, and a plan has to search the wheels on the package index.")
    stack = Stack(project, lookups)
    lookups.progress("Checking the whole upgrade")
    goal = stack.settle(project.given.new)
    project.given = replace(project.given, goals=goal.moving)
    first = first_step.find(stack, goal)
    later, stuck = later_steps.find(stack, first, goal)
    changes, files = pins.changes(project, first)
    told = tuple(f"{held.package} " for held in goal.held)
    plan = UpgradePlan(
        steps=tuple(step.planned for step in (first, *later)),
        held=tuple({held.package: held for held in (*goal.held, *stuck)}.values()),
        pins=changes,
        unchecked=_gaps(goal.report.unchecked, [gap for step in (first, *later) for gap in step.gaps]),
        warnings=tuple(note for note in goal.report.warnings if not note.startswith(told)),
    )
    return plan, files


def _gaps(of_the_goal: Iterable[Unchecked], of_the_steps: Iterable[Unchecked]) -> tuple[Unchecked, ...]:
    """The goal's check covers every release on the way, so what it says of notes and sources is all."""
    more = [gap for gap in of_the_steps if gap.kind not in ("notes", "source")]
    return tuple(dict.fromkeys([*of_the_goal, *more]))
