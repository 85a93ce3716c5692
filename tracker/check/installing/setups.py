"""What is installed together, and on which machine."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import BEGINNING, Step
from tracker.evidence import support
from tracker.frameworks.torch import extensions
from tracker.model.machines import PLATFORMS, Machine
from tracker.model.releases import Listing
from tracker.usage.pins.pin import NOT_PACKAGES, PLATFORM, PYTHON, Pin
from tracker.usage.project.project import Project

# For a project that leaves its Python open: the usual ones first, and then the nearest to them.
_PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.10", "3.9", "3.8", "3.15")


@dataclass(frozen=True)
class Setup:
    machine: Machine
    steps: tuple[Step, ...]
    # The most telling pins of the packages that have no step.
    pins: tuple[Pin, ...]
    # All that the project asks for in its own words: no lock, no environment.
    declared: tuple[Pin, ...]
    # Those of the pins that the project's own tool moves when it has to.
    following: frozenset[str]

    @property
    def asked_for(self) -> set[str]:
        """The packages that the project installs, with all that they need."""
        return {pin.name for pin in self.declared if not pin.passive}

    @property
    def overridden(self) -> set[str]:
        return {pin.name for pin in self.declared if pin.overrides}


def listing(lookups: Lookups, package: str, version: str) -> Listing | None:
    return next((one.listing for one in lookups.fetch_releases(package) if one.version == version), None)


def pythons(specifier: str) -> list[str]:
    """Those that a statement admits, oldest first."""
    if specifier.endswith("+t"):
        return [specifier[2:].replace("+", "")]
    # `==3.11` in `requires-python` means the line, though PEP 440 would say 3.11.0 alone.
    return support.admitted(specifier)


@dataclass
class Setups:
    project: Project
    lookups: Lookups
    steps: Sequence[Step]

    def all(self) -> list[Setup]:
        """One for each file with a pin that moves, since two files in a folder may be for two machines."""
        places = dict.fromkeys((step.directory, step.pin.path if step.pin else None) for step in self.steps)
        found = (self._setup(*place) for place in places)
        return list(dict.fromkeys(setup for setup in found if setup.steps))

    def platforms(self, directory: Path) -> list[tuple[str, Pin | None]]:
        """Those that the project names; else the first for which all that it now uses has a wheel."""
        if given := self.project.given.platform:
            return [(given, None)]
        if stated := self.project.pins.inherited(directory, PLATFORM):
            return [(name, pin) for name in PLATFORMS for pin in stated if pin.address == name]
        steps = [step for step in self._in(directory) if not step.pin or Machine().meets(step.pin.marker)]
        in_use = [one for step in steps if (one := listing(self.lookups, step.package, step.old))]
        served = (
            name for name in PLATFORMS if all(Machine(name).has_wheel(one) for one in in_use if one.wheels)
        )
        return [(next(served, Machine().platform), None)]

    def machine(self, directory: Path) -> Machine:
        platform = self.platforms(directory)[0][0]
        if given := self.project.given.python:
            return Machine(platform, given)
        stated = self.project.pins.inherited(directory, PYTHON)
        admitted = pythons(stated[0].specifier) if stated else _PYTHONS
        choices = [python for python in _PYTHONS if python in admitted] or admitted[-1:] or _PYTHONS
        ends = [(step.package, end) for step in self._in(directory) for end in (step.old, step.new)]
        known = [listing(self.lookups, *end) for end in ends]

        def misfits(python: str) -> tuple[int, int]:
            unfit = [bool(one and not support.supports(one, python)) for one in known]
            return sum(unfit[1::2]), sum(unfit[::2])

        return Machine(platform, min(choices, key=misfits))

    def _in(self, directory: Path) -> list[Step]:
        return [step for step in self.steps if step.directory == directory]

    def _setup(self, directory: Path, file: Path | None) -> Setup:
        machine = self.machine(directory)
        steps = [
            step
            for step in self._in(directory)
            if step.old != BEGINNING and (not step.pin or machine.meets(step.pin.marker))
        ]
        # What `--from` names is about the whole project.
        folders = [directory] if file else list(self.project.scopes)
        by_name: dict[str, list[Pin | Step]] = defaultdict(list)
        taken = {(step.package, step.pin) for step in steps}
        for step in steps:
            by_name[step.package].append(step)
        for pin in (pin for f in folders for some in self.project.scopes.get(f, {}).values() for pin in some):
            if pin.name not in NOT_PACKAGES and machine.meets(pin.marker) and (pin.name, pin) not in taken:
                by_name[pin.name].append(pin)
        chosen = [one for some in by_name.values() for one in _nearest(some, file)]
        steps = [one for one in chosen if isinstance(one, Step)]
        pins = [one for one in chosen if isinstance(one, Pin) and not self._is_of_another_build(one, steps)]
        stated = (pin for folder in folders for pin in self.project.pins.stated.get(folder, []))
        declared = [pin for pin in stated if not pin.locked and machine.meets(pin.marker)]
        groups = {step.pin.group for step in steps if step.pin and step.pin.path == file} - {""}
        apart = {pin for pin in declared if pin.path == file and groups and pin.group not in ("", *groups)}
        pins, declared = ([pin for pin in some if pin not in apart] for some in (pins, declared))
        setup = Setup(machine, tuple(steps), tuple(pins), tuple(declared), frozenset())
        return replace(setup, following=frozenset(pin.name for pin in pins if self._follows(pin, setup)))

    def _is_of_another_build(self, pin: Pin, steps: list[Step]) -> bool:
        """The index says only what its own build needs."""
        built = (self.project.cuda(step.directory, step.package) for step in steps)
        return pin.name.startswith(extensions.OF_A_BUILD) and (bool(self.project.given.cuda) or any(built))

    def _follows(self, pin: Pin, setup: Setup) -> bool:
        """A lock is made again, unless it is what a pull request has changed."""
        is_asked = any(other.name == pin.name and other.version for other in setup.declared)
        is_tracked = pin.name in self.lookups.config.packages
        return pin.locked and not (is_asked or is_tracked or pin.path in self.project.changed)


def _nearest(stated: list[Pin | Step], file: Path | None) -> list[Pin | Step]:
    """Of one package: what the file itself says, if it does. An upgrade takes the place of other pins."""
    pins = [one.pin if isinstance(one, Step) else one for one in stated]
    own = [one for one, pin in zip(stated, pins, strict=True) if pin is None or pin.path == file] or stated
    steps: list[Pin | Step] = [one for one in own if isinstance(one, Step)]
    return steps or own
