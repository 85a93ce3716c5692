"""What a scan looks for."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.util.text import digest


@dataclass(frozen=True)
class ScanFilter:
    """A reference is kept if its head is in `routed`, or its dotted name has one of `words`."""

    modules: frozenset[str]
    words: frozenset[str]
    # Those of the words whose calls are to be judged for a tie with a bound.
    bounded: frozenset[str] = frozenset()
    # The keywords for which a call is kept whatever its object is, and the operators that are wanted.
    keywords: frozenset[str] = frozenset()
    operators: frozenset[str] = frozenset()
    tensor_classes: Mapping[str, str] = field(default_factory=dict)
    # Other names under which a package is imported, and the usual short names for its modules.
    spellings: Mapping[str, str] = field(default_factory=dict)
    customary: Mapping[str, str] = field(default_factory=dict)
    # For each module, the versions that it is upgraded to.
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The top-level modules into which every route is wanted. Empty where no wheels are read.
    routed: frozenset[str] = frozenset()
    # The folder from which a file's module is named, and what that name starts with.
    home: tuple[Path, str] = (Path(), "")
    # What to read in place of some files: their content after an edit, or that of a wheel's member.
    drafts: Mapping[Path, bytes] = field(default_factory=dict)

    def fingerprint(self) -> str:
        """Returns a text that is the same for filters with which every file reads the same."""
        parts: list[object] = []
        for value in vars(replace(self, drafts={})).values():
            if isinstance(value, Mapping):
                parts.append(sorted(value.items()))
            elif isinstance(value, Set):
                parts.append(sorted(value))
            else:
                parts.append(value)
        return digest(*parts)
