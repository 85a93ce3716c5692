"""Advisories from OSV."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter

from tracker.errors import SourceError
from tracker.model.updates import Update
from tracker.sources.base import Job, Services, parsed
from tracker.util import limits


class _Record(BaseModel):
    model_config = ConfigDict(extra="allow")
    id: str


class _Answer(BaseModel):
    vulns: list[_Record] = []
    next_page_token: str | None = None


_ANSWER = TypeAdapter(_Answer)


def fetch(job: Job) -> Iterator[Update]:
    """One update with every page, since a record that is absent counts as withdrawn."""
    names = (job.name, *job.package.advisories_as)
    records = {record["id"]: record for name in names for record in query(job.services, name)}
    # One empty answer is more likely a fault than the withdrawal of everything.
    doubtful = not records and job.state.get("count", 0) > 0
    yield Update(state={"count": len(records)}, records=None if doubtful else tuple(records.values()))


def query(services: Services, name: str) -> Iterator[dict[str, Any]]:
    question: dict[str, object] = {"package": {"name": name, "ecosystem": "PyPI"}}
    tokens: set[str] = set()
    while True:
        reply = services.osv.request(f"{services.osv.base}/v1/query", body=question)
        answer = parsed(reply, _ANSWER)
        if not answer.model_fields_set and reply.json():
            raise SourceError(f"OSV answered with unexpected JSON for {name}")
        yield from (record.model_dump() for record in answer.vulns)
        if not answer.next_page_token:
            return
        if answer.next_page_token in tokens or len(tokens) >= limits.PAGES:
            raise SourceError(f"OSV's pages for {name} loop, or pass the limit of {limits.PAGES}")
        tokens.add(answer.next_page_token)
        question["page_token"] = answer.next_page_token
