"""What becomes of a keyword argument, followed through `**kwargs` and decorators."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tracker.apidiff.api import binding, bodies
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.expressions import dotted, shown
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import Callee, ResolvedObject, Resolver
from tracker.util import syntax
from tracker.util.syntax import last_name

# Of several fates, the first of these counts.
_LIKELIEST = ("taken", "unknown", "refused", "ignored")
_ADAPTS = re.compile(r"(?i)positional|legacy|compat|alias|filter_out|pass_\w+|inject")
_ONLY_TELLS = re.compile(r"(?i)_?(?:log_)?(?:warn|error|info|debug|print|deprecat)\w*|pop")


class Fate(NamedTuple):
    outcome: Literal["taken", "refused", "ignored", "unknown"]
    # The function in which that is decided.
    where: Declaration


@dataclass
class _Body:
    """What a function does with keywords that its signature does not name."""

    node: ast.ClassDef | bodies.Function | None = None
    # The words that its decorators know.
    decorated: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    # The keywords that it passes itself.
    passed: set[str] = field(default_factory=set)
    # The functions to which it passes them with `**`, and the words of those that are given them as a dict.
    receivers: list[Callee] = field(default_factory=list)
    helpers: set[str] = field(default_factory=set)
    # What it takes for each that it picks out and is not given.
    defaults: dict[str, str] = field(default_factory=dict)
    # Whether they also go somewhere that we cannot follow.
    escapes: bool = False


class Keywords:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._namespace = resolver, resolver.namespace
        self._bodies: dict[object, _Body] = {}
        self._fates: dict[object, Fate] = {}

    def fate(self, callee: Callee, keyword: str) -> Fate:
        if any(binding.takes_by_name(signature, keyword) for signature in callee.function.signatures):
            return Fate("taken", callee.found)
        key = _key(callee), keyword
        if key not in self._fates:
            self._fates[key] = Fate("unknown", callee.found)  # In case of a cycle.
            self._fates[key] = self._unnamed(callee, keyword)
        return self._fates[key]

    def defaults(self, callee: Callee, depth: int = 3) -> dict[str, tuple[str, Declaration]]:
        """Of the keywords that only its `**` takes, each with the function that gives it that default."""
        if not depth or not any(
            p.kind == "**" for signature in callee.function.signatures for p in signature
        ):
            return {}
        body = self._body(callee)
        found: dict[str, tuple[str, Declaration]] = {}
        for receiver in body.receivers:
            found |= self.defaults(receiver, depth - 1)
            named = (p for signature in receiver.function.signatures for p in signature)
            found |= {p.name: (p.default, receiver.found) for p in named if p.default}
        decided = body.strings | body.passed
        found = {name: held for name, held in found.items() if name not in decided}
        found |= {name: (default, callee.found) for name, default in body.defaults.items()}
        own = {p.name for signature in callee.function.signatures for p in signature}
        return {name: held for name, held in found.items() if name not in own}

    def _body(self, callee: Callee) -> _Body:
        if _key(callee) not in self._bodies:
            self._bodies[_key(callee)] = self._read(callee)
        return self._bodies[_key(callee)]

    def is_wrapped(self, found: Declaration) -> bool:
        """Whether a decorator's name says that it adapts the arguments."""
        node = bodies.node(self._namespace, found)
        return node is not None and any(
            _ADAPTS.search(dotted(decorator)) for decorator in node.decorator_list
        )

    def _unnamed(self, callee: Callee, keyword: str) -> Fate:
        body, here = self._body(callee), callee.found
        if keyword in body.decorated or keyword in body.helpers:
            return Fate("taken", here)
        if not any(p.kind == "**" for signature in callee.function.signatures for p in signature):
            return Fate("refused", here)
        fates = [self.fate(receiver, keyword) for receiver in body.receivers]
        if keyword in body.strings and isinstance(body.node, bodies.Function):
            is_refused = {one.outcome for one in fates} == {"refused"} and _only_looks(body.node, keyword)
            return fates[0] if is_refused else Fate(_when_named(body.node, keyword), here)
        if body.escapes:
            fates.append(Fate("unknown", here))
        return min(fates, key=lambda one: _LIKELIEST.index(one.outcome), default=Fate("ignored", here))

    def _read(self, callee: Callee) -> _Body:
        node = bodies.node(self._namespace, callee.found)
        if node is None:
            return _Body(escapes=True)
        body = _Body(node, self._decorated(callee.found.module, node))
        if isinstance(node, ast.ClassDef):
            # A dataclass that takes more than its fields hands the rest to `__post_init__`.
            hook = self._resolver.member(ResolvedObject(callee.found, instance=True), "__post_init__")
            body.receivers += filter(None, [hook and self._resolver.callee(hook)])
            body.escapes = True
        elif (
            node.args.kwarg and not callee.function.stub and callee.found.module not in self._namespace.stubs
        ):
            body.strings = bodies.strings(node)
            self._follow(callee, node, node.args.kwarg.arg, body)
        else:
            body.escapes = True
        return body

    def _decorated(self, module: str, node: ast.ClassDef | bodies.Function) -> set[str]:
        words: set[str] = set()
        for decorator in node.decorator_list:
            words |= {
                part.arg for part in syntax.walk(decorator) if isinstance(part, ast.keyword) and part.arg
            }
            words |= bodies.strings(decorator)
            if found := self._namespace.resolve(module, dotted(decorator)):
                words |= self._resolver.quoted(found.module)
        return words

    def _follow(self, callee: Callee, node: bodies.Function, rest: str, body: _Body) -> None:
        parts = syntax.walk(node)
        body.passed = {part.arg for part in parts if isinstance(part, ast.keyword) and part.arg}
        reads = sum(isinstance(part, ast.Name) and part.id == rest for part in parts)
        for call in (part for part in parts if isinstance(part, ast.Call)):
            given = (*call.args, *(keyword.value for keyword in call.keywords))
            if _asks_for_another(call, rest):
                reads -= 1
                if call.args[1:]:
                    body.defaults.setdefault(
                        str(getattr(call.args[0], "value", "")), shown(call.args[1]) or ""
                    )
            elif _unpacks(call, rest):
                receivers = list(_called(self._resolver, callee, node, call))
                body.receivers += receivers
                reads -= bool(receivers)
            elif any(getattr(argument, "id", None) == rest for argument in given):
                for helper in _called(self._resolver, callee, node, call):
                    body.helpers |= bodies.strings(bodies.node(self._namespace, helper.found) or call.func)
        body.escapes = reads > 0


