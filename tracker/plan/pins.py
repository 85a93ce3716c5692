"""Writes a step's versions into requirements files and `pyproject.toml`, and changes no other byte."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tracker.check.fixing import documents
from tracker.check.fixing.splices import Splice
from tracker.check.fixing.writing import Files
from tracker.model.places import Place
from tracker.model.plans import PinChanges
from tracker.model.report import Edit
from tracker.plan import locks, specifiers
from tracker.plan.stack import VersionSet
from tracker.usage import pins
from tracker.usage.pins import pyproject, requirements
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.project import git
from tracker.usage.project.project import Project
from tracker.util.grouping import group_by
from tracker.util.text import decode, read_bytes


class _Target(NamedTuple):
    version: str
    # The upper bound that a range needs.
    below: str | None = None


def changes(project: Project, step: VersionSet) -> tuple[PinChanges, Files]:
    lock_files = locks.among(project.pins.all())
    due = _due(project, step, lock_files)
    declared = {pin.name for pin in project.pins.all() if pin.path not in lock_files}
    edits, commands, by_hand, files = [], [], [], {}
    for path, own in group_by(due, lambda pin: pin.path).items():
        name = project.tree.relative(path)
        if path in lock_files:
            # The tool moves the others itself, and knows best what each Python and platform needs.
            named = declared.union(step.moving) if locks.takes_versions(path) else declared
            moves = {pin.name: due[pin].version for pin in own if pin.name in named}
            if command := locks.command(project, path, moves):
                commands.append(command)
            else:
                by_hand.append(Place(path=name))
            continue
        found = dict(_splices(project, path, {pin: due[pin] for pin in own}))
        before = read_bytes(path)
        if found and (after := documents.apply(before, list(found), None)):
            files[path.resolve() if path.is_symlink() else path] = before, after
            for splice, pin in found.items():
                old, new = f"{pin.name} {splice.old}", f"{pin.name} {splice.new}"
                edits.append(Edit(path=name, line=splice.line, old=old, new=new, evidence="the first step"))
            own = [pin for pin in own if _unplaced(pin) not in found.values()]
        by_hand += map(project.place, own)
    return PinChanges(edits=tuple(edits), commands=tuple(commands), by_hand=tuple(by_hand)), files


def _due(project: Project, step: VersionSet, lock_files: set[Path]) -> dict[Pin, _Target]:
    """Returns the pins that have to change. Beside a lock that is told its versions, most ranges do not."""
    due = {}
    for stated in project.pins.stated.values():
        locked = {pin.name: pin.path for pin in stated if pin.path in lock_files}
        for pin in stated:
            if not (version := step.version_for(pin)):
                continue
            lock = locked.get(pin.name)
            if lock and locks.takes_versions(lock):
                target = _Target(version) if pin.version or not pin.admits(version) else None
            else:
                target = _Target(version, step.bound_for(pin, always=lock is not None))
            if target and specifiers.moved(pin.specifier, *target) != pin.specifier:
                due[pin] = target
    return due


def _splices(project: Project, path: Path, wanted: Mapping[Pin, _Target]) -> Iterator[tuple[Splice, Pin]]:
    """Tries each thing that looks like a specifier. The file's own reader tells which pin it belongs to."""
    reader = _reader(project, path)
    if reader is None:
        return
    text = decode(read_bytes(path))

    def pins_in(draft: str) -> list[Pin]:
        found = [pin for pin in reader.read(PinFile(path, draft)) if pin.path == path]
        return list(map(_unplaced, project.pins.renamed(found)))

    before = pins_in(text)
    targets = {_unplaced(pin): target for pin, target in wanted.items()}
    for match in specifiers.PATTERN.finditer(text):
        head, tail = text[: match.start()], text[match.end() :]
        for pin, target in targets.items():
            new = specifiers.moved(match[0], *target)
            if not specifiers.may_spell(match[0], pin) or new == match[0]:
                continue
            changed = [
                pair for pair in zip(before, pins_in(head + new + tail), strict=False) if pair[0] != pair[1]
            ]
            if len(changed) == 1 and changed[0][0] == pin == replace(changed[0][1], specifier=pin.specifier):
                column = len(head.rpartition("\n")[2])
                yield Splice(head.count("\n") + 1, column, match[0], new), pin


def _unplaced(pin: Pin) -> Pin:
    """In TOML, a line is found by searching for the text, so an edit may change that of another pin."""
    return replace(pin, line=None)


def _reader(project: Project, path: Path) -> PinReader | None:
    """Returns None for a file that is not to be edited: one of another kind, or outside the repository."""
    root = project.tree.root
    if not path.resolve().is_relative_to((git.top(root) or root).resolve()) or path in project.tree.code:
        return None
    # What a requirements file includes may have any name.
    reader = pins.reader_for(path) or requirements.READER
    return reader if reader in (requirements.READER, pyproject.READER) else None
