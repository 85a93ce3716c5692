"""Whether a subclass skips the method in which its base now sets an attribute that it reads elsewhere."""

import ast
import re
from collections.abc import Iterator

from tracker.check.resolving import names
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.sides import Side, Sides
from tracker.model.comparisons import Fact
from tracker.surface import bodies
from tracker.surface.definitions import Function, Variable
from tracker.surface.namespace import Found
from tracker.surface.routes import Thing
from tracker.util import syntax

_ENDS_CONSTRUCTION = re.compile(r"_?(?:post|after|finish|finali[sz]e)_?init\w*")
_OF_AN_INSTANCE = Variable(on_instance=True)


def skipped(sides: Sides, old: Found, new: Found, constructor: bool) -> Iterator[Break]:
    """`constructor` asks about the base's `__init__`, and not about the steps that it leaves to its heirs."""
    if "__init__" not in getattr(new.definition, "members", ()):
        return
    side = sides.new
    lineage = [one for one in side.namespace.lineage(new)[0] if one.module]
    own = [one for one in lineage if side.supplier(one.module) is side.supplier(new.module)]
    for base in (one for one in lineage if one not in own):
        for name, member in getattr(base.definition, "members", {}).items():
            sets_up = name == "__init__" if constructor else _ENDS_CONSTRUCTION.fullmatch(name)
            if not sets_up or not isinstance(member, Function):
                continue
            # Asked first, since the outlines answer it and the project's file need not be parsed again.
            lacking = {one for one in _on_instances(base) if not _is_there(sides, old, own, one)}
            if not lacking or _is_called(side, own[:1] if constructor else lineage, name):
                continue
            # Code that skips a constructor means to use only a part of the class.
            used = sides.own.read if constructor else getattr(base.definition, "members", ())
            readers = {one for one in used if not _is_own(own, one)} - {name}
            if fresh := sorted(lacking & _needed(side, base, name, readers)):
                method = Found(base.module, f"{base.name}.{name}", member)
                fact = Fact(what="setup-required", names=(names.shortest(side, method),))
                yield Break(fact, "medium", f"this class never calls it, and so lacks `{fresh[0]}`", method)
                return


def _on_instances(base: Found) -> list[str]:
    members = getattr(base.definition, "members", {})
    return [name for name, member in members.items() if member == _OF_AN_INSTANCE]


def _is_called(side: Side, classes: list[Found], method: str) -> bool:
    for one in (one for one in classes if bodies.mentions(side.namespace, one.module, f".{method}")):
        node = bodies.node(side.namespace, one)
        if node is None or any(getattr(part, "attr", "") == method for part in syntax.walk(node)):
            return True
    return False


def _is_own(own: list[Found], name: str) -> bool:
    return any(name in getattr(one.definition, "members", ()) for one in own)


def _is_there(sides: Sides, old: Found, own: list[Found], attribute: str) -> bool:
    """Whether the heir gives it, or already did without it."""
    return (
        _is_own(own, attribute)
        or attribute in sides.own.written
        or bool(sides.old.has(Thing(old, True), attribute))
    )


def _needed(side: Side, base: Found, method: str, readers: set[str]) -> set[str]:
    """The attributes that only this method sets, and that one of `readers` reads without asking first."""
    here: set[str] = set()
    elsewhere: set[str] = set()
    read: set[str] = set()
    for function in getattr(bodies.node(side.namespace, base), "body", ()):
        for part in syntax.walk(function):
            match part:
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    (here if getattr(function, "name", "") == method else elsewhere).add(name)
                case ast.Attribute(ast.Name("self"), name) if getattr(function, "name", "") in readers:
                    read.add(name)
                case ast.Call(
                    ast.Name("hasattr" | "getattr"), [ast.Name("self"), ast.Constant(str(name)), *_]
                ):
                    elsewhere.add(name)
    return (here & read) - elsewhere
