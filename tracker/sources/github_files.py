"""Files in a repository: changelogs, a migration guide, or a compatibility matrix."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.releases import Notes
from tracker.model.updates import Update
from tracker.notes import files as note_files
from tracker.notes import matrix as matrices
from tracker.sources.base import UNFINISHED, Job, parsed
from tracker.sources.http import Reply
from tracker.util import limits
from tracker.util.text import decode, printable


class ListedFile(BaseModel):
    path: str
    type: str
    sha: str = ""
    size: int = 0


class _Tree(BaseModel):
    tree: list[ListedFile]


_FOLDER, _TREE = TypeAdapter(list[ListedFile]), TypeAdapter(_Tree)


def read(job: Job, path: str, etag: str | None = None) -> Reply:
    url = f"{job.repository}/contents/{quote(path.lstrip('/'))}"
    return job.services.github.request(url, etag, {"Accept": "application/vnd.github.raw+json"})


def tree(job: Job) -> list[ListedFile]:
    """All files of the repository, up to GitHub's limit of 100,000."""
    reply = job.services.github.request(f"{job.repository}/git/trees/HEAD?recursive=1")
    return [file for file in parsed(reply, _TREE).tree if file.type == "blob"]


def changelog(job: Job) -> Iterator[Update]:
    path = job.package.changelogs[job.source]
    if note_files.is_pattern(path):
        yield from _Series(job, path.lstrip("/")).updates()
        return

    def split(text: str) -> list[Notes]:
        notes = note_files.split(path, text, job.name, (job.package.github or "",))
        if not notes:
            raise SourceError(f"{path} in {job.package.github} has no heading that names a released version")
        return notes

    yield _notes(job, path, split)


def guide(job: Job) -> Iterator[Update]:
    path = job.source.partition(":")[2]

    def split(text: str) -> Iterator[Notes]:
        body = note_files.as_markdown(path, text)
        for version, paths in job.package.guides.items():
            if path in paths:
                yield Notes(version=version, body=body, prerelease=versions.is_early(version))

    yield _notes(job, path, split)


def _notes(job: Job, path: str, split: Callable[[str], Iterable[Notes]]) -> Update:
    try:
        reply = read(job, path, job.state.get("etag"))
    except SourceError as error:
        # A further file only adds to the notes. It is a failure once we have read it, and lose it.
        if error.status != 404 or not job.is_first or job.source == job.package.notes_sources[0]:
            raise
        return Update(state={}, note=f"{job.package.github} has no file {path}, so it is not read")
    if reply.unchanged:
        return Update(state=job.state)
    return Update(state={"etag": reply.etag}, notes=_linked(job, path, split(decode(reply.content))))


def _linked(job: Job, path: str, found: Iterable[Notes]) -> tuple[Notes, ...]:
    link = {"url": job.package.file_address(path)}
    return tuple(notes.model_copy(update=link) for notes in found)


class _Series:
    """The files that match a pattern. Their hashes tell which have changed."""

    def __init__(self, job: Job, pattern: str) -> None:
        self.job, self.pattern = job, pattern
        self.etag = job.state.get("etag")
        # Each maps a path to a hash: as GitHub last listed it, and as we last read it.
        self.listed: dict[str, str] = job.state.get("listed", {})
        self.done: dict[str, str] = dict(job.state.get("done", {}))
        # The files that were there at the first read are history, however long it takes to get them.
        self.history: list[str] = job.state.get("history", [])

    def updates(self) -> Iterator[Update]:
        self._list()
        due = [path for path, sha in self.listed.items() if self.done.get(path) != sha]
        due = [
            path for path in note_files.most_wanted_first(due) if note_files.may_hold(path, self.job.window)
        ]
        if self.job.is_first:
            self.history = due
        failures = []
        for path in due:
            try:
                notes = self._read(path)
            except InputError as error:
                failures.append(f"{path} in {self.job.package.github}: {error}")
                continue
            is_history = path in self.history
            self.history = [other for other in self.history if other != path]
            note = None if path == due[-1] else UNFINISHED
            # A draft has no notes, and does not use up this round's turn.
            if notes:
                yield Update(state=self._state(), notes=notes, backfill=is_history, note=note)
        yield Update(state=self._state())
        if failures:
            raise SourceError(failures[0])

    def _state(self) -> dict[str, Any]:
        return {"etag": self.etag, "listed": self.listed, "done": dict(self.done), "history": self.history}

    def _list(self) -> None:
        job, folder = self.job, self.pattern.rpartition("/")[0]
        if note_files.is_pattern(folder):
            listed = tree(job)
        else:
            reply = job.services.github.request(f"{job.repository}/contents/{quote(folder)}", self.etag)
            if reply.unchanged:
                return
            listed = [file for file in parsed(reply, _FOLDER) if file.type == "file"]
            self.etag = reply.etag
        self.listed = {printable(f.path): f.sha for f in listed if note_files.matches(f.path, self.pattern)}
        if not 0 < len(self.listed) <= limits.NOTES_FILES:
            raise SourceError(
                f"{self.pattern} matches {len(self.listed)} files in {job.package.github}; "
                f"the limit is 1 to {limits.NOTES_FILES}"
            )

    def _read(self, path: str) -> tuple[Notes, ...]:
        job = self.job
        text = decode(read(job, path).content)
        found = note_files.split(path, text, job.name, (job.package.github or "",))
        # Shortly before a release, its notes may have the day that is planned.
        released = [notes for notes in found if (notes.published_at or job.now) <= job.now]
        if released == found:
            self.done[path] = self.listed[path]
        return _linked(job, path, released)


def matrix(job: Job) -> Iterator[Update]:
    path = job.package.matrix or ""
    reply = read(job, path, job.state.get("etag"))
    if reply.unchanged:
        yield Update(state=job.state)
        return
    support = tuple(matrices.parse(decode(reply.content)))
    if not support:
        raise SourceError(f"{path} in {job.package.github} has no table of versions and their Python")
    yield Update(state={"etag": reply.etag}, support=support)
