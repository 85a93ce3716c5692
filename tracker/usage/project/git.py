"""What git knows of a project: what it ignores, what it tracks, and its submodules."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.errors import InputError
from tracker.util.children import child_environment
from tracker.util.text import decode, read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Rules = list[tuple[Path, "GitIgnoreSpec"]]
LINK, SUBMODULE = "120000", "160000"
_FETCH_SECONDS = 900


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
    """None if the repository has no such commit."""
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


def entries(folder: Path, revision: str) -> dict[Path, tuple[str, str]]:
    """The mode and the object of each file and submodule."""
    found = {}
    for entry in filter(None, run(folder, "ls-tree", "-r", "-z", revision).split(b"\0")):
        fields, _, name = entry.partition(b"\t")
        mode, _kind, object_ = fields.decode().split()
        found[folder / os.fsdecode(name)] = (mode, object_)
    return found


def recorded(folder: Path) -> dict[Path, str]:
    """The commit that is staged for each submodule."""
    listed = re.findall(rb"(?:^|\0)160000 (\w+) \d\t([^\0]+)", run(folder, "ls-files", "-z", "--stage"))
    return {folder / os.fsdecode(name): object_.decode() for object_, name in listed}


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
