"""What every reader of a project's files gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tracker.apidiff.api.definitions import Module
from tracker.model.references import Reference
from tracker.usage.readers.python.context import ScanFilter
from tracker.usage.readers.python.values import Attributes


@dataclass
class ScannedFile:
    path: Path
    uses: list[Reference] = field(default_factory=list)
    imported: set[str] = field(default_factory=set)
    # Why it, or a part of it, could not be read.
    problems: list[str] = field(default_factory=list)
    # The methods of its classes that derive from no tracked one.
    methods: set[str] = field(default_factory=set)
    # The rest is gathered only where the interest asks for routes. A reference's name is a route.
    references: list[Reference] = field(default_factory=list)
    attributes: Attributes = field(default_factory=Attributes)
    code: str = ""
    definitions: Module | None = None


class Reader(NamedTuple):
    accepts: Callable[[Path], bool]
    read: Callable[[Path, bytes, ScanFilter], ScannedFile]
