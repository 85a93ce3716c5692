"""Advisories from OSV."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter

from tracker.errors import SourceError
from tracker.model.updates import Update
from tracker.sources.base import Job, Services, parsed
from tracker.util import limits


class _Vulnerability(BaseModel):
    model_config = ConfigDict(extra="allow")
    id: str


class _Answer(BaseModel):
    vulns: list[_Vulnerability] = []
    next_page_token: str | None = None


_ANSWER = TypeAdapter(_Answer)


def fetch(job: Job) -> Iterator[Update]:
    """Yields one update with every page, since a record that is absent counts as withdrawn."""
    records = {}
    for name in (job.name, *job.package.advisories_as):
        for record in query(job.services, name):
            records[record["id"]] = record
    if not records and job.state.get("count"):
        # One empty answer is more likely a fault than the withdrawal of everything.
        yield Update(state={"count": 0})
    else:
        yield Update(state={"count": len(records)}, records=tuple(records.values()))


def query(services: Services, name: str) -> Iterator[dict[str, Any]]:
    question: dict[str, object] = {"package": {"name": name, "ecosystem": "PyPI"}}
    tokens: set[str] = set()
    while True:
        reply = services.osv.request(f"{services.osv.base}/v1/query", body=question, method="POST")
        answer = parsed(reply, _ANSWER)
        if not answer.model_fields_set and reply.json():
            raise SourceError(f"OSV answered with unexpected JSON for {name}")
        for record in answer.vulns:
            yield record.model_dump()
        if not answer.next_page_token:
            return
        if answer.next_page_token in tokens or len(tokens) >= limits.PAGES:
            raise SourceError(f"OSV's pages for {name} loop, or pass the limit of {limits.PAGES}")
        tokens.add(answer.next_page_token)
        question["page_token"] = answer.next_page_token
