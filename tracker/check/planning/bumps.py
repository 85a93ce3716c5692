"""The upgrades between the pins at a git revision and those in the work tree."""

import sys
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from tracker.apidiff.api.outline import Outline
from tracker.check.lookups import Lookups
from tracker.check.planning import changed_pins
from tracker.check.planning.plan import (
    Plan,
    Step,
    admitted,
    available,
    index_lacks,
    is_newer,
    without_malware,
)
from tracker.errors import SourceError
from tracker.model.report import Unchecked
from tracker.usage.pins.pin import NOT_PACKAGES, Pin, by_name
from tracker.usage.project.base import Base
from tracker.usage.project.project import Project
from tracker.util.text import first_few, unique


@dataclass
class Bumps:
    project: Project
    lookups: Lookups
    base: Base
    plan: Plan = field(default_factory=Plan)

    def make(self) -> Plan:
        project, base = self.project, self.base
        changes = [*changed_pins.in_scopes(project, base), *changed_pins.in_includes(project, base)]
        for change in changed_pins.in_loose_files(project, base):
            if self._is_used(change.new):
                changes.append(change)
        for loose in base.loose:
            for pin in filter(self._is_used, loose.unknown):
                self.plan.skip(project, pin, "whose version is computed")
        of_conda = [change for change in changes if self._is_condas_own(change.new)]
        changes = [change for change in changes if change not in of_conda]
        self._mention("conda's own, or not imported", [change.new.name for change in of_conda])
        # A package that is added at an exact version may be malware.
        self.lookups.history.update({new.name: new.version for _, old, new in changes if old or new.version})
        added = []
        for scope, old, new in dict.fromkeys(changes):
            if old:
                self._compare(scope, old, new)
            else:
                added.append(new.name)
                self._screen(new)
        staying = {*by_name(project.pins.all()), *NOT_PACKAGES}
        self._mention("added", added)
        self._mention("removed", [pin.name for pin in base.pins.all() if pin.name not in staying])
        if changes and base.revision.has_moved_on():
            name = base.revision.name
            self.plan.warnings.append(
                f"{name} has commits that this branch lacks, and their pins count, too. "
                f"Give `--base {name}...` to compare with where this branch began."
            )
        return self.plan

    def _is_used(self, pin: Pin) -> bool:
        """Most of what a script or a workflow installs is tools, and its text may only look like a pin."""
        if pin.name in self.lookups.config.packages:
            return True
        own_package = (pin.name.replace("-", "_"), "__init__.py")
        is_own = any(file.parts[-2:] == own_package for file in self.project.tree.code)
        if is_own or index_lacks(self.lookups, pin.name):
            return False
        if self.project.may_import(pin.name):
            return True
        if not pin.version:
            return False
        outline = self.lookups.index.outlines([(pin.name, pin.version)])[pin.name, pin.version]
        return not isinstance(outline, Outline) or not self.project.imports.isdisjoint(outline.modules)

    def _compare(self, scope: Path, old: Pin, new: Pin) -> None:
        name, place = new.name, self.project.place(new)
        are_exact = old.version and new.version
        if new.locked and (old.address or new.address):
            self.plan.skip(self.project, new, "whose commit in git has changed")
            if not are_exact or old.version == new.version:
                return
        if new.specifier and not old.specifier and not old.address:
            self._compare_with_bare(scope, old, new)
            return
        before, after = self._ends(old), self._ends(new)
        if not before or not after:
            self.plan.skip(self.project, new, "which has changed, but gives no two versions that we know")
            return
        for start, target in zip(before, after, strict=True):
            if is_newer(target, start):
                assumed = (
                    f"{name}{old.specifier} became {name}{new.specifier}, so we took {start} to {target}"
                )
                self.plan.steps.append(Step(name, start, target, scope, new, None if are_exact else assumed))
                return
        if before[0] != after[0]:
            self.plan.warnings.append(
                f"{name} goes back from {before[0]} to {after[0]} in {place}, and a downgrade is not checked."
            )
            self._screen(new)

    def _compare_with_bare(self, scope: Path, old: Pin, new: Pin) -> None:
        ends = self._ends(new)
        if not ends or not self._has_versions(new.name):
            self.plan.skip(self.project, new, "which had no version before, and whose releases are not known")
            return
        self._screen(new)
        target = ends[0]
        if earlier := [version for version in available(self.lookups, new.name) if is_newer(target, version)]:
            start, why = self._installed_for(old, scope, earlier) or (
                earlier[-1],
                f"the release before {target}",
            )
            assumed = f"{new.name} had no version, so we took {start}, {why}"
            self.plan.steps.append(Step(new.name, start, target, scope, new, assumed))

    def _installed_for(self, bare: Pin, scope: Path, earlier: list[str]) -> tuple[str, str] | None:
        """Returns which of the `earlier` versions a bare name stood for, and why.

        It was installed at some time since its file last changed, and the earliest shows the most.
        """
        for pin in self.base.pins.inherited(scope.parent, bare.name):
            if pin.version and pin.version in earlier:
                return pin.version, "the pin of the folder above"
        written = self.base.revision.last_changed(bare.path)
        listings = {release.version: release.listing for release in self.lookups.fetch_releases(bare.name)}
        for version, following in pairwise(earlier):
            listing = listings[following]
            if written and listing and listing.uploaded_at and listing.uploaded_at > written:
                return version, f"the newest on {written:%Y-%m-%d}, when its file last changed"
        return None

    def _screen(self, pin: Pin) -> None:
        """Has a pin checked for malware, and for whether it installs."""
        if pin.version:
            self.plan.others.append(pin)

    def _is_condas_own(self, pin: Pin) -> bool:
        """conda has compilers and C libraries too, and the index has strangers of the same names."""
        if not pin.conda or pin.name in self.lookups.config.packages:
            return False
        if pin.native or pin.name in sys.stdlib_module_names:
            return True
        if self.project.may_import(pin.name):
            return False
        if index_lacks(self.lookups, pin.name):
            return True
        if pin.build or not self._has_versions(pin.name):
            return False
        # With no build to tell, it is Python's if the code imports what the index has under that name.
        self.lookups.history.update({pin.name: None})
        key = pin.name, next(reversed(available(self.lookups, pin.name)), "")
        outline = self.lookups.index.outlines([key])[key]
        return not isinstance(outline, Outline) or self.project.imports.isdisjoint(outline.modules)

    def _has_versions(self, name: str) -> bool:
        """With the index down, the stored versions may lack the very one that a range now admits."""
        if self.lookups.offline:
            return bool(self.lookups.fetch_releases(name))
        try:
            return bool(self.lookups.index.listings(name))
        except SourceError:
            return False

    def _ends(self, pin: Pin) -> tuple[str, str] | None:
        """Returns the newest version that a pin admits, which an installer takes, and the oldest."""
        if pin.version:
            return pin.version, pin.version
        if pin.address or not self._has_versions(pin.name) or not (known := admitted(self.lookups, pin)):
            return None
        known = without_malware(self.lookups, pin.name, known) or known
        if pin.floors:
            return known[-1], known[0]
        return known[-1], known[-1]

    def _mention(self, verb: str, names: list[str]) -> None:
        if names:
            message = f"what is {verb}: {first_few(unique(names), 8)}"
            self.plan.unchecked.append(Unchecked(kind="pin", message=message, incomplete=False))
