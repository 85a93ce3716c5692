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
    harmless: str | None = None
    # Whether the code has just asked, and found that no gradient is needed.
    idle: bool = False
    within: tuple[str, ...] = ()
    span: tuple[int, int] = (0, 0)
    # The expression that is a statement by itself, so that its value is thrown away.
    statement: ast.expr | None = None
    # The expression whose logarithm is taken.
    logged: ast.expr | None = None
