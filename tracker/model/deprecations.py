"""A deprecation, with its promised and its real removal."""

from typing import Literal

from pydantic import Field

from tracker.model.record import Record

Status = Literal["pending", "overdue", "removed"]


class Deprecation(Record):
    """One row of the view `deprecations`, which docs/reference/database.md describes."""

    id: str
    package: str
    symbol: str | None
    parameter: str | None
    deprecated_in: str
    due_in: str | None
    removed_in: str | None
    status: Status
    # The id of the change that removed it.
    removed_by: str | None = Field(default=None, exclude=True)
