"""Puts together what stands in the way of installing a plan, and the other pins that have to move."""

from dataclasses import replace

from tracker.check.installing.blockers import Note, TargetChecks, blocked_option, blocker
from tracker.check.installing.conflicts import Clash, Conflicts, contradictions
from tracker.check.installing.setups import Setup, Setups
from tracker.check.installing.solver import Hold, Solver
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Step, available
from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.report import Blocker, Move, Unchecked
from tracker.model.resolving import Conflict
from tracker.usage.pins.pin import Option, Pin
from tracker.usage.project import imports
from tracker.usage.project.project import Project
from tracker.util.text import first_few, shorten


class Installer:
    def __init__(self, project: Project, lookups: Lookups, plan: Plan, setups: Setups | None = None) -> None:
        self.project = project
        self.lookups = lookups
        self.plan = plan
        self.notes: list[Note] = []
        self.moves: dict[Pin, Move] = {}
        self._setups = setups or Setups(project, lookups, plan.steps)
        self._checks = TargetChecks(self._setups)
        self._conflicts = {setup: Conflicts(project, lookups, setup) for setup in self._setups.all()}
        self._blockers: list[Blocker] = []

    def examine(self) -> None:
        self.notes += contradictions(self.project)
        for step in self.plan.steps:
            self.notes += self._checks.examine(step)
        for pin in self.plan.others:
            self.notes += self._checks.malware(pin.name, str(pin.version), pin)
        self._resolve()
        if options := self._suspect_options():
            self._tell_apart(options)
        self.notes += self._blockers

    def _suspect_options(self) -> list[Option]:
        """Where everything installs together, that clears each option which the resolver was shown."""
        moving = {step.package for step in self.plan.steps if step.moves}
        suspects = []
        for scope, stated in self.project.pins.stated.items():
            for pin in stated:
                rivals = {rival.version for rival in self.project.scopes[scope][pin.name]}
                has_rivals = len(rivals) > 1 and pin.name not in moving
                if pin.option and (self._blockers or has_rivals):
                    suspects.append(pin.option)
        return sorted(set(suspects))

    def _tell_apart(self, options: list[Option]) -> None:
        """Only what conflicts with no option installed blocks the project. The rest blocks its option."""
        main = self._narrowed(None)
        self._blockers, self._conflicts = main._blockers, main._conflicts
        self.moves = {pin: move for pin, move in self.moves.items() if not move.blocks} | main.moves
        self.notes += (note for note in main.notes if isinstance(note, Unchecked) and note.incomplete)
        known = {(found.package, found.place) for found in main._blockers}
        for option in options:
            for found in self._narrowed(option)._blockers:
                if (found.package, found.place) in known:
                    continue
                if self._setups.is_all_about(option, found.package):
                    self._blockers.append(found)
                else:
                    self.notes.append(blocked_option(self.project, option, found))

    def _narrowed(self, option: Option | None) -> "Installer":
        installer = Installer(self.project, self.lookups, self.plan, self._setups.narrowed(option))
        installer._resolve()
        return installer

    def _resolve(self) -> None:
        for setup, conflicts in self._conflicts.items():
            if setup.moving:
                clashes = list(conflicts.all())
                self.notes += conflicts.unchecked
                self._examine(setup, clashes)

    def fits(self, step: Step, version: str) -> bool:
        """Whether another target would do, as far as that shows with nothing fetched about it."""
        other = replace(step, new=version)
        if any(isinstance(note, Blocker) for note in self._checks.examine(other)):
            return False
        for setup, conflicts in self._conflicts.items():
            if step in setup.steps and not all(clash.earlier for clash in conflicts.holding_back(other)):
                return False
        return True

    def _examine(self, setup: Setup, clashes: list[Clash]) -> None:
        solver = Solver(self.lookups, setup)
        for clash in clashes:
            if clash.earlier:
                solver.holds[clash.package], solver.causes[clash.package] = Hold.NOTHING, None
            else:
                solver.holds[clash.package], solver.causes[clash.package] = Hold.FLOOR, clash.step.package
        solution = {}
        # A watch asks only about pairs.
        if not self.project.options.assume_oldest:
            solution = self._solve(solver, has_clash=bool(clashes))
        for clash in clashes:
            self._report_clash(setup, clash, solution.get(clash.package))
        reported = {clash.package for clash in clashes}
        for pin in solver.moved(solution):
            if pin.name not in reported and pin.name not in solver.given_up:
                self._report_indirect(solver, pin, solution[pin.name])
        for name in solver.given_up:
            if name not in reported:
                self._report_indirect(solver, solver.pins[name][0], None)
        for pin in setup.pins:
            follows = pin.name in setup.following and pin.name not in solver.causes
            if follows and pin.name in solution and not pin.admits(solution[pin.name]):
                self._move(pin, solution[pin.name], blocks=False)

    def _solve(self, solver: Solver, has_clash: bool) -> dict[str, str]:
        """Returns each package's version, or nothing where there is no solution."""
        setup = solver.setup
        if self.lookups.offline:
            self._gap(
                "whether the pins install together: offline, only the stored requirements were compared",
                False,
            )
            return {}
        try:
            answer = solver.solve(setup.targets)
        except SourceError as error:
            self._gap(f"whether the pins install together ({shorten(str(error), 300)})", True)
            return {}
        if solver.bypassed:
            names = first_few(sorted(solver.bypassed), 6)
            self._gap(f"whether it installs with {names}, which the project gets without the index", False)
        if solver.lacking:
            names = first_few(sorted(name + wanted for name, wanted in solver.lacking.items()), 6)
            lacks = f"the package index has no wheel for {setup.machine}"
            self._gap(f"whether it installs with {names}, of which {lacks}", False)
        if not isinstance(answer, Conflict):
            return solver.nearest(answer)
        steps = setup.involved_in(answer)
        moving = [step for step in steps if step.moves]
        if len(steps) < 2:
            self._gap(f"whether the pins install together ({shorten(answer.explanation, 300)})", True)
        elif moving and not has_clash:
            names = " and ".join(f"{step.package} {step.new}" for step in steps)
            message = f"{names} cannot be installed together: {shorten(answer.explanation, 400)}"
            self._block(moving[0].package, moving[0].pin, message)
        return {}

    def _report_clash(self, setup: Setup, clash: Clash, solved: str | None) -> None:
        step, pin, message = clash.step, clash.pin, clash.message
        if clash.earlier:
            self.notes.append(f"{message}, which neither {step.old} nor {step.new} reaches.")
        elif pin is None or clash.package in setup.targets:
            self._block(step.package, pin, message)
        elif solved and self.plan.together:
            self._move(pin, solved, blocks=False)
        else:
            if version := solved or self._nearest_listed(clash, pin):
                message += f"; move {clash.package} to {version}"
            self._move(pin, version, blocks=True)
            self._block(step.package, pin, message)

    def _nearest_listed(self, clash: Clash, pin: Pin) -> str | None:
        """Where the resolver has no answer, returns the nearest version that the target itself allows."""
        if clash.needed is None:
            return None
        self.lookups.history.update({clash.package: None})
        floor = pin.version or next(iter(pin.floors), None)
        version = None
        for version in clash.needed.filter(available(self.lookups, clash.package)):
            if versions.within(version, floor, None):
                break
        return version

    def _report_indirect(self, solver: Solver, pin: Pin, version: str | None) -> None:
        """Reports a conflict that only the resolver sees, since it goes through other packages."""
        cause = solver.causes[pin.name]
        stated = pin.name + pin.specifier
        if cause is None and self.plan.others:
            self._gap(f"whether it installs: {stated} does not resolve with the other pins", True)
        elif cause is None:
            self.notes.append(f"{stated} does not resolve with the other pins, whatever is upgraded.")
        elif version and self.plan.together:
            self._move(pin, version, blocks=False)
        else:
            self._move(pin, version, blocks=True)
            target = solver.setup.moving[cause].new
            remedy = f"move {pin.name} to {version}" if version else "no later version of it does"
            self._block(cause, pin, f"{stated} does not resolve with {cause} {target}; {remedy}")

    def _move(self, pin: Pin, version: str | None, blocks: bool) -> None:
        # `import polars` is no sign that the code imports polars-runtime.
        modules = imports.guesses(pin.name) - set(
            map(self.lookups.config.module, self.plan.packages - {pin.name})
        )
        if not blocks and not modules.isdisjoint(self.project.imports):
            message = (
                f"the move of {pin.name} to {version}, which the code imports; add --to {pin.name}=={version}"
            )
            self.notes.append(Unchecked(kind="pin", package=pin.name, message=message))
        place = self.project.place(pin).model_dump()
        stated = pin.version or pin.specifier
        self.moves[pin] = Move(package=pin.name, from_=stated, to=version, blocks=blocks, **place)

    def _block(self, package: str, pin: Pin | None, message: str) -> None:
        self._blockers.append(blocker(self.project, pin, package, "requirement", message))

    def _gap(self, message: str, incomplete: bool) -> None:
        self.notes.append(Unchecked(kind="requirements", message=message, incomplete=incomplete))
