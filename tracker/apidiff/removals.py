"""Whether a module or a class has lost a name, and what could still supply it.

No name is called gone while a module's `__getattr__`, a star import, a file that does not parse or a base
class from another package may supply it. A method that a class loses is gone even if the class has a
`__getattr__`, as a data frame does. That is `medium` where the `__getattr__` names the method or asks another
object for it, and `low` where it is new and seems to compute the name.
"""

import ast
import re
from itertools import islice
from typing import NamedTuple

from tracker.apidiff.api import attributes, bodies
from tracker.apidiff.api.definitions import Class, Function
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.routes import ResolvedObject, ResolvedObjects, Steps
from tracker.apidiff.api.version import Api
from tracker.model.confidence import Doubt, Match

# A `__getattr__` that asks another object, or a table of its own, for the name.
_DELEGATES = re.compile(r"\bgetattr\(|(?<!object)(?<!super\(\))\.__getattr|return self\.(?!__getattr)")
_MANY = 10


class Removal(NamedTuple):
    name: str
    declaration: Declaration
    # The old module or object that had it.
    owner: ResolvedObject
    # What the route leads to in its place now.
    new_owners: ResolvedObjects
    # Whether we can see all that could supply it.
    is_proven: bool

    @property
    def is_from_a_module(self) -> bool:
        return self.owner.declaration.definition is None

    @property
    def is_a_module(self) -> bool:
        return self.is_from_a_module and not self.declaration.name

    def lost_base(self, old: Api, new: Api) -> tuple[str, str] | None:
        """Where the member stays in its class: that class's name, and the one that no longer inherits it."""
        module, base = self.declaration.module, self.declaration.name.rpartition(".")[0]
        if not base or new.namespace.at(old.public_name(self.declaration)) in (None, OPAQUE):
            return None
        for heir in reversed(old.ancestry(self.owner.declaration)):
            if old.supplier(heir.module) and (module, base) in [
                each.place for each in old.ancestry(heir)[1:]
            ]:
                return base, old.public_name(heir)
        return None

    def match(self, old: Api, new: Api) -> Match:
        """For a reference to the name."""
        used = "it is used here"
        if attributes.is_stray(old.namespace, self.owner, self.name) and new.still_defines(
            self.declaration.module, self.name
        ):
            return Match(f"{used}; the old class only set it on some objects", Doubt.SUSPECTED)
        if self.is_from_a_module and _may_be_gathered(new, self.new_owners[0].declaration, self.declaration):
            return Match(
                f"{used}; the module loads names lazily, and may still provide it", Doubt.PARTIAL_SOURCES
            )
        is_stub = old.is_stub(self.declaration)
        if self.is_proven and not is_stub and all(owner.exact for owner in self.new_owners):
            return Match(used)
        if not new.still_defines(self.declaration.module, self.name):
            return Match(used)
        if is_stub:
            return Match(f"{used}; only the package's type stubs show that it is gone", Doubt.PARTIAL_SOURCES)
        if self.new_owners[0].declaration.definition is None:
            # A module's own stub lists what it supplies as it runs.
            stub = new.namespace.modules[self.new_owners[0].declaration.module].stub
            if stub and "__getattr__" not in stub.names:
                return Match(used)
            return Match(f"{used}; the module may still provide it at run time", Doubt.PARTIAL_SOURCES)
        if self.is_proven and _has_moved_to_subclasses(new, self.declaration.module, self.name):
            return Match(f"{used}; many subclasses now have it", Doubt.RARELY_MATTERS)
        if self.is_proven:
            return Match(f"{used}; the object may be of a subclass that has it", Doubt.PROBABLE_NAME)
        if _is_now_computed(old, new, self):
            return Match(f"{used}; a new `__getattr__` seems to supply it", Doubt.SUSPECTED)
        unseen = "the class, or a base that we cannot see, may still supply it"
        return Match(f"{used}; {unseen}", Doubt.PARTIAL_SOURCES)


def _may_be_gathered(api: Api, owner: Declaration, name: Declaration) -> bool:
    """A lazy package may collect its names from the `__all__` of the files below it."""
    modules = api.namespace.modules
    if not owner.is_module or not modules[owner.module].stand_in or name.module not in modules:
        return False
    return name.module != owner.module and name.name in (modules[name.module].exported or ())


def _is_now_computed(old: Api, new: Api, removal: Removal) -> bool:
    """Whether the class has gained a `__getattr__`, whose module spells the name or its stem."""
    if any("__getattr__" in base.members for base in old.ancestry(removal.owner.declaration)):
        return False
    spellings = {removal.name, removal.name.rpartition("_")[0]} - {""}
    for base in new.ancestry(removal.new_owners[0].declaration):
        if "__getattr__" in base.members and not spellings.isdisjoint(
            new.namespace.modules.quoted(base.module)
        ):
            return True
    return False


