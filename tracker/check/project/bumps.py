"""The upgrades between the pins at a git revision and those in the work tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.check.knowledge import Knowledge
from tracker.check.project.pins.pin import NOT_PACKAGES, Pin
from tracker.check.project.plan import Plan, Step, admitted, fixed_by, malware
from tracker.check.project.project import Project
from tracker.check.project.scopes import Scopes
from tracker.check.report import Unchecked
from tracker.errors import SourceError
from tracker.model import versions
from tracker.util.text import unique

_NAMED = 8


@dataclass
class Bumps:
    project: Project
    knowledge: Knowledge
    before: Scopes
    plan: Plan = field(default_factory=Plan)

    def make(self) -> Plan:
        pairs = list(dict.fromkeys(self._changed()))
        self.knowledge.prepare({new.name: new.version for _, old, new in pairs if old})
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

    def _moved_here(self, name: str) -> list[Pin]:
        """From a folder that no longer pins it."""
        left = (scope for scope in self.before.telling if name not in self.project.scopes.get(scope, {}))
        return [pin for scope in left for pin in self.before.telling[scope].get(name, [])]

    def _compare(self, scope: Path, old: Pin, new: Pin) -> None:
        name, place = new.name, self.project.place(new)
        if not self._can_matter(name):
            message = f"{name} in {place}, which the package index lacks"
            self.plan.unchecked.append(Unchecked(kind="pin", package=name, message=message, incomplete=False))
            return
        if not (old.specifier or old.address) and new.specifier:
            self.plan.warnings.append(
                f"{name} in {place} had no version before, so there is nothing to compare."
            )
            self.plan.others += [new] if new.version else []
            return
        was, now = self._ends(old), self._ends(new)
        if not was or not now:
            message = f"{name} in {place}, which has changed, but gives no two versions that we know"
            self.plan.unchecked.append(Unchecked(kind="pin", package=name, path=place.path, message=message))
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

    def _can_matter(self, name: str) -> bool:
        """A lock of conda's holds compilers and C libraries, too."""
        if name in self.knowledge.config.packages or self.project.may_import(name):
            return True
        try:
            self.knowledge.listings(name)
        except SourceError as error:
            return error.status != 404
        return True

    def _ends(self, pin: Pin) -> tuple[str, str] | None:
        """The newest version that it admits, which an installer takes, and the oldest."""
        if pin.version:
            return pin.version, pin.version
        known = [] if pin.address else admitted(self.knowledge, pin)
        known = [version for version in known if not malware(self.knowledge, pin.name, version)] or known
        if not known:
            return None
        return known[-1], known[0] if pin.floors else known[-1]

    def _followers(self, step: Step) -> Iterator[Step]:
        if step.package not in self.knowledge.config.packages:
            return
        was, now = (fixed_by(self.project, self.knowledge, step.package, end) for end in (step.old, step.new))
        planned = {other.package for other in self.plan.steps if other.directory == step.directory}
        for name in sorted(was.keys() & now.keys() - planned):
            is_pinned = any(pin.version for pin in self.project.pins.inherited(step.directory, name))
            if not is_pinned and versions.within(now[name], was[name], None):
                self.knowledge.prepare({name: now[name]})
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
    return (pin.version, "") if pin.version else (pin.specifier, pin.address)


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
