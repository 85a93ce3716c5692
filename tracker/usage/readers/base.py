"""What reading one of a project's files gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tracker.apidiff.api.definitions import ParsedModule
from tracker.model.references import Reference


@dataclass
class Attributes:
    """The names of the attributes, of any object, that a file reads, sets, and tests for."""

    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    probed: set[str] = field(default_factory=set)
    # The keys that it takes out of a dict.
    popped: set[str] = field(default_factory=set)
    # The functions that it calls by a bare name, each with whether a guard stands over that call.
    calls: set[tuple[str, bool]] = field(default_factory=set)


@dataclass
class ScannedFile:
    path: Path
    references: list[Reference] = field(default_factory=list)
    # The top-level modules that it imports.
    imported: set[str] = field(default_factory=set)
    # Why it, or a part of it, could not be read.
    problems: list[str] = field(default_factory=list)
    # The methods of its classes that derive from no tracked one.
    methods: set[str] = field(default_factory=set)
    # The same only for the same content, read in the same way. Only `scan` sets it, and a copy lacks it.
    key: str = field(default="", init=False)
    # The rest is for following routes, and is gathered only where wheels are read.
    attributes: Attributes = field(default_factory=Attributes)
    code: str = ""
    definitions: ParsedModule | None = None
    # For each top-level function and class: the first and last line of the statement that defines it.
    blocks: dict[str, tuple[int, int]] = field(default_factory=dict)


def dotted_words(files: Iterable[ScannedFile]) -> set[str]:
    """Returns every part of the dotted names that the files mention."""
    words: set[str] = set()
    for file in files:
        for reference in file.references:
            for name in reference.dotted_names:
                words.update(name.split("."))
    return words