def _has_moved_to_subclasses(new: Api, module: str, name: str) -> bool:
    package = new.supplier(module)
    setting = package.search(name, r"\bself\.{} = |^    {}: ") if package else ()
    return len(list(islice(setting, _MANY))) == _MANY


def find(old: Api, new: Api, route: Steps, is_used: bool) -> Removal | None:
    """`is_used` is for a name in code that works, which the old version must therefore have had."""
    name, before, after = route[-1], old.values(route[:-1]), new.values(route[:-1])
    if not after or not all(isinstance(owner.declaration.definition, Class | None) for owner in after):
        return None
    if name == "__all__":
        return None  # It is read as a module's exports, and so is among no module's names.
    remains = has(new, after, name)
    if remains and not _only_seems_to_remain(old, new, before, after, name):
        return None
    owner = next((owner for owner in before if attributes.has(old.namespace, owner, name)), None)
    if owner is None and is_used and remains is False and not _may_be_made(new, after[0], name):
        owner = next((owner for owner in before if _may_be_made(old, owner, name)), None)
    if owner is None:
        return None
    declaration = _declaration(old, owner, name)
    if remains is not False and _is_still_in_the_stub(old, new, declaration):
        return None
    is_method = isinstance(declaration.definition, Function)
    is_proven = remains is False or (is_method and _cannot_supply(new, after, name))
    return Removal(name, declaration, owner, after, is_proven)


def _may_be_made(api: Api, owner: ResolvedObject, name: str) -> bool:
    """Whether it is among the strings of a module, which may make names of them as it runs."""
    return owner.declaration.is_module and name in api.namespace.modules.quoted(owner.declaration.module)


def has(api: Api, owners: ResolvedObjects, name: str) -> bool | None:
    """Whether any of the objects has the attribute. None where we cannot tell."""
    answers = {attributes.has(api.namespace, owner, name) for owner in owners}
    if True in answers:
        return True
    return False if answers == {False} else None


def _only_seems_to_remain(
    old: Api, new: Api, before: ResolvedObjects, after: ResolvedObjects, name: str
) -> bool:
    """Whether all that is left is an assignment to another object, or a string that the class had before."""
    having = [owner for owner in after if attributes.has(new.namespace, owner, name)]
    is_stray = all(attributes.is_stray(new.namespace, owner, name) for owner in having)
    if is_stray and not any(attributes.is_stray(old.namespace, owner, name) for owner in before):
        return True
    if not before or not _cannot_supply(new, after, name):
        return False
    for owner in before:
        was_a_method = isinstance(_declaration(old, owner, name).definition, Function)
        if not was_a_method or not attributes.may_set_by_name(old.namespace, owner, name):
            return False
    return True


def _is_still_in_the_stub(old: Api, new: Api, declaration: Declaration) -> bool:
    """Whether a stub's class keeps a member, which may so come through a base that we cannot follow."""
    definition = declaration.definition
    if "." not in declaration.name or not (isinstance(definition, Function) and definition.stub):
        return False
    return new.namespace.at(old.public_name(declaration)) not in (None, OPAQUE)


def _declaration(api: Api, owner: ResolvedObject, name: str) -> Declaration:
    """Where we cannot see the definition, it is taken to be in the first class that a package defines."""
    member = owner.member(api.namespace, name)
    if member and member.declaration is not OPAQUE:
        return member.declaration
    home = next(
        (base for base in api.ancestry(owner.declaration) if api.supplier(base.module)), owner.declaration
    )
    return Declaration(home.module, f"{home.name}.{name}".lstrip("."), OPAQUE.definition)


def _cannot_supply(api: Api, owners: ResolvedObjects, method: str) -> bool:
    """Whether no `__getattr__` of the classes can stand in for a method, since it only looks up data."""
    for owner in owners:
        if not owner.declaration.is_class:
            return False
        for base in api.ancestry(owner.declaration):
            if not base.is_class or method in base.members or _getattr_may_supply(api, base, method):
                return False
    return True


def _getattr_may_supply(api: Api, base: Declaration, method: str) -> bool:
    if "__getattr__" not in base.members:
        return False
    hook = bodies.node(api.namespace, base._replace(name=f"{base.name}.__getattr__"))
    return hook is None or method in bodies.strings(hook) or _delegates(hook)


@bodies.once_per_tree
def _delegates(hook: ast.AST) -> bool:
    return _DELEGATES.search(ast.unparse(hook)) is not None
