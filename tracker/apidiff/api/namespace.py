"""A surface as Python would resolve it: imports, star imports, stubs and inheritance."""

import builtins
import collections
import re
import typing
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tracker.apidiff.api.definitions import (
    Alias,
    Class,
    Definition,
    Function,
    Import,
    Module,
    Parameter,
    Variable,
)
from tracker.apidiff.api.modules import Modules, from_stub

# Bases from outside the package that add no public attribute of their own.
_EMPTY_BASES = {"object", "ABC", "Generic", "Protocol", "TypedDict"}
_STANDARD = {"builtins": builtins, "collections": collections}


class Declaration(NamedTuple):
    """A definition and where it is made. `definition` is None for a module."""

    module: str
    name: str
    definition: Definition | None

    @property
    def place(self) -> tuple[str, str]:
        return self.module, self.name

    @property
    def path(self) -> str:
        return f"{self.module}.{self.name}".removesuffix(".")

    @property
    def is_class(self) -> bool:
        return isinstance(self.definition, Class)

    @property
    def members(self) -> dict[str, Definition]:
        """A class's own members. Empty for anything else."""
        return self.definition.members if isinstance(self.definition, Class) else {}


# Something that is there, or may be, but that we cannot see into.
OPAQUE = Declaration("", "", Variable())


