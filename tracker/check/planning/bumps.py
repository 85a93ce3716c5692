"""The upgrades between the pins at a git revision and those in the work tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from tracker.apidiff.api.outline import Outline
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Step, admitted, candidates, fixed_by, malware
from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.report import Unchecked
from tracker.usage.pins.pin import NOT_PACKAGES, Pin
from tracker.usage.project.base import Base
from tracker.usage.project.project import Project
from tracker.usage.project.scopes import Scopes
from tracker.util.text import unique

_NAMED = 8


@dataclass
class Bumps:
    project: Project
    lookups: Lookups
    base: Base
    plan: Plan = field(default_factory=Plan)

    @property
    def before(self) -> Scopes:
        return self.base.pins

    def make(self) -> Plan:
        pairs = list(dict.fromkeys([*self._changed(), *self._loose()]))
        self.lookups.history.update({new.name: new.version for _, old, new in pairs if old})
        for scope, old, new in pairs:
            if old:
                self._compare(scope, old, new)
        self.plan.steps += [follower for step in self.plan.steps for follower in self._followers(step)]
        added = [new for _, old, new in pairs if not old]
        self.plan.others += (pin for pin in added if pin.version)
        self._mention("added", unique(pin.name for pin in added))
        self._mention("removed", self._removed())
        self.plan.warnings += self.before.warnings if pairs else ()
        return self.plan

    def _changed(self) -> Iterator[tuple[Path, Pin | None, Pin]]:
        outvoted = {pin for pin, _ in self.project.pins.contradictions}
        for scope, named in self.project.scopes.items():
            for name in (name for name in named if name not in NOT_PACKAGES):
                earlier = self.before.inherited(scope, name) or self._moved_here(name)
                for pin in named[name]:
                    old = _predecessor(pin, earlier, named[name])
                    is_idle = pin in outvoted and pin.path not in self.project.changed
                    if not is_idle and (old is None or _says(old) != _says(pin)):
                        yield scope, old, pin
        yield from self._now_inherited()
        yield from self._included_otherwise()

    def _now_inherited(self) -> Iterator[tuple[Path, Pin, Pin]]:
        """A folder that has lost its own pin falls to the one above."""
        for scope, named in self.before.telling.items():
            for name in named.keys() - self.project.scopes.get(scope, {}).keys() - {*NOT_PACKAGES}:
                for pin in self.project.pins.inherited(scope, name) if scope.exists() else ():
                    if (old := _predecessor(pin, named[name], [])) and _says(old) != _says(pin):
                        yield scope, old, pin

    def _included_otherwise(self) -> Iterator[tuple[Path, Pin, Pin]]:
        """A file may come to include other pins, though all of them lay there before."""
        for file in sorted(self.project.changed):
            was, now = (one.by_file.get(file, []) for one in (self.before, self.project.pins))
            for pin in (pin for pin in now if pin.path not in self.project.changed and pin not in was):
                earlier = [old for old in was if old.name == pin.name and old.specifier and old not in now]
                scope = next((one for one, some in self.project.pins.stated.items() if pin in some), None)
                if scope and (old := _predecessor(pin, earlier, [])) and _says(old) != _says(pin):
                    yield scope, old, pin

    def _loose(self) -> Iterator[tuple[Path, Pin, Pin]]:
        for loose in self.base.loose:
            for pin in loose.now:
                scope = next(
                    (f for f in pin.path.parents if f in self.project.scopes), self.project.tree.root
                )
                earlier = [old for old in loose.before if old.name == pin.name]
                if not earlier and pin.version:
                    earlier = [old for old in self.before.inherited(scope, pin.name) if old.specifier]
                old = _predecessor(pin, earlier, [other for other in loose.now if other.name == pin.name])
                if old and _says(old) != _says(pin) and self._is_used(pin):
                    yield scope, old, pin
            for pin in filter(self._is_used, loose.unknown):
                self._gap(pin, "whose version is computed")

    def _is_used(self, pin: Pin) -> bool:
        """Most of what a script or a workflow installs is tools, and its text may only look like a pin."""
        if pin.name in self.lookups.config.packages:
            return True
        own = (pin.name.replace("-", "_"), "__init__.py")
        if any(file.parts[-2:] == own for file in self.project.tree.code) or self._index_lacks(pin.name):
            return False
        if self.project.may_import(pin.name):
            return True
        if not pin.version:
            return False
        outline = self.lookups.index.outlines([(pin.name, pin.version)])[pin.name, pin.version]
        return not isinstance(outline, Outline) or not self.project.imports.isdisjoint(outline.modules)

    def _moved_here(self, name: str) -> list[Pin]:
        """From a folder that no longer pins it."""
        left = (scope for scope in self.before.telling if name not in self.project.scopes.get(scope, {}))
        return [pin for scope in left for pin in self.before.telling[scope].get(name, [])]

    def _compare(self, scope: Path, old: Pin, new: Pin) -> None:
        name, place = new.name, self.project.place(new)
        if new.locked and (old.address or new.address):
            self._gap(new, "whose commit in git has changed")
            if not (old.version and new.version) or old.version == new.version:
                return
        if not self._can_matter(new):
            message = f"{name} in {place}, which the package index lacks"
            self.plan.unchecked.append(Unchecked(kind="pin", package=name, message=message, incomplete=False))
            return
        if not (old.specifier or old.address) and new.specifier:
            self._compare_with_bare(scope, old, new)
            return
        was, now = self._ends(old), self._ends(new)
        if not was or not now:
            self._gap(new, "which has changed, but gives no two versions that we know")
            return
        rising = (pair for pair in zip(was, now, strict=True) if versions.within(pair[1], pair[0], None))
        if span := next(rising, None):
            assumed = f"{name}{old.specifier} became {name}{new.specifier}, so we took {' to '.join(span)}"
            exact = old.version and new.version
            self.plan.steps.append(Step(name, *span, scope, new, None if exact else assumed))
        elif was[0] != now[0]:
            self.plan.warnings.append(
                f"{name} goes back from {was[0]} to {now[0]} in {place}, and a downgrade is not checked."
            )
            self.plan.others += [new] if new.version else []

    def _compare_with_bare(self, scope: Path, old: Pin, new: Pin) -> None:
        """A bare name was installed at some time since its file last changed. The earliest shows the most."""
        ends = self._ends(new)
        if not ends or not self._has_versions(new.name):
            self._gap(new, "which had no version before, and whose releases are not known")
            return
        target, releases = ends[0], self.lookups.fetch_releases(new.name)
        earlier = [version for version in candidates(releases) if versions.within(target, version, None)]
        self.plan.others += [new] if new.version else []
        if not earlier:
            return
        start, why = earlier[-1], f"the release before {target}"
        written = self.base.revision.last_changed(old.path)
        uploads = {release.version: release.listing.uploaded_at for release in releases if release.listing}
        for version, following in pairwise(earlier):
            uploaded = uploads.get(following)
            if written and uploaded and uploaded > written:
                start, why = version, f"the newest on {written:%Y-%m-%d}, when its file last changed"
                break
        around = [pin.version for pin in self.before.inherited(scope.parent, new.name) if pin.version]
        if around and around[0] in earlier:
            start, why = around[0], "the pin of the folder above"
        assumed = f"{new.name} had no version, so we took {start}, {why}"
        self.plan.steps.append(Step(new.name, start, target, scope, new, assumed))

    def _gap(self, pin: Pin, why: str) -> None:
        place = self.project.place(pin)
        message = f"{pin.name} in {place}, {why}"
        self.plan.unchecked.append(Unchecked(kind="pin", package=pin.name, path=place.path, message=message))

    def _can_matter(self, pin: Pin) -> bool:
        """conda has compilers and C libraries, too."""
        if not pin.conda or pin.name in self.lookups.config.packages or self.project.may_import(pin.name):
            return True
        return not self._index_lacks(pin.name)

    def _index_lacks(self, name: str) -> bool:
        try:
            self.lookups.index.listings(name)
        except SourceError as error:
            return error.status == 404
        return False

    def _has_versions(self, name: str) -> bool:
        """With the index down, the stored versions may lack the very one that a range now admits."""
        if self.lookups.offline:
            return bool(self.lookups.fetch_releases(name))
        try:
            return bool(self.lookups.index.listings(name))
        except SourceError:
            return False

    def _ends(self, pin: Pin) -> tuple[str, str] | None:
        """The newest version that it admits, which an installer takes, and the oldest."""
        if pin.version:
            return pin.version, pin.version
        known = [] if pin.address or not self._has_versions(pin.name) else admitted(self.lookups, pin)
        known = [version for version in known if not malware(self.lookups, pin.name, version)] or known
        if not known:
            return None
        return known[-1], known[0] if pin.floors else known[-1]

    def _followers(self, step: Step) -> Iterator[Step]:
        if step.package not in self.lookups.config.packages:
            return
        was, now = (fixed_by(self.project, self.lookups, step.package, end) for end in (step.old, step.new))
        planned = {other.package for other in self.plan.steps if other.directory == step.directory}
        for name in sorted(was.keys() & now.keys() - planned):
            is_pinned = any(pin.version for pin in self.project.pins.inherited(step.directory, name))
            if not is_pinned and versions.within(now[name], was[name], None):
                self.lookups.history.update({name: now[name]})
                assumed = f"{step.package} {step.new} pins {name} {now[name]}"
                yield replace(step, package=name, old=was[name], new=now[name], assumed=assumed)

    def _removed(self) -> tuple[str, ...]:
        staying = {name for named in self.project.scopes.values() for name in named} | {*NOT_PACKAGES}
        return unique(name for named in self.before.telling.values() for name in named if name not in staying)

    def _mention(self, verb: str, names: tuple[str, ...]) -> None:
        if names:
            more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
            message = f"what is {verb}: {', '.join(names[:_NAMED])}{more}"
            self.plan.unchecked.append(Unchecked(kind="pin", message=message, incomplete=False))


def _says(pin: Pin) -> tuple[str, str]:
    if pin.version and not pin.locked:
        return pin.version, ""
    return pin.version or pin.specifier, pin.address


def _predecessor(pin: Pin, earlier: list[Pin], beside: list[Pin]) -> Pin | None:
    """The statement that a pin takes the place of: the one most like it, in the same file if there is one."""
    same_file = [old for old in earlier if old.path == pin.path]
    rivals = [old for old in same_file if old.marker == pin.marker] or same_file or earlier
    if same := next((old for old in rivals if _says(old) == _says(pin)), None):
        return same
    staying = {_says(other) for other in beside}
    rivals = sorted(
        [old for old in rivals if _says(old) not in staying] or rivals,
        key=lambda old: versions.sort_key(old.version or "0"),
    )
    lower = [old for old in rivals if pin.version and versions.within(pin.version, old.version, None)]
    return lower[-1] if lower else next(iter(rivals), None)
