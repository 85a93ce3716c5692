"""The pins that a project had at a git revision."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.errors import InputError
from tracker.usage import pins
from tracker.usage.project import files, git, kinds, loose, renames
from tracker.usage.project.loose import LoosePins
from tracker.usage.project.revision import Revision
from tracker.usage.project.scopes import Scopes


@dataclass
class Base:
    revision: Revision
    # Each pin has the path that its file has, or had, in the work tree.
    pins: Scopes
    loose: list[LoosePins]
    # The files of pins, and the submodules, that differ.
    changed: set[Path]
    # Those of them that could not be read at the revision, and why.
    problems: list[tuple[Path, str]] = field(default_factory=list)


def read(tree: files.Tree, now: Scopes, name: str, paths: Sequence[Path]) -> Base:
    top = git.top(tree.root) or git.top(tree.root.resolve())
    if top is None:
        raise InputError(f"--base: {tree.root} is not in a git repository")
    try:
        return _read(tree, now, Revision(top, name), [files.normal(path.absolute()) for path in paths])
    except git.GitError as error:
        raise InputError(f"--base: git cannot read {top}: {error}") from error


def _read(tree: files.Tree, now: Scopes, revision: Revision, named: list[Path]) -> Base:
    around = {tree.root, *files.above(tree.root)}

    def is_in_project(file: Path) -> bool:
        folder = file.parent
        if folder.name in pins.folders():
            folder = folder.parent
        is_checked = folder in around or any(map(file.is_relative_to, named))
        return is_checked and kinds.NEVER.isdisjoint(file.parts[len(revision.top.parts) :])

    before = Scopes(now.config, revision.content, set(named).difference(tree.code))
    _gather(before, tree, now, revision, list(filter(is_in_project, revision.deleted)))
    renames.follow(revision, tree, now, before)
    changed = set(filter(revision.differs, now.files + before.files))
    base = Base(revision, before, list(loose.read(tree, revision, now, before)), changed)
    for file, problem in before.problems:
        if file in changed:
            base.problems.append((file, f"{problem} (at {revision.name})"))
    for submodule in filter(is_in_project, revision.lacking):
        changed.add(submodule)
        if git.is_top(submodule):  # The walk names an empty one.
            why = f"the submodule lacks the commit that it had at {revision.name}"
            base.problems.append((submodule, f"{submodule}: {why}; run `git fetch --unshallow` in it"))
    return base


def _gather(before: Scopes, tree: files.Tree, now: Scopes, revision: Revision, deleted: list[Path]) -> None:
    """Reads the files that have pins now, and those that are gone."""
    deleted_code = [file for file in deleted if file.suffix in kinds.CODE]
    code = sorted(set(now.files).intersection(tree.code))
    others = [*now.files, *filter(pins.accepts, deleted)]
    if not all(file in revision.files for file in code):
        code += deleted_code  # A script with pins of its own may have been renamed.
    # The pins of a folder that is gone were about the code that it had.
    with_pins = {file.parent for file in now.files}
    old_code = tree.code + [file for file in deleted_code if file.parent not in with_pins]
    before.gather(replace(tree, code=old_code), dict.fromkeys(others), code)
