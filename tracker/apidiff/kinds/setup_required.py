"""A subclass skips the method in which its base now sets an attribute that the base reads elsewhere."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from tracker.apidiff.api import attributes, bodies
from tracker.apidiff.api.definitions import Function, Variable
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import ResolvedObject
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.subclasses import SubclassPair
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.util import syntax

_ENDS_CONSTRUCTION = re.compile(r"_?(?:post|after|finish|finali[sz]e)_?init\w*")


@dataclass
class SetupRequired(ApiChange):
    kind = "setup-required"
    template = "Subclasses now have to call {name}"
    aspect = "required"
    when = "called"

    attribute: str = ""

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        """It depends on what a subclass calls and sets, so the history has none."""
        pair = symbol.subclass
        if pair is None or pair.member not in (None, "__init__") or "__init__" not in pair.new.own_members:
            return
        for base in pair.new.bases:
            for method, definition in base.members.items():
                sets_up = method == "__init__" if pair.member else _ENDS_CONSTRUCTION.fullmatch(method)
                if (
                    sets_up
                    and isinstance(definition, Function)
                    and (lacking := _lacking(symbol, pair, base, method))
                ):
                    declaration = Declaration(base.module, f"{base.name}.{method}", definition)
                    yield cls(symbol, declaration, (symbol.new.public_name(declaration),), min(lacking))
                    return

    def affects(self, reference: Reference) -> Match | None:
        return Match(f"this class never calls it, and so lacks `{self.attribute}`", Doubt.INFERRED)


def _lacking(symbol: Symbol, pair: SubclassPair, base: Declaration, method: str) -> set[str]:
    """The attributes that the subclass newly lacks, since it never calls that method of the base."""
    ancestry = symbol.new.ancestry(pair.new.declaration)
    own = {name for ancestor in ancestry if ancestor not in pair.new.bases for name in ancestor.members}
    instance = ResolvedObject(pair.old.declaration, instance=True)
    fresh = set()
    for name, member in base.members.items():
        if member != Variable(on_instance=True) or name in own:
            continue
        if not attributes.has(symbol.old.namespace, instance, name):
            fresh.add(name)
    callers = [pair.new.declaration] if pair.member else ancestry
    if not fresh or any(_calls(symbol.new, caller, method) for caller in callers):
        return set()
    # Code that skips a constructor means to use only a part of the class.
    used = symbol.read_by_project if pair.member else base.members.keys()
    return (fresh - symbol.written_by_project) & _needed(symbol.new, base, method, set(used) - own - {method})


def _calls(api: Api, caller: Declaration, method: str) -> bool:
    if not bodies.mentions(api.namespace, caller.module, f".{method}"):
        return False
    body = bodies.node(api.namespace, caller)
    return body is None or any(isinstance(n, ast.Attribute) and n.attr == method for n in syntax.walk(body))


def _needed(api: Api, base: Declaration, method: str, readers: set[str]) -> set[str]:
    """The attributes that only this method sets, and that one of `readers` reads without asking first."""
    set_here, optional, read = set(), set(), set()
    body = bodies.node(api.namespace, base)
    for statement in body.body if body else ():
        function = statement.name if isinstance(statement, bodies.FunctionNode) else ""
        for node in syntax.walk(statement):
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store()) if function == method:
                    set_here.add(name)
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    optional.add(name)
                case ast.Attribute(ast.Name("self"), name) if function in readers:
                    read.add(name)
                case ast.Call(
                    ast.Name("hasattr" | "getattr"), [ast.Name("self"), ast.Constant(str(name)), *_]
                ):
                    optional.add(name)
    return (set_here & read) - optional
