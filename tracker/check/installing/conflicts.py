"""Conflicts between two packages, which their own requirements show without a resolver."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from tracker.check.installing.blockers import blocker
from tracker.check.installing.setups import Setup
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Step, requirements
from tracker.model.report import Blocker, Unchecked
from tracker.usage.pins.pin import NOT_PACKAGES, Pin, by_name, exact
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
    setup: Setup
    # The requirements that were needed, and could not be had.
    unchecked: list[Unchecked] = field(default_factory=list)

    def all(self) -> Iterator[Clash]:
        for step in self.setup.steps:
            if step.moves:
                yield from self.holding_back(step)
                yield from self._unmet_needs(step)

    @cached_property
    def _staying(self) -> list[tuple[str, str, Pin, Sequence[str] | None]]:
        """The name, version, pin and requirements of each package that stays at an exact version."""
        idle = {pin.name for pin in self.setup.pins if pin.passive} - self.setup.asked_for
        pins = exact(pin for pin in self.setup.pins if pin.name not in idle)
        for step in self.setup.steps:
            if step.pin and not step.moves:
                pins[step.package, step.old] = step.pin
        self.lookups.history.update({name: None for name, _ in pins}, fetch=False)
        # This downloads them side by side.
        self.lookups.index.outlines(pins.keys() - self.project.requires.keys())
        found = []
        for key, pin in pins.items():
            lines: Sequence[str] | None = self.project.requires.get(key)
            if lines is None:
                lines = self.lookups.fetch_requirements(*key)
            found.append((*key, pin, lines))
        return found

    def holding_back(self, step: Step) -> Iterator[Clash]:
        """Yields the exact pins that stay, and do not allow the target. Nothing is fetched about that."""
        if step.package in self.setup.overrides:
            return
        config = self.lookups.config
        for name, version, pin, lines in self._staying:
            if lines is None and (name in config.packages or name in config.package(step.package).companions):
                message = f"whether {name} {version} allows {step.package} {step.new}"
                self.unchecked.append(Unchecked(kind="requirements", package=name, message=message))
            for needed, wanted in requirements(lines, machine=self.setup.machine):
                if needed == step.package and not wanted.specifier.contains(step.new, prereleases=True):
                    message = f"{name} {version} requires {needed}{wanted.specifier}"
                    yield Clash(step, name, pin, message, earlier=_asks_for_newer(wanted.specifier, step.new))

    def _unmet_needs(self, step: Step) -> Iterator[Clash]:
        """Yields the target's own requirements that the other packages, as they will be, do not meet."""
        # What each other package will be, and where it is pinned.
        others: list[tuple[Pin, Pin | None]] = [(pin, pin) for pin in self.setup.binding]
        for other in self.setup.steps:
            if other.package != step.package:
                others.append((Pin(other.package, f"=={other.new}", other.directory), other.pin))
        if not others:
            return
        lines = self.lookups.fetch_requirements(step.package, step.new)
        if lines is None:
            message = f"what {step.package} {step.new} requires"
            gap = Unchecked(kind="requirements", package=step.package, message=message, incomplete=False)
            self.unchecked.append(gap)
        for name, wanted in requirements(lines, machine=self.setup.machine):
            for future, pin in others:
                if (
                    future.name == name
                    and name not in self.setup.overrides
                    and not _meets(future, wanted.specifier)
                ):
                    has = future.version or future.specifier
                    message = f"{step.package} {step.new} needs {name}{wanted.specifier}, not {has}"
                    yield Clash(step, name, pin, message, wanted.specifier)


def _meets(pin: Pin, wanted: SpecifierSet) -> bool:
    if pin.version:
        return wanted.contains(pin.version, prereleases=True)
    return not (wanted & pin.specifier).is_unsatisfiable()


def _asks_for_newer(wanted: SpecifierSet, version: str) -> bool:
    return all(">" in part.operator or part.contains(version, prereleases=True) for part in wanted)


def contradictions(project: Project) -> Iterator[Blocker]:
    """Yields two lines that pip would be given together, of which a pull request has changed one."""
    for file, pins in project.pins.by_file.items():
        if file.suffix not in (".txt", ".in"):
            continue
        for rivals in by_name(pins).values():
            for pin, other in permutations(rivals, 2):
                if _contradicts(pin, other) and {pin.path, other.path, file} & project.changed:
                    message = (
                        f"{pin.name}{pin.specifier} contradicts {other.specifier} in {project.place(other)}"
                    )
                    yield blocker(project, pin, pin.name, "requirement", message)
                    break


def _contradicts(pin: Pin, other: Pin) -> bool:
    if not pin.version or pin.name in NOT_PACKAGES or other.marker not in ("", pin.marker):
        return False
    return not _meets(pin, SpecifierSet(other.public))
