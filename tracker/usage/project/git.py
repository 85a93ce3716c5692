"""What git knows of a project: what it ignores, what it tracks, and its submodules."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.usage.project.kinds import text_of
from tracker.util.children import child_environment
from tracker.util.text import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Rules = list[tuple[Path, "GitIgnoreSpec"]]
LINK, SUBMODULE = "120000", "160000"
_FETCH_SECONDS = 900


@dataclass
class GitIndex:
    # Files, and the folders that lead to them.
    tracked: set[Path] = field(default_factory=set)
    # What a sparse checkout leaves out.
    absent: list[Path] = field(default_factory=list)
    # Why git could not tell.
    failure: str | None = None


def is_top(folder: Path) -> bool:
    return os.path.exists(folder / ".git")  # noqa: PTH110 - it never raises.


def top(folder: Path) -> Path | None:
    """Returns the top of the repository that holds a folder."""
    return next(filter(is_top, (folder, *folder.parents)), None)


class GitError(Exception):
    """With the first line of what git said."""


def run(folder: Path, *arguments: str, may_fetch: bool = False) -> bytes:
    """For commands that only read. `may_fetch` lets a partial clone get the files that it lacks."""
    # In a container the checkout often has another owner, whose settings git distrusts because they can name
    # programs. Reading could start only a monitor or a fetch, so it is trusted only with both turned off.
    if may_fetch:
        return _run(folder, arguments, {})
    return _run(folder, arguments, _trusting(folder) | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"})


def fetch(folder: Path, name: str, with_history: bool) -> None:
    """Only for a workflow's own checkout, which is trusted whoever owns it. A full clone stays full."""
    arguments = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"]
    if is_shallow(folder):
        arguments.append("--unshallow" if with_history else "--depth=1")
    _run(folder, [*arguments, "--", "origin", name], _trusting(folder), _FETCH_SECONDS)


def _trusting(folder: Path) -> dict[str, str]:
    """Git takes a repository that is named. Before 2.38, it ignores `safe.directory` on the command line."""
    named = (top(folder) or folder).resolve()
    return {"GIT_DIR": str(named / ".git"), "GIT_WORK_TREE": str(named)}


def _run(folder: Path, arguments: Sequence[str], variables: dict[str, str], seconds: int = 60) -> bytes:
    environment = child_environment() | {"GIT_TERMINAL_PROMPT": "0"}
    # A hook is given these, which may be relative to the top.
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        environment.pop(name, None)
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env=environment | variables,
            input=b"",
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(str(error)) from error
    if done.returncode:
        raise GitError(decode(done.stderr).partition("\n")[0])
    return done.stdout


def ask(folder: Path, *arguments: str) -> str:
    return decode(run(folder, *arguments)).strip()


def commit(folder: Path, name: str) -> str | None:
    """Returns the commit's id, or None if the repository has no such commit."""
    try:
        return ask(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        return None


def is_shallow(folder: Path) -> bool:
    return ask(folder, "rev-parse", "--is-shallow-repository") == "true"


def branch_point(folder: Path, other: str) -> str:
    try:
        return ask(folder, "merge-base", other, "HEAD")
    except GitError as error:
        raise GitError(f"HEAD and {other} have no commit in common") from error


def listed(folder: Path, command: str, *arguments: str) -> list[str]:
    """Returns the entries that a command prints with `-z`."""
    return os.fsdecode(run(folder, command, "-z", *arguments)).split("\0")[:-1]


def entries(folder: Path, revision: str) -> dict[str, tuple[str, str]]:
    """Returns the mode and the object of each file and submodule, by its relative path."""
    found = {}
    for entry in listed(folder, "ls-tree", "-r", revision):
        fields, _, name = entry.partition("\t")
        mode, _, object_id = fields.split()
        found[name] = (mode, object_id)
    return found


def recorded(folder: Path) -> dict[str, str]:
    """Returns the commit that is staged for each submodule, by its relative path."""
    found = {}
    if (folder / ".gitmodules").exists():
        for entry in listed(folder, "ls-files", "--stage"):
            if entry.startswith(SUBMODULE):
                found[entry.partition("\t")[2]] = entry.split()[1]
    return found


def index(folder: Path) -> GitIndex:
    found = GitIndex()
    if not top(folder):
        return found
    try:
        cached = listed(folder, "ls-files", "-t", "--cached")
    except GitError as error:
        return GitIndex(failure=str(error))
    for entry in cached:
        path = folder / entry[2:]
        if entry.startswith("S") and not os.path.lexists(path):
            found.absent.append(path)
        while path != folder and path not in found.tracked:
            found.tracked.add(path)
            path = path.parent
    return found


def submodules(folder: Path) -> list[Path]:
    paths = re.findall(r"(?m)^[ \t]*path[ \t]*=(.+)", text_of(folder / ".gitmodules"))
    return [folder / path.strip().strip('"') for path in paths]


def rules(folder: Path) -> Rules:
    if not (text := text_of(folder / ".gitignore")):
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
    suffix = "/" if is_folder else ""
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + suffix).include
        if verdict is not None:
            return verdict
    return False
