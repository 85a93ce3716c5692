"""Whether each step of a route still leads somewhere."""

import ast
import re
from collections.abc import Iterator

from tracker.apidiff.api import bodies, routes
from tracker.apidiff.api.definitions import Class, Function
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.routes import CALL, ResolvedObjects, Steps
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.version_pair import Api, VersionPair
from tracker.model.changes import Confidence
from tracker.model.comparisons import Fact, What
from tracker.model.references import Reference
from tracker.util.text import unique

READS = r"""\.{}\b|["']{}["']"""
_DEFINES = r"""\b(?:def|class|as) {}\b|\b{}\s*[:=,)](?!=)|["']{}["']|import .*\b{}\b"""

# A `__getattr__` that asks another object, or a table of its own, for the name.
_DELEGATES = re.compile(r"\bgetattr\(|(?<!object)(?<!super\(\))\.__getattr|return self\.(?!__getattr)")


def breaks(apis: VersionPair, reference: Reference, confirmed: str | None = None) -> Iterator[Break]:
    """`confirmed` is a name that a type checker, too, finds on the old side alone."""
    route = routes.steps(reference.name)
    # What comes before a call was judged with that call.
    start = max((n + 1 for n, step in enumerate(route) if not routes.is_name(step)), default=0)
    for end in range(start + 1, len(route) + 1):
        path = route[:end]
        if end <= reference.modules and ".".join(path) in apis.old.namespace.modules:
            found = _imported(apis, path)
        elif end > 1:
            found = _missing(apis, path, path[-1] == confirmed) or _disabled(
                apis, path, reference.called and path == route
            )
        else:
            continue
        if found:
            yield (
                _as_written_to(apis, found, path[-1])
                if reference.role == "write" and path == route
                else found
            )
            if found.fact.what != "deprecated":
                return


def spelled(apis: VersionPair, route: Steps, found: Declaration) -> tuple[str, ...]:
    """As the code writes it, where that is a package's name for it; then as it is defined."""
    defined = ".".join(filter(None, found[:2]))
    calls = [n for n, step in enumerate(route) if step == CALL]
    direct = all(isinstance(t.found.definition, Class) for n in calls for t in apis.old.reach(route[:n]))
    owners = apis.old.reach(route[:-1]) if len(route) > 1 else ()
    through_value = any(not isinstance(t.found.definition, Class | None) for t in owners)
    if route[0] in apis.local or "[" in "".join(route) or not direct or through_value:
        return (shortest(apis.old, found), defined)
    return (routes.written(route), defined)


def shortest(api: Api, found: Declaration) -> str:
    first = found.name.partition(".")[0]
    parts = found.module.split(".")
    for length in range(1, len(parts) if first else 0):
        offered = api.namespace.lookup(home := ".".join(parts[:length]), first)
        if offered and offered[:2] == (found.module, first):
            return f"{home}.{found.name}"
    return ".".join(filter(None, found[:2]))


def is_defined_anywhere(apis: VersionPair, found: Declaration, name: str) -> bool:
    """Whether the new version of the package that had a definition still has any of that name."""
    supplier = apis.new.supplier(found.module)
    return supplier is None or supplier.mentions(name, _DEFINES)


def _imported(apis: VersionPair, path: Steps) -> Break | None:
    name, (before, after) = ".".join(path), (api.namespace.modules for api in (apis.old, apis.new))
    if name in before.stubs:
        return None
    found = Declaration(name, "", None)
    if name in after:
        raises = None if before[name].raises else after[name].raises
        fact = Fact(what="only-raises", names=(name,), new=raises)
        return Break(fact, "high", "it is imported here", found) if raises else None
    parent = name.rpartition(".")[0]
    if parent and (
        parent not in after or path[-1] in after[parent].aliased or name.endswith(after[path[0]].made_up)
    ):
        return None
    return Break(Fact(what="module-removed", names=(name,)), "high", "it is imported here", found)


