"""The upgrades from a project's pins, or from `--from`, to `--to` or to the newest versions."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from tracker.apidiff.api.outline import Outline
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import (
    BEGINNING,
    Plan,
    Step,
    admitted,
    available,
    index_lacks,
    is_newer,
    required_pins,
    unlisted_version,
    without_malware,
)
from tracker.errors import InputError
from tracker.model import versions
from tracker.model.report import Unchecked
from tracker.usage.pins.pin import NOT_PACKAGES, Pin, by_name, exact
from tracker.usage.project import imports
from tracker.usage.project.project import Project
from tracker.util.text import suggest, unique


def unknown_package(name: str, tracked: Iterable[str]) -> InputError:
    return InputError(f"'{name}' is neither tracked nor on the package index. {suggest(name, tracked)}")


class Planner:
    def __init__(self, project: Project, lookups: Lookups) -> None:
        self.project = project
        self.lookups = lookups
        self.given = project.given
        self.tracked = lookups.config.packages
        self.plan = Plan()

    def make(self) -> Plan:
        chosen = self.add_steps()
        if not self.project.options.assume_oldest:
            self._require_steps(chosen)
        return self.plan

    def add_steps(self) -> list[str]:
        """Returns the packages that are to move. Naming any, with --from or --to, leaves the others."""
        for name in self.given.packages:
            if name not in self.tracked and index_lacks(self.lookups, name):
                raise unknown_package(name, self.tracked)
        pinned = list(filter(by_name(self.project.pins.all()).get, self.tracked))
        chosen = self.given.packages
        if self.given.is_whole_stack:
            chosen = list(unique([*chosen, *pinned, *self._imported()]))
        self.lookups.history.update({name: self.given.new.get(name) for name in chosen})
        self.lookups.history.update(dict.fromkeys(pinned), fetch=False)
        for pins in self.given.old.values():
            for pin in pins:
                self._add_pin(pin, self.project.tree.root, is_stated=False)
        for directory in sorted(self.project.scopes):
            self._add_directory(directory, chosen)
        if self.project.options.assume_oldest:
            self._add_unpinned()
        return chosen

    def _imported(self) -> list[str]:
        """Returns the pinned packages, other than the tracked ones, that the code imports."""
        passed_over = {*self.tracked, *NOT_PACKAGES}
        effective = self.project.pins.effective_in(*self.project.scopes)
        pins = [pin for pin in effective if pin.name not in passed_over and not pin.native]
        outlines = self.lookups.index.outlines(exact(pins))
        found = set()
        for pin in pins:
            outline = outlines.get((pin.name, pin.version or ""))
            # Without its wheel, a package is taken to be imported under its name, or under a part of that.
            modules = outline.modules if isinstance(outline, Outline) else imports.guesses(pin.name)
            if not self.project.imports.isdisjoint(modules):
                found.add(pin.name)
        return sorted(found)

    def _add_directory(self, directory: Path, chosen: list[str]) -> None:
        pins = self.project.scopes[directory]
        implied = self._implied(pins)
        for name in unique([*self.tracked, *chosen]):
            version, holder = implied.get(name, ("", None))
            if name in self.given.old or not (name in chosen or (holder and holder.name in chosen)):
                continue
            self.lookups.history.update({name: self.given.new.get(name)})
            own = pins.get(name, [])
            if holder and all(pin.admits(version) for pin in own):
                self._add_implied(name, version, holder, directory)
                continue
            for pin in own:
                self._add_pin(pin, directory)

    def _implied(self, pins: dict[str, list[Pin]]) -> dict[str, tuple[str, Pin]]:
        """For each tracked package that only another one pins exactly: its version, and that other's pin."""
        holders: dict[tuple[str, str], Pin] = {}
        for name in self.tracked:
            holders |= exact(pins.get(name, []))
        unpinned = self.tracked.keys() - by_name(holders.values())
        found = {}
        for key, holder in holders.items():
            for name, version in exact(required_pins(self.project, self.lookups, *key).values()):
                if name in unpinned:
                    found[name] = (version, holder)
        return found

    def _add_implied(self, name: str, old: str, holder: Pin, directory: Path) -> None:
        new = self.given.new.get(name)
        if not new and (not self.given.new or holder.name in self.given.packages):
            holders_target = self._target(holder.name, str(holder.version))
            if pin := required_pins(self.project, self.lookups, holder.name, holders_target).get(name):
                new = pin.version
        assumed = f"{holder.name} {holder.version} pins {name} {old}"
        self._add(Step(name, old, new or self._target(name, old), directory, holder, assumed))

    def _add_pin(self, pin: Pin, directory: Path, is_stated: bool = True) -> None:
        """`is_stated` is false for a version from the command line."""
        assumed = None
        if old := pin.version:
            if versions.is_early(old):
                assumed = f"{old} is a pre-release, and already has some of its release's changes"
        elif pin.specifier and (known := admitted(self.lookups, pin)):
            # The oldest shows every change that could matter. With no floor, an installer takes the newest.
            old, which = known[-1], "newest"
            if pin.floors:
                old, which = known[0], "oldest"
            assumed = (
                f"{pin.name}{pin.specifier} is not a pin, so we assumed {old}, the {which} that it allows"
            )
        else:
            why = f"which gives no version that we know; use --from {pin.name}==VERSION"
            self.plan.skip(self.project, pin, why)
            return
        new = self._target(pin.name, old)
        self._add(Step(pin.name, old, new, directory, pin if is_stated else None, assumed))

    def _target(self, name: str, old: str) -> str:
        if asked := self.given.new.get(name):
            # It is no error, since a mirror may lack a version that exists.
            if problem := unlisted_version(self.lookups, name, asked):
                self.plan.warnings.append(f"The {problem}")
            return asked
        if known := without_malware(self.lookups, name, available(self.lookups, name)):
            return max(old, known[-1], key=versions.sort_key)
        why = self.lookups.index.why_bypassed(name) or f"none is known; use --to {name}==VERSION"
        message = f"newer versions of {name}, since {why}"
        self.plan.unchecked.append(Unchecked(kind="source", package=name, message=message, uncompared=True))
        return old

    def _add(self, step: Step) -> None:
        if not is_newer(step.old, step.new):
            self.plan.steps.append(step)
            return
        self.plan.ahead.append(step)
        warning = f"{step.package} {step.old}"
        if step.pin:
            warning += f" in {self.project.place(step.pin)}"
        warning += f" is newer than {step.new}, and a downgrade is not checked."
        if step.assumed:
            warning += f" ({step.assumed}.)"
        self.plan.warnings.append(warning)

    def _add_unpinned(self) -> None:
        planned = self.plan.packages
        self.lookups.history.update(dict.fromkeys(self.tracked))
        for name in self.tracked:
            final = [release for release in self.lookups.fetch_releases(name) if not release.prerelease]
            if final and name not in planned:
                self.plan.steps.append(Step(name, BEGINNING, final[-1].version, self.project.tree.root))

    def _require_steps(self, chosen: list[str]) -> None:
        """Raises InputError where nothing can be checked, or a package that the user named cannot."""
        reasons = self.plan.warnings + [gap.message for gap in self.plan.unchecked + self.project.unchecked]
        if not chosen:
            cause = "found no version of a package that is tracked or that the code imports"
            advice = (
                f"{self.project.tree.root}: {cause}. Pin what you use, or give `check` --from torch==2.13.0"
            )
            raise InputError("\n".join([advice, *reasons]))
        planned = self.plan.packages
        required = self.given.packages if planned else chosen
        for name in required:
            if name not in planned:
                advice = f"cannot tell which upgrade of {name} to check. Give --from {name}==VERSION."
                pinned = by_name(self.project.pins.all())
                if name not in pinned and (alike := get_close_matches(name, pinned, n=1)):
                    advice += f" Or did you mean {alike[0]}, which you pin?"
                raise InputError("\n".join([advice, *reasons]))
