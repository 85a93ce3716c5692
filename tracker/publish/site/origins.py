"""Where a change can be verified upstream."""

from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from tracker.model.changes import Change
from tracker.publish.catalog import Catalog
from tracker.store import releases


class Origin(NamedTuple):
    label: str
    url: str


class Origins:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._package = catalog, catalog.package

    def of(self, change: Change) -> Origin:
        """The words that tell it, or else the difference between the two versions' sources."""
        if change.url:
            return Origin("Upstream notes" if "notes" in change.evidence else "Source", change.url)
        old, new = self._tag(change.since), self._tag(change.version)
        if self._package.github and old and new:
            return Origin("Source diff", f"https://github.com/{self._package.github}/compare/{old}...{new}")
        return self.fallback

    @cached_property
    def fallback(self) -> Origin:
        if self._package.github:
            return Origin("Source", f"https://github.com/{self._package.github}/tags")
        return Origin("Source", self._package.address("page") or "")

    @cached_property
    def _tags(self) -> dict[str, str]:
        return releases.tags(self._catalog.db, self._catalog.name)

    @cached_property
    def prefix(self) -> str | None:
        """What the newest tags put before a version."""
        plain = (tag.removesuffix(v) for v, tag in reversed(self._tags.items()) if tag.endswith(v))
        return next(plain, None) if self._package.tags != "any" else None

    def _tag(self, version: str | None) -> str | None:
        if version in self._tags:
            return quote(self._tags[version])
        return quote(self.prefix + version) if version and self.prefix is not None else None
