"""What a detector is given, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.check.knowledge import Knowledge
from tracker.check.project.plan import Span
from tracker.check.project.project import Project
from tracker.check.readers.base import Scanned
from tracker.check.readers.python.values import Use
from tracker.check.report import Unchecked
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


Detector = Callable[[Scene], Iterable[Hit | Unchecked]]