def _has(api: Api, owners: ResolvedObjects, name: str) -> bool | None:
    answers = {api.has(owner, name) for owner in owners}
    if True in answers:
        return True
    return False if answers == {False} else None


def _missing(apis: VersionPair, path: Steps, confirmed: bool) -> Break | None:
    name, before, after = path[-1], apis.old.values(path[:-1]), apis.new.values(path[:-1])
    if not after or not all(isinstance(owner.found.definition, Class | None) for owner in after):
        return None
    still = _has(apis.new, after, name)
    if still and (_is_only_stray(apis, before, after, name) or _is_only_a_word(apis, before, after, name)):
        still = None
    if still:
        return None
    had = _has(apis.old, before, name)
    if changed := _other_type(apis, path, had, still):
        return changed
    if not had:
        return None
    owner = next(owner for owner in before if apis.old.has(owner, name))
    found = _definition(apis.old, owner, name)
    if still is None and _is_still_described(apis, found):
        return None
    is_module = (
        f"{owner.found.module}.{name}" in apis.old.namespace.modules and owner.found.definition is None
    )
    what: What = "module-removed" if is_module and not found.name else "name-removed"
    confidence, reason = _sureness(apis, found, name, after, still, confirmed)
    if owner.found.definition is None:
        # A name that a module only imported is gone from that module, and from nowhere else.
        spellings = unique((spelled(apis, path, found)[0], f"{owner.found.module}.{name}"))
        is_written = path[0] not in apis.local and CALL not in path
        return Break(
            Fact(what=what, names=spellings if is_written else spellings[-1:]), confidence, reason, found
        )
    return Break(Fact(what=what, names=spelled(apis, path, found)), confidence, reason, found)


def _is_only_stray(apis: VersionPair, before: ResolvedObjects, after: ResolvedObjects, name: str) -> bool:
    """Whether all that is left of a real member is an assignment to some object."""
    having = (owner for owner in after if apis.new.has(owner, name))
    is_stray = all(apis.new.is_stray(owner, name) for owner in having)
    return is_stray and not any(apis.old.is_stray(owner, name) for owner in before)


def _is_only_a_word(apis: VersionPair, before: ResolvedObjects, after: ResolvedObjects, name: str) -> bool:
    """Whether all that is left of a method is a string that the class already had beside it."""
    if not before or not all(_cannot_supply(apis.new, owner, name) for owner in after):
        return False
    was_a_method = all(isinstance(_definition(apis.old, it, name).definition, Function) for it in before)
    return was_a_method and all(apis.old.may_set_by_name(owner, name) for owner in before)


def _is_still_described(apis: VersionPair, found: Declaration) -> bool:
    """Whether a stub's class keeps a member, which may so come through a base that we cannot follow."""
    if "." not in found.name or not getattr(found.definition, "stub", False):
        return False
    return apis.new.namespace.at(shortest(apis.old, found)) not in (None, OPAQUE)


def _definition(api: Api, owner: routes.ResolvedObject, name: str) -> Declaration:
    member = api.member(owner, name)
    if member and member.found is not OPAQUE:
        return member.found
    classes = api.namespace.lineage(owner.found)[0] if owner.found.definition else []
    home = next((one for one in classes if api.supplier(one.module)), owner.found)
    return Declaration(home.module, f"{home.name}.{name}".lstrip("."), OPAQUE.definition)


def _sureness(
    apis: VersionPair,
    found: Declaration,
    name: str,
    after: ResolvedObjects,
    still: bool | None,
    confirmed: bool,
) -> tuple[Confidence, str]:
    described = getattr(found.definition, "stub", False) or found.module in apis.old.namespace.stubs
    in_module = after[0].found.definition is None
    if isinstance(found.definition, Function) and all(_cannot_supply(apis.new, it, name) for it in after):
        still = False
    closed = still is False and all(owner.exact for owner in after) and not described
    if closed or (confirmed and in_module and not described) or not is_defined_anywhere(apis, found, name):
        return "high", "it is used here"
    if described:
        return "medium", "it is used here; only the package's stubs show that it is gone"
    if in_module:
        return "medium", "it is used here; the module may still supply it as it runs"
    if still is False:
        return "medium", "it is used here; the object may be of a subclass that has it"
    return "medium", "it is used here; the class, or a base that we cannot see, may still supply it"


