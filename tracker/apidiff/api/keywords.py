"""What becomes of a keyword argument, followed through `**kwargs` and decorators."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tracker.apidiff.api import binding, bodies, kwargs
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.expressions import dotted, shown, variable_name
from tracker.apidiff.api.functions import FunctionNode
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.resolver import RouteResolver
from tracker.apidiff.api.routes import Callee, ResolvedObject
from tracker.apidiff.api.tracking import Table
from tracker.util import syntax

# Where a keyword goes to several functions, the first of these counts.
_PRECEDENCE = ("taken", "unknown", "refused", "ignored")
_TRANSPARENT = re.compile(r"method$|wraps|overload|override|final|cache|contextmanager|grad$|_mode$|jit|doc")
_ADAPTS = re.compile(r"(?i)positional|legacy|compat|alias|filter_out|pass_\w+|inject")


class KeywordOutcome(NamedTuple):
    status: Literal["taken", "refused", "ignored", "unknown"]
    decided_in: Declaration


@dataclass
class _Handling:
    """What a function does with keywords that its signature does not name."""

    node: bodies.DefinitionNode | None = None
    # The words known to its decorators, and to the functions that it gives the keywords to as a dict.
    accepted: set[str] = field(default_factory=set)
    strings: frozenset[str] = frozenset()
    # The keywords that it passes itself.
    passed: frozenset[str] = frozenset()
    # The functions to which it passes them with `**`.
    receivers: list[Callee] = field(default_factory=list)
    # The default of each keyword that it picks out.
    defaults: dict[str, str] = field(default_factory=dict)
    # Whether they also go somewhere that we cannot follow.
    escapes: bool = True


class Keywords:
    def __init__(self, resolver: RouteResolver) -> None:
        self._resolver, self._namespace = resolver, resolver.namespace
        self._handlings: Table[_Handling] = Table(self._namespace.modules.log)
        self._outcomes: Table[KeywordOutcome] = Table(self._namespace.modules.log)

    def outcome(self, callee: Callee, keyword: str) -> KeywordOutcome:
        if binding.takes_by_name(callee.function.parameters, keyword):
            return KeywordOutcome("taken", callee.declaration)
        key, unknown = (_key(callee), keyword), KeywordOutcome("unknown", callee.declaration)
        return self._outcomes.get(key, self._outside_signature, callee, keyword, in_a_cycle=unknown)

    def _outside_signature(self, callee: Callee, keyword: str) -> KeywordOutcome:
        handling, here = self._handling(callee), callee.declaration
        if keyword in handling.accepted:
            return KeywordOutcome("taken", here)
        if interceptors := self.interceptors(callee, keyword):
            return KeywordOutcome("unknown" if interceptors[0].is_class else "taken", here)
        if not callee.function.signatures:  # A property, which may give any function.
            return KeywordOutcome("unknown", here)
        if not _takes_kwargs(callee):
            is_hidden = self._has_unknown_decorator(callee) and keyword in self._namespace.modules.quoted(
                here.module
            )
            return KeywordOutcome("unknown" if is_hidden else "refused", here)
        outcomes = [self.outcome(receiver, keyword) for receiver in handling.receivers]
        if keyword in handling.strings and isinstance(handling.node, FunctionNode):
            statuses = {outcome.status for outcome in outcomes}
            if statuses == {"refused"} and kwargs.only_looks(handling.node, keyword):
                return outcomes[0]
            return KeywordOutcome(kwargs.status_when_named(handling.node, keyword), here)
        outcomes.append(KeywordOutcome("unknown" if handling.escapes else "ignored", here))
        return min(outcomes, key=lambda outcome: _PRECEDENCE.index(outcome.status))

    def defaults(self, callee: Callee, depth: int = 3) -> dict[str, tuple[str, Declaration]]:
        """The defaults of the keywords that only `**kwargs` takes, each with the function that gives it."""
        if not depth or not _takes_kwargs(callee):
            return {}
        handling = self._handling(callee)
        defaults: dict[str, tuple[str, Declaration]] = {}
        for receiver in handling.receivers:
            defaults |= self.defaults(receiver, depth - 1)
            for parameter in receiver.function.parameters:
                if parameter.default:
                    defaults[parameter.name] = parameter.default, receiver.declaration
        for name in handling.strings | handling.passed:
            defaults.pop(name, None)
        for name, default in handling.defaults.items():
            defaults[name] = default, callee.declaration
        for parameter in callee.function.parameters:
            defaults.pop(parameter.name, None)
        return defaults

    def handed_to(self, callee: Callee, parameter: str, depth: int = 3) -> Iterator[Callee]:
        """The functions that get a parameter as it is and under its own name, however indirectly."""
        node = bodies.node(self._namespace, callee.declaration)
        if not depth or not isinstance(node, FunctionNode):
            return
        for part in syntax.walk(node):
            if isinstance(part, ast.Call) and _is_an_argument(parameter, part):
                for helper in self.callees(callee, node, part.func):
                    if binding.takes_by_name(helper.function.parameters, parameter):
                        yield helper
                        yield from self.handed_to(helper, parameter, depth - 1)

    def interceptors(self, callee: Callee, keyword: str) -> list[Declaration]:
        """The metaclasses and decorators that see a call first, and whose own module spells the keyword."""
        namespace, declaration = self._namespace, callee.declaration
        node = bodies.node(namespace, declaration)
        named = [(declaration.module, dotted(decorator)) for decorator in node.decorator_list] if node else []
        if callee.owner and (declaration.is_class or declaration.name.endswith(".__init__")):
            for base in namespace.lineage(callee.owner).classes:
                if isinstance(base.definition, Class) and base.definition.metaclass:
                    named.append((base.module, base.definition.metaclass))
        found = filter(None, (namespace.resolve(module, name) for module, name in named))
        return [each for each in found if keyword in namespace.modules.quoted(each.module)]

    def is_wrapped(self, declaration: Declaration) -> bool:
        """Whether a decorator's name says that it adapts the arguments."""
        node = bodies.node(self._namespace, declaration)
        return node is not None and any(map(_ADAPTS.search, map(dotted, node.decorator_list)))

    def _has_unknown_decorator(self, callee: Callee) -> bool:
        """Whether one comes from a package that we cannot see."""
        for name in callee.function.decorators:
            found = self._namespace.resolve(callee.declaration.module, name)
            if found in (None, OPAQUE) and not _TRANSPARENT.search(name):
                return True
        return False

    def _handling(self, callee: Callee) -> _Handling:
        return self._handlings.get(_key(callee), self._read, callee)

    def _read(self, callee: Callee) -> _Handling:
        node = bodies.node(self._namespace, callee.declaration)
        handling = _Handling(node)
        if node is None:
            return handling
        for decorator in node.decorator_list:
            handling.accepted |= bodies.keyword_names(decorator) | bodies.strings(decorator)
        if isinstance(node, ast.ClassDef):
            # A dataclass that takes more than its fields hands the rest to `__post_init__`.
            instance = ResolvedObject(callee.declaration, instance=True)
            handling.receivers = self._method(instance, "__post_init__")
        elif (
            node.args.kwarg
            and not callee.function.stub
            and callee.declaration.module not in self._namespace.stubs
        ):
            handling.accepted |= self._declared(callee, node.args.kwarg.annotation)
            self._follow(callee, node, node.args.kwarg.arg, handling)
        return handling

    def _declared(self, callee: Callee, annotation: ast.expr | None) -> set[str]:
        """The keys of the TypedDict in `**kwargs: Unpack[Options]`."""
        match annotation:
            case ast.Subscript(outer, inner) if syntax.last_name(outer) == "Unpack":
                table = self._namespace.resolve(callee.declaration.module, dotted(inner))
                if table and table.is_class:
                    return set().union(*(base.members for base in self._namespace.lineage(table).classes))
        return set()

    def _follow(self, callee: Callee, node: FunctionNode, variable: str, handling: _Handling) -> None:
        """Fills in `handling` from the uses of `variable`, which is the function's `**` parameter."""
        handling.strings, handling.passed = bodies.strings(node), bodies.keyword_names(node)
        unexplained_uses = 0
        for part in _uses_of_kwargs(node):
            match part:
                case ast.Name():
                    unexplained_uses += 1
                case ast.Call(
                    ast.Attribute(ast.Name(name), "pop" | "get" | "setdefault"), [ast.Constant(key), *default]
                ) if name == variable:
                    unexplained_uses -= 1
                    if default:
                        handling.defaults.setdefault(str(key), shown(default[0]) or "")
                case ast.Call() if kwargs.passes_on(part, variable):
                    if receivers := self.callees(callee, node, part.func):
                        handling.receivers += receivers
                        unexplained_uses -= 1
                case ast.Call() if _is_an_argument(variable, part):
                    for helper in self.callees(callee, node, part.func):
                        body = bodies.node(self._namespace, helper.declaration)
                        handling.accepted |= bodies.strings(body or part.func)
        handling.escapes = unexplained_uses > 0

    def callees(self, caller: Callee, node: FunctionNode, called: ast.expr) -> list[Callee]:
        """The functions that a call in the caller's body may enter. `node` is the caller's definition."""
        owner, objects = caller.owner, list[ResolvedObject]()
        match called:
            case ast.Attribute(ast.Call(ast.Name("super")), name) if owner:
                skip = self._namespace.lineage(owner).skipped_by_super(caller.declaration)
                if name != "__init__":
                    return self._method(ResolvedObject(owner, instance=True, skip=skip), name)
                objects.append(ResolvedObject(owner, skip=skip))
            case ast.Attribute(ast.Name("self" | "cls"), name) if owner:
                return self._method(ResolvedObject(owner, instance=True), name)
            case ast.Attribute(ast.Call(ast.Attribute(ast.Name("self"), first)), name) if owner:
                method = ResolvedObject(owner, instance=True).member(self._namespace, first)
                results = self._resolver.inference.result(method) if method else ()
                return self._method(results[0], name) if len(results) == 1 else []
            case ast.Name("cls") if owner:
                objects.append(ResolvedObject(owner))
            case ast.Name() | ast.Attribute():
                first, *rest = dotted(called).removesuffix(".__init__").split(".")
                start = _imported_locally(node).get(first) or f"{caller.declaration.module}.{first}"
                objects += self._resolver.reach((*start.split("."), *rest))
        if not objects and owner and (made := self._resolver.inference.made_by(owner)):
            # A factory hands on to the method of the same name in the class that it picks.
            return self._method(made[0], syntax.last_name(called))
        return list(filter(None, map(self._resolver.callee, objects)))

    def _method(self, instance: ResolvedObject, name: str) -> list[Callee]:
        """The method of that name, or nothing."""
        method = instance.member(self._namespace, name)
        callee = method and self._resolver.callee(method)
        return [callee] if callee else []


