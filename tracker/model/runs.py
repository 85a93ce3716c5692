"""What a script did under two versions. Its JSON form is public; docs/compare.md describes it."""

from typing import Literal

from pydantic import ConfigDict, Field

from tracker.model.changes import Change
from tracker.model.record import Record

Pass = Literal["forward", "backward", "step"]
DifferenceKind = Literal["values", "dtype", "shape", "input", "random", "steps", "warning", "error"]
RunVerdict = Literal["same", "differs", "fails", "unrepeatable", "incomplete"]
_STATUS = {"same": 0, "differs": 1, "fails": 1, "unrepeatable": 3, "incomplete": 3}


class RunDifference(Record):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    path: str
    line: int | None
    operation: str
    pass_: Pass = Field(serialization_alias="pass")
    old: str
    new: str
    change: Change | None = None
    what: DifferenceKind = "values"
    message: str = ""
    # The call into a library in which the operation ran.
    within: str | None = None
    # How many optimizer steps came before.
    step: int = 0
    # For finding its cause: a traceback, and the functions that a backward pass went through.
    traceback: str = Field(default="", exclude=True)
    parts: tuple[str, ...] = Field(default=(), exclude=True)


class RunGap(Record):
    kind: Literal[
        "compiled", "processes", "threads", "values", "limit", "rounding", "operations", "notes", "writes"
    ]
    message: str
    path: str | None = None
    line: int | None = None


class PackageVersions(Record):
    """A package that the two environments do not have alike. None where one lacks it."""

    package: str
    old: str | None
    new: str | None


class RunComparison(Record):
    verdict: RunVerdict
    differences: tuple[RunDifference, ...] = ()
    unchecked: tuple[RunGap, ...] = ()
    packages: tuple[PackageVersions, ...] = ()
    # How many operations and optimizer steps were compared, and how often the script was run in all.
    operations: int = 0
    steps: int = 0
    runs: int = 0

    def exit_status(self) -> int:
        return _STATUS[self.verdict]
