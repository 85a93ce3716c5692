"""The upgrades that a check is about, and what planning needs to know of a package's versions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from tracker.check.lookups import Lookups
from tracker.config.tracked import canonical
from tracker.errors import SourceError
from tracker.evidence import vulnerabilities
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.machines import Machine
from tracker.model.releases import Release
from tracker.model.report import Unchecked
from tracker.usage.pins.pin import Option, Pin
from tracker.usage.project.project import Project

# Before every release.
BEGINNING = "0.0.0"


class Span(NamedTuple):
    package: str
    old: str
    new: str


@dataclass(frozen=True)
class Step:
    """One package's upgrade in one directory."""

    package: str
    old: str
    new: str
    directory: Path
    pin: Pin | None = None
    assumed: str | None = None

    @property
    def span(self) -> Span:
        return Span(self.package, self.old, self.new)

    @property
    def moves(self) -> bool:
        return self.old != self.new

    @property
    def file(self) -> Path | None:
        return self.pin.path if self.pin else None

    @property
    def option(self) -> Option | None:
        return self.pin.option if self.pin else None

    def applies_on(self, machine: Machine) -> bool:
        return not self.pin or machine.meets(self.pin.marker)


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Those whose target is older than the version in use, and that are not checked.
    ahead: list[Step] = field(default_factory=list)
    # With `--base`: the exact pins that are new, or lower than they were.
    others: list[Pin] = field(default_factory=list)
    # Whether the whole stack moves, so that other pins follow the targets and do not block them.
    together: bool = False
    # Why each package that stops short of its target does.
    held: dict[str, str] = field(default_factory=dict)

    @property
    def packages(self) -> set[str]:
        return {step.package for step in self.steps}

    def skip(self, project: Project, pin: Pin, why: str) -> None:
        """Notes that a pin is not checked."""
        place = project.place(pin)
        message = f"{pin.name} in {place}, {why}"
        self.unchecked.append(Unchecked(kind="pin", package=pin.name, path=place.path, message=message))


def is_newer(version: str, than: str) -> bool:
    return versions.sort_key(version) > versions.sort_key(than)


def candidates(releases: Sequence[Release]) -> list[str]:
    """Returns the versions that an installer would choose from, oldest first."""
    has_listings = any(release.listing for release in releases)
    found = []
    for release in releases:
        is_available = release.exists and not has_listings
        if release.listing:
            is_available = not release.listing.yanked
        if is_available and versions.parse(release.version) and not release.prerelease:
            found.append(release.version)
    return found


def available(lookups: Lookups, package: str, after: str | None = None, upto: str | None = None) -> list[str]:
    """Returns a package's candidates in a range, oldest first."""
    known = candidates(lookups.fetch_releases(package))
    return [version for version in known if versions.within(version, after, upto)]


def admitted(lookups: Lookups, pin: Pin) -> list[str]:
    """Returns the versions that a range admits, oldest first, with its own lower bound."""
    floors = map(versions.normalise, filter(None, map(versions.parse, pin.floors)))
    return sorted(filter(pin.admits, {*available(lookups, pin.name), *floors}), key=versions.sort_key)


def _advisories(lookups: Lookups, package: str) -> list[Advisory]:
    try:
        return lookups.fetch_advisories(package)
    except SourceError:
        return []  # The report says that OSV could not be asked.


def malware(lookups: Lookups, package: str, version: str) -> str | None:
    """Returns the id of the record that calls a version malicious."""
    return vulnerabilities.malware(_advisories(lookups, package), version)


def without_malware(lookups: Lookups, package: str, known: list[str]) -> list[str]:
    advisories = _advisories(lookups, package)
    return [version for version in known if not vulnerabilities.malware(advisories, version)]


def index_lacks(lookups: Lookups, package: str) -> bool:
    """Whether the index has answered that there is no such package."""
    try:
        lookups.index.listings(package)
    except SourceError as error:
        return error.status == 404
    return False


def unlisted_version(lookups: Lookups, package: str, version: str) -> str | None:
    """Says so, where the index has the package and not this version."""
    try:
        listed = [listing.version for listing in lookups.index.listings(package)]
    except SourceError:
        return None  # The check tells of that.
    if listed and version not in listed:
        return f"package index has no {package} {version}. Its newest is {listed[-1]}."
    return None


def requirements(
    lines: Sequence[str] | None, optional: bool = False, machine: Machine | None = None
) -> Iterator[tuple[str, Requirement]]:
    """Yields those that apply on a machine, by default the usual one; or all, with `optional`."""
    for parsed, marker in filter(None, map(_requirement, lines or ())):
        if optional or (machine or Machine()).meets(marker):
            yield canonical(parsed.name), parsed


@lru_cache(maxsize=4096)
def _requirement(line: str) -> tuple[Requirement, str] | None:
    try:
        parsed = Requirement(line)
    except InvalidRequirement:
        return None
    return parsed, str(parsed.marker or "")


def required_pins(project: Project, lookups: Lookups, package: str, version: str) -> dict[str, Pin]:
    """Returns what a version requires, by name: `vllm==0.7.3` pins torch without the project naming it."""
    lines = project.requires.get((package, version)) or lookups.fetch_requirements(package, version)
    return {name: Pin(name, str(needed.specifier), Path()) for name, needed in requirements(lines)}
