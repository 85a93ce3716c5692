"""Looks names up as Python would: through imports, aliases, stubs and inheritance."""

import builtins
import collections
import re
import typing
from collections.abc import Iterator
from typing import NamedTuple

from tracker.apidiff.api.definitions import Alias, Class, Definition, Function, Import, Variable
from tracker.apidiff.api.modules import Modules, from_stub
from tracker.apidiff.api.stars import StarImports
from tracker.apidiff.api.tracking import Input, Table

# Bases from outside the package that add no public attribute of their own.
_EMPTY_BASES = {"object", "ABC", "Generic", "Protocol", "TypedDict"}
_STANDARD = {"builtins": builtins, "collections": collections}


class Declaration(NamedTuple):
    """A definition and where it is made. A module has neither a `name` nor a `definition`."""

    module: str
    name: str = ""
    definition: Definition | None = None

    @property
    def place(self) -> tuple[str, str]:
        return self.module, self.name

    @property
    def path(self) -> str:
        return f"{self.module}.{self.name}".removesuffix(".")

    @property
    def is_module(self) -> bool:
        return self.definition is None

    @property
    def is_class(self) -> bool:
        return isinstance(self.definition, Class)

    @property
    def members(self) -> dict[str, Definition]:
        """A class's own members. Empty for anything else."""
        return self.definition.members if isinstance(self.definition, Class) else {}

    def member(self, name: str) -> "Declaration":
        """One of `members`."""
        return Declaration(self.module, f"{self.name}.{name}", self.members[name])


# Something that is there, or may be, but that we cannot see into.
OPAQUE = Declaration("", "", Variable())


class Lineage(NamedTuple):
    # A class and its ancestors, in the order of lookup. A base that we cannot see is there as a variable.
    classes: list[Declaration]
    # Whether we can see all their members.
    is_complete: bool

    def skipped_by_super(self, method: Declaration) -> int:
        """How many of the classes `super()` passes over in a method."""
        home = method.module, method.name.rpartition(".")[0]
        for count, owner in enumerate(self.classes, start=1):
            if owner.place == home:
                return count
        return len(self.classes)


