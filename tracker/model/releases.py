"""A release, as its notes, the index and the compatibility matrix describe it."""

from datetime import datetime

from pydantic import Field

from tracker.model.faults import WHEELS
from tracker.model.record import Record


class Notes(Record):
    """One release's notes, as one source gave them."""

    version: str
    body: str
    tag: str | None = None
    url: str | None = None
    published_at: datetime | None = None
    prerelease: bool = False
    # True where `version` is a tag that names no version, so that it is ordered by date.
    label: bool = False
    # All the tags that the source has now, where it knows them.
    listed_tags: frozenset[str] | None = None


class Wheel(Record):
    filename: str
    url: str | None = None
    size: int | None = None
    has_metadata: bool = False


class Listing(Record):
    """What the package index says of one version."""

    version: str
    uploaded_at: datetime | None = None
    yanked: bool = False
    yanked_reason: str | None = None
    requires_python: str | None = None
    # Such as "3.12" and "3.13t". Empty where a wheel serves any Python that `requires_python` admits.
    pythons: tuple[str, ...] = ()
    # One wheel for each platform, such as "linux-x86_64" or "any".
    wheels: dict[str, Wheel] = Field(default_factory=dict)
    sdist: Wheel | None = None
    from_baseline: bool = False


class Support(Record):
    """One row of a compatibility matrix, for a release line such as 2.14."""

    line: str
    pythons: tuple[str, ...] = ()
    cuda: tuple[str, ...] = ()
    rocm: tuple[str, ...] = ()


class Release(Record):
    """All that is known of one version."""

    package: str
    version: str
    date: datetime | None = None
    url: str | None = None
    prerelease: bool = False
    has_notes: bool = False
    possibly_cut: bool = False
    # False where the notes' own table of contents lists sections that they lack.
    whole: bool = True
    listing: Listing | None = None
    # The parts that have a fault.
    unread: tuple[str, ...] = ()

    @property
    def has_unread_notes(self) -> bool:
        return any(part != WHEELS for part in self.unread)

    @property
    def is_yanked(self) -> bool:
        return self.listing is not None and self.listing.yanked

    @property
    def is_on_index(self) -> bool:
        """Whether the index itself listed it, and not only the baseline."""
        return self.listing is not None and not self.listing.from_baseline

    @property
    def exists(self) -> bool:
        """False for a version that only a rule or the baseline speaks of."""
        return bool(self.has_notes or self.url or self.listing)


class NotesEdit(Record):
    version: str
    seen_at: datetime
    diff: tuple[str, ...]
