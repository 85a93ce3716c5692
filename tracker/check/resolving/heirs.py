"""Whether a subclass still fits its base: the methods that it overrides, and the fields that it declares."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from tracker.apidiff.api import binding, bodies, routes
from tracker.apidiff.api.binding import Call
from tracker.apidiff.api.definitions import Class, Function, Variable
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.routes import ResolvedObject
from tracker.apidiff.api.signatures import Difference
from tracker.check.resolving import hooks, names, setups
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.version_pair import Api, VersionPair
from tracker.model.changes import Confidence
from tracker.model.comparisons import Fact, What
from tracker.model.references import Reference
from tracker.util import syntax

_MOST_FILES = 12


def breaks(apis: VersionPair, reference: Reference) -> Iterator[Break]:
    route = routes.steps(reference.name)
    own = route if reference.role == "class" else route[:-1]
    match apis.old.reach(own), apis.new.reach(own):
        case (ResolvedObject(Declaration(_, _, Class()) as old),), (
            ResolvedObject(Declaration(_, _, Class()) as new),
        ):
            heir = _Heir(apis, old, new)
            if heir.bases_differ():
                yield from heir.unwritten() if reference.role == "class" else heir.member(route[-1])
                if reference.role == "class" or route[-1] == "__init__":
                    yield from setups.skipped(apis, old, new, constructor=reference.role != "class")


class _Heir:
    def __init__(self, apis: VersionPair, old: Declaration, new: Declaration) -> None:
        self.apis, self.old, self.new = apis, old, new

    def bases_differ(self) -> bool:
        lineage = self.apis.old.namespace.lineage(self.old)[0]
        suppliers = ((api.supplier(one.module) for api in (self.apis.old, self.apis.new)) for one in lineage)
        return any(before is not after for before, after in suppliers)

    def _break(
        self, what: What, base: Declaration, confidence: Confidence, reason: str, new: str | None = None
    ) -> Break:
        spelled = names.shortest(self.apis.old, base), f"{base.module}.{base.name}"
        return Break(Fact(what=what, names=spelled, new=new), confidence, reason, base)

    def _inherited(self, api: Api, heir: Declaration, name: str) -> Declaration | None:
        """What a package's class has under a name, past the classes of the heir's own code."""
        lineage, home = api.namespace.lineage(heir)[0], api.supplier(heir.module)
        for owner in lineage[1:]:
            if api.supplier(owner.module) not in (home, None) and name in getattr(
                owner.definition, "members", ()
            ):
                return api.namespace.member(owner, name)
        return None

    def unwritten(self) -> Iterator[Break]:
        """The methods that have become abstract. A class that leaves others so is a base itself."""
        inherited = (
            getattr(one.definition, "members", {}) for one in self.apis.new.namespace.lineage(self.new)[0]
        )
        if not any(
            type(member) is Function and member.abstract for some in inherited for member in some.values()
        ):
            return
        before = dict(self.apis.old.namespace.members(self.old))
        after = dict(self.apis.new.namespace.members(self.new))
        if any(getattr(member.definition, "abstract", False) for member in before.values()):
            return
        for name, member in after.items():
            if getattr(member.definition, "abstract", False):
                fact = Fact(what="method-required", names=(names.shortest(self.apis.new, member),))
                yield Break(fact, "medium", f"this class has no `{name}`", member)

    def member(self, name: str) -> Iterator[Break]:
        was = self._inherited(self.apis.old, self.old, name)
        now = self._inherited(self.apis.new, self.new, name)
        if name.startswith("__") or OPAQUE in (was, now):
            return
        own = self.apis.new.namespace.member(self.new, name)
        if (
            was
            and now
            and was.definition == Variable(on_instance=True)
            and isinstance(now.definition, Function)
        ):
            was = None  # The old base only named a method that it left to its subclasses.
        if was and now is None and (refused := self._refused(name, was)):
            yield refused
        elif was and self._is_dropped(name, was, now):
            yield self._unused(name, was)
        elif now and own and isinstance(own.definition, Function) and own.definition.signatures:
            yield from self._mismatch(name, own.definition, was, now)

    def _is_dropped(self, name: str, was: Declaration, now: Declaration | None) -> bool:
        if now and bodies.mentions(self.apis.new.namespace, now.module, f".{name}"):
            return False
        before, after = self.apis.old.supplier(was.module), self.apis.new.supplier(was.module)
        if before is None or after is None or before is after or not before.mentions(name, names.READS):
            return False
        # A base may lose a member, and still look for it on its subclasses.
        lineage = [
            one for one in self.apis.new.namespace.lineage(self.new)[0] if self.apis.new.supplier(one.module)
        ]
        looked_for = any(
            bodies.mentions(self.apis.new.namespace, one.module, f"self.{name}")
            for one in lineage
            if one.module != self.new.module
        )
        if now is None and not looked_for:
            return True
        return not after.mentions(name, names.READS)

    def _refused(self, name: str, was: Declaration) -> Break | None:
        before, after = self.apis.old.supplier(was.module), self.apis.new.supplier(was.module)
        exception = hooks.refusal(after, name) if after else None
        if exception is None or (before and hooks.refusal(before, name)):
            return None
        reason = f"it is overridden here, and the new version raises `{exception}` for that"
        return self._break("override-refused", was, "high", reason, exception)

    def _unused(self, name: str, was: Declaration) -> Break:
        is_field = isinstance(was.definition, Variable) or routes.is_property(was)
        what: What = "field-unread" if is_field else "override-unused"
        reason = "it is declared here" if is_field else "it is overridden here"
        if is_field and name.startswith("_") and (newer := self._newer_flag()):
            return self._break(what, was, "low", f"{reason}, but so is the new `{newer}`")
        if name in self.apis.own.read and is_field:
            return self._break(what, was, "medium", f"{reason}, and only this project still reads it")
        is_sure = not names.is_defined_anywhere(self.apis, was, name) and name not in self.apis.own.read
        return self._break(what, was, "high" if is_sure else "medium", reason)

    def _newer_flag(self) -> str | None:
        """A private setting that only the new base has. A class that declares one was written for both."""
        for name in getattr(self.new.definition, "members", ()):
            now = self._inherited(self.apis.new, self.new, name) if name.startswith("_") else None
            is_flag = now and isinstance(now.definition, Variable) and not now.definition.on_instance
            if is_flag and self._inherited(self.apis.old, self.old, name) is None:
                return str(name)
        return None

    def _mismatch(
        self, name: str, own: Function, was: Declaration | None, now: Declaration
    ) -> Iterator[Break]:
        """A method that is new in the base makes an override of what was the heir's own."""
        old, new = was.definition if was else own, now.definition
        if not isinstance(old, Function) or not isinstance(new, Function) or old.signatures == new.signatures:
            return
        was = was or now
        before = {
            one
            for call, _ in _calls(self.apis.old, self.old, was, name)
            for one in binding.refusals(own, call)
        }
        calls = list(_calls(self.apis.new, self.new, now, name))
        for call, on_self in calls:
            # A call that the base's own method would refuse is of some other method of that name.
            refused = [one for one in binding.refusals(own, call) if one not in before]
            if refused and not binding.refusals(new, call):
                reason = f"this override {_fault(refused[0], new)}"
                yield self._break("override-mismatch", was, "high" if on_self else "medium", reason)
                return
        # A method that is handed on, or looked up by a string, has no call that we can see.
        handed_on = _is_handed_on(self.apis.new, now, name)
        if was is now or (calls and not handed_on) or _refuses(own, old, handed_on):
            return
        if refused := _refuses(own, new, handed_on):
            yield self._break("override-mismatch", was, "medium", f"this override {_fault(refused[0], new)}")