class Namespace:
    """A lookup returns None only where the name is surely absent, and `OPAQUE` where we cannot tell."""

    def __init__(self, modules: Modules, main: str = "") -> None:
        """`main` is the top-level module that users import."""
        self.modules, self.main = modules, main
        self.packages, self.stubs, self.absolute = modules.packages, modules.stubs, modules.absolute
        # For each base class that we could not see: its top-level module, and that of its subclass.
        self.unseen: set[tuple[str, str]] = set()
        self._stars = StarImports(modules)
        self.visible = self._stars.visible
        self._declarations: Table[Declaration | None] = Table(modules.log)
        self._lineages: Table[Lineage] = Table(modules.log)

    def module(self, name: str) -> Declaration | None:
        return Declaration(name) if name in self.modules else None

    def is_hidden(self, module: str) -> bool:
        """Whether a module is private, a test, or in a helper package beside the one that users import."""
        if self.main in self.modules and module.partition(".")[0] != self.main:
            return True
        return re.search(r"(?:^|\.)(?:_|tests?\b)|_test$", module) is not None

    def has(self, module: str, name: str) -> bool | None:
        """Whether a module has a name. None where nothing says so, but the module may supply any."""
        if name in self.visible(module) or f"{module}.{name}" in self.modules:
            return True
        suppliers = self._stars.suppliers(module)
        if any(name in supplier.possible for supplier in suppliers):
            return True
        if any(supplier.open for supplier in suppliers):
            return None
        # The object that stands in for a lazy module may answer names that it does not list.
        if stand_in := self.modules[module].stand_in:
            loader = self.resolve(module, stand_in)
            if loader and isinstance(loader.definition, Class) and name.endswith(loader.definition.endings):
                return None
        return False

    def lookup(self, module: str, name: str) -> Declaration | None:
        """What one name of a module stands for."""
        return self._declarations.get((module, name), self._lookup_with_stub, module, name, in_a_cycle=OPAQUE)

    def _lookup_with_stub(self, module: str, name: str) -> Declaration | None:
        declaration = self._lookup(module, name)
        if declaration is OPAQUE:
            return self._class_in_stub(module, name)
        return declaration

    def _lookup(self, module: str, name: str) -> Declaration | None:
        if module not in self.modules:
            return OPAQUE
        submodule = self.module(f"{module}.{name}")
        visible = self.visible(module)
        if name not in visible:
            if submodule or self.has(module, name) is False:
                return submodule
            return OPAQUE
        if source := visible[name]:
            starred = self.lookup(source, name)
            if starred is None or starred is OPAQUE:
                return submodule or OPAQUE
            return starred
        definition = self.modules[module].names[name]
        match definition:
            case Import(target, None):
                return self.module(self.absolute(module, target)) or OPAQUE
            case Import(target, str(imported)):
                source = self.absolute(module, target)
                if (source, imported) == (module, name):
                    return submodule or OPAQUE
                return self.lookup(source, imported) or OPAQUE
            case Alias(target):
                aliased = self.resolve(module, target)
                # An alias of a method is bound to an object, and an alias of a constant is a constant.
                if aliased and "." not in aliased.name and not isinstance(aliased.definition, Variable):
                    return aliased
                return Declaration(module, name, Variable())
            case Variable() if submodule:
                return submodule  # A stand-in that loads the submodule when it is first used.
        return Declaration(module, name, definition)

    def _class_in_stub(self, module: str, name: str) -> Declaration:
        if module not in self.modules:
            return OPAQUE
        stub = self.modules[module].stub
        if stub and isinstance(stub.names.get(name), Class):
            return Declaration(module, name, from_stub(stub.names[name]))
        return OPAQUE

    def attribute(self, owner: Declaration, name: str, skip: int = 0) -> Declaration | None:
        """What `owner.name` stands for."""
        if owner.is_module:
            return self.lookup(owner.module, name)
        return self.member(owner, name, skip)

    def resolve(self, module: str, path: str) -> Declaration | None:
        """What a dotted name stands for in a module."""
        declaration: Declaration | None = Declaration(module)
        for name in path.split("."):
            declaration = declaration and self.attribute(declaration, name)
        return declaration

    def at(self, path: str) -> Declaration | None:
        """What a full name, such as `torch.nn.Linear`, stands for."""
        root, _, rest = path.partition(".")
        if rest and root in self.modules:
            return self.resolve(root, rest)
        return self.module(root)

    def annotation(self, module: str, path: str) -> Declaration | None:
        """As `resolve`, but it knows the standard types and what is imported for type checkers alone."""
        first, dot, rest = path.partition(".")
        if imported := dict(self.modules[module].for_typing).get(first):
            return self.at(self.modules.imported_path(module, imported) + dot + rest)
        return self._standard_class(module, path) or self.resolve(module, path)

    def in_effect(self, declaration: Declaration) -> Definition | None:
        """The definition, where a function that only calls one that only raises counts as raising too."""
        function = declaration.definition
        if not isinstance(function, Function) or not function.forwards:
            return function
        source = self.absolute(declaration.module, function.forwards.module)
        called = self.lookup(source, function.forwards.name or "")
        if called and isinstance(called.definition, Function):
            return function._replace(raises=called.definition.raises)
        return function

    def lineage(self, subclass: Declaration) -> Lineage:
        """Empty and incomplete for anything but a class."""
        if not isinstance(subclass.definition, Class):
            return Lineage([], False)
        alone = Lineage([subclass], False)
        return self._lineages.get(
            subclass.place, self._inherit, subclass, subclass.definition, in_a_cycle=alone
        )

    def _inherit(self, subclass: Declaration, definition: Class) -> Lineage:
        classes, is_complete = [subclass], not definition.dynamic
        for name in definition.bases:
            base = self.resolve(subclass.module, name)
            if base and base.is_class and base.place != subclass.place:
                inherited = self.lineage(base)
                classes = _followed_by(classes, inherited.classes)
                is_complete &= inherited.is_complete
            elif standard := self._standard_class(subclass.module, name):
                classes = _followed_by(classes, [standard])
            elif name.rpartition(".")[2] not in _EMPTY_BASES:
                roots = self._origin(subclass.module, name), subclass.module.partition(".")[0]
                self.unseen.add(roots)
                self.modules.log.note(Input("unseen", " ".join(roots)))
                # Whatever comes after a base that we cannot see may be hidden by it.
                classes.append(OPAQUE._replace(name=name))
                is_complete = False
        return Lineage(classes, is_complete)

    def _origin(self, module: str, name: str) -> str:
        """The top-level module from which a dotted name was imported. Empty for any other name."""
        imported = self.modules[module].names.get(name.partition(".")[0])
        if isinstance(imported, Import):
            return imported.module.partition(".")[0]
        return ""

    def _standard_class(self, module: str, name: str) -> Declaration | None:
        """A class from the standard library, of whose members we know only the names."""
        origin = "builtins"
        if name.partition(".")[0] in self.visible(module):
            origin = self._origin(module, name)
        last = name.rpartition(".")[2]
        if origin == "typing":
            real = typing.get_origin(getattr(typing, last, None))
        else:
            real = getattr(_STANDARD.get(origin), last, None)
        if not isinstance(real, type) or real.__name__ in _EMPTY_BASES:
            return None
        members: dict[str, Definition] = dict.fromkeys(dir(real), Variable(on_instance=True))
        return Declaration("", real.__name__, Class((), members))

    def members(self, subclass: Declaration) -> Iterator[tuple[str, Declaration]]:
        """The members of a class, inherited ones too, without those that only instances have."""
        seen = set()
        for owner in self.lineage(subclass).classes:
            for name, definition in owner.members.items():
                if name not in seen and not (isinstance(definition, Variable) and definition.on_instance):
                    seen.add(name)
                    yield name, owner.member(name)

    def member(self, subclass: Declaration, name: str, skip: int = 0) -> Declaration | None:
        """`skip` is how many classes of the lineage to pass over, as `super()` does."""
        classes, is_complete = self.lineage(subclass)
        for owner in classes[skip:]:
            if not owner.is_class:
                return OPAQUE
            if name in owner.members:
                return owner.member(name)
        return None if is_complete else OPAQUE

    def is_dataclass(self, subclass: Declaration) -> bool:
        for owner in self.lineage(subclass).classes:
            if isinstance(owner.definition, Class) and owner.definition.fields is not None:
                return True
        return False


def _followed_by(classes: list[Declaration], ancestors: list[Declaration]) -> list[Declaration]:
    """An ancestor that two bases share comes after both of them."""
    shared = {ancestor.place for ancestor in ancestors}
    return [owner for owner in classes if owner.place not in shared] + ancestors
