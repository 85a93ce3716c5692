"""Notes from a repository's releases, page by page."""

from collections.abc import Iterator
from typing import Any

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.releases import Notes
from tracker.model.updates import Update
from tracker.sources.base import Job, parsed
from tracker.sources.http import origin
from tracker.util import limits
from tracker.util.text import printable


class _Release(BaseModel):
    tag_name: str
    html_url: str | None = None
    body: str | None = None
    draft: bool = False
    prerelease: bool = False
    published_at: AwareDatetime | None = None


_PAGE = TypeAdapter(list[_Release])
_UNFINISHED = "older releases are still to be fetched"


def fetch(job: Job) -> Iterator[Update]:
    """The newest page, and then the older ones from where the last run stopped.

    Every page is asked for again, with its ETag, because GitHub promises no order and old notes get edited.
    """
    pages: dict[str, Any] = dict(job.state.get("pages", {}))
    resume, whole = job.state.get("resume"), job.state.get("whole", False)
    # Pages are remembered by path, so that their ETags outlive a change of the API's address.
    host = origin(job.repository)
    url: str | None = f"{job.repository}/releases?per_page=100".removeprefix(host)
    seen: set[str] = set()
    while url:
        if url in seen or len(seen) >= limits.PAGES:
            yield Update(state={"pages": pages, "whole": False}, note=_UNFINISHED)
            raise SourceError(f"the pages of {job.package.github} loop, or pass the limit of {limits.PAGES}")
        if not url.startswith("/"):
            yield Update(state={"pages": pages, "whole": whole}, note=_UNFINISHED)
            raise SourceError(f"the next page of {job.package.github} is on another host, {origin(url)}")
        seen.add(url)
        try:
            reply = job.services.github.request(host + url, pages.get(url, {}).get("etag"))
        except SourceError as error:
            if len(seen) == 1 or error.status not in (404, 422):
                raise
            # GitHub serves only so many pages. The next run starts over, in case the address went stale.
            yield Update(state={"pages": pages, "whole": whole}, note=f"the history is incomplete: {error}")
            return
        notes: list[Notes] = []
        if not reply.unchanged:
            listed = [release for release in parsed(reply, _PAGE) if not release.draft]
            notes = _choose(job, listed)
            following = reply.next_url and reply.next_url.removeprefix(
                host if origin(reply.next_url) == host else ""
            )
            pages[url] = {"etag": reply.etag, "next": following, "ignored": bool(listed and not notes)}
        ignored = all(page["ignored"] for page in pages.values())
        url = pages[url]["next"]
        if url and resume and len(seen) == 1:
            url = resume
        backfill, whole = len(seen) > 1 and not whole, whole or url is None
        note = "no tag names a version; set 'tags: any' to track them by date" if ignored else None
        yield Update(
            state={"pages": dict(pages), "resume": url if len(seen) > 1 or resume else None, "whole": whole},
            notes=tuple(notes),
            backfill=backfill,
            note=note if whole else _UNFINISHED,
        )


def _choose(job: Job, listed: list[_Release]) -> list[Notes]:
    chosen: dict[str, Notes] = {}
    # Where two tags name one version, the one with more to say wins, whatever their order.
    for release in sorted(listed, key=lambda r: (not r.prerelease, len(r.body or ""), r.tag_name)):
        tag = printable(release.tag_name)
        tagged = (
            versions.Tagged(tag, False) if job.package.tags == "any" else versions.from_tag(tag, job.name)
        )
        if tagged:
            link = printable(release.html_url or "")
            chosen[tagged.version] = Notes(
                version=tagged.version,
                tag=tag,
                body=(release.body or "").encode(errors="replace").decode(),
                url=link if link.startswith(("https://", "http://")) else None,
                published_at=release.published_at,
                prerelease=release.prerelease or tagged.prerelease,
                label=job.package.tags == "any",
            )
    return list(chosen.values())
