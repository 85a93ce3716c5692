"""What becomes of a keyword argument, followed through `**kwargs` and decorators."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tracker.surface import binding, bodies
from tracker.surface.definitions import Class
from tracker.surface.expressions import dotted
from tracker.surface.namespace import Found
from tracker.surface.routes import Callee, Resolver, Thing
from tracker.util.syntax import last_name

_DEEPEST = 6
_ADAPTS = re.compile(r"(?i)positional|legacy|compat|alias|filter_out|pass_\w+|inject")
_ONLY_TELLS = re.compile(r"(?i)_?(?:log_)?(?:warn|error|info|debug|print|deprecat)\w*|pop")


class Fate(NamedTuple):
    outcome: Literal["taken", "refused", "ignored", "unknown"]
    # The function in which that is decided.
    where: Found


def fate(resolver: Resolver, callee: Callee, keyword: str, depth: int = 0) -> Fate:
    signatures, here = callee.function.signatures, callee.found
    if any(binding.takes_by_name(signature, keyword) for signature in signatures):
        return Fate("taken", here)
    node = bodies.node(resolver.namespace, here)
    if node and _is_decorated_for(resolver, here.module, node, keyword):
        return Fate("taken", here)
    if not any(parameter.kind == "**" for signature in signatures for parameter in signature):
        return Fate("refused", here)
    if isinstance(node, ast.ClassDef):
        return _in_dataclass(resolver, callee, keyword, depth)
    if node is None or node.args.kwarg is None or callee.function.stub or depth > _DEEPEST:
        return Fate("unknown", here)
    if keyword in bodies.strings(node):
        return Fate(_when_named(node, keyword), here)
    return _passed_on(resolver, callee, node, keyword, depth)


def is_wrapped(resolver: Resolver, found: Found) -> bool:
    """Whether a decorator's name says that it adapts the arguments."""
    node = bodies.node(resolver.namespace, found)
    return node is not None and any(_ADAPTS.search(dotted(decorator)) for decorator in node.decorator_list)


def _is_decorated_for(
    resolver: Resolver, module: str, node: ast.ClassDef | bodies.Function, keyword: str
) -> bool:
    for decorator in node.decorator_list:
        arguments = {part.arg for part in ast.walk(decorator) if isinstance(part, ast.keyword)}
        if keyword in arguments or keyword in bodies.strings(decorator):
            return True
        found = resolver.namespace.resolve(module, dotted(decorator))
        if found and bodies.mentions(resolver.namespace, found.module, f'"{keyword}"'):
            return True
    return False


def _in_dataclass(resolver: Resolver, callee: Callee, keyword: str, depth: int) -> Fate:
    """One that takes more than its fields hands the rest to `__post_init__`."""
    hook = resolver.member(Thing(callee.found, instance=True), "__post_init__")
    inner = resolver.callee(hook) if hook else None
    found = fate(resolver, inner, keyword, depth + 1) if inner else None
    return found if found and found.outcome == "taken" else Fate("unknown", callee.found)


def _when_named(node: bodies.Function, keyword: str) -> Literal["taken", "refused", "ignored"]:
    """A function may pick a keyword out only to raise, to warn or to throw it away."""
    naming = [statement for statement in node.body if keyword in bodies.strings(statement)]
    if any(_raises_for(statement, keyword) for statement in naming):
        return "refused"
    return "ignored" if naming and all(map(_is_idle, naming)) else "taken"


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


def _passed_on(resolver: Resolver, callee: Callee, node: bodies.Function, keyword: str, depth: int) -> Fate:
    rest = node.args.kwarg.arg if node.args.kwarg else ""
    reads = sum(isinstance(part, ast.Name) and part.id == rest for part in ast.walk(node))
    fates = []
    for call in (part for part in ast.walk(node) if isinstance(part, ast.Call)):
        if _asks_for_another(call, rest):
            reads -= 1
        elif any(k.arg is None and dotted(k.value) == rest for k in call.keywords):
            reads -= 1
            inner = [fate(resolver, one, keyword, depth + 1) for one in _called(resolver, callee, call)]
            fates += inner or [Fate("unknown", callee.found)]
        elif any(dotted(argument) == rest for argument in (*call.args, *(k.value for k in call.keywords))):
            helpers = (bodies.node(resolver.namespace, one.found) for one in _called(resolver, callee, call))
            if any(helper and keyword in bodies.strings(helper) for helper in helpers):
                return Fate("taken", callee.found)
    if reads:
        fates.append(Fate("unknown", callee.found))
    likeliest = ("taken", "unknown", "refused", "ignored")
    return min(fates, key=lambda one: likeliest.index(one.outcome), default=Fate("ignored", callee.found))


def _asks_for_another(call: ast.Call, rest: str) -> bool:
    match call:
        case ast.Call(ast.Attribute(ast.Name(name), "pop" | "get" | "setdefault"), [ast.Constant(), *_]):
            return name == rest
    return False


def _called(resolver: Resolver, caller: Callee, call: ast.Call) -> Iterator[Callee]:
    things: tuple[Thing | None, ...] = ()
    owner = caller.owner
    match call.func:
        case ast.Attribute(ast.Call(ast.Name("super")), name) if owner:
            lineage = [one[:2] for one in resolver.namespace.lineage(owner)[0]]
            home = caller.found.module, caller.found.name.rpartition(".")[0]
            skip = lineage.index(home) + 1 if home in lineage else len(lineage)
            things = (
                Thing(owner, skip=skip)
                if name == "__init__"
                else resolver.member(Thing(owner, True, skip=skip), name),
            )
        case ast.Attribute(ast.Name("self" | "cls"), name) if owner:
            things = (resolver.member(Thing(owner, instance=True), name),)
        case ast.Name("cls") if owner:
            things = (Thing(owner),)
        case ast.Name() | ast.Attribute():
            route = (*caller.found.module.split("."), *dotted(call.func).removesuffix(".__init__").split("."))
            things = resolver.reach(route)
    if not things and owner and isinstance(owner.definition, Class):
        # A factory hands on to the method of the same name in the class that it picks.
        things = tuple(resolver.member(made, last_name(call.func)) for made in resolver.made_by(owner)[:1])
    yield from filter(None, (resolver.callee(thing) for thing in things if thing))
