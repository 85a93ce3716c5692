"""The result of `tracker plan`. Its JSON form is public; docs/reference/plan.md describes it."""

from pydantic import Field

from tracker.model.changes import Change
from tracker.model.places import Place
from tracker.model.record import Record, Shown
from tracker.model.report import AdvisoryStatus, Edit, Finding, PlannedUpgrade, Unchecked


class PlannedStep(Record):
    upgrades: tuple[PlannedUpgrade, ...] = ()
    # What moves with them unasked: packages that nothing pins, or only a lock.
    follows: tuple[PlannedUpgrade, ...] = ()
    findings: tuple[Finding, ...] = ()
    # The major changes that name no symbol, and so may touch any code.
    general: tuple[Change, ...] = ()
    # Those that `check --fix` can prove.
    edits: tuple[Edit, ...] = ()
    # Those that the step mends, or introduces.
    advisories: tuple[AdvisoryStatus, ...] = ()

    @property
    def errors(self) -> list[Finding]:
        """The findings that call for an edit."""
        return [each for each in self.findings if each.change.kind == "breaking" and not _is_silent(each)]

    @property
    def silent(self) -> list[Change]:
        """The changes whose results have to be verified."""
        changes = [finding.change for finding in self.findings if _is_silent(finding)]
        return list({change.id: change for change in (*changes, *self.general)}.values())


def _is_silent(finding: Finding) -> bool:
    return finding.change.kind == "breaking" and finding.change.effect == "silent"


class Held(Record):
    """A package that no step takes to its target."""

    package: str
    at: str
    because: Shown


class PinChanges(Record):
    """What the first step changes in the files of pins."""

    edits: tuple[Edit, ...] = ()
    # Those that make the locks again.
    commands: tuple[Shown, ...] = ()
    # The pins in other kinds of file.
    by_hand: tuple[Place, ...] = ()


class UpgradePlan(Record):
    # The first needs no edit, and may be empty.
    steps: tuple[PlannedStep, ...]
    held: tuple[Held, ...] = ()
    pins: PinChanges = Field(default_factory=PinChanges)
    unchecked: tuple[Unchecked, ...] = ()
    warnings: tuple[Shown, ...] = ()
    # Whether `--apply` has written the pins.
    applied: bool = False
