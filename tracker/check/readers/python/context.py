"""What a scan looks for, and where in a file it stands."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tracker.check.readers.python.values import UNKNOWN, Guard, Value


@dataclass(frozen=True)
class Interest:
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


class Context(NamedTuple):
    scopes: tuple[dict[str, Value], ...]
    instance: Value = UNKNOWN
    no_grad: bool = False
    guard: Guard | None = None
    tries_imports: bool = False
    within: tuple[str, ...] = ()
    span: tuple[int, int] = (0, 0)
    # The expression that is a statement by itself, so that its value is thrown away.
    statement: ast.expr | None = None