def _key(callee: Callee) -> tuple[object, ...]:
    return callee.declaration.place, callee.owner and callee.owner.place


def _takes_kwargs(callee: Callee) -> bool:
    return binding.has_star(callee.function.parameters, "**")


@bodies.once_per_tree
def _uses_of_kwargs(function: FunctionNode) -> list[ast.Name | ast.Call]:
    """Each mention of its `**` parameter, and the calls that are made on that or with it."""
    assert function.args.kwarg
    variable = function.args.kwarg.arg
    return [part for part in bodies.parts(function).names_and_calls if _is_a_use(variable, part)]


def _is_a_use(variable: str, part: ast.Name | ast.Call) -> bool:
    if isinstance(part, ast.Name):
        return part.id == variable
    receiver = getattr(part.func, "value", None)
    return variable_name(receiver) == variable or _is_an_argument(variable, part)


def _is_an_argument(variable: str, call: ast.Call) -> bool:
    arguments = call.args + [keyword.value for keyword in call.keywords]
    return variable in map(variable_name, arguments)


@bodies.once_per_tree
def _imported_locally(function: FunctionNode) -> dict[str, str]:
    """The full name behind each name that the function imports itself."""
    imported: dict[str, str] = {}
    for statement in bodies.flat(function.body):
        match statement:
            case ast.Import(aliases):
                prefix = ""
            case ast.ImportFrom(module, aliases, 0):
                prefix = f"{module}."
            case _:
                continue
        for alias in aliases:
            imported.setdefault(alias.asname or alias.name, prefix + alias.name)
    return imported
