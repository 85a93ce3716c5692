"""What is news, what is sent of it, and how a channel has fared."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from tracker.model.record import Record


class Arrival(NamedTuple):
    """Something that a sync brought as news. `name` is a version, or the id of a change or a flaw."""

    package: str
    what: Literal["release", "notes", "wheels", "change", "flaw"]
    name: str


class Notice(Record):
    """A feed's item, cut down for chat and mail. Its text is plain, but for code spans."""

    # A few words for the title of a message that holds several.
    topic: str
    title: str
    link: str = ""
    # Each is a label, which may be empty, and a text. The last are the first to go.
    lines: tuple[tuple[str, str], ...] = ()


class ChannelStatus(Record):
    channel: str
    waiting: int = 0
    last_attempt: datetime | None = None
    last_success: datetime | None = None
    failing_since: datetime | None = None
    error: str | None = None

    def stale(self, now: datetime, after: timedelta) -> bool:
        return self.failing_since is not None and now - self.failing_since > after