def _key(callee: Callee) -> tuple[object, ...]:
    return callee.found[:2], callee.owner and callee.owner[:2]


def _when_named(node: bodies.Function, keyword: str) -> Literal["taken", "refused", "ignored"]:
    """A function may pick a keyword out only to raise, to warn or to throw it away."""
    naming = [statement for statement in node.body if keyword in bodies.strings(statement)]
    if any(_raises_for(statement, keyword) for statement in naming):
        return "refused"
    return "ignored" if naming and all(map(_is_idle, naming)) else "taken"


def _only_looks(node: bodies.Function, keyword: str) -> bool:
    """Whether a function leaves a keyword among those that it hands on, and hands them on in any case."""
    parts, looks = syntax.walk(node), 0
    for part in parts:
        match part:
            case (
                ast.Call(ast.Attribute(_, "get" | "setdefault"), [ast.Constant(name), *_])
                | ast.Subscript(_, ast.Constant(name), ast.Load())
                | ast.Compare(ast.Constant(name), [ast.In() | ast.NotIn()])
            ):
                looks += name == keyword
            case ast.Return() if part is not node.body[-1]:
                return False
    plain = (getattr(statement, "value", None) for statement in node.body)
    rest = node.args.kwarg.arg if node.args.kwarg else None
    return (
        looks == sum(isinstance(part, ast.Constant) and part.value == keyword for part in parts)
        and any(isinstance(value, ast.Call) and _unpacks(value, rest) for value in plain)
        and not any(isinstance(p, ast.Name) and p.id == rest and isinstance(p.ctx, ast.Store) for p in parts)
    )


def _unpacks(call: ast.Call, rest: str | None) -> bool:
    return any(k.arg is None and getattr(k.value, "id", "") == rest for k in call.keywords)


def _raises_for(statement: ast.stmt, keyword: str) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Constant(asked), [ast.In()], [_]), [*_, ast.Raise()]):
            return asked == keyword
    return False


def _is_idle(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(function)) | ast.Assign([ast.Name("_")], ast.Call(function)):
            return _ONLY_TELLS.fullmatch(last_name(function)) is not None
        case ast.If(_, body, other) | ast.For(_, _, body, other):
            return all(map(_is_idle, body + other))
    return isinstance(statement, ast.Pass | ast.Delete)


def _asks_for_another(call: ast.Call, rest: str) -> bool:
    match call:
        case ast.Call(ast.Attribute(ast.Name(name), "pop" | "get" | "setdefault"), [ast.Constant(), *_]):
            return name == rest
    return False


def _imported(node: bodies.Function, name: str) -> str | None:
    """What a name stands for, where the function imports it itself."""
    for statement in bodies.flat(node.body):
        for alias in statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else ():
            if (alias.asname or alias.name) == name and not getattr(statement, "level", 0):
                return (
                    f"{statement.module}.{alias.name}"
                    if isinstance(statement, ast.ImportFrom)
                    else alias.name
                )
    return None


def _called(resolver: Resolver, caller: Callee, node: bodies.Function, call: ast.Call) -> Iterator[Callee]:
    things: tuple[ResolvedObject | None, ...] = ()
    owner = caller.owner
    match call.func:
        case ast.Attribute(ast.Call(ast.Name("super")), name) if owner:
            lineage = [one[:2] for one in resolver.namespace.lineage(owner)[0]]
            home = caller.found.module, caller.found.name.rpartition(".")[0]
            skip = lineage.index(home) + 1 if home in lineage else len(lineage)
            things = (
                ResolvedObject(owner, skip=skip)
                if name == "__init__"
                else resolver.member(ResolvedObject(owner, True, skip=skip), name),
            )
        case ast.Attribute(ast.Name("self" | "cls"), name) if owner:
            things = (resolver.member(ResolvedObject(owner, instance=True), name),)
        case ast.Name("cls") if owner:
            things = (ResolvedObject(owner),)
        case ast.Name() | ast.Attribute():
            first, *others = dotted(call.func).removesuffix(".__init__").split(".")
            start = _imported(node, first) or f"{caller.found.module}.{first}"
            things = resolver.reach((*start.split("."), *others))
    if not things and owner and isinstance(owner.definition, Class):
        # A factory hands on to the method of the same name in the class that it picks.
        things = tuple(resolver.member(made, last_name(call.func)) for made in resolver.made_by(owner)[:1])
    yield from filter(None, (resolver.callee(thing) for thing in things if thing))
