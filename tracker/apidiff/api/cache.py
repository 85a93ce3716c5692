"""The outlines and sources of the versions that were fetched. A published version's files never change."""

from collections.abc import Iterable
from dataclasses import dataclass

from tracker.apidiff.api import archive, outline
from tracker.apidiff.api.archive import Member
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.outline import Outline
from tracker.frameworks.torch import operators
from tracker.util.cache import Cache
from tracker.util.fingerprint import code_version
from tracker.util.text import digest


@dataclass(frozen=True)
class SourceCache:
    cache: Cache
    # Stands for the indexes that are asked, since a private package may have a public namesake.
    origin: str = ""

    def outline(self, name: str, version: str) -> Outline | None:
        stored = self.cache.get("sources", self._key(name, version, "outline"))
        return Outline.model_validate_json(stored) if stored else None

    def distribution(self, name: str, version: str) -> Distribution | None:
        stored = self.cache.get("sources", self._key(name, version, "files"))
        if stored is None:
            return None
        outline_json, files, content_digest = stored
        return Distribution(Outline.model_validate_json(outline_json), files, content_digest, self.cache)

    def store_outline(self, outline: Outline) -> None:
        """It has an entry of its own, since most packages are asked for nothing more."""
        self.cache.put(
            "sources", self._key(outline.name, outline.version, "outline"), outline.model_dump_json()
        )

    def store(self, outline: Outline, members: Iterable[Member]) -> Distribution:
        distribution = Distribution.of(outline, members, self.cache)
        entry = outline.model_dump_json(), distribution.files, distribution.content_digest
        self.cache.put("sources", self._key(outline.name, outline.version, "files"), entry)
        self.store_outline(outline)
        return distribution

    def _key(self, name: str, version: str, part: str) -> str:
        return f"{name}-{version}-{part}-{digest(self.origin, code_version(archive, outline, operators))}"
