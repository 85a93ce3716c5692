"""What is installed together, and on which machine."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import BEGINNING, Step
from tracker.evidence import support
from tracker.frameworks.torch import extensions
from tracker.model.machines import PLATFORMS, Machine
from tracker.model.releases import Listing
from tracker.model.resolving import Conflict
from tracker.usage.pins.pin import NOT_PACKAGES, PLATFORM, PYTHON, Option, Pin, by_name, exact
from tracker.usage.project.project import Project

# For a project that leaves its Python open: the usual ones first, and then the nearest to them.
_PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.10", "3.9", "3.8", "3.15")


@dataclass(frozen=True)
class Setup:
    machine: Machine
    steps: tuple[Step, ...]
    # The effective pins of the packages that have no step.
    pins: tuple[Pin, ...]
    # All that the project asks for in its own words: no lock, no environment.
    declared: tuple[Pin, ...]
    # The names of those pins that the project's own tool moves when it has to.
    following: frozenset[str]

    @property
    def targets(self) -> dict[str, str]:
        return {step.package: f"=={step.new}" for step in self.steps}

    @property
    def moving(self) -> dict[str, Step]:
        return {step.package: step for step in self.steps if step.moves}

    @property
    def binding(self) -> list[Pin]:
        """The pins that only the user can move. Of a package that follows, that is what is declared."""
        fixed = [pin for pin in self.pins if pin.name not in self.following]
        return fixed + [pin for pin in self.declared if pin.name in self.following]

    @property
    def asked_for(self) -> set[str]:
        """The packages that the project installs, with all that they need."""
        return {pin.name for pin in self.declared if not pin.passive}

    @property
    def overrides(self) -> dict[str, Pin]:
        return {pin.name: pin for pin in self.declared if pin.overrides}

    def involved_in(self, conflict: Conflict) -> list[Step]:
        return [step for step in self.steps if step.package in conflict.packages]


def pythons(specifier: str) -> list[str]:
    """Returns the Pythons that a pin admits, oldest first."""
    if specifier.endswith("+t"):
        return [specifier[2:].replace("+", "")]
    # `==3.11` in `requires-python` means the line, though PEP 440 would say 3.11.0 alone.
    return support.admitted(specifier)


@dataclass
class Setups:
    project: Project
    lookups: Lookups
    steps: Sequence[Step]

    def __post_init__(self) -> None:
        # Each step asks, and each answer takes a look at all steps.
        self.platforms, self.machine = cache(self._platforms), cache(self._machine)

    def all(self) -> list[Setup]:
        """Returns one for each file with a pin that moves, since two files may be for two machines."""
        found = []
        for place in dict.fromkeys((step.directory, step.file) for step in self.steps):
            setup = self._setup(*place)
            if setup.steps and setup not in found:
                found.append(setup)
        return found

    def narrowed(self, option: Option | None) -> "Setups":
        """Returns those of an installation with one option alone, or with none. Every target stays."""
        project = replace(self.project, pins=self.project.pins.narrowed(option))
        steps = [step for step in self.steps if step.moves or step.option in (None, option)]
        return Setups(project, self.lookups, steps)

    def is_all_about(self, option: Option, package: str) -> bool:
        """Whether a pull request raises a package in one option alone, which then has to install."""
        options = {step.option for step in self.steps if step.package == package}
        return self.project.base is not None and options == {option}

    def listing(self, package: str, version: str) -> Listing | None:
        for release in self.lookups.fetch_releases(package):
            if release.version == version:
                return release.listing
        return None

    def _platforms(self, directory: Path) -> list[tuple[str, Pin | None]]:
        """Returns those that the project names; else the first for which all that it uses has a wheel."""
        if given := self.project.given.platform:
            return [(given, None)]
        if stated := self.project.pins.inherited(directory, PLATFORM):
            in_order = sorted(stated, key=lambda pin: list(PLATFORMS).index(pin.address))
            return [(pin.address, pin) for pin in in_order]
        served = list(PLATFORMS)
        for step in self._steps_in(directory):
            listing = self.listing(step.package, step.old)
            # A source archive installs anywhere, so the wheels beside it say nothing of the project.
            if listing and listing.wheels and not listing.sdist and step.applies_on(Machine()):
                served = [name for name in served if Machine(name).has_wheel(listing)]
        return [(next(iter(served), Machine().platform), None)]

    def _machine(self, directory: Path) -> Machine:
        """Of the Pythons that the project admits, it has the one that most targets support."""
        platform = self.platforms(directory)[0][0]
        if given := self.project.given.python:
            return Machine(platform, given)
        admitted = list(_PYTHONS)
        if stated := self.project.pins.inherited(directory, PYTHON):
            admitted = pythons(stated[0].specifier) or admitted
        choices = [python for python in _PYTHONS if python in admitted] or admitted[-1:]
        # For each Python: how many targets lack it, and then how many of the versions in use.
        misfits = {python: [0, 0] for python in choices}
        for step, python in product(self._steps_in(directory), choices):
            for rank, version in enumerate((step.new, step.old)):
                listing = self.listing(step.package, version)
                if listing and not support.supports(listing, python):
                    misfits[python][rank] += 1
        return Machine(platform, min(choices, key=misfits.__getitem__))

    def _steps_in(self, directory: Path) -> list[Step]:
        return [step for step in self.steps if step.directory == directory]

    def _setup(self, directory: Path, file: Path | None) -> Setup:
        machine = self.machine(directory)
        # What `--from` names is about the whole project.
        scopes = [directory] if file else list(self.project.scopes)
        steps, pins = self._choose(directory, file, scopes, machine)
        groups = {step.pin.group for step in steps if step.pin and step.pin.path == file} - {""}
        declared, apart = [], set()
        for scope in scopes:
            for pin in self.project.pins.stated.get(scope, []):
                if groups and pin.path == file and pin.group not in ("", *groups):
                    apart.add(pin)
                elif not pin.locked and not pin.native and machine.meets(pin.marker):
                    declared.append(pin)
        # The index says only what its own build needs.
        has_own_build = self.project.given.cuda or any(
            self.project.cuda(directory, step.package) for step in steps
        )
        fixed = {*self.lookups.config.packages, *by_name(exact(declared).values())}
        staying, following = [], set()
        for pin in pins:
            if pin in apart or (has_own_build and pin.name.startswith(extensions.OF_A_BUILD)):
                continue
            staying.append(pin)
            # A lock is made again, unless it is what a pull request has changed.
            if pin.locked and pin.name not in fixed and pin.path not in self.project.changed:
                following.add(pin.name)
        return Setup(machine, tuple(steps), tuple(staying), tuple(declared), frozenset(following))

    def _choose(
        self, directory: Path, file: Path | None, scopes: list[Path], machine: Machine
    ) -> tuple[list[Step], list[Pin]]:
        """Of each package, what the file itself says counts, if it says anything. A step replaces pins."""
        steps, pins = defaultdict(list), defaultdict(list)
        for step in self._steps_in(directory):
            if step.old != BEGINNING and step.applies_on(machine):
                steps[step.package].append(step)
        for pin in self.project.pins.effective_in(*scopes):
            if pin.name not in NOT_PACKAGES and not pin.native and machine.meets(pin.marker):
                pins[pin.name].append(pin)
        chosen_steps, chosen_pins = [], []
        for name in steps | pins:
            own_steps = [step for step in steps[name] if step.file in (None, file)]
            own_pins = [pin for pin in pins[name] if pin.path == file]
            if own_steps or (steps[name] and not own_pins):
                chosen_steps += own_steps or steps[name]
            else:
                chosen_pins += own_pins or pins[name]
        return chosen_steps, chosen_pins
