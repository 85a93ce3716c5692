"""Walks a project as git would see it, leaving out environments, and notes what it cannot get at."""

import os
import stat
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.errors import InputError
from tracker.usage import pins
from tracker.usage.project import configs, git, kinds
from tracker.util import limits
from tracker.util.text import plural


@dataclass
class Tree:
    root: Path
    code: list[Path] = field(default_factory=list)
    # Pin files are read even if git ignores them, as it often does a lock file or `.python-version`.
    others: list[Path] = field(default_factory=list)
    # C, C++, CUDA and Cython.
    compiled: list[Path] = field(default_factory=list)
    unreadable: list[tuple[Path, str]] = field(default_factory=list)
    # Those of the others that may hold settings or command lines.
    configs: list[Path] = field(default_factory=list)
    # JSON that is taken for data, and not read.
    data: list[Path] = field(default_factory=list)

    def relative(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path, self.root)).as_posix()
        except ValueError:  # On another drive.
            return path.as_posix()

    def code_folders(self) -> set[Path]:
        """Returns the root, and the folders in it that lead to code."""
        return {self.root}.union(*(file.parents for file in self.code)).difference(self.root.parents)

    def lists(self) -> tuple[list[Path], ...]:
        return self.code, self.others, self.compiled, self.configs, self.data

    def sort(self) -> None:
        for paths in self.lists():
            paths[:] = sorted(set(paths))
        self.unreadable = sorted(set(self.unreadable))


def normal(path: Path) -> Path:
    """Drops `..`, yet keeps links as the user wrote them."""
    return Path(os.path.normpath(path))


def walk(path: Path, use_gitignore: bool = True) -> Tree:
    path = normal(path.absolute())
    if not path.exists():
        raise InputError(f"{path}: there is no such file or directory")
    if not path.is_file():
        return _Walk(Tree(path), use_gitignore).run()
    beside = [file for file in pin_files(path.parent) if file != path]
    if kinds.is_code(path):
        return Tree(path.parent, code=[path], others=beside)
    tree = Tree(path.parent, others=[path])
    if configs.family(path):
        tree.configs.append(path)
        if not pins.accepts(path):
            tree.others += beside
    return tree


def walk_all(paths: Sequence[Path]) -> Tree:
    """Walks several paths as one project, from the folder that holds them all, with the pins on the way."""
    trees = list(map(walk, paths))
    if len(trees) == 1:
        return trees[0]
    try:
        whole = Tree(Path(os.path.commonpath([tree.root for tree in trees])))
    except ValueError as error:
        raise InputError("The paths are on different drives. Check them one at a time.") from error
    on_the_way = set()
    for tree in trees:
        for merged, found in zip(whole.lists(), tree.lists(), strict=True):
            merged += found
        whole.unreadable += tree.unreadable
        on_the_way |= {tree.root, *tree.root.parents}
    for folder in on_the_way.difference(whole.root.parents):
        whole.others += pin_files(folder)
    whole.sort()
    return whole


def pin_files(folder: Path) -> list[Path]:
    """Returns the files of pins that speak for a folder, without a walk of it."""
    near = list(folder.glob("*"))
    for name in pins.folders():
        near += folder.glob(f"{name}/*")
    return sorted(file for file in near if pins.accepts(file) and file.is_file())


def above(folder: Path) -> list[Path]:
    """Returns the folders around a project's, up to the top of its repository, or else to where we stand."""
    highest = git.top(folder) or Path.cwd()
    return [parent for parent in folder.parents if parent.is_relative_to(highest)]


@dataclass(frozen=True)
class _Folder:
    path: Path
    rules: git.Rules
    index: git.GitIndex
    # It was entered only for the sake of the files that git tracks in it.
    only_tracked: bool = False
    environment: Path | None = None

    def ignores(self, entry: Path, is_folder: bool) -> bool:
        return self.only_tracked or git.ignored(entry, is_folder, self.rules)

    def leaves_out(self, entry: Path, is_folder: bool) -> bool:
        """`models/` in .gitignore is meant for weights, and often covers committed code too."""
        return entry not in self.index.tracked and self.ignores(entry, is_folder)


