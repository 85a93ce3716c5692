"""A repository's figures for today."""

from collections.abc import Iterator

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from tracker.model.updates import RepoStats, Update
from tracker.sources.base import Job, parsed
from tracker.util.text import printable


class _License(BaseModel):
    name: str | None = None
    spdx_id: str | None = None

    @property
    def label(self) -> str:
        if self.spdx_id in (None, "NOASSERTION"):
            return self.name or ""
        return self.spdx_id


class _RepositoryReply(BaseModel):
    stargazers_count: int
    forks_count: int
    subscribers_count: int | None = None  # GitHub's own `watchers_count` repeats the stars.
    open_issues_count: int
    license: _License | None = None
    pushed_at: AwareDatetime | None = None


_REPLY = TypeAdapter(_RepositoryReply)


def fetch(job: Job) -> Iterator[Update]:
    reply = job.services.github.request(job.repository, job.state.get("etag"))
    if reply.unchanged:
        yield Update(state=job.state, stats=RepoStats.model_validate(job.state["stats"]))
        return
    repo = parsed(reply, _REPLY)
    stats = RepoStats(
        stars=repo.stargazers_count,
        forks=repo.forks_count,
        watchers=repo.subscribers_count,
        open_issues=repo.open_issues_count,
        license=printable((repo.license or _License()).label) or None,
        pushed_at=repo.pushed_at,
    )
    yield Update(state={"etag": reply.etag, "stats": stats.model_dump(mode="json")}, stats=stats)
