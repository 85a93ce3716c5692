"""What a script did under two versions. Its JSON form is public; docs/reference/compare.md describes it."""

from typing import Literal

from pydantic import ConfigDict, Field

from tracker.model.changes import Change
from tracker.model.places import Place
from tracker.model.record import Record
from tracker.util.text import first_few, plural

Pass = Literal["forward", "backward", "step"]
DifferenceKind = Literal[
    "values",
    "dtype",
    "shape",
    "input",
    "random",
    "steps",
    "flow",
    "output",
    "file",
    "outcome",
    "warning",
    "error",
]
RunVerdict = Literal["same", "differs", "fails", "unrepeatable", "incomplete"]
_STATUS = {"same": 0, "differs": 1, "fails": 1, "unrepeatable": 3, "incomplete": 3}


class RunDifference(Record):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    path: str
    line: int | None
    operation: str
    pass_: Pass = Field(default="forward", serialization_alias="pass")
    old: str
    new: str
    change: Change | None = None
    what: DifferenceKind = "values"
    message: str = ""
    # The call into a library in which the operation ran.
    within: str | None = None
    # How many optimizer steps came before.
    step: int = 0
    # An earlier statement that it comes from, and how that one differs if it can be seen to.
    origin: Place | None = None
    at_origin: "RunDifference | None" = None
    # What the old version has warned of, there or at its origin.
    old_warning: str | None = None
    # The first test that shows it, and all of them.
    test: str | None = None
    tests: tuple[str, ...] = ()
    # For finding its cause: a traceback, the functions that a backward pass went through, the calls of the
    # statement, and the statements that made a lazy object which it uses.
    traceback: str = Field(default="", exclude=True)
    parts: tuple[str, ...] = Field(default=(), exclude=True)
    calls: tuple[str, ...] = Field(default=(), exclude=True)
    makers: tuple[tuple[Place, tuple[str, ...]], ...] = Field(default=(), exclude=True)

    @property
    def place(self) -> Place:
        return Place(path=self.path, line=self.line)

    def chain(self) -> "list[RunDifference]":
        """Returns it, and the earlier differences that it comes from."""
        return [self, *(self.at_origin.chain() if self.at_origin else ())]

    @property
    def is_explicable(self) -> bool:
        """Output, files and tests' results only follow from what a library's change does."""
        return self.what not in ("output", "file", "outcome")


class ComparedTest(Record):
    id: str
    # pytest's outcomes. None where a run does not have the test.
    old: str | None
    new: str | None
    # Whether it passes under both versions, with other values.
    differs: bool = False
    flaky: bool = False
    # The line that a new failure or the other values come from.
    cause: Place | None = None


class RunGap(Record):
    kind: Literal[
        "compiled",
        "processes",
        "threads",
        "values",
        "limit",
        "rounding",
        "operations",
        "notes",
        "writes",
        "tests",
    ]
    message: str
    path: str | None = None
    line: int | None = None


class PackageVersions(Record):
    """A package that the two environments do not have alike. None where one lacks it."""

    package: str
    old: str | None
    new: str | None


class Reach(Record):
    """How all the recorded executions of a statement went under the new version."""

    # Whether none raised an exception, and whether all came out as under the old version.
    ran_through: bool
    is_alike: bool
    has_backward_pass: bool


class Requirements(Record):
    """What an environment is made from."""

    python: str | None
    # Without these the code cannot run. The others are left out if they keep those from being installed.
    needed: tuple[str, ...]
    others: tuple[str, ...]
    constraints: tuple[str, ...]
    # The folders from which the project's own code is imported.
    paths: tuple[str, ...]


class Bisection(Record):
    """The first release of a package under which the run differs."""

    package: str
    # None if the difference does not come from this package alone.
    first: str | None
    # The newest release that is known to give the old results.
    last_same: str
    # The releases between those two that could not be installed or compared.
    skipped: tuple[str, ...] = ()

    def sentence(self) -> str:
        if self.first is None:
            return f"{self.package} alone is not the cause: up to {self.last_same}, results are the same."
        text = f"The first release that differs is {self.package} {self.first}. {self.last_same} is the same."
        if self.skipped:
            text += f" Between them, {first_few(self.skipped, 5)} could not be tried."
        return text


class RunComparison(Record):
    verdict: RunVerdict
    differences: tuple[RunDifference, ...] = ()
    # Those that reach no outcome.
    harmless: tuple[RunDifference, ...] = ()
    tests: tuple[ComparedTest, ...] = ()
    unchecked: tuple[RunGap, ...] = ()
    packages: tuple[PackageVersions, ...] = ()
    # How much was compared, and how often the script was run in all.
    statements: int = 0
    operations: int = 0
    steps: int = 0
    runs: int = 0
    bisection: Bisection | None = None
    # For a check: the statements that ran under the new version, by their file and first line.
    reached: dict[tuple[str, int], Reach] = Field(default_factory=dict, exclude=True)

    @property
    def has_other_results(self) -> bool:
        """Whether more differs than a warning."""
        is_told = self.verdict in ("differs", "fails")
        return is_told and any(difference.what != "warning" for difference in self.differences)

    def exit_status(self) -> int:
        return _STATUS[self.verdict]

    def extent(self) -> str:
        counts = {"statement": self.statements, "operation": self.operations, "optimizer step": self.steps}
        compared = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
        return f"Compared {compared or 'no statement'}, in {self.runs} runs."

    def tally(self) -> str:
        failing = {test for each in self.differences if each.what == "error" for test in each.tests}
        other_values = sum(test.differs for test in self.tests)
        return (
            f"{plural(len(self.tests), 'test')}: {len(failing):,} newly failing, "
            f"{other_values:,} passing with different values."
        )