@dataclass
class _Walk:
    tree: Tree
    use_git: bool
    # Links wait at the far end, so that a folder is read under its own name where it has one.
    pending: deque[_Folder] = field(default_factory=deque)
    visited: set[Path] = field(default_factory=set)

    def run(self) -> Tree:
        tree = self.tree
        self.pending.append(self._start(tree.root))
        while self.pending:
            folder = self.pending.pop()
            if (real := folder.path.resolve()) not in self.visited:
                self.visited.add(real)
                self._list(self._enter(folder))
            if len(tree.code) > limits.SCANNED_FILES:
                raise InputError(
                    f"{tree.root} holds more Python files than the limit of {limits.SCANNED_FILES:,}"
                )
        tree.configs, too_large, tree.data = configs.sort(tree.configs, tree.root)
        if self.use_git:
            limit = f"{configs.DOCUMENT_BYTES // limits.MB} MB"
            for file in too_large:
                self._note(file, f"it is larger than the limit of {limit} for settings")
        tree.sort()
        return tree

    def _start(self, root: Path) -> _Folder:
        if not self.use_git:
            return _Folder(root, [], git.GitIndex())
        index = self._index(root)
        rules: git.Rules = []
        for folder in reversed(above(root)):
            if git.top(folder):
                self._note_submodules(folder, index)
                rules += git.rules(folder)
        if git.ignored(root, True, rules):
            rules = []  # Whoever names an ignored folder wants it checked.
        return _Folder(root, rules, index)

    def _enter(self, folder: _Folder) -> _Folder:
        path = folder.path
        if kinds.is_environment(path):
            folder = replace(folder, environment=path)
        if not self.use_git:
            return folder
        if path != self.tree.root and (git.is_top(path) or path.is_symlink()):
            # The rules around it do not reach into another repository, nor through a link.
            folder = replace(folder, rules=[], index=git.GitIndex(), only_tracked=False)
            if git.is_top(path):
                folder = replace(folder, index=self._index(path))
        self._note_submodules(path, folder.index)
        rules = git.rules(path)
        # An environment brings a .gitignore that says `*`, which is not about any code that was there before.
        if folder.environment == path and git.ignored(path / "any.py", False, rules):
            return folder
        return replace(folder, rules=folder.rules + rules)

    def _index(self, folder: Path) -> git.GitIndex:
        index = git.index(folder)
        if absent := [path for path in index.absent if path.suffix in kinds.CODE]:
            count = plural(len(absent), "code file")
            self._note(absent[0], f"the checkout is sparse, and lacks {count} in all")
        return index

    def _note_submodules(self, folder: Path, index: git.GitIndex) -> None:
        for path in git.submodules(folder):
            # An entry can outlive its submodule.
            removed = index.tracked and path not in index.tracked and not path.exists()
            empty = all(entry.name == ".git" for entry in path.glob("*"))
            if empty and not removed and path.is_relative_to(self.tree.root):
                self._note(path, "the submodule is empty; run `git submodule update --init --recursive`")

    def _list(self, folder: _Folder) -> None:
        try:
            entries = sorted(folder.path.iterdir())
        except OSError as error:
            self._note(folder.path, error.strerror or str(error))
            return
        for entry in entries:
            try:
                mode = entry.stat().st_mode
            except OSError as error:
                self._unreachable(entry, folder, error.strerror or str(error))
                continue
            if stat.S_ISDIR(mode):
                self._subfolder(entry, folder)
            elif stat.S_ISREG(mode):
                self._file(entry, folder)
            elif entry.suffix in kinds.CODE:
                self._unreachable(entry, folder, "it is not a regular file")

    def _file(self, file: Path, folder: _Folder) -> None:
        if not kinds.is_code(file):
            if not folder.only_tracked or file in folder.index.tracked:
                self.tree.others.append(file)
            if file.suffix in kinds.COMPILED and not folder.leaves_out(file, False):
                self.tree.compiled.append(file)
            if configs.family(file) and not folder.leaves_out(file, False):
                self.tree.configs.append(file)
        elif not folder.leaves_out(file, False):
            self.tree.code.append(file)
        elif folder.index.failure:
            self._note_ignored(file, folder.index.failure)

    def _subfolder(self, path: Path, parent: _Folder) -> None:
        tracked = path in parent.index.tracked
        if path.name in kinds.NEVER or (kinds.is_only_an_environment(path) and not tracked):
            return
        if path.name in ("cache", "site") and path.with_name("tracker.db").exists():
            return  # Our own data folder, which holds the sources of other packages.
        if parent.environment and kinds.is_installed(path, parent.environment) and not tracked:
            return
        if parent.leaves_out(path, True):
            if parent.index.failure and not kinds.is_environment(path) and kinds.holds_code(path):
                self._note_ignored(path, parent.index.failure)
            return
        folder = replace(parent, path=path, only_tracked=parent.ignores(path, True))
        if not path.is_symlink():
            self.pending.append(folder)
        elif self._leads_to_code(path):
            self.pending.appendleft(folder)

    def _leads_to_code(self, link: Path) -> bool:
        """Many links lead to huge data sets, so we look before we walk."""
        if link.resolve() in self.tree.root.resolve().parents:
            self._note(link, "it links to a folder around the project; check that folder, or ignore the link")
            return False
        found = kinds.holds_code(link)
        if found is None:
            limit = f"{kinds.SEARCHED_ENTRIES:,}"
            self._note(link, f"its first {limit} files hold no code; if it is data, name it in .gitignore")
        return bool(found)

    def _unreachable(self, path: Path, folder: _Folder, why: str) -> None:
        # Emacs marks an open file with a link to nowhere.
        if path.name.startswith(".#") or path.name in kinds.NEVER:
            return
        may_be_folder = kinds.has_no_type(path)
        matters = may_be_folder or path.suffix in kinds.CODE + kinds.COMPILED or pins.accepts(path)
        if os.path.islink(path):  # noqa: PTH114 - it never raises.
            why = f"the link cannot be followed ({why})"
        if matters and not folder.leaves_out(path, may_be_folder):
            self._note(path, why)

    def _note_ignored(self, path: Path, failure: str) -> None:
        self._note(path, f"it is ignored, and git could not say whether it tracks code there ({failure})")

    def _note(self, path: Path, why: str) -> None:
        self.tree.unreadable.append((path, why))