def _cannot_supply(api: Api, owner: routes.ResolvedObject, name: str) -> bool:
    """Whether no `__getattr__` of a class can stand in for a method, since it only looks up data."""
    if not isinstance(owner.found.definition, Class):
        return False
    for base in api.namespace.lineage(owner.found)[0]:
        if not isinstance(base.definition, Class) or name in base.definition.members:
            return False
        if "__getattr__" in base.definition.members:
            hook = bodies.node(api.namespace, base._replace(name=f"{base.name}.__getattr__"))
            if hook is None or name in bodies.strings(hook) or _DELEGATES.search(ast.unparse(hook)):
                return False
    return True


def _other_type(apis: VersionPair, path: Steps, had: bool | None, still: bool | None) -> Break | None:
    """For a function that is now declared to return something else, which lacks the attribute."""
    if path[-2] != CALL or had is False or still is not False:
        return None
    match apis.old.reach(path[:-2]), apis.new.reach(path[:-2]):
        case (routes.ResolvedObject(Declaration(_, _, Function() as old) as found), *_), (
            routes.ResolvedObject(Declaration(_, _, Function() as new)),
            *_,
        ):
            was, now = ({name.rpartition(".")[2] for name in one.returns} for one in (old, new))
            before = {thing.found.name for thing in apis.old.values(path[:-1])}
            after = {thing.found.name for thing in apis.new.values(path[:-1])}
            # An old type that we cannot see has to be another package's, and not a type variable.
            is_known = had or all("." in name for name in old.returns)
            if was and is_known and was.isdisjoint(now) and before.isdisjoint(after):
                fact = Fact(
                    what="return-changed", names=spelled(apis, path[:-2], found), new=" | ".join(new.returns)
                )
                return Break(fact, "medium", f"its result has no `{path[-1]}`", found)
    return None


def _disabled(apis: VersionPair, path: Steps, called: bool) -> Break | None:
    """A name that is still there, but only raises, warns, or cannot be called any more."""
    before, after = apis.old.reach(path), apis.new.reach(path)
    if not before or len(after) != 1 or before[0].found.definition is None:
        return None
    old, new = before[0].found, after[0].found
    was, now = apis.old.namespace.in_effect(old), apis.new.namespace.in_effect(new)
    owner = after[0].owner
    raises = None if getattr(was, "raises", None) else getattr(now, "raises", None)
    # A base class raises where its subclasses are to define the method.
    left_open = raises == "NotImplementedError" and owner and owner.found.definition and not owner.skip
    if raises and not left_open and (owner is None or owner.exact):
        fact = Fact(what="only-raises", new=raises)
    elif called and routes.is_property(new) and isinstance(was, Function) and was.signatures:
        fact = Fact(what="now-property")
    elif getattr(now, "deprecated", False) and not getattr(was, "deprecated", False):
        fact = Fact(what="deprecated")
    else:
        return None
    return Break(fact.model_copy(update={"names": spelled(apis, path, old)}), "high", "it is used here", old)


def _as_written_to(apis: VersionPair, found: Break, name: str) -> Break:
    """Setting an attribute that is gone raises nothing."""
    if found.fact.what != "name-removed":
        return found
    fact = found.fact.model_copy(update={"what": "field-unread"})
    supplier = apis.new.supplier(found.found.module)
    if "." in found.found.name and supplier and supplier.mentions(name, READS):
        return Break(fact, "low", "it is set here; other code reads an attribute of that name", found.found)
    return Break(
        fact, "low" if found.confidence == "low" else "medium", "it is set here, to no effect", found.found
    )
