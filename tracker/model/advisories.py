"""A vulnerability, and the versions that it affects."""

from datetime import datetime
from typing import Literal
from urllib.parse import quote

from tracker.model.record import Record

Severity = Literal["critical", "high", "medium", "low", "unknown"]


class VersionRange(Record):
    """Versions from `first`, to just before `fixed` or up to `last`."""

    first: str | None = None
    fixed: str | None = None
    last: str | None = None


class Advisory(Record):
    """One flaw, under all of its ids."""

    id: str
    package: str
    aliases: tuple[str, ...] = ()
    summary: str
    details: str = ""
    severity: Severity = "unknown"
    published: datetime | None = None
    spans: tuple[VersionRange, ...] = ()
    versions: tuple[str, ...] = ()
    withdrawn: bool = False

    @property
    def url(self) -> str:
        return f"https://osv.dev/vulnerability/{quote(self.id, safe='')}"
