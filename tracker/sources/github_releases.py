"""Notes from a repository's releases, page by page."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from tracker.errors import SourceError
from tracker.model import versions
from tracker.model.releases import Notes
from tracker.model.updates import Update
from tracker.sources import index
from tracker.sources.base import UNFINISHED, Job, parsed
from tracker.sources.http import origin
from tracker.util import limits
from tracker.util.text import printable


class _ListedRelease(BaseModel):
    tag_name: str
    html_url: str | None = None
    body: str | None = None
    draft: bool = False
    prerelease: bool = False
    published_at: AwareDatetime | None = None


_PAGE = TypeAdapter(list[_ListedRelease])
_SIZES = (100, 25, 5)
_IGNORED = "no tag names a version; set 'tags:' like \"py-{version}\", or 'tags: any' to track them by date"


def fetch(job: Job) -> Iterator[Update]:
    """GitHub gives up on a page that takes it ten seconds. The size that it can serve is kept."""
    state = job.state
    for size in _SIZES:
        if size > job.state.get("size", size):
            continue
        try:
            for update in _Pager(job, state, size).updates():
                state = update.state
                yield update
            return
        except SourceError as error:
            if error.status not in (502, 504) or size == _SIZES[-1]:
                raise
        state = {"whole": state.get("whole", False)}


class _Pager:
    """Reads the newest page, and then the older ones from where the last run stopped.

    Every page is asked for again, with its ETag, because GitHub promises no order and old notes get edited.
    """

    def __init__(self, job: Job, state: dict[str, Any], size: int) -> None:
        self.job = job
        self.size = size
        # The page at which the last run stopped, and whether any run has reached the last page.
        self.resume = state.get("resume")
        self.whole = state.get("whole", False)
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
            is_first = len(seen) == 1
            url = self.pages[url]["next"]
            if url and self.resume and is_first:
                url = self.resume
            backfill = not is_first and not self.whole
            if url is None:
                self.whole = True
            resume = url if self.resume or not is_first else None
            state = self._state() | {"resume": resume}
            yield Update(state=state, notes=tuple(notes), backfill=backfill, note=self._note())

    def _note(self) -> str | None:
        if not self.whole:
            return UNFINISHED
        if all(page["ignored"] for page in self.pages.values()):
            return _IGNORED
        return None

    def _state(self) -> dict[str, Any]:
        return {"pages": dict(self.pages), "whole": self.whole, "size": self.size}

    def _guard(self, url: str, seen: set[str]) -> Iterator[Update]:
        repository = self.job.package.github
        if url in seen or len(seen) >= limits.PAGES:
            yield Update(state=self._state() | {"whole": False}, note=UNFINISHED)
            raise SourceError(f"the pages of {repository} loop, or pass the limit of {limits.PAGES}")
        if not url.startswith("/"):
            yield Update(state=self._state(), note=UNFINISHED)
            raise SourceError(f"the next page of {repository} is on another host, {origin(url)}")

    def _read(self, url: str) -> list[Notes]:
        reply = self.job.services.github.request(self.host + url, self.pages.get(url, {}).get("etag"))
        if reply.unchanged:
            return []
        listed = [release for release in parsed(reply, _PAGE) if not release.draft]
        chosen = _choose(self.job, listed, self._form(listed))
        following = reply.next_url
        if following and origin(following) == self.host:
            following = following.removeprefix(self.host)
        tags_before = self._tags()
        self.pages[url] = {
            "etag": reply.etag,
            "next": following,
            "ignored": bool(listed and not chosen),
            "tags": [printable(release.tag_name) for release in listed],
        }
        tags = self._tags()
        if tags_before and tags and tags_before - tags and url != self.first:
            # The newest page's notes may have lost to a tag that is gone by now.
            self.pages[self.first] = self.pages[self.first] | {"etag": None}
        return [notes.model_copy(update={"listed_tags": tags}) for notes in chosen]

    def _form(self, listed: list[_ListedRelease]) -> str | None:
        """The form of the package's tags on one page, unless that is a usual one such as `v1.2`."""
        if self.job.package.tags != "versions":
            return self.job.package.tags
        tags = [release.tag_name for release in listed if versions.form_of(release.tag_name)]
        unusual = [tag for tag in tags if not versions.from_tag(tag, self.job.name)]
        if not unusual or any(versions.tag_names(tag, self.job.name) for tag in tags):
            return None
        if len(unusual) == 1 < len(tags) - 1:
            return None  # One stray tag is no reason to ask the index.
        matches: Counter[str | None] = Counter({None: 0})
        for tag in tags:
            form = versions.form_of(tag) if tag in unusual else None
            tagged = versions.from_tag(tag, self.job.name, form)
            # In a repository of several languages, such a word tells where the index does not.
            matches[form] += bool(form and re.match(r"py(?:thon)?\b", form))
            matches[form] += 2 * bool(tagged and tagged.version in self._on_the_index)
        return matches.most_common(1)[0][0]

    @cached_property
    def _on_the_index(self) -> set[str]:
        if not self.job.package.index:
            return set()
        return set(index.versions_of(self.job.services, self.job.name))

    def _tags(self) -> frozenset[str] | None:
        """The repository's tags, as its pages last listed them. None until each page has been read."""
        tags: set[str] = set()
        url = self.first
        for _ in range(len(self.pages)):
            if url not in self.pages:
                break
            tags.update(self.pages[url]["tags"])
            url = self.pages[url]["next"]
            if url is None:
                return frozenset(tags)
        return None


def _choose(job: Job, listed: list[_ListedRelease], form: str | None) -> list[Notes]:
    def rank(release: _ListedRelease) -> tuple[object, ...]:
        """Where two tags name one version, the last in this order wins."""
        is_own = versions.tag_names(release.tag_name, job.name)
        return is_own, not release.prerelease, len(release.body or ""), release.tag_name

    chosen: dict[str, Notes] = {}
    is_label = form == "any"
    for release in sorted(listed, key=rank):
        tag = printable(release.tag_name)
        tagged = versions.Tagged(tag, False) if is_label else versions.from_tag(tag, job.name, form)
        if not tagged:
            continue
        link = printable(release.html_url or "")
        chosen[tagged.version] = Notes(
            version=tagged.version,
            tag=tag,
            body=(release.body or "").encode(errors="replace").decode(),
            url=link if link.startswith(("https://", "http://")) else None,
            published_at=release.published_at,
            prerelease=release.prerelease or tagged.prerelease,
            label=is_label,
        )
    return list(chosen.values())
