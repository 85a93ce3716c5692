"""The state of the walk over one file: where it stands, what the variables hold, and what it has found."""

import ast
import builtins
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from tracker.frameworks.torch import bounds
from tracker.model.references import Guard, Reference, Role
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python import entries
from tracker.usage.readers.python.context import ScanFilter
from tracker.usage.readers.python.scope import Scope
from tracker.usage.readers.python.symbols import RouteMeaning, Symbols
from tracker.usage.readers.python.values import PLAIN, UNKNOWN, Value
from tracker.usage.readers.python.writes import Writes

_PLAIN_BUILTINS = frozenset({"int", "float", "bool", "len", "range", "str"})
_HEAD = re.compile(r"[^.(]*")


class Position(NamedTuple):
    """What stands around the code that is being read."""

    scopes: tuple[Scope, ...]
    # What `self` is.
    instance: Value = UNKNOWN
    no_grad: bool = False
    tries_imports: bool = False
    # The expression that is a statement by itself, so that its value is thrown away.
    statement: ast.expr | None = None
    # These are copied to each reference.
    guard: Guard | None = None
    within: tuple[str, ...] = ()
    span: tuple[int, int] = (0, 0)
    deferred: str | None = None
    conditional: bool = False


class Reader(ABC):
    """Each kind of syntax has a module of functions that take a reader. They recur through its two hooks."""

    def __init__(self, file: ScannedFile, tree: ast.Module, module: str, scan_filter: ScanFilter) -> None:
        self.file = file
        # The file's dotted name, with `__init__` for a package. Empty for a file outside the project.
        self.module = module
        self.filter = scan_filter
        self.symbols = Symbols(scan_filter)
        self.writes = Writes(tree)
        self.position = Position((Scope(),))
        self.annotations_run = True
        # The tracked modules from which the file imports `*`, and the tracked bases of its classes.
        self.starred: list[str] = []
        self.bases: list[str] = []
        self.calls: dict[ast.expr, Reference] = {}
        # The call whose result each variable was last given.
        self.results: dict[str, Reference | None] = {}
        # The file's functions that start by testing the class of their first argument.
        self.examining: set[str] = set()
        # The literals that the file's own command line allows for each of its options.
        self.flags: dict[str, tuple[str, ...]] = {}
        self.bounded_calls: list[tuple[Reference, bounds.BoundedCall]] = []
        self.pending_functions: list[tuple[ast.FunctionDef | ast.AsyncFunctionDef, Position]] = []

    @abstractmethod
    def evaluate(self, node: ast.expr, /) -> Value:
        """Returns the value of an expression, and records its references."""

    @abstractmethod
    def run(self, block: Sequence[ast.stmt], /) -> None:
        """Follows statements, and records their references."""

    @property
    def scope(self) -> Scope:
        return self.position.scopes[-1]

    def move(self, **changes: Any) -> None:
        self.position = self.position._replace(**changes)

    @contextmanager
    def under(self, **changes: Any) -> Iterator[None]:
        before = self.position
        self.move(**changes)
        yield
        self.position = before

    def kind(self, value: Value) -> str:
        return self.symbols.value_of(value.route).kind

    def is_routed(self, route: str) -> bool:
        """Whether the wheels will be asked about a route."""
        head = _HEAD.match(route)
        return head is not None and head[0] in self.filter.routed

    def refer(
        self, value: Value, line: int, role: Role = "read", in_any_case: bool = False
    ) -> Reference | None:
        """Records a reference and returns it, if the wheels or a stored change may concern it."""
        dotted_names: tuple[str, ...] = ()
        # A class with a constructor of its own is not called as its base is.
        if role in ("read", "write", "import") and "__init__" not in (value.members or ()):
            dotted_names = self.symbols.searched_names(value.route)
        if not (in_any_case or dotted_names or self.is_routed(value.route)):
            return None
        symbol, position = self.symbols.named_by(value.route), self.position
        reference = Reference(
            value.route,
            line,
            role=role,
            dotted_names=dotted_names,
            probable=symbol.probable,
            of_instance=symbol.of_instance,
            tried=value.tried,
            guard=position.guard or value.guard,
            within=position.within,
            span=position.span,
            deferred=position.deferred,
            conditional=position.conditional,
        )
        self.file.references.append(reference)
        return reference

    def variable(self, name: str) -> Value:
        for scope in reversed(self.position.scopes):
            if name not in scope:
                continue
            value = scope[name]
            if value.keys and scope is not self.scope and name in self.writes.altered:
                return value._replace(keys=entries.joined([value.keys, entries.ANY]))
            return value
        return self._unbound(name)

    def _unbound(self, name: str) -> Value:
        if name in self.filter.customary:
            symbol = RouteMeaning(
                "name", (self.filter.customary[name],), probable=name not in self.filter.modules
            )
            return Value(self.symbols.head_for(symbol), grad=False)
        if name in _PLAIN_BUILTINS:
            return PLAIN
        if not self.starred:
            return UNKNOWN
        names = tuple(f"{self.symbols.named_by(module).name}.{name}" for module in self.starred)
        symbol = RouteMeaning("name", names, probable=True)
        if hasattr(builtins, name):
            return Value(self.symbols.head_for(symbol))
        route = f"{self.starred[-1]}.{name}"
        self.symbols.declare(route, symbol)
        return Value(route)

    def tried(self, name: str) -> str | None:
        """Returns the name that is being imported, if that import has a fallback."""
        return name if self.position.tries_imports else None

    def guarded(self, value: Value) -> Value:
        """Returns a value that is about to be bound, with the guard that stands over it."""
        guard = self.position.guard
        if guard is None or self.kind(value) != "name":
            return value
        if guard == "other-version":
            guard = "exists"
        return value._replace(guard=guard)

    def add_keys(self, node: ast.expr, added: entries.Entries) -> None:
        """Notes what is put into a variable that may be a dict."""
        if isinstance(node, ast.Name) and self.kind(value := self.variable(node.id)) == "unknown":
            self.scope[node.id] = value._replace(keys=entries.joined([value.keys, added]))

    def forget_keys(self, node: ast.expr) -> None:
        if isinstance(node, ast.Name) and self.variable(node.id).keys:
            self.scope[node.id] = UNKNOWN

    def set_gradient(self, node: ast.expr, grad: bool | None) -> None:
        if isinstance(node, ast.Name) and self.kind(value := self.variable(node.id)) != "plain":
            self.scope[node.id] = value._replace(grad=grad)
