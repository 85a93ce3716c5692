"""What a scan looks for, and where in a file it stands."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tracker.model.references import Guard
from tracker.usage.readers.python.scope import Scope
from tracker.usage.readers.python.values import UNKNOWN, Value


@dataclass(frozen=True)
class ScanFilter:
    """What to look for. A use is noted only if some part of its name is among `words`."""

    modules: frozenset[str]
    words: frozenset[str]
    # Those of the words whose calls are to be judged for a tie with a bound.
    bounded: frozenset[str] = frozenset()
    tensor_classes: Mapping[str, str] = field(default_factory=dict)
    # Other names under which a package is imported, and the usual short names for its modules.
    spellings: Mapping[str, str] = field(default_factory=dict)
    customary: Mapping[str, str] = field(default_factory=dict)
    # For each module, the versions that it is upgraded to.
    targets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The top-level modules into which every route is wanted. None where no wheels are read.
    routed: frozenset[str] | None = None
    # The folder from which a file's module is named, and what that name starts with.
    home: tuple[Path, str] = (Path(), "")
    # From a type checker: for a file and an attribute, the lines on which it stands and its owner's route.
    hints: Mapping[Path, Mapping[str, Sequence[tuple[int, str]]]] = field(default_factory=dict)
    # What some files would hold after an edit, to be read in their place.
    drafts: Mapping[Path, bytes] = field(default_factory=dict)


class Context(NamedTuple):
    scopes: tuple[Scope, ...]
    instance: Value = UNKNOWN
    no_grad: bool = False
    guard: Guard | None = None
    tries_imports: bool = False
    within: tuple[str, ...] = ()
    span: tuple[int, int] = (0, 0)
    # The expression that is a statement by itself, so that its value is thrown away.
    statement: ast.expr | None = None
    deferred: str | None = None
    conditional: bool = False
