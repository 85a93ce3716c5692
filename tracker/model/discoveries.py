"""Where a package's notes were found, with no configuration."""

from datetime import datetime
from typing import Literal

from tracker.model.record import Record

# The places that are searched, in this order.
Place = Literal["metadata", "tree", "archive"]


class Discovery(Record):
    """The first five fields stand in for the keys of `sources.yaml` that have their names."""

    github: str | None = None
    module: str | None = None
    changelog: tuple[str, ...] = ()
    guides: dict[str, tuple[str, ...]] | None = None
    archive: tuple[str, ...] = ()
    searched: tuple[Place, ...] = ()
    started_at: datetime | None = None
    # A digest of the settings under which the search was made.
    configured_as: str = ""

    @property
    def settings(self) -> dict[str, object]:
        keys = ("github", "module", "changelog", "guides", "archive")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}


class NotesLocation(Record):
    """Where a package's notes are read, as `tracker status` shows it."""

    package: str
    tracked: bool
    github: str | None
    places: tuple[str, ...]
    # The keys of `sources.yaml` whose values we guessed.
    guessed: tuple[str, ...]
