"""Puts together what stands in the way of installing a plan, and the other pins that have to move."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from tracker.check.installing import together
from tracker.check.installing.blockers import Fitting, Note
from tracker.check.installing.conflicts import Clash, Conflicts, contradictions
from tracker.check.installing.setups import Setup, Setups
from tracker.check.installing.solver import Hold, Solver
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Step, candidates
from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.report import Blocker, Move, Unchecked
from tracker.model.resolving import Conflict
from tracker.usage.pins.pin import Pin
from tracker.usage.project.project import Project
from tracker.util.text import shorten

_NAMED = 6


@dataclass
class Installer:
    project: Project
    lookups: Lookups
    plan: Plan
    notes: list[Note] = field(default_factory=list)
    moves: dict[Pin, Move] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._fitting = Fitting(
            self.project, self.lookups, Setups(self.project, self.lookups, self.plan.steps)
        )
        self._conflicts = Conflicts(self.project, self.lookups)

    @cached_property
    def _setups(self) -> list[Setup]:
        return self._fitting.setups.all()

    def examine(self) -> None:
        self.notes += contradictions(self.project)
        for step in self.plan.steps:
            self.notes += self._fitting.examine(step)
        for pin in self.plan.others:
            self.notes += self._fitting.malware(pin.name, pin.version or "", pin)
        for setup in self._setups:
            if any(step.old != step.new for step in setup.steps):
                self._examine(setup)

    def fits(self, step: Step, version: str) -> bool:
        """Whether another target would do, as far as that shows with nothing fetched about it."""
        other = replace(step, new=version)
        if any(isinstance(note, Blocker) for note in self._fitting.examine(other)):
            return False
        found = (
            one
            for setup in self._setups
            if step in setup.steps
            for one in self._conflicts.holding(setup, other)
        )
        return not any(isinstance(one, Clash) and not one.earlier for one in found)

    def _examine(self, setup: Setup) -> None:
        found = list(self._conflicts.of(setup))
        self.notes += (one for one in found if isinstance(one, Unchecked))
        clashes = [one for one in found if isinstance(one, Clash)]
        solver = Solver(self.lookups, setup)
        for clash in clashes:
            solver.holds[clash.package] = Hold.NOTHING if clash.earlier else Hold.FLOOR
            solver.causes[clash.package] = None if clash.earlier else clash.step.package
        solution = self._solve(solver, has_clash=bool(clashes))
        for clash in clashes:
            self._tell(setup, clash, solution)
        told = {clash.package for clash in clashes}
        self._tell_the_rest(solver, solution, told)
        for pin in (pin for pin in setup.pins if pin.name in setup.following and pin.name not in told):
            if solution.get(pin.name, pin.version) != pin.version and pin.name not in solver.causes:
                self._move(pin, solution[pin.name], blocks=False)

    def _solve(self, solver: Solver, has_clash: bool) -> dict[str, str]:
        setup = solver.setup
        if self.project.options.assume_oldest:
            return {}
        if self.lookups.offline:
            self._gap("whether it all resolves: offline, only the stored requirements were compared", False)
            return {}
        targets = {step.package: f"=={step.new}" for step in setup.steps}
        try:
            answer = solver.solve(targets)
        except SourceError as error:
            self._gap(f"whether it all resolves ({shorten(str(error), 300)})", True)
            return {}
        if solver.lacking:
            named = sorted(name + wanted for name, wanted in solver.lacking.items())
            more = f" and {len(named) - _NAMED:,} more" if named[_NAMED:] else ""
            lacks = f"the package index has no wheel for {setup.machine}"
            self._gap(f"whether it resolves with {', '.join(named[:_NAMED])}{more}, of which {lacks}", False)
        if not isinstance(answer, Conflict):
            return solver.nearest(targets, answer)
        steps = [step for step in setup.steps if step.package in answer.packages]
        if len(steps) < 2:
            self._gap(f"whether it all resolves ({shorten(answer.explanation, 300)})", True)
        elif not has_clash and (moving := next((step for step in steps if step.old != step.new), None)):
            names = " and ".join(f"{step.package} {step.new}" for step in steps)
            self._block(moving, moving.pin, f"{names} do not go together: {shorten(answer.explanation, 400)}")
        return {}

    def _tell(self, setup: Setup, clash: Clash, solution: dict[str, str]) -> None:
        step, pin = clash.step, clash.pin
        if clash.earlier:
            self.notes.append(f"{clash.message}, which neither {step.old} nor {step.new} reaches.")
            return
        if pin is None or any(other.package == clash.package for other in setup.steps):
            self._block(step, pin, clash.message)
            return
        solved = solution.get(clash.package)
        if solved and together.applies(self.project):
            self._move(pin, solved, blocks=False)
            return
        version = solved or self._nearest_listed(clash, pin)
        self._move(pin, version, blocks=True)
        self._block(step, pin, clash.message + (f"; move {clash.package} to {version}" if version else ""))

    def _nearest_listed(self, clash: Clash, pin: Pin) -> str | None:
        """Where the resolver has no answer: the nearest version that the target itself allows."""
        if clash.needed is None:
            return None
        self.lookups.history.update({clash.package: None})
        allowed = list(clash.needed.filter(candidates(self.lookups.fetch_releases(clash.package))))
        floor = pin.version or next(iter(pin.floors), None)
        above = [version for version in allowed if versions.within(version, floor, None)]
        return next(iter(above or allowed[::-1]), None)

    def _tell_the_rest(self, solver: Solver, solution: dict[str, str], told: set[str]) -> None:
        """The conflicts that only the resolver sees, since they go through other packages."""
        steps = {step.package: step for step in solver.setup.steps}
        for pin, version in _stuck(solver, solution):
            cause, stated = solver.causes[pin.name], f"{pin.name}{pin.specifier}"
            if pin.name in told:
                continue
            if cause is None and self.plan.others:
                self._gap(f"whether it installs: {stated} does not resolve with the other pins", True)
                continue
            if cause is None:
                self.notes.append(f"{stated} does not resolve with the other pins, whatever is upgraded.")
                continue
            blocks = version is None or not together.applies(self.project)
            self._move(pin, version, blocks)
            if blocks:
                remedy = f"move {pin.name} to {version}" if version else "no later version of it does"
                message = f"{stated} does not resolve with {cause} {steps[cause].new}; {remedy}"
                self._block(steps[cause], pin, message)

    def _move(self, pin: Pin, version: str | None, blocks: bool) -> None:
        place = self.project.place(pin)
        stated = pin.version or pin.specifier
        if not blocks and self.project.may_import(pin.name):
            message = (
                f"the move of {pin.name} to {version}, which the code imports; add --to {pin.name}=={version}"
            )
            self.notes.append(Unchecked(kind="pin", package=pin.name, message=message))
        self.moves[pin] = Move(
            package=pin.name, from_=stated, to=version, blocks=blocks, **place.model_dump()
        )

    def _block(self, step: Step, pin: Pin | None, message: str) -> None:
        place = self.project.place(pin).model_dump() if pin else {}
        self.notes.append(Blocker(package=step.package, kind="requirement", message=message, **place))

    def _gap(self, message: str, incomplete: bool) -> None:
        self.notes.append(Unchecked(kind="requirements", message=message, incomplete=incomplete))


def _stuck(solver: Solver, solution: dict[str, str]) -> Iterator[tuple[Pin, str | None]]:
    """Each pin that cannot stay, with the version that it has to take, if any will do."""
    for pin in solver.moved(solution):
        if solver.holds[pin.name] is not Hold.NOTHING:
            yield pin, solution[pin.name]
    for name, some in solver.pins.items():
        if solver.holds[name] is Hold.NOTHING:
            yield some[0], None
