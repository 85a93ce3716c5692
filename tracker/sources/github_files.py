"""Files in a repository: a Markdown changelog, or a compatibility matrix."""

from collections.abc import Iterator
from urllib.parse import quote

from tracker.errors import SourceError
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
    path = job.package.changelog or ""
    reply = _file(job, path)
    if reply.unchanged:
        yield Update(state=job.state)
        return
    notes = changelogs.split(decode(reply.content), job.name, (job.package.github or "",))
    if not notes:
        raise SourceError(f"{path} in {job.package.github} has no heading that names a released version")
    url = f"https://github.com/{job.package.github}/blob/HEAD/{quote(path.lstrip('/'))}"
    yield Update(state={"etag": reply.etag}, notes=tuple(n.model_copy(update={"url": url}) for n in notes))


def matrix(job: Job) -> Iterator[Update]:
    reply = _file(job, job.package.matrix or "")
    support = () if reply.unchanged else tuple(matrices.parse(decode(reply.content)))
    if not support and not reply.unchanged:
        raise SourceError(
            f"{job.package.matrix} in {job.package.github} has no table of versions and their Python"
        )
    yield Update(state=job.state if reply.unchanged else {"etag": reply.etag}, support=support)
