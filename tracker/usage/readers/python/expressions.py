"""Evaluates expressions as far as their text allows, and notes each use of a tracked name."""

import ast
import builtins
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from tracker.frameworks.torch import flow
from tracker.model.references import Guard, Reference, Sureness
from tracker.usage.readers.python import conditions, entries
from tracker.usage.readers.python.context import Context, ScanFilter
from tracker.usage.readers.python.scope import Scope
from tracker.usage.readers.python.values import (
    FOREIGN,
    FORWARDING,
    UNKNOWN,
    Attributes,
    Value,
    combined,
    either,
    filled,
    flows,
    item_of,
    parameters,
    role_of,
    with_route,
)
from tracker.usage.readers.python.writes import Writes
from tracker.util import syntax
from tracker.util.syntax import last_name

_INTROSPECTS = re.compile(r"(?i)signature|param|argspec|varnames|fields|^dir$|__dict__")
_PLAIN_BUILTINS = frozenset({"int", "float", "bool", "len", "range", "str"})


class Evaluator(ABC):
    def __init__(self, scan_filter: ScanFilter) -> None:
        self.scan_filter = scan_filter
        self.at = Context((Scope(),))
        self.uses: list[Reference] = []
        self.references: list[Reference] = []
        self._last_guard: tuple[ast.expr | None, Guard | None] = None, None
        self.last_call: ast.Call | None = None
        self.attributes = Attributes()
        self.hints: Mapping[str, Sequence[tuple[int, str]]] = {}
        self.imported: set[str] = set()
        self.starred: list[str] = []
        self.writes = Writes(ast.Module([], []))
        self._versions = conditions.Versions(scan_filter.targets, self._module_of)

    @contextmanager
    def under(self, **changes: Any) -> Iterator[None]:
        before, self.at = self.at, self.at._replace(**changes)
        yield
        self.at = before

    def note(self, value: Value, line: int, **details: Any) -> list[Reference]:
        noted = []
        for name in value.names:
            parts = name.split(".")
            if (parts[0] and parts[0] not in self.scan_filter.modules) or self.scan_filter.words.isdisjoint(
                parts
            ):
                continue
            sureness: Sureness = "resolved" if value.sure else "likely"
            noted.append(
                self._placed(Reference(name, line, sureness if parts[0] else "name", **details), value)
            )
        self.uses += noted
        return noted

    def refer(self, value: Value, line: int, **details: Any) -> list[Reference]:
        if value.route is None:
            return []
        self.references.append(self._placed(Reference(value.route, line, "resolved", **details), value))
        return self.references[-1:]

    def takes_apart(self, node: ast.expr, parts: int) -> None:
        """Call it right after the value was taken: a call's own reference comes after its arguments'."""
        last = self.references[-1] if self.references else None
        if isinstance(node, ast.Call) and last and self.last_call is node:
            last.taken_apart = parts

    def guarded(self, value: Value) -> Value:
        """A value that is about to be bound."""
        guard = "exists" if self.at.guard == "other-version" else self.at.guard
        return value._replace(guard=guard) if guard and value.kind == "name" and value.own is None else value

    def _placed(self, reference: Reference, value: Value) -> Reference:
        at = self.at
        reference.tried, reference.of_instance = value.tried, value.of_instance
        reference.guard, reference.within, reference.span = at.guard or value.guard, at.within, at.span
        reference.deferred, reference.conditional = at.deferred, at.conditional
        return reference

    def value(self, node: ast.AST) -> Value:
        """The value of an expression that is used as it stands."""
        if isinstance(node, ast.Name | ast.Attribute):
            found = self.named(node)
            if found.kind == "name" and found.own is None:
                self.refer(found, node.end_lineno or node.lineno, role=role_of(node))
                self.note(found, node.end_lineno or node.lineno)
                return self._as_attribute(found, node)
            if found.kind == "foreign" and isinstance(node, ast.Attribute):
                self.refer(found, node.end_lineno or node.lineno, role=role_of(node))
            return found
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.Constant):
            return FOREIGN
        return self._compound(node)

    def _as_attribute(self, found: Value, node: ast.expr) -> Value:
        """`x.T` is still a tensor, and `x.shape` is not."""
        if not isinstance(node, ast.Attribute) or not found.names:
            return found
        owner = found.names[0].rpartition(".")[0]
        if owner and owner not in self.scan_filter.tensor_classes.values():
            return found
        if node.attr in flow.LEAVES:
            return FOREIGN
        grad = False if node.attr in flow.DETACHED else found.grad
        known = Value("tensor", (owner,)) if owner else UNKNOWN
        return known._replace(grad=grad, computed=found.computed, route=found.route)

    def named(self, node: ast.expr) -> Value:
        """The value of an expression that something more is about to be done with."""
        if isinstance(node, ast.Name):
            return self._variable(node.id)
        if not isinstance(node, ast.Attribute):
            return self.value(node)
        if node.attr in flow.STOPS or node.attr in flow.LEAVES or node.attr == "data":
            with self.under(no_grad=True):
                owner = self.named(node.value)
        else:
            owner = self.named(node.value)
        if owner.keys is not None and node.attr in ("pop", "popitem", "clear"):
            self._rebind(node.value, UNKNOWN)
        if owner.kind == "name" and isinstance(node.value, ast.Attribute):
            inner = self._as_attribute(owner, node.value)
            if inner is not owner:
                self.note(owner, node.value.end_lineno or node.lineno)
                owner = inner
        if self.scan_filter.routed is not None:
            names = self.attributes.written if role_of(node) == "write" else self.attributes.read
            names.add(node.attr)
        for line, route in self.hints.get(node.attr, ()):
            if self.at.span[0] <= line <= self.at.span[1]:
                return Value("name", (f".{node.attr}",), sure=False, route=f"{route}.{node.attr}")
        return self.member(owner, node.attr)

    def member(self, owner: Value, name: str) -> Value:
        route = owner.route and f"{owner.route}.{name}"
        if owner.own is not None and name in owner.own:
            return with_route(UNKNOWN, route) if owner.own[name] is FORWARDING else owner.own[name]
        return with_route(self._member(owner, name), route)

    def _member(self, owner: Value, name: str) -> Value:
        if owner.kind == "foreign":
            return FOREIGN
        if owner.names:
            grad = None if owner.kind == "instance" else owner.grad
            return Value(
                "name",
                tuple(f"{n}.{name}" for n in owner.names),
                grad,
                owner.sure,
                owner.tried,
                of_instance=owner.kind == "instance" or owner.of_instance,
                computed=owner.computed,
                guard=owner.guard,
            )
        return Value("name", (f".{name}",), owner.grad, False, computed=owner.computed)

    def _variable(self, name: str) -> Value:
        for scope in reversed(self.at.scopes):
            if name in scope:
                found = scope[name]
                if found.keys and scope is not self.at.scopes[-1] and name in self.writes.altered:
                    return found._replace(keys=entries.joined([found.keys, entries.ANY]))
                return found
        if name in self.scan_filter.customary:
            return Value(
                "name", (self.scan_filter.customary[name],), False, sure=name in self.scan_filter.modules
            )
        if name in _PLAIN_BUILTINS:
            return FOREIGN
        if not self.starred:
            return UNKNOWN
        routed = self.starred[-1].partition(".")[0] in (self.scan_filter.routed or ()) and not hasattr(
            builtins, name
        )
        route = f"{self.starred[-1]}.{name}" if routed else None
        return Value("name", tuple(f"{module}.{name}" for module in self.starred), None, False, route=route)

    def _module_of(self, node: ast.expr) -> str:
        return next(iter(self._variable(node.id).names), "") if isinstance(node, ast.Name) else ""

    def truth(self, test: ast.expr) -> bool | None:
        return self._versions.truth(test, self._flag)

    def _flag(self, name: str) -> bool | None:
        truth = self._variable(name).truth
        return None if truth is None or name in self.writes.rebound else truth

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """For code that may not run, or not to its end: what it puts into a dict may be missing."""
        scope = self.at.scopes[-1]
        with scope.watched() as before:
            yield
        for name, was in before.items():
            if (value := scope[name]).keys and was is not None and value is not was:
                scope[name] = value._replace(keys=entries.either(was.keys, value.keys))

    @contextmanager
    def branch(self, test: ast.expr, taken: bool, truth: bool | None) -> Iterator[None]:
        """The context of the code that runs if `test` comes out as `taken`."""
        scope, narrowed = self.at.scopes[-1], self.narrowed(test, taken)
        before = {name: self._variable(name) for name in narrowed}
        scope.bind(narrowed)
        with self._guarded_by(test, taken, truth):
            yield
        scope.bind({name: value for name, value in before.items() if scope[name] is narrowed[name]})

    def narrowed(self, test: ast.expr, taken: bool) -> dict[str, Value]:
        """The variables whose class a test tells."""
        asked = ((name, self.named(kind).route) for name, kind in conditions.instances(test, taken))
        return {name: with_route(self._variable(name), f"{route}()") for name, route in asked if route}

    def _guarded_by(self, test: ast.expr, taken: bool, truth: bool | None) -> AbstractContextManager[None]:
        if self.at.guard == "other-version" or truth == (not taken):
            return self.under(guard="other-version")
        if truth is not None:
            return self.under()
        if last_name(test) == "TYPE_CHECKING":
            return self.under(guard="typing" if taken else self.at.guard)
        guard = self._guard_of(test)
        if guard is None and not taken and last_name(getattr(test, "func", test)) == "hasattr":
            guard = self.at.guard or "fallback"
        return self.under(guard=guard or self.at.guard, conditional=True)

    def _guard_of(self, test: ast.expr) -> Guard | None:
        """Whether a condition asks if one of the package's names exists, or which version is installed."""
        if test is not self._last_guard[0]:
            self._last_guard = test, self._find_guard(test)
        return self._last_guard[1]

    def _find_guard(self, test: ast.expr) -> Guard | None:
        for node in syntax.walk(test):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "hasattr" and node.args:
                asked = (
                    self.named(node.args[0])
                    if isinstance(node.args[0], ast.Name | ast.Attribute)
                    else UNKNOWN
                )
                if asked.kind == "name" and any(
                    n.partition(".")[0] in self.scan_filter.modules for n in asked.names
                ):
                    return "exists"
            if (name := last_name(node)) and conditions.speaks_of_a_version(name, self.scan_filter.modules):
                return "version"
        return None

    def _compound(self, node: ast.AST) -> Value:
        match node:
            case ast.BinOp(left, operator, right):
                # Scaling leaves a zero where it was. Adding does not.
                shifts = isinstance(operator, ast.Add | ast.Sub | ast.MatMult)
                return combined([self.value(left), self.value(right)], shifts)
            case ast.UnaryOp(_, operand):
                return combined([self.value(operand)])
            case ast.Subscript(whole, index):
                found = self.value(whole)
                if type(getattr(index, "value", None)) is int:
                    self.takes_apart(whole, -1)
                with self.under(no_grad=True):
                    self.value(index)
                if found.kind == "foreign" and isinstance(index, ast.List | ast.Slice | ast.Compare):
                    return found  # A selection from a table or an array is of the same class.
                if found.kind in ("tensor", "foreign"):
                    return with_route(found, None)
                grad = found.grad if found.kind == "unknown" else None
                part = Value("unknown", grad=grad, computed=found.computed)
                return (
                    part._replace(item=found.item)
                    if isinstance(index, ast.Slice)
                    else with_route(part, found.item)
                )
            case ast.Compare():
                if isinstance(node.ops[0], ast.In | ast.NotIn) and isinstance(node.left, ast.Constant):
                    self._note_membership(str(node.left.value), node.comparators[0])
                with self.under(no_grad=True):
                    return combined([self.value(child) for child in (node.left, *node.comparators)])._replace(
                        grad=False
                    )
            case ast.IfExp(test, body, other):
                self.value(test)
                truth, sides = self.truth(test), []
                for side, taken in ((body, True), (other, False)):
                    with self.branch(test, taken, truth):
                        sides.append(self.guarded(self.value(side)))
                return either(*sides) if truth is None else sides[not truth]
            case ast.Dict(keys, values):
                self._all([key for key in keys if key])
                held = self._all(values)
                pairs = zip(keys, values, held, strict=True)
                known = entries.joined(entries.one(key, node) if key else of.keys for key, node, of in pairs)
                return Value("unknown", grad=flows(held) or None, keys=known)
            case ast.NamedExpr(target, inner):
                self.bind(target, found := self.value(inner))
                return found
            case ast.Lambda(arguments, body):
                with self.under(
                    scopes=(*self.at.scopes, Scope((a.arg, UNKNOWN) for a in parameters(arguments)))
                ):
                    self.value(body)
                return UNKNOWN
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                with self.under(scopes=(*self.at.scopes, Scope())):
                    for loop in node.generators:
                        self.bind_item(loop.target, loop.iter)
                        self._all(loop.ifs)
                    made = self._all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
                return UNKNOWN._replace(item=None if made[1:] else made[0].route)
        parts = self._all([child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)])
        computed = any(part.computed for part in parts)
        routes = {part.route for part in parts} if isinstance(node, ast.List) else set()
        item = routes.pop() if len(routes) == 1 else None
        return Value("unknown", grad=flows(parts) if parts else None, computed=computed, item=item)

    def _note_membership(self, name: str, among: ast.expr) -> None:
        if any(_INTROSPECTS.search(last_name(part)) for part in ast.walk(among)):
            self.attributes.probed.add(name)

    def _all(self, nodes: list[ast.expr]) -> list[Value]:
        return [self.handed_on(node) for node in nodes]

    def handed_on(self, node: ast.expr) -> Value:
        """The value of an argument or an element. If it is a function, other code will call it."""
        known, found = len(self.uses), self.value(node)
        if isinstance(node, ast.Name | ast.Attribute):
            for reference in self.uses[known:]:
                reference.handed_on = reference.name in found.names
        if found.keys:
            self._update(node, entries.ANY)
        return found

    def bind_item(self, target: ast.expr, items: ast.expr) -> None:
        whole = self.value(items)
        match items, target:
            case ast.Call(ast.Name("enumerate")), ast.Tuple([counter, inner]):
                self.bind(counter, UNKNOWN)
                target = inner
        self.bind(target, item_of(whole))

    def bind(self, target: ast.expr, value: Value, source: ast.expr | None = None) -> None:
        if isinstance(target, ast.Name):
            self.at.scopes[-1][target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            part = (
                with_route(value, None)
                if value.kind in ("tensor", "foreign")
                else Value("unknown", computed=value.computed)
            )
            is_result = (value.route or "").endswith("()") and not any(
                isinstance(one, ast.Starred) for one in target.elts
            )
            for place, inner in enumerate(target.elts):
                self.bind(inner, with_route(part, f"{value.route}[{place}]") if is_result else part)
        elif isinstance(target, ast.Starred):
            self.bind(target.value, UNKNOWN)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            owner = self.named(target.value)
            if isinstance(target, ast.Attribute) and owner.own is not None:
                before = owner.own.get(target.attr)
                value = value._replace(keys=None)  # Any method may add to it.
                owner.own[target.attr] = filled(before, value)
                return
            self.value(target)
            if isinstance(target, ast.Subscript) and isinstance(getattr(target.slice, "value", None), str):
                self._update(target.value, entries.one(target.slice, source))
            elif owner.keys is not None:
                self._update(target.value, entries.ANY)
            # Writing into a tensor, or switching its gradient on, may let one flow.
            written = isinstance(target, ast.Subscript) and value.grad is not False
            if (
                owner.grad is False
                and owner.kind != "name"
                and (written or getattr(target, "attr", "") == flow.GRADIENT_FLAG)
            ):
                self._let_flow(target.value, None)

    def _rebind(self, node: ast.expr, value: Value) -> None:
        if isinstance(node, ast.Name):
            self.at.scopes[-1][node.id] = value

    def _update(self, node: ast.expr, more: entries.Entries) -> None:
        if isinstance(node, ast.Name) and (held := self._variable(node.id)).kind == "unknown":
            self._rebind(node, held._replace(keys=entries.joined([held.keys, more])))

    def _let_flow(self, node: ast.expr, grad: bool | None) -> None:
        if isinstance(node, ast.Name) and (held := self._variable(node.id)).kind != "foreign":
            self._rebind(node, held._replace(grad=grad))

    @abstractmethod
    def _call(self, call: ast.Call) -> Value: ...
