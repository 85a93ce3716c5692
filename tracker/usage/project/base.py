"""The pins that a project had at a git revision."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tracker.errors import InputError
from tracker.usage import pins
from tracker.usage.pins.pin import Pin
from tracker.usage.project import files, git, kinds, loose, renames
from tracker.usage.project.files import Tree
from tracker.usage.project.loose import Loose
from tracker.usage.project.revision import Revision, normal
from tracker.usage.project.scopes import Scopes
from tracker.util.text import read_bytes


@dataclass
class Base:
    revision: Revision
    # Each pin has the path that its file has, or had, in the work tree.
    pins: Scopes
    # The files of pins, and the submodules, that differ.
    changed: set[Path]
    loose: list[Loose]


def read(tree: Tree, now: Scopes, name: str, paths: list[Path]) -> Base:
    revision, before = Revision(tree.root, name), Scopes(now.config)
    near = {tree.root, *files.above(tree.root)}
    named = [normal(path.absolute()) for path in paths]

    def is_ours(file: Path) -> bool:
        folder = file.parent.parent if file.parent.name in pins.FOLDERS else file.parent
        return folder in near or any(file.is_relative_to(path) for path in named)

    deleted = [file for file in revision.deleted if is_ours(file) and not {*kinds.NEVER} & {*file.parts}]
    deleted_code = [file for file in deleted if file.suffix in kinds.CODE]
    code = [file for file in tree.code if file in now.files]
    others = [file for file in now.files if file not in code or file.name == "setup.py"]
    others += filter(pins.accepts, deleted)
    if any(file not in revision.files for file in code):
        code += deleted_code  # A script with pins of its own may have been renamed.
    # The pins of a folder that is gone were about the code that it had.
    pinning = {file.parent for file in now.files}
    then = replace(tree, code=[*tree.code, *(file for file in deleted_code if file.parent not in pinning)])
    with revision.copy([*others, *code]) as copy:

        def copied(file: Path) -> Path:
            return copy / file.relative_to(revision.top) if file.is_relative_to(revision.top) else file

        def pins_in(file: Path, within: bool) -> tuple[list[Pin], list[str]]:
            if not copied(file).is_file():
                return [], []
            found, problems = pins.within(copied(file)) if within else pins.read(copied(file), file in named)
            told = [f"{one.replace(str(copy), str(revision.top))} (at {name})" for one in problems]
            return [replace(pin, path=revision.top / os.path.relpath(pin.path, copy)) for pin in found], told

        before.gather(then, dict.fromkeys(others), code, pins_in)
        changed = {file for file in (*now.files, *before.files) if _content(file) != _content(copied(file))}
    _follow_renames(tree, revision, now, before)
    for submodule in filter(is_ours, revision.lacking):
        changed.add(submodule)
        if git.is_top(submodule):  # The walk names an empty one.
            why = f"the submodule lacks the commit that it had at {name}; run `git fetch --unshallow` in it"
            before.problems.append((submodule, f"{submodule}: {why}"))
    if revision.has_moved_on():
        advice = f"Give `--base {name}...` to compare with where this branch began."
        before.warnings.append(
            f"{name} has commits that this branch lacks, and their pins count, too. {advice}"
        )
    return Base(revision, before, changed, list(loose.read(tree, revision, now, before)))


def _follow_renames(tree: Tree, revision: Revision, now: Scopes, before: Scopes) -> None:
    """Code that has moved had the pins of the place that it came from."""
    if left := before.telling.keys() - now.telling.keys():
        arrived = now.telling.keys() - before.telling.keys()
        for new, old in renames.find(revision, left, [*tree.code, *now.files], arrived).items():
            before.telling.setdefault(new, before.telling[old])


def _content(file: Path) -> bytes | None:
    with suppress(InputError):
        return read_bytes(file).replace(b"\r\n", b"\n")
    return None
