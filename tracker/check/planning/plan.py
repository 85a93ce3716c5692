"""From pins and arguments to the upgrades that are to be checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement

from tracker.apidiff.api.outline import Outline
from tracker.check.lookups import Lookups
from tracker.config.tracked import canonical
from tracker.errors import InputError, SourceError
from tracker.evidence import vulnerabilities
from tracker.model import versions
from tracker.model.machines import Machine
from tracker.model.releases import Release
from tracker.model.report import Unchecked
from tracker.usage.pins.pin import NOT_PACKAGES, Pin
from tracker.usage.project import imports
from tracker.usage.project.project import Project
from tracker.util.text import suggest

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


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # With `--base`: the exact pins that are new, or lower than they were.
    others: list[Pin] = field(default_factory=list)


def candidates(releases: Sequence[Release]) -> list[str]:
    """The versions that an installer would choose from, oldest first."""
    listed = [r for r in releases if r.listing] or [r for r in releases if r.exists]
    return [
        r.version
        for r in listed
        if versions.parse(r.version) and not r.prerelease and not (r.listing and r.listing.yanked)
    ]


def malware(lookups: Lookups, package: str, version: str) -> str | None:
    """The id of the record that calls it malicious. Where OSV cannot be asked, the report says so."""
    try:
        return vulnerabilities.malware(lookups.fetch_advisories(package), version)
    except SourceError:
        return None


def newest_first(lookups: Lookups, package: str) -> Iterator[str]:
    """The versions that we would choose as a target."""
    known = reversed(candidates(lookups.fetch_releases(package)))
    return (version for version in known if not malware(lookups, package, version))


def requirements(
    lines: Sequence[str] | None, optional: bool = False, machine: Machine | None = None
) -> Iterator[tuple[str, Requirement]]:
    """Those that apply on a machine, by default the usual one; or all, with `optional`."""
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


def fixed_by(project: Project, lookups: Lookups, package: str, version: str) -> dict[str, str]:
    """The tracked packages that a version pins: `vllm==0.7.3` pins torch without naming it."""
    lines = project.requires.get((package, version)) or lookups.fetch_requirements(package, version)
    pins = (Pin(name, str(wanted.specifier), Path()) for name, wanted in requirements(lines))
    return {pin.name: pin.version for pin in pins if pin.version and pin.name in lookups.config.packages}


def admitted(lookups: Lookups, pin: Pin) -> list[str]:
    """The versions that a range admits, oldest first, with its own lower bound."""
    stated = [versions.normalise(parsed) for bound in pin.floors if (parsed := versions.parse(bound))]
    known = {*candidates(lookups.fetch_releases(pin.name)), *stated}
    return sorted(filter(pin.admits, known), key=versions.sort_key)


@dataclass
class Planner:
    project: Project
    lookups: Lookups
    plan: Plan = field(default_factory=Plan)

    def make(self) -> Plan:
        """Naming any package, with --from or --to, leaves the others where they are."""
        config, given, scopes = self.lookups.config, self.project.given, self.project.scopes
        pinned = [name for name in config.packages if any(name in pins for pins in scopes.values())]
        chosen = given.packages or [*pinned, *self._imported()]
        for name in given.packages:
            self._require_known(name)
        self.lookups.history.update({name: given.new.get(name) for name in chosen})
        self.lookups.history.update(dict.fromkeys(pinned), fetch=False)
        for name, pins in given.old.items():
            for pin in pins:
                self._add(name, self._current(pin), self.project.tree.root, None)
        for directory in sorted(scopes):
            self._add_directory(directory, chosen)
        if self.project.options.assume_oldest:
            self._add_unpinned()
        else:
            self._insist(chosen)
        return self.plan

    def _imported(self) -> list[str]:
        """The pinned packages, other than the tracked ones, that the code imports."""
        passed_over = {*self.lookups.config.packages, *NOT_PACKAGES}
        scopes = self.project.scopes.values()
        pins = [pin for scope in scopes for name in scope if name not in passed_over for pin in scope[name]]
        outlines = self.lookups.index.outlines((pin.name, pin.version) for pin in pins if pin.version)
        found = set()
        for pin in pins:
            outline = outlines.get((pin.name, pin.version or ""))
            # Without its wheel, a package is taken to be imported under its name, or under a part of that.
            modules = outline.modules if isinstance(outline, Outline) else imports.guesses(pin.name)
            if not self.project.imports.isdisjoint(modules):
                found.add(pin.name)
        return sorted(found)

    def _require_known(self, name: str) -> None:
        tracked = self.lookups.config.packages
        if name in tracked:
            return
        try:
            self.lookups.index.listings(name)
        except SourceError as error:
            if error.status == 404:
                message = f"'{name}' is neither tracked nor on the package index. {suggest(name, tracked)}"
                raise InputError(message) from error

    def _add_directory(self, directory: Path, chosen: list[str]) -> None:
        pins, given = self.project.scopes[directory], self.project.given
        implied = self._implied(pins)
        for name in dict.fromkeys([*self.lookups.config.packages, *chosen]):
            follows = name in implied and implied[name][1].name in chosen and not _is_exact(pins.get(name))
            if name not in given.old and (name in chosen or follows):
                self._add_pinned(name, directory, pins.get(name, []), implied.get(name))

    def _add_unpinned(self) -> None:
        self.lookups.history.update(dict.fromkeys(self.lookups.config.packages))
        planned = {step.package for step in self.plan.steps}
        for name in self.lookups.config.packages:
            known = [
                release.version for release in self.lookups.fetch_releases(name) if not release.prerelease
            ]
            if name not in planned and known:
                self.plan.steps.append(Step(name, BEGINNING, known[-1], self.project.tree.root))

    def _insist(self, chosen: list[str]) -> None:
        """Stops where nothing can be checked, or a package that the user named cannot."""
        if not chosen:
            unread = "".join(f"\n{gap.message}" for gap in self.project.unchecked)
            cause = "no tracked package is pinned, nor any that the code imports"
            raise InputError(
                f"{self.project.tree.root}: {cause}. Say what you use: --from torch==2.13.0{unread}"
            )
        planned = {step.package for step in self.plan.steps}
        required = self.project.given.packages if planned else chosen
        if unknown := next((name for name in required if name not in planned), None):
            gaps = (*self.plan.unchecked, *self.project.unchecked)
            reasons = [*self.plan.warnings, *(gap.message for gap in gaps)]
            advice = f"cannot tell which upgrade of {unknown} to check. Give --from {unknown}==VERSION."
            raise InputError("\n".join([advice, *reasons]))

    def _implied(self, pins: dict[str, list[Pin]]) -> dict[str, tuple[str, Pin]]:
        found = {}
        for holder in (
            pin for name in self.lookups.config.packages for pin in pins.get(name, []) if pin.version
        ):
            for name, version in self._fixed_by(holder.name, holder.version or "").items():
                found[name] = (version, holder)
        return found

    def _fixed_by(self, package: str, version: str) -> dict[str, str]:
        return fixed_by(self.project, self.lookups, package, version)

    def _add_pinned(
        self, name: str, directory: Path, pins: list[Pin], implied: tuple[str, Pin] | None
    ) -> None:
        if implied and not _is_exact(pins) and all(pin.admits(implied[0]) for pin in pins):
            version, holder = implied
            self.lookups.history.update({name: self.project.given.new.get(name)})
            moving = (
                not self.project.given.new
                or holder.name in self.project.given.new
                or holder.name in self.project.given.old
            )
            follows = (
                self._fixed_by(holder.name, self._target(holder.name, holder.version or "")).get(name)
                if moving
                else None
            )
            self._add(
                name,
                (version, f"{holder.name} {holder.version} pins {name} {version}"),
                directory,
                holder,
                follows,
            )
            return
        for pin in pins:
            if current := self._current(pin):
                self._add(name, current, directory, pin)
            else:
                place = self.project.place(pin)
                message = (
                    f"{name} in {place}, which gives no version that we know; use --from {name}==VERSION"
                )
                self.plan.unchecked.append(
                    Unchecked(kind="pin", package=name, path=place.path, message=message)
                )

    def _current(self, pin: Pin) -> tuple[str, str | None] | None:
        """The version in use, and what we assumed to arrive at it."""
        if pin.version:
            remark = f"{pin.version} is a pre-release, and already has some of its release's changes"
            return pin.version, remark if versions.is_early(pin.version) else None
        known = admitted(self.lookups, pin)
        if not pin.specifier or not known:
            return None
        # The oldest shows every change that could matter. With no lower bound, an installer takes the newest.
        version, which = (known[0], "oldest") if pin.floors else (known[-1], "newest")
        return (
            version,
            f"{pin.name}{pin.specifier} is not a pin, so we assumed {version}, the {which} that it admits",
        )

    def _target(self, name: str, old: str) -> str:
        if asked := self.project.given.new.get(name):
            return asked
        newest = next(newest_first(self.lookups, name), None)
        if not newest:
            message = f"newer versions of {name}, since none is known; use --to {name}==VERSION"
            self.plan.unchecked.append(
                Unchecked(kind="source", package=name, message=message, uncompared=True)
            )
        return max(old, newest or old, key=versions.sort_key)

    def _add(
        self,
        name: str,
        current: tuple[str, str | None] | None,
        directory: Path,
        pin: Pin | None,
        follows: str | None = None,
    ) -> None:
        if current is None:
            return
        old, assumed = current
        new = self.project.given.new.get(name) or follows or self._target(name, old)
        if versions.sort_key(new) < versions.sort_key(old):
            where = f" in {self.project.place(pin)}" if pin else ""
            self.plan.warnings.append(
                f"{name} {old}{where} is newer than {new}, and a downgrade is not checked."
                + (f" ({assumed}.)" if assumed else "")
            )
        else:
            self.plan.steps.append(Step(name, old, new, directory, pin, assumed))


def _is_exact(pins: list[Pin] | None) -> bool:
    return any(pin.version for pin in pins or ())
