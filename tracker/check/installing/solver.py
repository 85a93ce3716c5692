"""Finds a set of versions that installs, and loosens as few of the project's pins as that takes."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from enum import IntEnum

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tracker.check.installing.setups import Setup
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import requirements
from tracker.errors import SourceError
from tracker.evidence import support
from tracker.model import versions
from tracker.model.releases import Listing
from tracker.model.resolving import Conflict, Question
from tracker.usage.pins.pin import Pin, by_name, exact
from tracker.util import limits


class Hold(IntEnum):
    """How much is left of a pin."""

    WHOLE = 0
    FLOOR = 1
    NAME = 2
    NOTHING = 3


class Solver:
    """Its methods raise SourceError where the resolver cannot be asked."""

    def __init__(self, lookups: Lookups, setup: Setup) -> None:
        self.lookups = lookups
        self.setup = setup
        self.pins: dict[str, list[Pin]] = {}
        for name, pins in by_name(setup.binding).items():
            # Of two exact versions, we cannot tell which is installed beside the target.
            if len({pin.version for pin in pins}) == 1:
                self.pins[name] = pins
        self.holds: dict[str, Hold] = defaultdict(lambda: Hold.WHOLE)
        # For each loosened pin, the target that it gave way to. None where it conflicts with another pin.
        self.causes: dict[str, str | None] = {}
        # What the project does not take from the index, where a namesake may be a stranger's.
        self.bypassed = set(filter(lookups.index.why_bypassed, [*setup.targets, *by_name(setup.pins)]))
        # What the index has no wheel of, with what was asked of it.
        self.lacking: dict[str, str] = {}
        self._extras = {pin.name: pin.extras for pin in setup.declared if pin.extras}

    @property
    def given_up(self) -> list[str]:
        return [name for name, hold in self.holds.items() if hold is Hold.NOTHING]

    def solve(self, targets: Mapping[str, str]) -> dict[str, str] | Conflict:
        """`targets` gives a specifier for each package that moves. A conflict is among them alone."""
        for _ in range(limits.RESOLVER_ROUNDS):
            question = self._question(targets)
            if not question.requirements:
                return {}
            answer = self.lookups.resolver.resolve(question)
            if not isinstance(answer, Conflict):
                return answer
            if not self._leave_out(answer, targets) and not self._loosen(answer, targets):
                return answer
        raise SourceError(f"it takes more rounds than the limit of {limits.RESOLVER_ROUNDS}")

    def moved(self, solution: Mapping[str, str]) -> list[Pin]:
        """Returns the pins that a solution does not keep."""
        found = []
        for name, pins in self.pins.items():
            if name in solution and self.holds[name]:
                found += [pin for pin in pins if not _admits(pin.public, solution[name])]
        return found

    def nearest(self, solution: dict[str, str]) -> dict[str, str]:
        """Returns the same solution, with each pin that had to rise as low as it can be.

        uv's lowest versions are only a preference, so it is asked for less until it finds none.
        """
        targets = self.setup.targets
        rising = self._rising(solution)
        self.holds.update(dict.fromkeys(rising, Hold.FLOOR))
        # What else we ask for would fall with them.
        kept = []
        for name in (*self.pins, *targets):
            if name in solution and name not in rising:
                kept.append(f"{name}=={solution[name]}")
        question = self._question(targets)._replace(lowest=True, preferences=tuple(kept))
        for name in rising:
            with suppress(SourceError):
                while name in self._rising(solution):
                    ceilings = [f"{other}<={solution[other]}" for other in rising]
                    constraints = (*question.constraints, *ceilings, f"{name}<{solution[name]}")
                    lower = self.lookups.resolver.resolve(question._replace(constraints=constraints))
                    # uv falls back on a pre-release, which often merely lacks a later release's upper bounds.
                    if isinstance(lower, Conflict) or _pre_releases(lower) - _pre_releases(solution):
                        break
                    solution = lower
        return solution

    def _rising(self, solution: Mapping[str, str]) -> list[str]:
        return sorted({pin.name for pin in self.moved(solution) if _admits(_floor(pin), solution[pin.name])})

    def _question(self, targets: Mapping[str, str]) -> Question:
        excluded = self.bypassed.union(self.lacking)
        asked, constraints = [], []
        for name, wanted in targets.items():
            if name not in excluded:
                asked.append(name + self._extras.get(name, "") + wanted)
            elif wanted.startswith("=="):
                # A target with no wheel for this machine is stood in for by what its other files require.
                needs = self.needs(name, wanted[2:])
                asked += [other + needs[other] for other in needs if other not in excluded]
        declared = self.setup.asked_for
        for name in self.pins:
            if name in excluded or name in targets or self.holds[name] is Hold.NOTHING:
                continue
            wanted = self._loosened(name)
            # What only a lock holds may be for another platform, so it counts only if something needs it.
            if name in declared or self.holds[name]:
                asked.append(name + self._extras.get(name, "") + wanted)
            elif wanted:
                constraints.append(name + wanted)
        # A pin with no wheel is left out, but what its source archive requires still binds the others.
        for name, version in exact(self.setup.declared):
            if name in self.lacking and name not in targets:
                constraints += [
                    other + wanted for other, wanted in self.needs(name, version).items() if wanted
                ]
        return Question(
            self.setup.machine,
            tuple(asked),
            tuple(constraints),
            overrides=tuple(
                name + targets.get(name, pin.public) for name, pin in self.setup.overrides.items()
            ),
            excludes=tuple(sorted(excluded)),
            preferences=tuple(map("==".join, exact(self.setup.pins))),
        )

    def _loosened(self, name: str) -> str:
        """Returns the specifier that is left of a package's pins."""
        parts = []
        for pin in self.pins[name]:
            if self.holds[name] is Hold.WHOLE:
                parts.append(pin.public)
            elif self.holds[name] is Hold.FLOOR:
                parts.append(_floor(pin))
        return ",".join(filter(None, parts))

    def needs(self, package: str, version: str) -> dict[str, str]:
        needed = requirements(self.lookups.fetch_requirements(package, version), machine=self.setup.machine)
        return {name: str(wanted.specifier) for name, wanted in needed}

    def _leave_out(self, conflict: Conflict, targets: Mapping[str, str]) -> bool:
        """Whether the conflict rests on something that the index lacks, which is then left out."""
        found = {}
        if conflict.gone:
            found[conflict.gone] = ""
        asked = [(name, wanted) for name, wanted in conflict.asked if name in targets or name in self.pins]
        for name, wanted in (*asked, *conflict.needed):
            if not self._has_wheel(name, wanted):
                found[name] = wanted
        if found and not self.lacking:
            # An index that lacks one package often lacks many, and this saves a round for each.
            targeted = [(step.package, step.new) for step in self.setup.steps]
            for key in (*targeted, *exact(self.setup.declared)):
                found |= {name: "" for name in self.needs(*key) if not self._listings(name)}
        is_news = bool(found.keys() - self.lacking.keys())
        self.lacking = found | self.lacking
        return is_news

    def _listings(self, name: str) -> list[Listing]:
        try:
            return self.lookups.index.listings(name)
        except SourceError as error:
            if error.status not in (403, 404) and not self.lookups.index.why_bypassed(name):
                raise
            return []

    def _has_wheel(self, name: str, specifier: str) -> bool:
        """A specifier that cannot be read counts as met."""
        try:
            wanted = SpecifierSet(specifier)
        except InvalidSpecifier:
            return True
        machine = self.setup.machine
        return any(
            wanted.contains(listing.version, prereleases=True)
            and machine.has_wheel(listing)
            and support.supports(listing, machine.python or "")
            and (not listing.yanked or specifier.startswith("=="))
            for listing in self._listings(name)
        )

    def _loosen(self, conflict: Conflict, targets: Mapping[str, str]) -> bool:
        """First the conflict's pins may rise, then those that others need may fall, and at last one goes."""
        cause = next(filter(self.setup.moving.get, conflict.packages), None)
        by_hold = defaultdict(list)
        for name in conflict.packages:
            if name in self.pins and name not in targets:
                by_hold[self.holds[name]].append(name)
        risen = by_hold[Hold.FLOOR]
        may_fall = [name for name in risen if name in dict(conflict.needed)]
        for names, hold in (
            (by_hold[Hold.WHOLE], Hold.FLOOR),
            (may_fall, Hold.NAME),
            (risen[:1], Hold.NOTHING),
        ):
            for name in names:
                self.holds[name] = hold
                self.causes[name] = self.causes.get(name) or cause
            if names:
                return True
        return False


def _pre_releases(solution: Mapping[str, str]) -> set[str]:
    return {name for name, version in solution.items() if versions.is_early(version)}


def _floor(pin: Pin) -> str:
    floors = [pin.version] if pin.version else pin.floors
    return ",".join(f">={floor}" for floor in floors if versions.parse(floor))


def _admits(specifier: str, version: str) -> bool:
    return SpecifierSet(specifier).contains(version, prereleases=True)
