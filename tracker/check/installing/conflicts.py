"""Conflicts between two packages, which their own requirements show without a resolver."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from tracker.apidiff.api.outline import Outline
from tracker.check.installing.setups import Setup
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Step, requirements
from tracker.model.report import Blocker, Unchecked
from tracker.usage.pins.pin import NOT_PACKAGES, Pin
from tracker.usage.project.project import Project


class Clash(NamedTuple):
    step: Step
    # The other package, and where it is pinned.
    package: str
    pin: Pin | None
    message: str
    # What the target asks of it, where that is the trouble.
    needed: SpecifierSet | None = None
    # True where the other asks for more than the target. That was so before, and the upgrade only helps.
    earlier: bool = False


@dataclass
class Conflicts:
    project: Project
    lookups: Lookups

    def of(self, setup: Setup) -> Iterator[Clash | Unchecked]:
        for step in (step for step in setup.steps if step.old != step.new):
            yield from self.holding(setup, step)
            yield from self._needs(setup, step)

    def holding(self, setup: Setup, step: Step) -> Iterator[Clash | Unchecked]:
        """The exact pins that stay, and do not allow the target. It fetches nothing about the target."""
        if step.package in setup.overridden:
            return
        config = self.lookups.config
        worth_asking = {*config.packages, *config.package(step.package).companions}
        idle = {pin.name for pin in setup.pins if pin.passive} - setup.asked_for
        staying = {(pin.name, pin.version): pin for pin in setup.pins if pin.version and pin.name not in idle}
        staying |= {(s.package, s.old): s.pin for s in setup.steps if s.old == s.new and s.pin}
        outlines = self.lookups.index.outlines(key for key in staying if key not in self.project.requires)
        for (name, version), pin in staying.items():
            lines: Sequence[str] | None = self.project.requires.get((name, version))
            if name not in worth_asking and isinstance(held := outlines.get((name, version)), Outline):
                lines = held.requires
            if lines is None and name in worth_asking:
                self.lookups.history.update({name: None}, fetch=False)
                lines = self.lookups.fetch_requirements(name, version)
                if lines is None:
                    message = f"whether {name} {version} allows {step.package} {step.new}"
                    yield Unchecked(kind="requirements", package=name, message=message)
            for needed, wanted in requirements(lines, machine=setup.machine):
                if needed == step.package and not wanted.specifier.contains(step.new, prereleases=True):
                    message = f"{name} {version} holds {needed} at {wanted.specifier}"
                    yield Clash(step, name, pin, message, earlier=_asks_for_newer(wanted.specifier, step.new))

    def _needs(self, setup: Setup, step: Step) -> Iterator[Clash | Unchecked]:
        """The target's own requirements, against the other packages as they will be."""
        others: list[tuple[Pin, Pin | None]] = [(pin, pin) for pin in binding(setup)]
        others += [
            (Pin(other.package, f"=={other.new}", other.directory), other.pin)
            for other in setup.steps
            if other.package != step.package
        ]
        if not others:
            return
        lines = self.lookups.fetch_requirements(step.package, step.new)
        if lines is None:
            message = f"what {step.package} {step.new} requires"
            yield Unchecked(kind="requirements", package=step.package, message=message, incomplete=False)
        for name, wanted in requirements(lines, machine=setup.machine):
            for stated, pin in (pair for pair in others if pair[0].name == name):
                if name not in setup.overridden and not _can_meet(stated, wanted.specifier):
                    has = stated.version or stated.specifier
                    message = f"{step.package} {step.new} needs {name}{wanted.specifier}, not {has}"
                    yield Clash(step, name, pin, message, wanted.specifier)


def binding(setup: Setup) -> list[Pin]:
    """The pins that only the user can move. Of a package that follows, that is what the project declares."""
    fixed = [pin for pin in setup.pins if pin.name not in setup.following]
    return fixed + [pin for pin in setup.declared if pin.name in setup.following]


def _can_meet(pin: Pin, wanted: SpecifierSet) -> bool:
    if pin.version:
        return wanted.contains(pin.version, prereleases=True)
    return not (wanted & pin.specifier).is_unsatisfiable()


def _asks_for_newer(specifier: SpecifierSet, version: str) -> bool:
    unmet = [part for part in specifier if not part.contains(version, prereleases=True)]
    return all(part.operator in (">", ">=") for part in unmet)


def contradictions(project: Project) -> Iterator[Blocker]:
    """Two lines that pip would be given together, of which a pull request has changed one."""
    for file, stated in project.pins.by_file.items():
        exact = (pin for pin in stated if pin.version and file.suffix in (".txt", ".in"))
        for pin in (pin for pin in exact if pin.name not in NOT_PACKAGES):
            rivals = (one for one in stated if one.name == pin.name and one.marker in ("", pin.marker))
            other = next((one for one in rivals if not _can_meet(pin, SpecifierSet(one.public))), None)
            if other and {pin.path, other.path, file} & project.changed:
                message = f"{pin.name}{pin.specifier} contradicts {other.specifier} in {project.place(other)}"
                place = project.place(pin).model_dump()
                yield Blocker(package=pin.name, kind="requirement", message=message, **place)
                break
