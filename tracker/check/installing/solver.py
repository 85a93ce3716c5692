"""Finds a set of versions that installs, and loosens as few of the project's pins as that takes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tracker.apidiff.api.outline import Outline
from tracker.check.installing.conflicts import binding
from tracker.check.installing.setups import Setup
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import requirements
from tracker.errors import SourceError
from tracker.evidence import support
from tracker.model import versions
from tracker.model.releases import Listing
from tracker.model.resolving import Conflict, Question
from tracker.usage.pins.pin import Pin
from tracker.util import limits


class Hold(IntEnum):
    """How much is left of a pin."""

    WHOLE = 0
    FLOOR = 1
    NAME = 2
    NOTHING = 3


@dataclass
class Solver:
    """Its methods raise SourceError where the resolver cannot be asked."""

    lookups: Lookups
    setup: Setup
    holds: dict[str, Hold] = field(default_factory=lambda: defaultdict(lambda: Hold.WHOLE))
    # What the index has no wheel of, with what was asked of it.
    lacking: dict[str, str] = field(default_factory=dict)
    # For each loosened pin, the target that it gave way to. None where it conflicts with another pin.
    causes: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        by_name = defaultdict(list)
        for pin in binding(self.setup):
            by_name[pin.name].append(pin)
        # Of two exact versions, we cannot tell which is installed beside the target.
        self.pins = {name: some for name, some in by_name.items() if len({p.version for p in some}) == 1}
        self._extras = {pin.name: pin.extras for pin in self.setup.declared if pin.extras}

    def solve(self, targets: Mapping[str, str]) -> dict[str, str] | Conflict:
        """`targets` gives a specifier for each package that moves. A conflict is among them alone."""
        for _ in range(limits.RESOLVER_ROUNDS):
            question = self._question(targets)
            answer = self.lookups.resolver.resolve(question) if question.requirements else {}
            if not isinstance(answer, Conflict):
                return answer
            if not (self._leave_out(answer, targets) or self._loosen(answer, targets)):
                return answer
        raise SourceError(f"it takes more rounds than the limit of {limits.RESOLVER_ROUNDS}")

    def moved(self, found: Mapping[str, str]) -> list[Pin]:
        pins = (pin for name in self.pins if name in found for pin in self.pins[name])
        return [pin for pin in pins if self.holds[pin.name] and not _admits(pin, found[pin.name])]

    def nearest(self, targets: Mapping[str, str], found: dict[str, str]) -> dict[str, str]:
        """The same set, with each pin that had to rise as low as it can be.

        uv's lowest versions are only a preference, so it is asked for less until it finds none.
        """
        rising = self._rising(found)
        for name in rising:
            self.holds[name] = Hold.FLOOR
        question = self._question(targets)._replace(lowest=True)
        # What else we ask for would fall with them.
        kept = (f"{n}=={found[n]}" for n in (*self.pins, *targets) if n in found and n not in rising)
        question = question._replace(preferences=tuple(kept))
        for name in rising:
            while name in self._rising(found):
                ceilings = (f"{n}{'<' if n == name else '<='}{found[n]}" for n in rising)
                lower = self._try(question._replace(constraints=(*question.constraints, *ceilings)))
                if not lower:
                    break
                found = lower
        return found

    def _rising(self, found: Mapping[str, str]) -> list[str]:
        above = (
            pin for pin in self.moved(found) if SpecifierSet(_floor(pin)).contains(found[pin.name], True)
        )
        return sorted({pin.name for pin in above})

    def _try(self, question: Question) -> dict[str, str] | None:
        try:
            answer = self.lookups.resolver.resolve(question)
        except SourceError:
            return None
        return None if isinstance(answer, Conflict) else answer

    def _question(self, targets: Mapping[str, str]) -> Question:
        asked = [self._line(name, wanted) for name, wanted in targets.items() if name not in self.lacking]
        asked += (
            line for name in targets if name in self.lacking for line in self._needs(name, targets[name])
        )
        declared, constraints = self.setup.asked_for, []
        for name, some in self.pins.items():
            if name in self.lacking or name in targets or self.holds[name] is Hold.NOTHING:
                continue
            # What only a lock holds may be for another platform, so it counts only if something needs it.
            if name in declared or self.holds[name]:
                asked.append(self._line(name, self._wanted(some)))
            elif self._wanted(some):
                constraints.append(name + self._wanted(some))
        overrides = (pin for pin in self.setup.declared if pin.overrides)
        exact = (pin for pin in self.setup.pins if pin.version and pin.name not in targets)
        return Question(
            self.setup.machine,
            tuple(asked),
            tuple(constraints),
            tuple(pin.name + targets.get(pin.name, pin.public) for pin in overrides),
            tuple(sorted(self.lacking)),
            tuple(f"{pin.name}=={pin.version}" for pin in exact),
        )

    def _line(self, name: str, specifier: str) -> str:
        return f"{name}{self._extras.get(name, '')}{specifier}"

    def _wanted(self, pins: list[Pin]) -> str:
        hold = self.holds[pins[0].name]
        if hold is Hold.NAME:
            return ""
        return ",".join(filter(None, (_floor(pin) if hold is Hold.FLOOR else pin.public for pin in pins)))

    def _needs(self, name: str, specifier: str) -> list[str]:
        """A target with no wheel for this machine is stood in for by what its other files say it requires."""
        key = name, specifier.removeprefix("==")
        outline = self.lookups.index.outlines([key])[key] if specifier.startswith("==") else None
        lines = outline.requires if isinstance(outline, Outline) else ()
        needed = requirements(lines, machine=self.setup.machine)
        return [f"{one}{wanted.specifier}" for one, wanted in needed if one not in self.lacking]

    def _leave_out(self, conflict: Conflict, targets: Mapping[str, str]) -> bool:
        """Whether the conflict rests on something that the index lacks, which is then left out."""
        found = {conflict.gone: ""} if conflict.gone else {}
        asked = [(name, wanted) for name, wanted in conflict.asked if name in (*targets, *self.pins)]
        found |= {name: wanted for name, wanted in (*asked, *conflict.needed) if self._lacks(name, wanted)}
        if found and not self.lacking:
            # An index that lacks one package often lacks many, and this saves a round for each.
            found |= {name: "" for name in self._near(targets) if self._is_unknown(name)}
        fresh = found.keys() - self.lacking.keys()
        self.lacking = found | self.lacking
        return bool(fresh)

    def _near(self, targets: Mapping[str, str]) -> Iterable[str]:
        exact = [(name, wanted[2:]) for name, wanted in targets.items() if wanted.startswith("==")]
        exact += [(pin.name, pin.version) for pin in self.setup.pins if pin.version and not pin.locked]
        outlines = [one for one in self.lookups.index.outlines(exact).values() if isinstance(one, Outline)]
        lines = [line for outline in outlines for line in outline.requires]
        return dict.fromkeys(name for name, _ in requirements(lines, machine=self.setup.machine))

    def _is_unknown(self, name: str) -> bool:
        return not self._listings(name)

    def _listings(self, name: str) -> list[Listing]:
        try:
            return self.lookups.index.listings(name)
        except SourceError as error:
            if error.status not in (403, 404):
                raise
            return []

    def _lacks(self, name: str, specifier: str) -> bool:
        try:
            wanted = SpecifierSet(specifier)
        except InvalidSpecifier:
            return False
        machine = self.setup.machine
        return not any(
            wanted.contains(one.version, prereleases=True)
            and machine.has_wheel(one)
            and support.supports(one, machine.python or "")
            and (not one.yanked or specifier.startswith("=="))
            for one in self._listings(name)
        )

    def _loosen(self, conflict: Conflict, targets: Mapping[str, str]) -> bool:
        """First its pins may rise, then those that others need may fall, and at last one is given up."""
        moving = [step.package for step in self.setup.steps if step.old != step.new]
        cause = next((name for name in conflict.packages if name in moving), None)
        named = [name for name in conflict.packages if name in self.pins and name not in targets]
        needed = {name for name, _ in conflict.needed}
        whole, risen = (
            [name for name in named if self.holds[name] is hold] for hold in (Hold.WHOLE, Hold.FLOOR)
        )
        may_fall = [name for name in risen if name in needed]
        for names, hold in ((whole, Hold.FLOOR), (may_fall, Hold.NAME), (risen[:1], Hold.NOTHING)):
            for name in names:
                self.holds[name] = hold
                self.causes[name] = self.causes.get(name) or cause
            if names:
                return True
        return False


def _floor(pin: Pin) -> str:
    floors = [pin.version] if pin.version else pin.floors
    return ",".join(f">={floor}" for floor in floors if versions.parse(floor))


def _admits(pin: Pin, version: str) -> bool:
    return SpecifierSet(pin.public).contains(version, prereleases=True)
