"""Files as they were at a git revision, read without touching the work tree."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from tracker.check.project import git
from tracker.check.project.pins import requirements
from tracker.errors import InputError
from tracker.util import limits
from tracker.util.text import decode, read_bytes

_LINK = b"120000"


class Revision:
    def __init__(self, folder: Path, name: str) -> None:
        top = git.top(folder) or git.top(folder.resolve())
        if top is None:
            raise InputError(f"--base: {folder} is not in a git repository")
        self.top, self.name = top, name
        # For each file: its mode and its object.
        self.files = dict(self._list())

    def _list(self) -> Iterator[tuple[Path, tuple[bytes, bytes]]]:
        try:
            commit = self._commit()
            listed = git.run(self.top, "ls-tree", "-r", "-z", commit) if commit else b""
        except git.GitError as error:
            raise InputError(f"--base: git cannot read {self.top}: {error}") from error
        for entry in filter(None, listed.split(b"\0")):
            fields, _, name = entry.partition(b"\t")
            mode, kind, object_ = fields.split()
            if kind == b"blob":
                yield self.top / os.fsdecode(name), (mode, object_)

    def _commit(self) -> str | None:
        """None before a repository's first commit."""
        with suppress(git.GitError):
            named = f"{self.name.removesuffix('...')}^{{commit}}"
            found = self._ask("rev-parse", "--verify", "--end-of-options", named)
            return self._ask("merge-base", found, "HEAD") if self.name.endswith("...") else found
        if self.name == "HEAD" and not git.run(self.top, "rev-list", "--all", "--max-count=1"):
            return None
        advice = "Check its spelling, or `git fetch` it."
        if git.run(self.top, "rev-parse", "--is-shallow-repository").startswith(b"true"):
            advice = (
                "The clone is shallow. Fetch the base (`git fetch --depth=1 origin BRANCH`, then "
                "--base FETCH_HEAD), or give actions/checkout `fetch-depth: 0`."
            )
        raise InputError(f"--base: {self.top} has no revision '{self.name}'. {advice}")

    def _ask(self, *arguments: str) -> str:
        return decode(git.run(self.top, *arguments)).strip()

    def has_moved_on(self) -> bool:
        """False where the history is too short to tell."""
        with suppress(git.GitError):
            return bool(commit := self._commit()) and self._ask("merge-base", str(commit), "HEAD") != commit
        return False

    @cached_property
    def _seen(self) -> set[Path]:
        listed = git.run(self.top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return {self.top / os.fsdecode(name) for name in listed.split(b"\0")}

    def content(self, path: Path, links: int = limits.REDIRECTS) -> bytes | None:
        """None for a file that was added since. One that git does not see is taken to be unchanged."""
        if path not in self.files:
            return read_bytes(path) if path not in self._seen and path.is_file() else None
        mode, object_ = self.files[path]
        try:
            data = git.run(self.top, "cat-file", "blob", object_.decode())
        except git.GitError:
            data = git.run(self.top, "cat-file", "blob", object_.decode(), may_fetch=True)
        if mode != _LINK:
            return data
        return self.content(normal(path.parent / os.fsdecode(data)), links - 1) if links else None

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
        try:
            data = self.content(path)
        except git.GitError as error:
            raise InputError(f"--base: git cannot read {path} at {self.name}: {error}") from error
        except InputError:
            return []  # Reading the work tree reports that.
        if data is None:
            return []
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        may_include = path.suffix not in (".lock", ".toml", ".py", ".ipynb")
        return [path.parent / name for name in requirements.includes(decode(data))] if may_include else []


def normal(path: Path) -> Path:
    return Path(os.path.normpath(path))
