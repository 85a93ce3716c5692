"""A project's packages at some point of a plan, and the sets of versions that can be installed from there."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tracker.check import fixing, pipeline
from tracker.check.installing.blockers import TargetChecks
from tracker.check.installing.installer import Installer
from tracker.check.installing.setups import Setups, pythons
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Step, available
from tracker.evidence import support
from tracker.model import versions
from tracker.model.machines import Machine
from tracker.model.plans import Held, PlannedStep
from tracker.model.report import Blocker, PlannedUpgrade, Report, Unchecked
from tracker.plan import specifiers
from tracker.usage.pins.pin import PYTHON, Pin
from tracker.usage.project.project import Project
from tracker.usage.project.scopes import Scopes


@dataclass
class VersionSet:
    """Versions that install together. Its check of the code is made when it is first asked for."""

    installer: Installer
    # Why each package that stops short of what was asked does.
    reasons: dict[str, str]

    @cached_property
    def steps(self) -> list[Step]:
        """Those of the packages that the project states itself. The others come with one of these."""
        stated = self.installer.project.given.old
        steps = self.installer.plan.steps
        return [
            step for step in steps if step.package in stated or (step.pin and step.pin.name == step.package)
        ]

    @property
    def targets(self) -> dict[str, str]:
        """One version for each package. Where parts of the project differ, it is the lowest."""
        newest_first = sorted(self.steps, key=lambda step: versions.sort_key(step.new), reverse=True)
        lowest = {step.package: step.new for step in newest_first}
        return {step.package: lowest[step.package] for step in self.steps}

    @cached_property
    def moving(self) -> dict[str, str]:
        return {step.package: step.new for step in self.steps if step.moves}

    @cached_property
    def followers(self) -> dict[Pin, str]:
        """The other pins that have to move."""
        return {pin: move.to for pin, move in self.installer.moves.items() if move.to}

    def version_for(self, pin: Pin) -> str | None:
        """Returns where one of the project's pins moves to, if it does."""
        if pin in self.followers:
            return self.followers[pin]
        version = self.moving.get(pin.name)
        return version if version and specifiers.is_behind(pin, version) else None

    def bound_for(self, pin: Pin, always: bool = False) -> str | None:
        """Returns the next version, where a moved range would let an installer go on to that.

        A range that has admitted it all along is left open, unless `always`.
        """
        version = self.version_for(pin)
        if pin.version or not version or pin.name not in self.moving:
            return None
        later = available(self.installer.lookups, pin.name, version)
        moved = replace(pin, specifier=specifiers.moved(pin.specifier, version))
        unchecked = [each for each in later if moved.admits(each) and (always or not pin.admits(each))]
        return later[0] if unchecked else None

    @property
    def blockers(self) -> list[Blocker]:
        return [note for note in self.installer.notes if isinstance(note, Blocker)]

    @property
    def held(self) -> list[Held]:
        stopped = [(name, version) for name, version in self.targets.items() if name in self.reasons]
        return [Held(package=name, at=version, because=self.reasons[name]) for name, version in stopped]

    @cached_property
    def examination(self) -> pipeline.Examination:
        return pipeline.examine_code(self.installer)

    @property
    def report(self) -> Report:
        return self.examination.report

    @property
    def gaps(self) -> tuple[Unchecked, ...]:
        return self.report.unchecked if self.moving else ()

    @cached_property
    def planned(self) -> PlannedStep:
        if not self.moving:
            return PlannedStep()
        report = self.report
        stated = {step.span for step in self.steps}
        upgrades: list[PlannedUpgrade] = []
        follows: list[PlannedUpgrade] = []
        for each in report.upgrades:
            if each.from_ != each.to:
                fields = {name: getattr(each, name) for name in PlannedUpgrade.model_fields}
                listed = upgrades if (each.package, each.from_, each.to) in stated else follows
                listed.append(PlannedUpgrade(**fields))
        for pin, version in self.followers.items():
            old, place = pin.version or pin.specifier, self.installer.project.place(pin)
            listed = follows if pin.locked else upgrades
            listed.append(PlannedUpgrade(package=pin.name, from_=old, to=version, pins=(place,)))
        return PlannedStep(
            upgrades=tuple(upgrades),
            follows=tuple(follows),
            findings=report.findings,
            general=tuple(change for upgrade in report.upgrades for change in upgrade.general),
            edits=tuple(fixing.proven(self.examination)),
            advisories=tuple(each for each in report.advisories if each.status == "fixed" or each.introduced),
        )


