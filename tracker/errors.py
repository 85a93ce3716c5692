"""The exception tree. Every message names the file or source, and the cause."""

from tracker.addresses import hide_secrets


class TrackerError(Exception):
    """Something that the user can act on. The command line prints it and exits with 2."""

    def __init__(self, message: str) -> None:
        super().__init__(hide_secrets(message))


class InputError(TrackerError):
    """A file, argument or setting is wrong."""


class StoreError(TrackerError):
    """The database cannot be opened, read or written."""


class SourceError(TrackerError):
    """A service did not give what was asked. `status` is its HTTP status, where it answered."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class TooLarge(SourceError):
    """A reply passed its limit, and would again."""


class Deferred(SourceError):
    """The run's request budget is spent. Not a failure: the next run goes on."""
