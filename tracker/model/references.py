"""What the user's project mentions: one side of the join that makes a finding."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Literal, NamedTuple

from tracker.model.confidence import Match

# The start of a route that no wheel can follow. `?.clamp` is a member of an object of unknown class.
# A label may come after it, as in `?3`, which means something only to the reader of that file.
UNKNOWN_HEAD = "?"
# What stands over a use: a test that a name exists, a test of a version, or one that the upgrade makes false.
# "typing" is for type checkers alone, and "fallback" runs where an object lacks an attribute.
# "older" is what the code does instead, where a method or a newer version's feature is missing.
# "retried" is in a `try` that survives a TypeError.
Guard = Literal["exists", "version", "other-version", "typing", "fallback", "older", "retried"]
# What a reference does with its name. The last three are for a class of the project, and for what it defines.
# "catch" stands at an `except`, once for each call in its `try`.
# "operand" stands at an operator, and has both operands as its `objects`.
# "shell" is for a command that is run, and for a variable of the environment that is set.
Role = Literal["read", "write", "import", "shell", "catch", "operand", "class", "method", "field"]
# These start the routes of one step that lie outside Python: `!vllm serve` and `$HF_HOME`.
COMMAND_HEAD, VARIABLE_HEAD = "!", "$"
VARIABLE_NAME = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"


class BoundHint(NamedTuple):
    # Why the change would hardly matter here, even if a gradient flows.
    harmless: str | None = None
    # Why it matters less here than at other calls, though it may.
    unlikely: str | None = None


@dataclass(slots=True)
class Reference:
    """One place where code names, imports or calls something."""

    # A dotted name with calls and other steps in it. `apidiff/api/routes.py` lists them.
    route: str
    line: int
    role: Role = "read"
    # For an import: how many leading parts of the route have to be modules.
    modules: int = 0
    # For "catch": the classes that each handler of the `try` names, and which of the handlers this is.
    handlers: tuple[tuple[str, ...], ...] = ()
    handler: int = 0

    # For "operand": the name of the operator's class in `ast`.
    operator: str | None = None

    # The route as stored changes spell it, such as `torch.Tensor.clamp` for `torch.ones().clamp`.
    # Empty where none of them can be about it.
    dotted_names: tuple[str, ...] = ()
    # Whether those names are a guess, as they are after `import *`, and whether they are read on an instance.
    probable: bool = False
    of_instance: bool = False

    called: bool = False
    # Whether it is passed to other code, which may call it.
    handed_on: bool = False
    # The arguments, each with its value where that is a literal.
    keywords: dict[str, str | None] = field(default_factory=dict)
    arguments: tuple[str | None, ...] = ()
    more_keywords: bool = False
    more_positional: bool = False
    # For one flag, or one key of a file: how it is written. It is the call's only known keyword.
    setting: str | None = None
    # Why the route may not be what is meant, where no code spells it out.
    caveat: Match | None = None
    # The routes of the arguments that are new objects or declared ones, by keyword or position.
    objects: tuple[tuple[str | int, str], ...] = ()
    # Likewise for those that are written as a "list", a "dict", a "tuple" or a "generator".
    displays: tuple[tuple[str | int, str], ...] = ()
    # Likewise for variables that hold one of a few literals.
    options: tuple[tuple[str | int, tuple[str, ...]], ...] = ()
    # The keywords and positions whose argument is known to be a tensor.
    tensors: frozenset[str | int] = frozenset()
    # How many names the call's result is unpacked into, or -1 where that is indexed by a number.
    taken_apart: int = 0
    # Whether a gradient flows through the call. None is "it may".
    grad: bool | None = None
    bound_hint: BoundHint = field(default_factory=BoundHint)

    guard: Guard | None = None
    # Whether the code goes on to test its result's class, or to rework that under a test of the version.
    is_examined: bool = False
    # The name whose import was tried with a fallback.
    tried: str | None = None
    # The dotted names of the context managers around it.
    within: tuple[str, ...] = ()
    # The top-level function or class in whose functions it stands. None for what runs on import.
    deferred: str | None = None
    # Whether it stands under a condition that we cannot answer.
    conditional: bool = False

    # The first and last line of its statement.
    span: tuple[int, int] = (0, 0)
    keyword_lines: dict[str, int] = field(default_factory=dict)
    cell: int | None = None
    # Inline ignores on its lines: what each names, and its reason.
    ignores: tuple[tuple[str | None, str], ...] = ()

    def __reduce__(self) -> tuple[type["Reference"], tuple[object, ...]]:
        """A large project has 100,000, and this form is quicker to pickle and to load."""
        return Reference, _values(self)


_values = attrgetter(*(each.name for each in fields(Reference)))


def has_unknown_head(route: str) -> bool:
    return route.startswith(UNKNOWN_HEAD)
