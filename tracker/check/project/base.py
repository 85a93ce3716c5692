"""The pins that a project had at a git revision."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tracker.check.project import files, kinds, pins
from tracker.check.project.files import Tree
from tracker.check.project.pins.pin import Pin
from tracker.check.project.revision import Revision, normal
from tracker.check.project.scopes import Scopes
from tracker.errors import InputError
from tracker.util.text import read_bytes


def read(tree: Tree, now: Scopes, name: str, paths: list[Path]) -> tuple[Scopes, set[Path]]:
    """Each pin has the path that its file has, or had, in the work tree. With them, the files that differ."""
    revision, before = Revision(tree.root, name), Scopes(now.config)
    near = {tree.root, *files.above(tree.root)}
    named = [normal(path.absolute()) for path in paths]

    def is_ours(file: Path) -> bool:
        folder = file.parent.parent if file.parent.name in pins.FOLDERS else file.parent
        return folder in near or any(file.is_relative_to(path) for path in named)

    deleted = [
        file
        for file in revision.files
        if pins.accepts(file) and is_ours(file) and not file.exists() and not {*kinds.NEVER} & {*file.parts}
    ]
    code = [file for file in tree.code if file in now.files]
    others = [file for file in (*now.files, *deleted) if file not in code or file.name == "setup.py"]
    with revision.copy([*others, *code]) as copy:

        def copied(file: Path) -> Path:
            return copy / file.relative_to(revision.top) if file.is_relative_to(revision.top) else file

        def pins_in(file: Path, within: bool) -> tuple[list[Pin], list[str]]:
            if not copied(file).is_file():
                return [], []
            found, problems = pins.within(copied(file)) if within else pins.read(copied(file), file in named)
            told = [f"{one.replace(str(copy), str(revision.top))} (at {name})" for one in problems]
            return [replace(pin, path=revision.top / os.path.relpath(pin.path, copy)) for pin in found], told

        before.gather(tree, dict.fromkeys(others), code, pins_in)
        changed = {file for file in (*now.files, *before.files) if _content(file) != _content(copied(file))}
    if revision.has_moved_on():
        advice = f"Give `--base {name}...` to compare with where this branch began."
        before.warnings.append(
            f"{name} has commits that this branch lacks, and their pins count, too. {advice}"
        )
    return before, changed


def _content(file: Path) -> bytes | None:
    with suppress(InputError):
        return read_bytes(file).replace(b"\r\n", b"\n")
    return None