class Namespace:
    def __init__(self, modules: Modules, main: str = "") -> None:
        """`main` is the top-level module that users import."""
        self.modules, self.main = modules, main
        self.packages, self.stubs = modules.packages, modules.stubs
        # The top-level modules of the base classes that we could not see, each with that of its heir.
        self.unseen: set[tuple[str, str]] = set()
        self._found: dict[tuple[str, str], Declaration | None] = {}
        self._supplying: dict[str, list[Module | None]] = {}
        self._visible: dict[str, dict[str, str | None]] = {}
        self._lineages: dict[tuple[str, str], tuple[list[Declaration], bool]] = {}

    def absolute(self, module: str, target: str) -> str:
        level = len(target) - len(target.lstrip("."))
        if not level:
            return target
        parts = module.split(".")
        kept = parts[: len(parts) - level + (module in self.packages)]
        return ".".join([*kept, *filter(None, [target[level:]])])

    def _source(self, module: str, star: str) -> str:
        """A lazy module's star imports never run, so one can lack its dot and still mean a submodule."""
        inner = f"{module}.{star}"
        return (
            inner if self.modules[module].stand_in and inner in self.modules else self.absolute(module, star)
        )

    def visible(self, module: str) -> dict[str, str | None]:
        """Each name of a module, with the module that a star import takes it from."""
        if module not in self._visible:
            held = self.modules[module]
            names = self._visible[module] = dict.fromkeys(held.names)
            for star, earlier in held.stars:
                source = self._source(module, star)
                if source in self.modules and source != module:
                    offered = self._starred(source)
                    names.update((n, source) for n in offered if n in earlier or n not in held.names)
        return self._visible[module]

    def _starred(self, module: str) -> Iterable[str]:
        if (exported := self.modules.exported(module)) is not None:
            if not self.modules.gathers(module):
                return exported
            return exported.union(name for name, source in self.visible(module).items() if source)
        held = self.modules[module]
        public = [name for name in self.visible(module) if name[0] != "_"]
        if module not in self.stubs:
            return public
        # What a stub imports for its annotations is not in the compiled module.
        return [name for name in public if getattr(held.names.get(name), "explicit", True)]

    def has(self, module: str, name: str) -> bool | None:
        """None where nothing says that a module has the name, but it may supply any."""
        if name in self.visible(module) or f"{module}.{name}" in self.modules:
            return True
        suppliers = self._suppliers(module)
        if any(held and name in held.possible for held in suppliers):
            return True
        is_open = any(held is None or held.open for held in suppliers)
        return None if is_open or name.endswith(self._endings(module)) else False

    def _endings(self, module: str) -> tuple[str, ...]:
        """Of the names that a lazy module may answer without listing them."""
        stand_in = self.modules[module].stand_in
        found = self.resolve(module, stand_in) if stand_in else None
        return found.definition.endings if found and isinstance(found.definition, Class) else ()

    def _suppliers(self, module: str) -> list[Module | None]:
        """A module, and those that its star imports take any name from. None is another package's."""
        if module not in self._supplying:
            held = self.modules[module]
            found = self._supplying[module] = [held]
            for source in (self._source(module, star) for star, _ in held.stars):
                if source.partition(".")[0] not in self.modules:
                    found.append(None)
                elif source in self.modules and source != module and self.modules.exported(source) is None:
                    found += self._suppliers(source)
        return self._supplying[module]

    def lookup(self, module: str, name: str) -> Declaration | None:
        """None only where the name is surely absent."""
        key = module, name
        if key not in self._found:
            self._found[key] = OPAQUE  # In case of a cycle.
            found = self._lookup(module, name)
            self._found[key] = self._described(module, name) if found is OPAQUE else found
        return self._found[key]

    def _described(self, module: str, name: str) -> Declaration:
        stub = self.modules[module].stub if module in self.modules else None
        told = stub.names.get(name) if stub else None
        return Declaration(module, name, from_stub(told)) if isinstance(told, Class) else OPAQUE

    def _lookup(self, module: str, name: str) -> Declaration | None:
        if module not in self.modules:
            return OPAQUE
        submodule = Declaration(f"{module}.{name}", "", None) if f"{module}.{name}" in self.modules else None
        visible = self.visible(module)
        if name not in visible:
            return submodule or (None if self.has(module, name) is False else OPAQUE)
        if source := visible[name]:
            found = self.lookup(source, name) or OPAQUE
            return submodule or found if found is OPAQUE else found
        definition = self.modules[module].names[name]
        if isinstance(definition, Import):
            target = self.absolute(module, definition.module)
            if definition.name is None:
                return Declaration(target, "", None) if target in self.modules else OPAQUE
            if f"{target}.{definition.name}" == f"{module}.{name}":
                return submodule or OPAQUE
            return self.lookup(target, definition.name) or OPAQUE
        if isinstance(definition, Alias):
            aliased = self.resolve(module, definition.target)
            # An alias of a method is bound to an object, and an alias of a constant is a constant.
            usable = aliased and "." not in aliased.name and not isinstance(aliased.definition, Variable)
            return aliased if usable else Declaration(module, name, Variable())
        if submodule and isinstance(definition, Variable):
            return submodule  # A stand-in that loads it when it is first used.
        return Declaration(module, name, definition)

    def resolve(self, module: str, path: str) -> Declaration | None:
        found: Declaration | None = Declaration(module, "", None)
        for part in path.split("."):
            if found is None or found is OPAQUE:
                break
            if found.definition is None:
                found = self.lookup(found.module, part)
            else:
                found = self.member(found, part) if isinstance(found.definition, Class) else OPAQUE
        return found

    def annotation(self, module: str, path: str) -> Declaration | None:
        """As `resolve`, but it knows the standard types and what is imported for type checkers alone."""
        first, *rest = path.split(".")
        imported = dict(self.modules[module].for_typing).get(first)
        if imported is None:
            return self._standard(module, path) or self.resolve(module, path)
        return self.at(".".join(filter(None, (self.absolute(module, imported.module), imported.name, *rest))))

    def in_effect(self, found: Declaration) -> Definition | None:
        """A function that only calls one that only raises, only raises too."""
        own = found.definition
        if isinstance(own, Function) and own.forwards:
            called = self.lookup(self.absolute(found.module, own.forwards.module), own.forwards.name or "")
            return own._replace(raises=getattr(called and called.definition, "raises", None))
        return own

    def at(self, path: str) -> Declaration | None:
        """What a user gets by writing out a name."""
        root, _, rest = path.partition(".")
        return (
            None
            if root not in self.modules
            else self.resolve(root, rest)
            if rest
            else Declaration(root, "", None)
        )

    def lineage(self, found: Declaration) -> tuple[list[Declaration], bool]:
        """A class and its ancestors in the order of lookup, and whether we can see all of them."""
        key = found.module, found.name
        if key not in self._lineages:
            self._lineages[key] = [found], False
            assert isinstance(found.definition, Class)
            classes, whole = [found], not found.definition.dynamic
            for name in found.definition.bases:
                base = self.resolve(found.module, name)
                if base and isinstance(base.definition, Class) and base[:2] != key:
                    ancestors, seen = self.lineage(base)
                    # A shared ancestor comes after all of its heirs.
                    shared = {ancestor[:2] for ancestor in ancestors}
                    classes, whole = [c for c in classes if c[:2] not in shared] + ancestors, whole and seen
                elif standard := self._standard(found.module, name):
                    classes = [c for c in classes if c[:2] != standard[:2]] + [standard]
                elif name.rpartition(".")[2] not in _EMPTY_BASES:
                    self.unseen.add((self._origin(found.module, name), found.module.partition(".")[0]))
                    # Whatever comes after a base that we cannot see may be hidden by it.
                    classes, whole = [*classes, OPAQUE._replace(name=name)], False
            self._lineages[key] = classes, whole
        return self._lineages[key]

    def _origin(self, module: str, name: str) -> str:
        """The top-level module from which a dotted name was imported. Empty for any other name."""
        imported = self.modules[module].names.get(name.partition(".")[0])
        return imported.module.partition(".")[0] if isinstance(imported, Import) else ""

    def _standard(self, module: str, name: str) -> Declaration | None:
        """A base class from the standard library, of whose members we know the names alone."""
        origin = self._origin(module, name) if name.partition(".")[0] in self.visible(module) else "builtins"
        last = name.rpartition(".")[2]
        real = getattr(typing, last, None) if origin == "typing" else None
        real = typing.get_origin(real) or getattr(_STANDARD.get(origin), last, None)
        if not isinstance(real, type) or real.__name__ in _EMPTY_BASES:
            return None
        members: dict[str, Definition] = dict.fromkeys(dir(real), Variable(on_instance=True))
        return Declaration("", real.__name__, Class((), members))

    def members(self, found: Declaration) -> Iterator[tuple[str, Declaration]]:
        seen = set()
        for owner in self.lineage(found)[0]:
            for name, definition in (
                owner.definition.members.items() if isinstance(owner.definition, Class) else ()
            ):
                if name not in seen and not (isinstance(definition, Variable) and definition.on_instance):
                    seen.add(name)
                    yield name, Declaration(owner.module, f"{owner.name}.{name}", definition)

    def member(self, found: Declaration, name: str, skip: int = 0) -> Declaration | None:
        """`skip` is how many classes of its lineage to pass over, as `super()` does."""
        classes, whole = self.lineage(found)
        for owner in classes[skip:]:
            if not isinstance(owner.definition, Class):
                return OPAQUE
            if name in owner.definition.members:
                return Declaration(owner.module, f"{owner.name}.{name}", owner.definition.members[name])
        return None if whole else OPAQUE

    def constructor(self, found: Declaration, skip: int = 0) -> Function | None:
        classes = [owner.definition for owner in self.lineage(found)[0][skip:]]
        for index, owner in enumerate(classes):
            if not isinstance(owner, Class):
                return None
            if owner.fields is not None:
                ancestors = classes[index:]
                # Such a hook makes each subclass a dataclass, and may let it take more than its fields.
                hooked = index > 0 and "__init_subclass__" in owner.members
                fields = {
                    field.name: field
                    for one in reversed(classes if hooked else ancestors)
                    if isinstance(one, Class)
                    for field in one.fields or (one.annotated if hooked else ())
                }
                unseen = [Parameter("", "**")] * (hooked or any(not isinstance(c, Class) for c in ancestors))
                return Function(((*fields.values(), *unseen),))
            if "__init__" in owner.members:
                return own if isinstance(own := owner.members["__init__"], Function) else None
        return None

    def is_dataclass(self, found: Declaration) -> bool:
        lineage = (owner.definition for owner in self.lineage(found)[0])
        return any(isinstance(owner, Class) and owner.fields is not None for owner in lineage)

    def is_hidden(self, module: str) -> bool:
        """Private, a test, or in a helper package that is shipped beside the one that users import."""
        beside = self.main in self.modules and module.partition(".")[0] != self.main
        return beside or re.search(r"(?:^|\.)(?:_|tests?\b)|_test$", module) is not None

    def offers(self, module: str) -> Iterator[tuple[str, Declaration, bool]]:
        """The names that a module means to offer, each with whether it is public. Its own imports are not."""
        held = self.modules[module]
        hidden = self.is_hidden(module)
        for name, starred in self.visible(module).items():
            own, listed = held.names.get(name), held.exported is not None and name in held.exported
            imported = starred or isinstance(own, Import)
            if name.startswith("__") or (
                imported
                and not (listed or module in self.packages or (isinstance(own, Import) and own.explicit))
            ):
                continue
            if (
                isinstance(own, Import)
                and not listed
                and module.startswith(f"{self.absolute(module, own.module)}.")
            ):
                continue  # A package that imports from one above it is only using that.
            found = self.lookup(module, name)
            if (
                found is None
                or found.definition is None
                or (found is OPAQUE and not (listed or (isinstance(own, Import) and own.explicit)))
            ):
                continue
            unlisted = held.exported is not None and not listed and not (imported and module in self.packages)
            incidental = isinstance(found.definition, Variable) and not (
                listed or imported or (name.isupper() and len(name) > 3)
            )
            # A stub may declare more than the compiled module has, and a star import does not vouch for it.
            unvouched = starred in self.stubs and self.modules[starred or ""].exported is None and not listed
            yield name, found, not (hidden or name[0] == "_" or unlisted or incidental or unvouched)
