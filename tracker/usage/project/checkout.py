"""Finds the commit that a workflow's run starts from, and fetches what its checkout lacks of it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from tracker.errors import InputError
from tracker.usage.project import git


class _Commit(BaseModel):
    sha: str = ""


class _PullRequest(BaseModel):
    number: int | None = None
    base: _Commit = _Commit()
    head: _Commit = _Commit()


class _MergeGroup(BaseModel):
    base_sha: str


class _Repository(BaseModel):
    default_branch: str = ""
    private: bool = False


class Event(BaseModel):
    """What we need of the payload of the event that started the workflow."""

    pull_request: _PullRequest | None = None
    merge_group: _MergeGroup | None = None
    before: str | None = None
    repository: _Repository = _Repository()


@dataclass(frozen=True)
class WorkflowRun:
    """A workflow's run: `GITHUB_EVENT_NAME`, `GITHUB_SHA`, `GITHUB_REF` and the event."""

    trigger: str
    sha: str
    ref: str
    event: Event


def base(folder: Path, asked: str, run: WorkflowRun) -> str | None:
    """Returns the value for `--base`, or None where the run is about no change, as a scheduled one is."""
    top = git.top(Path.cwd()) or git.top(folder.absolute())
    if top is None:
        raise InputError(
            f"{folder} is not in a git repository. Run actions/checkout first, "
            "and in a container install git before that."
        )
    try:
        name = _choose(top, asked, run)
        if name is None:
            return None
        commit = _obtain(top, name)
        _obtain_submodules(top, commit)
    except git.GitError as error:
        raise InputError(
            f"The base cannot be had: {error}. Check the input `base`. If the checkout keeps no "
            "credentials, give actions/checkout `fetch-depth: 0`."
        ) from error
    return commit


def _choose(top: Path, asked: str, run: WorkflowRun) -> str | None:
    event = run.event
    pull_request = event.pull_request
    if _names_a_commit(asked) and not (pull_request and asked == pull_request.base.sha):
        return asked
    if pull_request:
        return _of_pull_request(top, pull_request, run)
    if event.merge_group:
        return event.merge_group.base_sha
    if _names_a_commit(event.before or ""):
        return event.before
    default = event.repository.default_branch
    is_first_push = event.before is not None
    is_on_a_branch = run.ref.startswith("refs/heads/") and run.ref != f"refs/heads/{default}"
    if default and (is_first_push or is_on_a_branch):
        return f"{default}..."
    return None


def _names_a_commit(name: str) -> bool:
    """Before a branch's first push, GitHub gives zeros."""
    return bool(name) and not re.fullmatch("0{40,}", name)


def _of_pull_request(top: Path, pull_request: _PullRequest, run: WorkflowRun) -> str:
    head = git.ask(top, "rev-parse", "HEAD")
    if run.trigger == "pull_request_target" and head == run.sha:
        raise InputError(
            "On pull_request_target the checkout holds the base branch, so there is no upgrade to see. "
            "Use `on: pull_request`."
        )
    # A shallow clone hides the parents from every other command.
    header = git.ask(top, "cat-file", "commit", "HEAD").partition("\n\n")[0]
    parents: list[str] = re.findall(r"(?m)^parent (\w+)", header)
    is_merge = len(parents) == 2 and head != pull_request.head.sha
    if is_merge and (head == run.sha or parents[1] == pull_request.head.sha):
        # The event's own base may be older than the commit that GitHub merged into.
        return parents[0]
    return f"{pull_request.base.sha}..."


def _obtain(top: Path, name: str) -> str:
    """Takes a commit, a branch or a tag, also with `~1` or `...` after it."""
    revision = name.removesuffix("...")
    start = re.split(r"[~^]", revision)[0]
    branch = start.removeprefix("origin/")
    needs_history = start != name and git.is_shallow(top)
    commit = git.commit(top, start) or git.commit(top, f"origin/{branch}")
    if commit is None or needs_history:
        git.fetch(top, branch, with_history=needs_history)
    commit = commit or git.ask(top, "rev-parse", "FETCH_HEAD^{commit}")
    commit = git.ask(top, "rev-parse", "--verify", commit + revision.removeprefix(start))
    if name.endswith("..."):
        return git.branch_point(top, commit)
    return commit


def _obtain_submodules(top: Path, commit: str) -> None:
    for name, (mode, recorded) in git.entries(top, commit).items():
        path = top / name
        if mode == git.SUBMODULE and git.is_top(path):
            with suppress(git.GitError):  # The check names a submodule whose earlier commit it lacks.
                _obtain_submodules(path, _obtain(path, recorded))
