"""Files as they were at a git revision, read without touching the work tree."""

import hashlib
import os
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from tracker.errors import InputError
from tracker.usage.project import git
from tracker.usage.project.files import normal
from tracker.util import limits
from tracker.util.text import read_bytes, unix_lines


class _Blob(NamedTuple):
    repository: Path
    mode: str
    id: str


class Revision:
    """Its methods raise GitError."""

    def __init__(self, top: Path, name: str) -> None:
        self.top = top
        self.name = name
        # Those of submodules too.
        self.files: dict[Path, _Blob] = {}
        # The submodules whose commit has changed, and whose files at the revision cannot be had.
        self.lacking: list[Path] = []
        self.content = cache(self._content)
        self._repositories = [top]
        self._commit = self._resolve()
        if self._commit:
            self._list(top, self._commit, top)

    def _resolve(self) -> str | None:
        """Returns the commit, or None before a repository's first."""
        commit = git.commit(self.top, self.name.removesuffix("..."))
        is_shallow = git.is_shallow(self.top)
        wants_branch_point = self.name.endswith("...")
        if commit and wants_branch_point:
            try:
                return git.branch_point(self.top, commit)
            except git.GitError as error:
                advice = " The clone is shallow: run `git fetch --unshallow`." if is_shallow else ""
                raise InputError(f"--base: {error}.{advice}") from error
        if commit or (self.name == "HEAD" and not git.run(self.top, "rev-list", "--all", "--max-count=1")):
            return commit
        if not is_shallow:
            advice = "Check its spelling, or `git fetch` it."
        elif wants_branch_point:
            advice = (
                "The clone is shallow, and `...` needs the history of both branches. Give actions/checkout "
                "`fetch-depth: 0`, and name the base as `origin/BRANCH...`."
            )
        else:
            advice = (
                "The clone is shallow. Fetch the base (`git fetch --depth=1 origin BRANCH`, then "
                "--base FETCH_HEAD), or give actions/checkout `fetch-depth: 0`."
            )
        raise InputError(f"--base: {self.top} has no revision '{self.name}'. {advice}")

    def _list(self, repository: Path, commit: str, place: Path) -> None:
        """`place` is where the repository was at the revision."""
        entries = git.entries(repository, commit)
        submodules = git.recorded(repository)
        for name, (mode, object_id) in entries.items():
            if mode != git.SUBMODULE:
                self.files[place / name] = _Blob(repository, mode, object_id)
                continue
            # A submodule that is no longer at its place may be any of the new ones.
            names = [name] if name in submodules else sorted(submodules.keys() - entries.keys())
            for home in map(repository.joinpath, names):
                if git.is_top(home) and git.commit(home, object_id):
                    self._repositories.append(home)
                    self._list(home, object_id, place / name)
                    break
            else:
                self.lacking += (repository / other for other in names if submodules[other] != object_id)

    def has_moved_on(self) -> bool:
        """Whether the revision has commits that HEAD lacks. False where the history is too short to tell."""
        with suppress(git.GitError):
            return self._commit is not None and git.branch_point(self.top, self._commit) != self._commit
        return False

    def last_changed(self, path: Path) -> datetime | None:
        """In a shallow clone, the time is no earlier than the oldest commit that is there."""
        with suppress(git.GitError, ValueError):
            seconds = git.ask(self.top, "log", "-1", "--format=%ct", self._commit or "HEAD", "--", str(path))
            return datetime.fromtimestamp(int(seconds), UTC)
        return None

    @cached_property
    def deleted(self) -> list[Path]:
        return [file for file in self.files if not os.path.lexists(file)]

    @cached_property
    def folders(self) -> set[Path]:
        return set().union(*(file.parents for file in self.files))

    @cached_property
    def _visible_to_git(self) -> set[Path]:
        found: set[Path] = set()
        for repository in self._repositories:
            names = git.listed(repository, "ls-files", "--cached", "--others", "--exclude-standard")
            found.update(map(repository.joinpath, names))
        return found

    def has_same(self, old: Path, new: Path) -> bool:
        """Whether a file of the work tree is known to hold what one held at the revision. It is quick."""
        if old not in self.files or (data := _current(new)) is None:
            return False
        data = data.replace(b"\r\n", b"\n")
        blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False)
        return blob.hexdigest() == self.files[old].id

    def differs(self, path: Path) -> bool:
        """Whether a file was added, removed or changed since, other than in its line ends."""
        old, new = self.content(path), _current(path)
        if old is None or new is None:
            return old != new
        return unix_lines(old.decode("latin-1")) != unix_lines(new.decode("latin-1"))

    def _content(self, path: Path, links: int = limits.REDIRECTS) -> bytes | None:
        """Returns None for a file that was added since. One that git does not see is taken as unchanged."""
        if path not in self.files and path in self._visible_to_git:
            return None
        if path not in self.files or self.has_same(path, path):
            return _current(path)
        repository, mode, object_id = self.files[path]
        try:
            data = git.run(repository, "cat-file", "blob", object_id)
        except git.GitError:
            data = git.run(repository, "cat-file", "blob", object_id, may_fetch=True)
        if mode != git.LINK:
            return data
        if not links:
            return None
        return self._content(normal(path.parent / os.fsdecode(data)), links - 1)


def _current(path: Path) -> bytes | None:
    with suppress(InputError):  # Reading the work tree reports that.
        if path.is_file():
            return read_bytes(path)
    return None
