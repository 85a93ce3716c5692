"""Files in a repository: a Markdown changelog, a migration guide, or a compatibility matrix."""

from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote

from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.releases import Notes
from tracker.model.updates import Update
from tracker.notes import changelog as changelogs
from tracker.notes import matrix as matrices
from tracker.sources.base import Job
from tracker.sources.http import Reply
from tracker.util.text import decode


def _file(job: Job, path: str) -> Reply:
    url = f"{job.repository}/contents/{quote(path.lstrip('/'))}"
    return job.services.github.request(
        url, job.state.get("etag"), {"Accept": "application/vnd.github.raw+json"}
    )


def changelog(job: Job) -> Iterator[Update]:
    path = job.package.changelogs[job.source]

    def split(text: str) -> list[Notes]:
        notes = changelogs.split(text, job.name, (job.package.github or "",))
        if not notes:
            raise SourceError(f"{path} in {job.package.github} has no heading that names a released version")
        return notes

    yield _notes(job, path, split)


def guide(job: Job) -> Iterator[Update]:
    path = job.source.partition(":")[2]

    def split(text: str) -> Iterator[Notes]:
        for version, paths in job.package.guides.items():
            if path in paths:
                yield Notes(version=version, body=text, prerelease=versions.is_early(version))

    yield _notes(job, path, split)


def _notes(job: Job, path: str, split: Callable[[str], Iterable[Notes]]) -> Update:
    try:
        reply = _file(job, path)
    except SourceError as error:
        # A further file only adds to the notes. It is a failure once we have read it, and lose it.
        if error.status != 404 or not job.is_first or job.source == job.package.notes_sources[0]:
            raise
        return Update(state={}, note=f"{job.package.github} has no file {path}, so it is not read")
    if reply.unchanged:
        return Update(state=job.state)
    link = {"url": job.package.address(job.source)}
    linked = tuple(notes.model_copy(update=link) for notes in split(decode(reply.content)))
    return Update(state={"etag": reply.etag}, notes=linked)


def matrix(job: Job) -> Iterator[Update]:
    path = job.package.matrix or ""
    reply = _file(job, path)
    if reply.unchanged:
        yield Update(state=job.state)
        return
    support = tuple(matrices.parse(decode(reply.content)))
    if not support:
        raise SourceError(f"{path} in {job.package.github} has no table of versions and their Python")
    yield Update(state={"etag": reply.etag}, support=support)