def _refuses(own: Function, base: Function, with_optional: bool) -> list[Difference]:
    """Why an override does not take the positional arguments of the base's method."""
    if not base.signatures or any(parameter.kind == "*" for parameter in base.signatures[0]):
        return []
    places = [p for p in base.signatures[0] if p.kind in ("positional", "either")]
    return binding.refusals(own, Call(sum(with_optional or p.default is None for p in places), ()))


def _is_handed_on(api: Api, method: Declaration, name: str) -> bool:
    pattern = re.compile(rf"[=(,] ?self\.{name}\s*[,)]".encode())
    return any(
        pattern.search(owner.content(path)) for owner, path in bodies.files(api.namespace, method.module)
    )


def _fault(refusal: Difference, base: Function) -> str:
    if refusal.what == "parameter-required":
        return f"needs `{refusal.parameter}`, which is no longer passed"
    places = binding.slots(base.signatures[0])[refusal.position :] if base.signatures else []
    return f"does not take `{refusal.parameter or next(iter(places), '*args')}`"


def _calls(api: Api, heir: Declaration, method: Declaration, name: str) -> Iterator[tuple[Call, bool]]:
    """How the package calls a method, each with whether it does so on the object itself."""
    overridden = getattr(heir.definition, "members", {})
    home = api.supplier(heir.module)
    for owner in api.namespace.lineage(heir)[0]:
        if api.supplier(owner.module) in (home, None) or not bodies.mentions(
            api.namespace, owner.module, f"self.{name}("
        ):
            continue
        for caller in getattr(bodies.node(api.namespace, owner), "body", ()):
            if getattr(caller, "name", None) not in overridden:
                yield from ((call, True) for receiver, call in _in(caller, name) if receiver == "self")
    supplier = api.supplier(method.module)
    # From outside, only a distinctive name tells which method is meant.
    if supplier and "_" in name.strip("_"):
        for path in islice(supplier.search(name, r"(?<!self)(?<!super\(\))\.{}\("), _MOST_FILES):
            yield from (
                (call, False)
                for receiver, call in _in(supplier.tree(path), name)
                if receiver not in ("self", "super")
            )


def _in(tree: ast.AST, name: str) -> Iterator[tuple[str, Call]]:
    for part in syntax.walk(tree):
        if isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute) and part.func.attr == name:
            plain = [argument for argument in part.args if not isinstance(argument, ast.Starred)]
            keywords = tuple(keyword.arg for keyword in part.keywords if keyword.arg)
            unpacks = len(plain) + len(keywords) < len(part.args) + len(part.keywords)
            yield dotted(part.func.value), Call(len(plain), keywords, unpacks)
