"""Where a change can be verified upstream."""

from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from tracker.model.changes import Change
from tracker.publish.catalog import Catalog
from tracker.store import releases


class UpstreamLink(NamedTuple):
    label: str
    url: str


class Origins:
    def __init__(self, catalog: Catalog) -> None:
        self._package = catalog.package
        self._tags = releases.tags(catalog.db, catalog.name)

    def of(self, change: Change) -> UpstreamLink:
        """A link to the notes that describe it, or else to the diff between the two versions."""
        if change.url and "notes" in change.evidence:
            return UpstreamLink("Upstream notes", change.url)
        if change.url:
            return UpstreamLink("Source", change.url)
        old, new = self._tag(change.since), self._tag(change.version)
        if self._package.github and old and new:
            return UpstreamLink(
                "Source diff", f"https://github.com/{self._package.github}/compare/{old}...{new}"
            )
        return self.fallback

    @cached_property
    def fallback(self) -> UpstreamLink:
        if self._package.github:
            return UpstreamLink("Source", f"https://github.com/{self._package.github}/tags")
        return UpstreamLink("Source", self._package.address("page") or "index.html")

    def _tag(self, version: str | None) -> str | None:
        """A version without a known tag gets what the newest tags put before theirs."""
        if version in self._tags:
            return quote(self._tags[version])
        if version and self._package.tags != "any":
            for other, tag in reversed(self._tags.items()):
                if tag.endswith(other):
                    return quote(tag.removesuffix(other) + version)
        return None
