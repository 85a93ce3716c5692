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
_SIZES = (100, 25, 5)
_IGNORED = "no tag names a version; set 'tags: any' to track them by date"
_UNFINISHED = "older releases are still to be fetched"


def fetch(job: Job) -> Iterator[Update]:
    """GitHub gives up on a page that takes it ten seconds. The size that it can serve is kept."""
    state = job.state
    for size in (size for size in _SIZES if size <= state.get("size", _SIZES[0])):
        try:
            for update in _Walk(job, state, size).updates():
                state = update.state
                yield update
            return
        except SourceError as error:
            if error.status not in (502, 504) or size == _SIZES[-1]:
                raise
        state = {"whole": state.get("whole", False)}


class _Walk:
    """The newest page, and then the older ones from where the last run stopped.

    Every page is asked for again, with its ETag, because GitHub promises no order and old notes get edited.
    """

    def __init__(self, job: Job, state: dict[str, Any], size: int) -> None:
        self.job, self.size = job, size
        self.resume, self.whole = state.get("resume"), state.get("whole", False)
        # Pages are remembered by path, so that their ETags outlive a change of the API's address.
        self.pages: dict[str, Any] = dict(state.get("pages", {}))
        self.host = origin(job.repository)
        self.first = f"{job.repository}/releases?per_page={size}".removeprefix(self.host)

    def updates(self) -> Iterator[Update]:
        url: str | None = self.first
        seen: set[str] = set()
        while url:
            yield from self._guard(url, seen)
            seen.add(url)
            try:
                notes = self._read(url)
            except SourceError as error:
                if len(seen) == 1 or error.status not in (404, 422):
                    raise
                # GitHub serves only so many pages. The next run starts over, in case the address went stale.
                yield Update(state=self._state(), note=f"the history is incomplete: {error}")
                return
            is_first, url = len(seen) == 1, self.pages[url]["next"]
            if url and self.resume and is_first:
                url = self.resume
            backfill, self.whole = not is_first and not self.whole, self.whole or url is None
            note = _IGNORED if all(page["ignored"] for page in self.pages.values()) else None
            yield Update(
                state=self._state() | {"resume": url if self.resume or not is_first else None},
                notes=tuple(notes),
                backfill=backfill,
                note=note if self.whole else _UNFINISHED,
            )

    def _state(self) -> dict[str, Any]:
        return {"pages": dict(self.pages), "whole": self.whole, "size": self.size}

    def _guard(self, url: str, seen: set[str]) -> Iterator[Update]:
        repository = self.job.package.github
        if url in seen or len(seen) >= limits.PAGES:
            yield Update(state=self._state() | {"whole": False}, note=_UNFINISHED)
            raise SourceError(f"the pages of {repository} loop, or pass the limit of {limits.PAGES}")
        if not url.startswith("/"):
            yield Update(state=self._state(), note=_UNFINISHED)
            raise SourceError(f"the next page of {repository} is on another host, {origin(url)}")

    def _read(self, url: str) -> list[Notes]:
        reply = self.job.services.github.request(self.host + url, self.pages.get(url, {}).get("etag"))
        if reply.unchanged:
            return []
        listed = [release for release in parsed(reply, _PAGE) if not release.draft]
        notes, following, before = _choose(self.job, listed), reply.next_url, self._tags()
        if following and origin(following) == self.host:
            following = following.removeprefix(self.host)
        page = {"etag": reply.etag, "next": following, "ignored": bool(listed and not notes)}
        self.pages[url] = page | {"tags": [printable(release.tag_name) for release in listed]}
        now = self._tags()
        if before and now and before - now and url != self.first:
            # What the newest page said may have lost to a tag that is gone by now.
            self.pages[self.first] = self.pages[self.first] | {"etag": None}
        return [one.model_copy(update={"listed_tags": now}) for one in notes]

    def _tags(self) -> frozenset[str] | None:
        """All that the repository has, as its pages last said. None until each has been read."""
        tags: set[str] = set()
        url = self.first
        for _ in range(len(self.pages)):
            if url not in self.pages:
                break
            tags.update(self.pages[url]["tags"])
            if (url := self.pages[url]["next"]) is None:
                return frozenset(tags)
        return None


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
