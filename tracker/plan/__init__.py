"""`tracker plan`: the way to the newest versions, in steps. Each step is one check of the project.

`stack` finds versions that install together, `first_step` lowers them until no edit is needed, `later_steps`
groups and orders the rest, and `pins` and `locks` write the first step down.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tracker.check.fixing.writing import Files
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import unlisted_version
from tracker.errors import InputError
from tracker.model.plans import UpgradePlan
from tracker.model.report import Unchecked
from tracker.plan import first_step, later_steps, pins
from tracker.plan.stack import Stack
from tracker.usage.pins import accepts
from tracker.usage.pins.pin import Pin
from tracker.usage.project.project import Project
from tracker.util import progress
from tracker.util.text import first_few, unique


def make(project: Project, lookups: Lookups) -> tuple[UpgradePlan, Files]:
    """Returns the plan, and the files of pins as its first step would leave them. Writes nothing."""
    if lookups.offline:
        raise InputError("TRACKER_OFFLINE is set, and a plan has to search the wheels on the package index.")
    if not project.tree.code and all(map(accepts, project.tree.configs)):
        raise InputError(
            f"{project.tree.root}: no code was found, so nothing shows what needs no edit. Name its folder."
        )
    _require_targets(project, lookups)
    stack, elsewhere = Stack(project, lookups).for_its_machine()
    with progress.stage("Checking the whole upgrade"):
        goal = stack.settle(project.given.new)
    stack.project.given = replace(project.given, goals=goal.moving)
    with progress.stage("Finding the first step"):
        first = first_step.find(stack, goal)
    with progress.stage("Finding the later steps"):
        later, stuck = later_steps.find(stack, first, goal)
    changes, files = pins.changes(stack.project, first)
    told = tuple(f"{held.package} " for held in goal.held)
    # `held` already says that these have newer versions.
    warnings = [note for note in goal.report.warnings if not (note.startswith(told) and " is newer" in note)]
    plan = UpgradePlan(
        steps=tuple(step.planned for step in (first, *later)),
        held=tuple({held.package: held for held in (*goal.held, *stuck)}.values()),
        pins=changes,
        unchecked=_gaps(goal.report.unchecked, [gap for step in (first, *later) for gap in step.gaps]),
        warnings=(*warnings, *_cautions(project, elsewhere, files)),
    )
    return plan, files


def _require_targets(project: Project, lookups: Lookups) -> None:
    for name, version in project.given.new.items():
        if version and (problem := unlisted_version(lookups, name, version)):
            raise InputError(f"--to: the {problem}")


def _cautions(project: Project, elsewhere: list[Pin], files: Files) -> Iterator[str]:
    if named := unique(f"{pin.name} in {project.place(pin)}" for pin in elsewhere if pin.specifier):
        yield f"Pins for another platform or Python stay as they are: {first_few(named, 4)}."
    for path in files:
        if not path.is_relative_to(project.tree.root):
            yield f"{project.tree.relative(path)} may also cover unchecked code outside this folder."


def _gaps(of_the_goal: Iterable[Unchecked], of_the_steps: Iterable[Unchecked]) -> tuple[Unchecked, ...]:
    """The goal's check covers every release on the way, so what it says of notes and sources is all."""
    more = [gap for gap in of_the_steps if gap.kind not in ("notes", "source")]
    return tuple(dict.fromkeys([*of_the_goal, *more]))
