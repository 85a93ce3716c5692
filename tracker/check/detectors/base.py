"""What a detector is given, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tracker.check.knowledge import Knowledge
from tracker.check.project.pins.pin import Pin
from tracker.check.project.plan import Span
from tracker.check.project.project import Project
from tracker.check.readers.base import Scanned
from tracker.check.readers.python.context import Interest
from tracker.check.readers.python.values import Use
from tracker.check.report import Unchecked
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.explaining import Explainer
from tracker.check.resolving.sides import Sides
from tracker.check.successors.base import Successor
from tracker.model.changes import Change, Confidence, Trigger


@dataclass
class Scene:
    """Upgrades that are made together, and the files that they govern."""

    project: Project
    knowledge: Knowledge
    changes: Mapping[Span, Sequence[Change]]
    files: Sequence[Scanned]
    # All of the project's own files, whichever upgrades govern them.
    own: Sequence[Scanned]
    interest: Interest
    # The exact pins that govern the files.
    pins: Mapping[str, Pin]
    # The packages' sources before and after. None where no wheels were read.
    sides: Sides | None = None

    @cached_property
    def explainer(self) -> Explainer:
        assert self.sides
        return Explainer(self.sides, self.changes)


@dataclass
class Hit:
    """One use that meets one change."""

    path: Path
    use: Use
    change: Change
    trigger: Trigger
    confidence: Confidence
    reason: str
    advice: str | None = None
    # Whether it is worth showing only if its change has no likelier hit.
    minor: bool = False
    # Whether the sources of both versions show it, and not only a stored change.
    direct: bool = False
    # The id that its change would have if none were stored.
    spot: str | None = None
    broken: Break | None = None
    successor: Successor | None = None
    # Whether it is in a setting or a command line, and not in Python's own syntax.
    in_settings: bool = False
    # For a hit inside a dependency.
    pin: Pin | None = None

    @property
    def line(self) -> int:
        return self.use.keyword_lines.get(self.trigger.parameter or "", self.use.line)

    @property
    def symbol(self) -> str:
        return self.trigger.symbol if self.direct or self.use.sureness == "name" else self.use.name


# A string is a warning.

Detector = Callable[[Scene], Iterable[Hit | Unchecked | str]]
