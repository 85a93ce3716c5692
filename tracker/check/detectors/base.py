"""What a detector is given, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tracker.apidiff.kinds import ApiChange
from tracker.check.explaining import Explainer
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Span
from tracker.check.successors.base import Successor
from tracker.check.version_pair import VersionPair
from tracker.model.changes import Change, Confidence, Trigger
from tracker.model.confidence import Match
from tracker.model.references import Reference, has_unknown_head
from tracker.model.report import Unchecked
from tracker.usage.pins.pin import Pin
from tracker.usage.project.project import Project
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.context import ScanFilter


@dataclass
class CheckContext:
    """Upgrades that are made together, and the files that they govern."""

    project: Project
    lookups: Lookups
    changes: Mapping[Span, Sequence[Change]]
    files: Sequence[ScannedFile]
    # All of the project's own files, whichever upgrades govern them.
    own: Sequence[ScannedFile]
    scan_filter: ScanFilter
    # The exact pins that govern the files.
    pins: Mapping[str, Pin]
    # The packages' sources before and after. None where no wheels were read.
    apis: VersionPair | None = None

    @cached_property
    def explainer(self) -> Explainer:
        assert self.apis
        return Explainer(self.apis, self.changes)


@dataclass
class Detection:
    """One reference that meets one change. `findings.py` decides which of these are told."""

    path: Path
    reference: Reference
    change: Change
    trigger: Trigger
    match: Match
    advice: str | None = None
    # The id that its change would have if none were stored.
    spot: str | None = None
    # The difference that the two versions' sources show. None where only a stored change tells of it.
    api_change: ApiChange | None = None
    # Whether the code around it guards it, or a doubt about its change lowered its confidence.
    is_weakened: bool = False
    # What to write instead. `advising.py` sets it.
    successor: Successor | None = None
    # Whether it is in a setting or a command line, and not in Python's own syntax.
    in_settings: bool = False
    # For a detection inside a dependency: where the project pins that, and the requirement that mends it.
    pin: Pin | None = None
    mended_by: str | None = None

    @property
    def confidence(self) -> Confidence:
        return self.match.confidence

    @property
    def is_minor(self) -> bool:
        """Whether it is worth showing only if its change has no likelier detection."""
        return self.trigger.bounds and any(self.reference.bound_hint) and self.confidence == "medium"

    @property
    def line(self) -> int:
        return self.reference.keyword_lines.get(self.trigger.parameter or "", self.reference.line)

    @property
    def symbol(self) -> str:
        if self.api_change or has_unknown_head(self.reference.route):
            return self.trigger.symbol
        return self.reference.route


# A string is a warning.
Detector = Callable[[CheckContext], Iterable[Detection | Unchecked | str]]
