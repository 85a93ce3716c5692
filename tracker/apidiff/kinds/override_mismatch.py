"""The package calls a method with arguments that an override does not take."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

from tracker.apidiff.api import binding, bodies
from tracker.apidiff.api.binding import BindingError, CallShape
from tracker.apidiff.api.definitions import Function
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds.base import ApiChange
from tracker.apidiff.subclasses import Subclass, SubclassPair
from tracker.apidiff.symbol import Symbol
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.util import syntax

_MOST_FILES = 12


@dataclass
class OverrideMismatch(ApiChange):
    kind = "override-mismatch"
    template = "Overrides of {name} are called with other arguments"
    aspect = "required"
    when = "called"
    is_reversible = False

    match: Match | None = None

    @classmethod
    def find(cls, symbol: Symbol) -> Iterator[Self]:
        """For the history, the override is taken to have the old signature."""
        subclass = symbol.subclass
        if subclass is None or subclass.abandoned:
            return
        was, now = subclass.overridden
        own = symbol.new.namespace.member(subclass.new.declaration, symbol.name) if symbol.reference else was
        if now is None or own is None or not isinstance(own.definition, Function):
            return
        # A method that is new in the base makes an override of what was the subclass's own.
        base = was or now
        if own.definition.signatures and (match := _mismatch(subclass, own.definition, was, now)):
            change = cls(symbol, base, (symbol.old.public_name(base), base.path), match)
            if symbol.reference is None:
                change.doubt, change.is_stored = Doubt.SUSPECTED, match.doubt is None
            yield change

    def affects(self, reference: Reference) -> Match | None:
        return self.match


def _mismatch(
    subclass: SubclassPair, own: Function, was: Declaration | None, now: Declaration
) -> Match | None:
    name = now.name.rpartition(".")[2]
    old, new = was.definition if was else own, now.definition
    if not isinstance(old, Function) or not isinstance(new, Function) or old.signatures == new.signatures:
        return None
    known_errors = set()
    for call, _ in _calls(subclass.old, was or now, name):
        known_errors.update(binding.errors(own, call))
    calls = list(_calls(subclass.new, now, name))
    for call, doubt in calls:
        errors = [error for error in binding.errors(own, call) if error not in known_errors]
        # A call that the base's own method would refuse is of some other method of that name.
        if errors and not binding.errors(new, call):
            return Match(_reason(errors[0], new), doubt)
    # A method that is handed on, or looked up by a string, has no call that we can see.
    is_handed_on = _is_handed_on(subclass.new.api, now, name)
    if was is None or (calls and not is_handed_on) or _positional_errors(own, old, is_handed_on):
        return None
    if errors := _positional_errors(own, new, is_handed_on):
        return Match(_reason(errors[0], new), Doubt.INFERRED)
    return None


def _positional_errors(own: Function, base: Function, with_optional: bool) -> list[BindingError]:
    """Why an override does not take the positional arguments of the base's method."""
    if not base.signatures or binding.has_star(base.signatures[0], "*"):
        return []
    count = 0
    for parameter in base.signatures[0]:
        if parameter.kind in ("positional", "either") and (with_optional or parameter.default is None):
            count += 1
    return binding.errors(own, CallShape(count, ()))


def _is_handed_on(api: Api, method: Declaration, name: str) -> bool:
    # It starts with a literal, which makes the search many times quicker.
    pattern = re.compile(rf"self\.(?:(?<=[=(,]self\.)|(?<=[=(,] self\.)){name}\s*[,)]".encode())
    return any(
        pattern.search(owner.content(path)) for owner, path in bodies.files(api.namespace, method.module)
    )


def _reason(error: BindingError, base: Function) -> str:
    if error.problem == "missing":
        return f"this override needs `{error.parameter}`, which is no longer passed"
    slots = binding.slots(base.signatures[0]) if base.signatures else []
    surplus = [*slots[error.position :], "*args"][0]
    return f"this override does not take `{error.parameter or surplus}`"


def _calls(subclass: Subclass, method: Declaration, name: str) -> Iterator[tuple[CallShape, Doubt | None]]:
    """How the package calls a method. A call on another object than `self` may be of another method."""
    namespace = subclass.api.namespace
    for base in subclass.bases:
        body = bodies.mentions(namespace, base.module, f"self.{name}(") and bodies.node(namespace, base)
        if not body:
            continue
        for caller in body.body:
            if isinstance(caller, bodies.FunctionNode) and caller.name in subclass.own_members:
                continue
            for receiver, call in _method_calls(caller).get(name, ()):
                if receiver == "self":
                    yield call, None
    package = subclass.api.supplier(method.module)
    # From outside, only a distinctive name tells which method is meant.
    if not subclass.is_given or package is None or "_" not in name.strip("_"):
        return
    for path in islice(package.search(name, r"(?<!self)(?<!super\(\))\.{}\("), _MOST_FILES):
        for receiver, call in _method_calls(package.tree(path)).get(name, ()):
            if receiver not in ("self", "super"):
                yield call, Doubt.PROBABLE_NAME


@bodies.once_per_tree
def _method_calls(tree: ast.AST) -> dict[str, list[tuple[str, CallShape]]]:
    """By the method's name, each call with the object that it is made on."""
    calls: dict[str, list[tuple[str, CallShape]]] = {}
    for node in syntax.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            positional = [argument for argument in node.args if not isinstance(argument, ast.Starred)]
            named = tuple(keyword.arg for keyword in node.keywords if keyword.arg)
            unpacks = len(positional) + len(named) < len(node.args) + len(node.keywords)
            shape = CallShape(len(positional), named, unpacks)
            calls.setdefault(node.func.attr, []).append((dotted(node.func.value), shape))
    return calls
