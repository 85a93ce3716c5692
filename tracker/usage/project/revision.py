"""Files as they were at a git revision, read without touching the work tree."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from tracker.errors import InputError
from tracker.usage.pins import requirements
from tracker.usage.project import git
from tracker.util import limits
from tracker.util.text import decode, read_bytes


class Revision:
    def __init__(self, folder: Path, name: str) -> None:
        top = git.top(folder) or git.top(folder.resolve())
        if top is None:
            raise InputError(f"--base: {folder} is not in a git repository")
        self.top, self.name = top, name
        # For each file, those of submodules too: the repository that holds it, its mode and its object.
        self.files: dict[Path, tuple[Path, str, str]] = {}
        # The submodules whose commit has changed, and whose files at the revision cannot be had.
        self.lacking: list[Path] = []
        self._repositories = [top]
        try:
            self._commit = self._resolve()
            if self._commit:
                self._list(top, self._commit, top)
        except git.GitError as error:
            raise InputError(f"--base: git cannot read {self.top}: {error}") from error

    def _list(self, repository: Path, commit: str, place: Path) -> None:
        """`place` is where the repository was at the revision."""
        entries = git.entries(repository, commit)
        submodules = git.recorded(repository) if (repository / ".gitmodules").exists() else {}
        added = [path for path in submodules if path not in entries]
        for path, (mode, object_) in entries.items():
            then = place / path.relative_to(repository) if place != repository else path
            if mode != git.SUBMODULE:
                self.files[then] = (repository, mode, object_)
                continue
            homes = [path] if path in submodules else added
            if home := next((home for home in homes if git.is_top(home) and git.commit(home, object_)), None):
                self._repositories.append(home)
                self._list(home, object_, then)
            else:
                self.lacking += (home for home in homes if submodules[home] != object_)

    def _resolve(self) -> str | None:
        """None before a repository's first commit."""
        found = git.commit(self.top, self.name.removesuffix("..."))
        is_shallow = git.is_shallow(self.top)
        if found and self.name.endswith("..."):
            try:
                return git.branch_point(self.top, found)
            except git.GitError as error:
                advice = " The clone is shallow: run `git fetch --unshallow`." if is_shallow else ""
                raise InputError(f"--base: {error}.{advice}") from error
        if found or (self.name == "HEAD" and not git.run(self.top, "rev-list", "--all", "--max-count=1")):
            return found
        advice = "Check its spelling, or `git fetch` it."
        if is_shallow and self.name.endswith("..."):
            advice = (
                "The clone is shallow, and `...` needs the history of both branches. Give actions/checkout "
                "`fetch-depth: 0`, and name the base as `origin/BRANCH...`."
            )
        elif is_shallow:
            advice = (
                "The clone is shallow. Fetch the base (`git fetch --depth=1 origin BRANCH`, then "
                "--base FETCH_HEAD), or give actions/checkout `fetch-depth: 0`."
            )
        raise InputError(f"--base: {self.top} has no revision '{self.name}'. {advice}")

    def has_moved_on(self) -> bool:
        """False where the history is too short to tell."""
        with suppress(git.GitError):
            return self._commit is not None and git.branch_point(self.top, self._commit) != self._commit
        return False

    def last_changed(self, path: Path) -> datetime | None:
        """In a shallow clone, it is no earlier than the oldest commit that is there."""
        with suppress(git.GitError, ValueError):
            seconds = git.ask(self.top, "log", "-1", "--format=%ct", self._commit or "HEAD", "--", str(path))
            return datetime.fromtimestamp(int(seconds), UTC)
        return None

    @cached_property
    def deleted(self) -> list[Path]:
        return [file for file in self.files if not os.path.lexists(file)]

    @cached_property
    def folders(self) -> set[Path]:
        return {folder for file in self.files for folder in file.parents}

    @cached_property
    def _seen(self) -> set[Path]:
        seen: set[Path] = set()
        for repository in self._repositories:
            listed = git.run(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            seen.update(repository / os.fsdecode(name) for name in listed.split(b"\0"))
        return seen

    def has_same(self, old: Path, new: Path) -> bool:
        """Whether a file of the work tree is known to hold what one held at the revision. It is quick."""
        if old not in self.files:
            return False
        with suppress(InputError):
            data = read_bytes(new).replace(b"\r\n", b"\n")
            blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False)
            return blob.hexdigest() == self.files[old][2]
        return False

    def content(self, path: Path, links: int = limits.REDIRECTS) -> bytes | None:
        """None for a file that was added since. One that git does not see is taken to be unchanged."""
        try:
            return self._content(path, links)
        except git.GitError as error:
            raise InputError(f"--base: git cannot read {path} at {self.name}: {error}") from error

    def _content(self, path: Path, links: int) -> bytes | None:
        if path not in self.files:
            with suppress(InputError):  # Reading the work tree reports that.
                return read_bytes(path) if path not in self._seen and path.is_file() else None
            return None
        repository, mode, object_ = self.files[path]
        try:
            data = git.run(repository, "cat-file", "blob", object_)
        except git.GitError:
            data = git.run(repository, "cat-file", "blob", object_, may_fetch=True)
        if mode != git.LINK:
            return data
        return self._content(normal(path.parent / os.fsdecode(data)), links - 1) if links else None

    @contextmanager
    def copy(self, paths: Iterable[Path]) -> Iterator[Path]:
        """A folder that stands for the top, with those files and the files that they include."""
        with TemporaryDirectory() as name:
            folder, pending, done = Path(name), list(paths), set()
            while pending:
                path = normal(pending.pop())
                if path not in done and path.is_relative_to(self.top):
                    done.add(path)
                    pending += self._write(path, folder / path.relative_to(self.top))
            yield folder

    def _write(self, path: Path, target: Path) -> list[Path]:
        """Returns the files that it includes."""
        data = self.content(path)
        if data is None:
            return []
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        may_include = path.suffix not in (".lock", ".toml", ".py", ".ipynb")
        return [path.parent / name for name in requirements.includes(decode(data))] if may_include else []


def normal(path: Path) -> Path:
    return Path(os.path.normpath(path))
