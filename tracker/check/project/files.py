"""Walks a project as git would see it, leaving out environments."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.errors import InputError
from tracker.util import limits
from tracker.util.text import read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

CODE = (".py", ".pyw", ".ipynb")
_NEVER = {".git", ".hg", ".ipynb_checkpoints", ".nox", ".tox", "__pycache__", "node_modules", "site-packages"}
_Ignores = list[tuple[Path, "GitIgnoreSpec"]]


@dataclass
class Tree:
    root: Path
    code: list[Path] = field(default_factory=list)
    # Pin files are read even if git ignores them, as it often does a lock file or `.python-version`.
    others: list[Path] = field(default_factory=list)
    unreadable: list[tuple[Path, str]] = field(default_factory=list)

    def relative(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path, self.root)).as_posix()
        except ValueError:  # On another drive.
            return path.as_posix()


def ancestors(folder: Path) -> list[Path]:
    """The folders above, up to the top of the repository. None outside a repository."""
    chain = [folder, *folder.parents]
    top = next((n for n, parent in enumerate(chain) if (parent / ".git").exists()), 0)
    return chain[1 : top + 1]


def walk(path: Path, use_gitignore: bool = True) -> Tree:
    path = Path(os.path.abspath(path))  # noqa: PTH100 - it drops "..", yet keeps links as the user wrote them.
    if not path.exists():
        raise InputError(f"{path}: there is no such file or directory")
    if path.is_file():
        code = path.suffix in CODE
        return Tree(
            path.parent, [path] * code, [p for p in path.parent.iterdir() if p.is_file()] if code else [path]
        )
    tree = Tree(path)
    inherited = (
        [rules for folder in reversed(ancestors(path)) for rules in _rules(folder)] if use_gitignore else []
    )
    # Whoever names an ignored folder wants it checked.
    pending = [(path, [] if _ignored(path, True, inherited) else inherited)]
    tracked = _tracked_though_ignored(path) if use_gitignore else []
    linked = [path.resolve()]
    while pending:
        folder, ignores = pending.pop()
        ignores = ignores + (_rules(folder) if use_gitignore else [])
        for entry, is_folder in _entries(folder, tree):
            if is_folder:
                wanted = not _is_environment(entry) and not _ignored(entry, True, ignores)
                if wanted and (not entry.is_symlink() or _leads_to_new_code(entry, linked)):
                    pending.append((entry, ignores))
            elif entry.suffix not in CODE and not _is_script(entry):
                tree.others.append(entry)
            elif not _ignored(entry, False, ignores):
                tree.code.append(entry)
        if len(tree.code) > limits.SCANNED_FILES:
            raise InputError(f"{path} holds more Python files than the limit of {limits.SCANNED_FILES:,}")
    tree.code = sorted({*tree.code, *tracked})
    tree.others.sort()
    return tree


def _entries(folder: Path, tree: Tree) -> Iterator[tuple[Path, bool]]:
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if (is_folder := entry.is_dir()) or entry.is_file():
                    yield folder / entry.name, is_folder
    except OSError as error:
        tree.unreadable.append((folder, error.strerror or str(error)))


def _leads_to_new_code(link: Path, linked: list[Path]) -> bool:
    """A link is followed once, and only to Python files, since many lead to huge data sets."""
    target = link.resolve()
    seen = any(target.is_relative_to(other) or other.is_relative_to(target) for other in linked)
    if seen or not any(target.glob("*.py")):
        return False
    linked.append(target)
    return True


def _is_script(file: Path) -> bool:
    if file.suffix:
        return False
    with suppress(OSError), file.open("rb") as opened:
        first = opened.readline(200)
        return first.startswith(b"#!") and b"python" in first
    return False


def _tracked_though_ignored(folder: Path) -> list[Path]:
    """`models/` in .gitignore is meant for weights, and often covers committed code too."""
    if not ancestors(folder) and not (folder / ".git").exists():
        return []
    listing = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]
    try:
        # A repository's own settings can name a monitor, which git would run.
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *listing],
            cwd=folder,
            capture_output=True,
            timeout=60,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    paths = (folder / os.fsdecode(name) for name in done.stdout.split(b"\0"))
    return [
        p
        for p in paths
        if p.suffix in CODE and _NEVER.isdisjoint(p.relative_to(folder).parts) and p.is_file()
    ]


def _is_environment(folder: Path) -> bool:
    return folder.name in _NEVER or any(os.path.exists(folder / m) for m in ("pyvenv.cfg", "conda-meta"))  # noqa: PTH110


def _rules(folder: Path) -> _Ignores:
    try:
        lines = read_text(folder / ".gitignore").split("\n")
    except InputError:
        return []
    from pathspec import GitIgnoreSpec

    valid = []
    for line in lines:
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:  # Git passes over a pattern that it cannot read.
            continue
        valid.append(line)
    return [(folder, GitIgnoreSpec.from_lines(valid))]


def _ignored(path: Path, is_folder: bool, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
