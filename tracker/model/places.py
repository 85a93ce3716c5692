"""A place in the user's project."""

from tracker.model.record import Record


class Place(Record):
    path: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path
