"""Whether a subclass skips the method in which its base now sets an attribute that it reads elsewhere."""

import ast
import re
from collections.abc import Iterator

from tracker.apidiff.api import bodies
from tracker.apidiff.api.definitions import Function, Variable
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import ResolvedObject
from tracker.check.resolving import names
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.version_pair import Api, VersionPair
from tracker.model.comparisons import Fact
from tracker.util import syntax

_ENDS_CONSTRUCTION = re.compile(r"_?(?:post|after|finish|finali[sz]e)_?init\w*")
_OF_AN_INSTANCE = Variable(on_instance=True)


def skipped(apis: VersionPair, old: Declaration, new: Declaration, constructor: bool) -> Iterator[Break]:
    """`constructor` asks about the base's `__init__`, and not about the steps that it leaves to its heirs."""
    if "__init__" not in getattr(new.definition, "members", ()):
        return
    api = apis.new
    lineage = [one for one in api.namespace.lineage(new)[0] if one.module]
    own = [one for one in lineage if api.supplier(one.module) is api.supplier(new.module)]
    for base in (one for one in lineage if one not in own):
        for name, member in getattr(base.definition, "members", {}).items():
            sets_up = name == "__init__" if constructor else _ENDS_CONSTRUCTION.fullmatch(name)
            if not sets_up or not isinstance(member, Function):
                continue
            # Asked first, since the outlines answer it and the project's file need not be parsed again.
            lacking = {one for one in _on_instances(base) if not _is_there(apis, old, own, one)}
            if not lacking or _is_called(api, own[:1] if constructor else lineage, name):
                continue
            # Code that skips a constructor means to use only a part of the class.
            used = apis.own.read if constructor else getattr(base.definition, "members", ())
            readers = {one for one in used if not _is_own(own, one)} - {name}
            if fresh := sorted(lacking & _needed(api, base, name, readers)):
                method = Declaration(base.module, f"{base.name}.{name}", member)
                fact = Fact(what="setup-required", names=(names.shortest(api, method),))
                yield Break(fact, "medium", f"this class never calls it, and so lacks `{fresh[0]}`", method)
                return


def _on_instances(base: Declaration) -> list[str]:
    members = getattr(base.definition, "members", {})
    return [name for name, member in members.items() if member == _OF_AN_INSTANCE]


def _is_called(api: Api, classes: list[Declaration], method: str) -> bool:
    for one in (one for one in classes if bodies.mentions(api.namespace, one.module, f".{method}")):
        node = bodies.node(api.namespace, one)
        if node is None or any(getattr(part, "attr", "") == method for part in syntax.walk(node)):
            return True
    return False


def _is_own(own: list[Declaration], name: str) -> bool:
    return any(name in getattr(one.definition, "members", ()) for one in own)


def _is_there(apis: VersionPair, old: Declaration, own: list[Declaration], attribute: str) -> bool:
    """Whether the heir gives it, or already did without it."""
    return (
        _is_own(own, attribute)
        or attribute in apis.own.written
        or bool(apis.old.has(ResolvedObject(old, True), attribute))
    )


def _needed(api: Api, base: Declaration, method: str, readers: set[str]) -> set[str]:
    """The attributes that only this method sets, and that one of `readers` reads without asking first."""
    here: set[str] = set()
    elsewhere: set[str] = set()
    read: set[str] = set()
    for function in getattr(bodies.node(api.namespace, base), "body", ()):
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
