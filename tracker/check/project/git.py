"""What git knows of a project: what it ignores, what it tracks, and its submodules."""

import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.errors import InputError
from tracker.util.text import decode, read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Rules = list[tuple[Path, "GitIgnoreSpec"]]


@dataclass
class Index:
    # Files, and the folders that lead to them.
    tracked: set[Path] = field(default_factory=set)
    # What a sparse checkout leaves out.
    absent: list[Path] = field(default_factory=list)
    # Why git could not tell.
    failure: str | None = None


def is_top(folder: Path) -> bool:
    return os.path.exists(folder / ".git")  # noqa: PTH110 - it never raises.


def ancestors(folder: Path) -> list[Path]:
    """The folders above, up to the top of the repository. None outside a repository."""
    chain = [folder, *folder.parents]
    highest = next((n for n, parent in enumerate(chain) if is_top(parent)), 0)
    return chain[1 : highest + 1]


def top(folder: Path) -> Path | None:
    highest = [folder, *ancestors(folder)][-1]
    return highest if is_top(highest) else None


class GitError(Exception):
    """With the first line of what git said."""


def run(folder: Path, *arguments: str, stdin: bytes = b"", may_fetch: bool = False) -> bytes:
    """For commands that only read. `may_fetch` lets a partial clone get the files that it lacks."""
    # In a container the checkout often has another owner, whose settings git distrusts because they can name
    # programs. Reading could start only a monitor or a fetch, so it is trusted only with both turned off.
    settings, environment = ["-c", "core.fsmonitor=false"], os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    if not may_fetch:
        settings += ["-c", f"safe.directory={(top(folder) or folder).resolve().as_posix()}"]
        environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
    # A hook is given these, which may be relative to the top.
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        environment.pop(name, None)
    try:
        done = subprocess.run(
            ["git", *settings, *arguments],
            cwd=folder,
            env=environment,
            input=stdin,
            capture_output=True,
            timeout=60,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(str(error)) from error
    if done.returncode:
        raise GitError(decode(done.stderr).partition("\n")[0])
    return done.stdout


def index(folder: Path) -> Index:
    if not top(folder):
        return Index()
    try:
        listed = run(folder, "ls-files", "-z", "-t", "--cached")
    except GitError as error:
        return Index(failure=str(error))
    found = Index()
    for entry in filter(None, listed.split(b"\0")):
        path = folder / os.fsdecode(entry[2:])
        if entry.startswith(b"S") and not os.path.lexists(path):
            found.absent.append(path)
        while path != folder and path not in found.tracked:
            found.tracked.add(path)
            path = path.parent
    return found


def submodules(folder: Path) -> list[Path]:
    paths = re.findall(r"(?m)^[ \t]*path[ \t]*=(.+)", _text(folder / ".gitmodules"))
    return [folder / path.strip().strip('"') for path in paths]


def rules(folder: Path) -> Rules:
    if not (text := _text(folder / ".gitignore")):
        return []
    from pathspec import GitIgnoreSpec

    valid = []
    for line in text.split("\n"):
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:  # Git passes over a pattern that it cannot read.
            continue
        valid.append(line)
    return [(folder, GitIgnoreSpec.from_lines(valid))]


def ignored(path: Path, is_folder: bool, ignores: Rules) -> bool:
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def _text(path: Path) -> str:
    try:
        return read_text(path)
    except InputError:
        return ""
