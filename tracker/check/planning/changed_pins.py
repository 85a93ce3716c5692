"""Pairs each pin that differs from the base with the pin whose place it takes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tracker.check.planning.plan import is_newer
from tracker.model import versions
from tracker.usage.pins.pin import NOT_PACKAGES, Pin, by_name, versioned
from tracker.usage.project.base import Base
from tracker.usage.project.project import Project


class PinChange(NamedTuple):
    scope: Path
    # None for a package that is added.
    old: Pin | None
    new: Pin


def in_scopes(project: Project, base: Base) -> Iterator[PinChange]:
    """A folder that has lost its own pin falls to the one above, which is a change too."""
    now, before = project.pins, base.pins
    # A pin that a lock contradicts says nothing new unless it was edited.
    idle = {pin for pin, _ in now.contradictions if pin.path not in base.changed}
    for scope in filter(Path.exists, now.effective | before.effective):
        own = now.effective.get(scope, {})
        for name in own | before.effective.get(scope, {}):
            pins = now.inherited(scope, name)
            earlier = before.inherited(scope, name) or _moved_away(project, base, name)
            for pin in pins:
                if name not in NOT_PACKAGES and not (name in own and pin in idle):
                    yield from _change(scope, pin, earlier, pins)


def _moved_away(project: Project, base: Base, name: str) -> list[Pin]:
    """Returns a package's pins in the folders that no longer pin it."""
    found = []
    for scope, pins in base.pins.effective.items():
        if name not in project.scopes.get(scope, {}):
            found += pins.get(name, [])
    return found


def in_includes(project: Project, base: Base) -> Iterator[PinChange]:
    """A file may come to include other pins, though all of them lay there before."""
    for file in sorted(base.changed):
        before, now = base.pins.by_file.get(file, []), project.pins.by_file.get(file, [])
        dropped = by_name(old for old in versioned(before) if old not in now)
        for pin in now:
            if pin.name in dropped and pin.path not in base.changed and pin not in before:
                yield from _change(_scope_of(project, file), pin, dropped[pin.name], [])


def in_loose_files(project: Project, base: Base) -> Iterator[PinChange]:
    for loose in base.loose:
        for pin in loose.now:
            scope = _scope_of(project, pin.path)
            earlier = by_name(loose.before)[pin.name]
            if not earlier and pin.version:
                earlier = versioned(base.pins.inherited(scope, pin.name))
            if earlier:
                yield from _change(scope, pin, earlier, loose.now)


def _scope_of(project: Project, file: Path) -> Path:
    return next(filter(project.scopes.get, file.parents), project.tree.root)


def _change(scope: Path, pin: Pin, earlier: list[Pin], beside: list[Pin]) -> Iterator[PinChange]:
    """Unless the pin was there before, pairs it with the old one most like it, from its file if any."""
    earlier = [old for old in earlier if old.native == pin.native] or earlier
    same_file = [old for old in earlier if old.path == pin.path]
    rivals = [old for old in same_file if old.marker == pin.marker] or same_file or earlier
    if _meaning(pin) in map(_meaning, rivals):
        return
    staying = set(map(_meaning, beside))
    rivals = [old for old in rivals if _meaning(old) not in staying] or rivals
    closest = None
    for old in sorted(rivals, key=lambda old: versions.sort_key(old.version or "0")):
        if closest is None or (pin.version and is_newer(pin.version, old.version or "0")):
            closest = old
    yield PinChange(scope, closest, pin)


def _meaning(pin: Pin) -> tuple[str, str, str]:
    """Returns what is equal for two pins that install the same."""
    if pin.version and not pin.locked:
        return pin.name, pin.version, ""
    return pin.name, pin.version or pin.specifier, pin.address
