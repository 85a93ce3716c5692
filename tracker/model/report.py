"""The result of a check. Its JSON form is public; docs/reference/check.md describes it."""

from typing import Literal

from pydantic import ConfigDict, Field

from tracker.errors import InputError
from tracker.model.advisories import Severity
from tracker.model.changes import Change, Confidence
from tracker.model.places import Place
from tracker.model.record import Record, Shown
from tracker.model.runs import RunComparison
from tracker.util.text import suggest

Verdict = Literal["blocked", "breaks", "review", "incomplete", "nothing-found"]
BlockerKind = Literal["python", "requirement", "cuda", "platform", "malware"]
_FAILING: dict[str, tuple[Verdict, ...]] = {
    "blocked": ("blocked",),
    "breaks": ("blocked", "breaks"),
    "review": ("blocked", "breaks", "review"),
    "never": (),
}


class PlannedUpgrade(Record):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    package: str
    from_: str = Field(serialization_alias="from")
    to: str
    pins: tuple[Place, ...] = ()
    # What we took for granted, where no exact pin gave the version.
    assumed: Shown | None = None


class Upgrade(PlannedUpgrade):
    """With what a check has found out about it."""

    # The newest version on the way that has its notes, no blocker and no finding.
    reachable: str | None = None
    # The oldest version, from here on, that no high or critical advisory affects.
    without_serious_advisories: str | None = None
    unmatched: int = 0
    # Those of them that name nothing which code could be held against.
    unmatchable: int = 0
    # Changes that no line of code can show: platforms, wrong results now fixed, known regressions.
    notices: tuple[Change, ...] = ()
    # The major changes that name no symbol, and so may touch any code.
    general: tuple[Change, ...] = ()
    # The ids of the platform changes among them that cannot touch this project unnoticed.
    elsewhere: tuple[str, ...] = ()


class Finding(Record):
    path: str
    line: int
    confidence: Confidence
    change: Change
    reason: str
    symbol: str
    cell: int | None = None
    advice: str | None = None
    ignored_because: str | None = None
    # The keyword or the setting, where passing it at all is the trouble.
    parameter: str | None = None
    # What to write instead: a full name, or a keyword.
    replacement: str | None = None
    # Whether the replacement is proven to be the same thing, so that `--fix` can try it.
    is_renamed: bool = Field(default=False, exclude=True)
    # For a finding inside a dependency: where the project pins that.
    pin: Place | None = None
    # And its first version without the fault, such as `peft==0.9.0`.
    mended_by: str | None = None
    # With `--run`: what the run has shown of it. None also where the run cannot tell.
    run: Literal["confirmed", "cleared", "not-reached"] | None = None
    # For a watch, which has to know it again once notes explain it: the id of a change made on the spot.
    spot: str | None = Field(default=None, exclude=True)

    @property
    def place(self) -> str:
        if self.cell:
            return f"{self.path}:{self.line} (cell {self.cell})"
        return f"{self.path}:{self.line}"


class Folded(Record):
    """How many hidden findings of a change, named by its id, gave way to its likelier ones."""

    change: str
    places: int


class AdvisoryStatus(Record):
    id: str
    package: str
    aliases: tuple[str, ...]
    severity: Severity
    status: Literal["fixed", "open", "unknown"]
    fixed_in: str | None
    summary: str
    url: str
    # True for an open one that does not affect the version in use.
    introduced: bool = False


class Blocker(Record):
    package: str
    kind: BlockerKind
    message: Shown
    path: str | None = None
    line: int | None = None

    @property
    def place(self) -> Place | None:
        return Place(path=self.path, line=self.line) if self.path else None


class Move(Record):
    """Another pin that cannot stay. `to` is the nearest version that works, where one is known."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    package: str
    # A version, or a range.
    from_: str = Field(serialization_alias="from")
    to: str | None
    path: str
    line: int | None = None
    # False where it just follows: in a lock file or an environment, or as a part of the stack.
    blocks: bool = True


class Edit(Record):
    """One replacement that `--fix` makes."""

    path: str
    line: int
    old: str
    new: str
    # What proves it.
    evidence: str


class Unchecked(Record):
    kind: Literal["notes", "source", "file", "pin", "requirements", "cuda", "wheels", "dependencies", "run"]
    message: Shown
    package: str | None = None
    versions: tuple[str, ...] = ()
    path: str | None = None
    # Whether this gap alone keeps the verdict from being "nothing-found".
    incomplete: bool = True
    # Whether it leaves code uncompared, where its kind does not tell.
    uncompared: bool | None = Field(default=None, exclude=True)
    # Whether the sources of an upgraded package itself could not be had.
    unfetched: bool = Field(default=False, exclude=True)


class Report(Record):
    verdict: Verdict
    upgrades: tuple[Upgrade, ...]
    findings: tuple[Finding, ...]
    advisories: tuple[AdvisoryStatus, ...]
    blockers: tuple[Blocker, ...]
    unchecked: tuple[Unchecked, ...]
    ignored: tuple[Finding, ...] = ()
    hidden: int = 0
    folded: tuple[Folded, ...] = ()
    warnings: tuple[Shown, ...] = ()
    files: int = 0
    baseline: str | None = None
    moves: tuple[Move, ...] = ()
    # The revision whose pins were compared with the work tree's.
    base: str | None = None
    # Those that `--fix` has made, or that `--diff` would.
    edits: tuple[Edit, ...] = ()
    # The command that can tell whether results do change, where a finding says only that they may.
    compare: str | None = None
    # The check with `--run` that would show whether the upgrades' `general` changes matter.
    settle: str | None = None
    # Where it is blocked: the command that finds versions which install together.
    plan: str | None = None
    # With `--run`: the comparison of the runs.
    run: RunComparison | None = None
    # For code scanning: the folder that paths start at, from the top of its repository, and some file in it.
    folder: str = Field(default=".", exclude=True)
    anchor: str | None = Field(default=None, exclude=True)
    # This check with `--run`, where only a run can tell whether results change.
    with_run: str | None = Field(default=None, exclude=True)
    # Whether the edits are made.
    edited: bool = Field(default=False, exclude=True)

    @property
    def incomplete(self) -> bool:
        return any(gap.incomplete for gap in self.unchecked)

    @property
    def standing(self) -> list[Finding]:
        """The findings that no run has cleared."""
        return [finding for finding in self.findings if finding.run != "cleared"]

    def exit_status(self, fail_on: str = "breaks") -> int:
        """Returns the exit status of `tracker check --fail-on`."""
        if fail_on not in _FAILING:
            raise InputError(f"fail_on: '{fail_on}' is not known. {suggest(fail_on, _FAILING)}")
        if self.verdict in _FAILING[fail_on]:
            return 1
        if self.incomplete:
            return 3
        return 0

    def by_change(self) -> list[list[Finding]]:
        groups: dict[str, list[Finding]] = {}
        for finding in self.standing:
            groups.setdefault(finding.change.id, []).append(finding)
        return list(groups.values())
