"""The records of what a module defines, without the bodies of its functions."""

from typing import Literal, NamedTuple


class Parameter(NamedTuple):
    name: str
    kind: Literal["positional", "either", "keyword", "*", "**"]
    default: str | None = None


class Function(NamedTuple):
    # Several for overloads, or for a function that is defined in two branches. Empty for a property.
    signatures: tuple[tuple[Parameter, ...], ...]
    deprecated: bool = False
    # The exception, where raising it is all that the function does.
    raises: str | None = None
    # Another function, where importing and calling that is all that this one does.
    forwards: "Import | None" = None
    # The names in its return annotation: several for a union.
    returns: tuple[str, ...] = ()
    # The same for each parameter that may be of a class.
    types: tuple[tuple[str, tuple[str, ...]], ...] = ()
    receives: Literal["self", "cls"] | None = None
    abstract: bool = False
    # Whether only a stub describes it.
    stub: bool = False
    decorators: tuple[str, ...] = ()

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters of all signatures."""
        return sum(self.signatures, ())


class Class(NamedTuple):
    bases: tuple[str, ...]
    members: dict[str, "Definition"]
    deprecated: bool = False
    # A dataclass's own fields.
    fields: tuple[Parameter, ...] | None = None
    # Whether its `__getattr__` forwards unknown attributes.
    dynamic: bool = False
    # What its fields would be, if a base class made it a dataclass.
    annotated: tuple[Parameter, ...] = ()
    # The endings of the names for which its `__getattr__` has an answer of its own.
    endings: tuple[str, ...] = ()
    metaclass: str | None = None


class Import(NamedTuple):
    """`name` from `module`, or the module itself. A relative module starts with dots."""

    module: str
    name: str | None
    # `import x as x` marks a re-export.
    explicit: bool = False


class Alias(NamedTuple):
    target: str


class Variable(NamedTuple):
    # True for an attribute that only instances have.
    on_instance: bool = False
    # The names in its annotation.
    types: tuple[str, ...] = ()


Definition = Function | Class | Import | Alias | Variable


class RuntimeImport(NamedTuple):
    """An import that runs when its module is loaded."""

    module: str
    name: str | None
    conditional: bool


class ParsedModule(NamedTuple):
    names: dict[str, Definition]
    # Each star import, with the names that were bound before it and so may be replaced by it.
    stars: tuple[tuple[str, frozenset[str]], ...] = ()
    # Its `__all__`.
    exported: frozenset[str] | None = None
    # Names that it may supply in some way that we cannot follow.
    possible: frozenset[str] = frozenset()
    # Whether it may supply any name at all.
    open: bool = False
    # Why the file could not be read.
    problem: str | None = None
    # Its stub, for the names that the code takes from a compiled module.
    stub: "ParsedModule | None" = None
    # Names that it may enter into `sys.modules` as its submodules.
    aliased: frozenset[str] = frozenset()
    # What it imports for its annotations alone.
    for_typing: tuple[tuple[str, Import], ...] = ()
    loads: tuple[RuntimeImport, ...] = ()
    # The exception, where importing it always raises one.
    raises: str | None = None
    # The class of the object that it puts in its own place, to load its names lazily.
    stand_in: str | None = None
    # The endings of the names of modules that it makes up, and that have no file.
    made_up: tuple[str, ...] = ()
    # Whether its `__all__` takes in those of other modules.
    gathers: bool = False