@dataclass
class Stack:
    project: Project
    lookups: Lookups

    def settle(self, ceilings: Mapping[str, str | None], goal: Mapping[str, str] | None = None) -> VersionSet:
        """Returns the newest versions up to the ceilings that install. With no ceilings, all packages move.

        A pin that has to follow joins them, at its version in `goal`. One that only a lock has does so only
        if the code may depend on it.
        """
        wanted, reasons = dict(ceilings), dict[str, str]()
        while True:
            project = copy(self.project)
            project.given = replace(project.given, new=dict(wanted), are_ceilings=True)
            found = VersionSet(pipeline.prepare(project, self.lookups), reasons)
            reasons |= found.installer.plan.held
            corrections = dict(self._joining(found, goal or {})) or dict(self._lowered(found))
            targets = found.targets
            if not corrections and all(
                step.new == targets[step.package] for step in found.steps if step.moves
            ):
                return found
            wanted = {**targets, **corrections}

    def _joining(self, found: VersionSet, goal: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        for pin, version in found.followers.items():
            is_tracked = pin.name in self.lookups.config.packages
            matters = not pin.locked or pin.name in goal or is_tracked or self.project.may_import(pin.name)
            is_new = pin.name not in found.installer.project.given.new
            if matters and is_new and specifiers.is_behind(pin, version):
                yield pin.name, goal.get(pin.name, version)

    def _lowered(self, found: VersionSet) -> Iterator[tuple[str, str]]:
        """Yields a lower version for each target that cannot be installed, and records the reason."""
        checks = TargetChecks(Setups(found.installer.project, self.lookups, found.installer.plan.steps))
        conflicts = {blocker.package: blocker.message for blocker in found.blockers}
        for step in found.steps:
            if not step.moves:
                continue
            if objection := self._objection(checks, step):
                found.reasons.setdefault(step.package, objection)
                lower = reversed(available(self.lookups, *step.span))
                fitting = (each for each in lower if not self._objection(checks, replace(step, new=each)))
                yield step.package, next(fitting, step.old)
            elif step.package in conflicts:
                found.reasons[step.package] = conflicts[step.package]
                yield step.package, step.old

    def _objection(self, checks: TargetChecks, step: Step) -> str | None:
        """Returns what stands against a version by itself."""
        for pin in self.project.pins.stated.get(step.directory, []):
            if pin.name == step.package and specifiers.excludes(pin, step.new):
                return f"{self.project.place(pin)} excludes {step.package} {step.new}"
        for alias in self.lookups.config.package(step.package).pinned_as:
            listed = available(self.lookups, alias) if self._is_spelled(step, alias) else []
            if step.old in listed and step.new not in listed:
                return f"the index has no {alias} {step.new}"
        blockers = (note.message for note in checks.examine(step) if isinstance(note, Blocker))
        return next(blockers, None) or self._dropped_python(checks.setups, step)

    def _is_spelled(self, step: Step, name: str) -> bool:
        return step.file is not None and self.project.mentions(
            f"(?i){name.replace('-', '[-_.]')}", [step.file]
        )

    def _dropped_python(self, setups: Setups, step: Step) -> str | None:
        """A project that admits several Pythons keeps them all, unless `--python` names one."""
        old, new = (setups.listing(step.package, version) for version in (step.old, step.new))
        if self.project.given.python or not old or not new:
            return None
        ranges = list(self.project.pins.inherited(step.directory, PYTHON))
        if step.pin and step.pin.locked:  # A lock has to hold for all of them, whichever is in use.
            ranges += [pin for pin in self.project.pins.stated.get(step.directory, []) if pin.name == PYTHON]
        platform = setups.machine(step.directory).platform
        for pin in ranges:
            admitted = [each for each in pythons(pin.specifier) if step.applies_on(Machine(platform, each))]
            oldest = next((python for python in admitted if support.supports(old, python)), None)
            if oldest and not support.supports(new, oldest):
                place = self.project.place(pin)
                return f"a newer version drops Python {oldest}, which {place} allows (see --python)"
        return None

    def after(self, taken: VersionSet) -> "Stack":
        """Returns the stack as it is once a step's pins are written, and its locks made again."""

        def moved(pin: Pin) -> Pin:
            version = taken.version_for(pin)
            return replace(pin, specifier=specifiers.moved(pin.specifier, version)) if version else pin

        stack = self._with_pins(
            {scope: list(map(moved, pins)) for scope, pins in self.project.pins.stated.items()}
        )
        stated_too = {name: list(map(moved, pins)) for name, pins in self.project.given.old.items()}
        stack.project.given = replace(self.project.given, old=stated_too)
        return stack

    def for_its_machine(self) -> tuple["Stack", list[Pin]]:
        """Returns it without the pins for other platforms and Pythons, and those pins."""
        setups = Setups(self.project, self.lookups, [])
        kept, left_out = {}, []
        for scope, pins in self.project.pins.stated.items():
            machine = setups.machine(scope)
            kept[scope] = [pin for pin in pins if pin.locked or machine.meets(pin.marker)]
            left_out += [pin for pin in pins if pin not in kept[scope]]
        return self._with_pins(kept) if left_out else self, left_out

    def _with_pins(self, stated: Mapping[Path, list[Pin]]) -> "Stack":
        project = copy(self.project)
        project.pins = Scopes(self.lookups.config)
        for scope, pins in stated.items():
            project.pins.add(scope, pins)
        return Stack(project, self.lookups)


def lowest(*candidates: str) -> str:
    return min(candidates, key=versions.sort_key)
