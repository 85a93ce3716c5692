"""What the user's project mentions: one side of the join that makes a finding."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

Sureness = Literal["resolved", "likely", "name"]
# What stands over a use: a test that a name exists, a test of a version, or one that the upgrade makes false.
# "typing" is for type checkers alone, and "fallback" runs where an object lacks an attribute.
# "older" is what the code does instead, where a method or a newer version's feature is missing.
Guard = Literal["exists", "version", "other-version", "typing", "fallback", "older"]
# What a reference does with its name. The last three are for a class of the project, and for what it defines.
# "catch" stands at an `except`, once for each call in its `try`.
Role = Literal["read", "write", "import", "catch", "class", "method", "field"]


class BoundHint(NamedTuple):
    # Why the change would hardly matter here, even if a gradient flows.
    harmless: str | None = None
    # Why it matters less here than at other calls, though it may.
    unlikely: str | None = None


@dataclass(slots=True)
class Reference:
    """One place where code names, imports or calls something."""

    name: str
    line: int
    sureness: Sureness
    called: bool = False
    handed_on: bool = False
    # The arguments, each with its value where that is a literal.
    keywords: dict[str, str | None] = field(default_factory=dict)
    arguments: tuple[str | None, ...] = ()
    more_keywords: bool = False
    more_positional: bool = False
    grad: bool | None = None
    doubt: BoundHint = field(default_factory=BoundHint)
    # The keywords and positions whose argument is known to be a tensor.
    tensors: frozenset[str | int] = frozenset()
    of_instance: bool = False
    tried: str | None = None
    guard: Guard | None = None
    within: tuple[str, ...] = ()
    cell: int | None = None
    # Inline ignores on its lines: what each names, and its reason.
    ignores: tuple[tuple[str | None, str], ...] = ()
    span: tuple[int, int] = (0, 0)
    keyword_lines: dict[str, int] = field(default_factory=dict)
    # The routes of the arguments that are new objects or declared ones, by keyword or position.
    objects: tuple[tuple[str | int, str], ...] = ()
    # For a call: how many names its result is unpacked into, or -1 where that is indexed by a number.
    taken_apart: int = 0
    role: Role = "read"
    # For an import: how many leading parts of the name have to be modules.
    modules: int = 0
    # The top-level function or class in whose functions it stands. None for what runs on import.
    deferred: str | None = None
    # Whether it stands under a condition that we cannot answer.
    conditional: bool = False
    # For "catch": the classes that each handler of the `try` names, and which of the handlers this is.
    handlers: tuple[tuple[str, ...], ...] = ()
    handler: int = 0

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Quicker than the default, for the tens of thousands that come back from each process."""
        return Reference, _fields(self)


_fields = attrgetter(*Reference.__slots__)
