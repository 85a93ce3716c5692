"""One name as two versions resolve it: what each kind of change is shown."""

import shlex
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tracker.apidiff import removals
from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Class, Function
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.routes import CALL, ResolvedObject, Steps
from tracker.apidiff.api.tracking import Input
from tracker.apidiff.api.version import Api
from tracker.apidiff.calls import CallPair
from tracker.apidiff.commands.interfaces import Commands
from tracker.apidiff.commands.pair import CommandPair, find_command
from tracker.apidiff.removals import Removal
from tracker.apidiff.subclasses import SubclassPair
from tracker.model.references import COMMAND_HEAD, VARIABLE_HEAD, Reference
from tracker.util.text import unique

_DEFINING_ROLES = ("class", "method", "field")


class ProjectNames(NamedTuple):
    """What the user's project has of its own."""

    # Its top-level modules.
    modules: Set[str] = frozenset()
    # The attributes, of any object, that it reads and that it sets.
    read: Set[str] = frozenset()
    written: Set[str] = frozenset()


NO_PROJECT = ProjectNames()


@dataclass
class Symbol:
    """Each property is worked out when a kind first asks for it, and is None where it does not apply."""

    old: Api
    new: Api
    commands: tuple[Commands, Commands]
    route: Steps
    # The reference that `check` asks about. None where the whole API is compared, for the history.
    reference: Reference | None = None
    # False for a step on the way, such as `torch.nn` in `torch.nn.Linear`.
    is_last: bool = True
    project: ProjectNames = NO_PROJECT

    @property
    def name(self) -> str:
        return self.route[-1]

    @property
    def read_by_project(self) -> Set[str]:
        self.old.namespace.modules.log.note(Input("attributes"))
        return self.project.read

    @property
    def written_by_project(self) -> Set[str]:
        self.old.namespace.modules.log.note(Input("attributes"))
        return self.project.written

    @property
    def is_looked_up(self) -> bool:
        """False for what a subclass defines, for an `except`, and for what is outside Python."""
        return self.reference is None or self.reference.role in ("read", "write", "import")

    @property
    def is_called(self) -> bool:
        return self.reference is None or (self.is_last and self.reference.called)

    @property
    def is_assigned(self) -> bool:
        return self.reference is not None and self.is_last and self.reference.role == "write"

    @property
    def variable(self) -> str | None:
        """The name of a variable of the environment."""
        return self.name[1:] if self.name.startswith(VARIABLE_HEAD) else None

    @cached_property
    def command(self) -> CommandPair | None:
        if not self.name.startswith(COMMAND_HEAD):
            return None
        return find_command(*self.commands, shlex.split(self.name[1:]))

    @cached_property
    def imported_module(self) -> str | None:
        """The old module of this name, where the route has to be a module so far."""
        steps = self.reference.modules if self.reference else 1
        path = ".".join(self.route)
        if self.is_looked_up and len(self.route) <= steps and path in self.old.namespace.modules:
            return path
        return None

    @cached_property
    def definitions(self) -> tuple[ResolvedObject, ResolvedObject] | None:
        """What the route leads to before and after, where both versions define it."""
        if not self.is_looked_up or self.imported_module or len(self.route) < 2:
            return None
        before, after = self.old.reach(self.route), self.new.reach(self.route)
        if not before or len(after) != 1 or before[0].declaration.definition is None:
            return None
        return before[0], after[0]

    @cached_property
    def removal(self) -> Removal | None:
        """What is known of a name that the old version has and the new one seems to lack."""
        if not self.is_looked_up or self.imported_module or len(self.route) < 2:
            return None
        return removals.find(self.old, self.new, self.route, is_used=self.reference is not None)

    @cached_property
    def call(self) -> CallPair | None:
        """The two functions that a call of the name enters."""
        if not self.is_looked_up or not self.is_called:
            return None
        if self.reference is None and not self._stays_a_function_or_a_class:
            return None
        old, new = self.old.callee_at(self.route), self.new.callee_at(self.route)
        if old is None or new is None or not old.function.signatures or not new.function.signatures:
            return None
        return CallPair(self.old, self.new, old, new, self.reference)

    @property
    def _stays_a_function_or_a_class(self) -> bool:
        """An object that is called may be made by a decorator, whose signature we cannot compare."""
        if self.definitions is None:
            return False
        before, after = self.definitions[0].declaration.definition, self.definitions[1].declaration.definition
        return isinstance(before, Function | Class) and type(before) is type(after)

    @cached_property
    def working_call(self) -> CallPair | None:
        """As `call`, unless the new function only raises, beside which no other change matters."""
        return None if self.call is None or self.call.only_raises else self.call

    @cached_property
    def subclass(self) -> SubclassPair | None:
        """The class that the name is or belongs to, as something that derives from a package's classes."""
        if self.reference is None:
            is_member = len(self.route) > 2
        elif self.reference.role in _DEFINING_ROLES:
            is_member = self.reference.role != "class"
        else:
            return None
        owner = self.route[:-1] if is_member else self.route
        match self.old.reach(owner), self.new.reach(owner):
            case (before,), (after,) if before.declaration.is_class and after.declaration.is_class:
                member = self.name if is_member else None
                pair = SubclassPair.of(
                    self.old, self.new, before.declaration, after.declaration, member, self.reference
                )
                return pair if pair.bases_differ else None
        return None

    def names(self, declaration: Declaration, route: Steps | None = None) -> tuple[str, str]:
        """As the code writes it, where that is a package's name for it; then as it is defined."""
        route = route or self.route
        if self._is_spelled_out(route):
            return routes.written(route), declaration.path
        return self.old.public_name(declaration), declaration.path

    @property
    def removed_names(self) -> tuple[str, ...]:
        """A name that a module only imported is gone from that module, and from nowhere else."""
        assert self.removal
        written, defined = self.names(self.removal.declaration)
        if not self.removal.is_from_a_module:
            return written, defined
        in_module = f"{self.removal.owner.declaration.module}.{self.name}"
        if self.route[0] in self.project.modules or CALL in self.route:
            return (in_module,)
        return unique((written, in_module))

    def _is_spelled_out(self, route: Steps) -> bool:
        """Whether only modules and classes of a package lie on a route."""
        if route[0] in self.project.modules or "[" in "".join(route):
            return False
        for position, step in enumerate(route):
            if step == CALL and not all(
                called.declaration.is_class for called in self.old.reach(route[:position])
            ):
                return False
        if len(route) == 1:
            return True
        return all(
            isinstance(owner.declaration.definition, Class | None) for owner in self.old.reach(route[:-1])
        )

    def callable_at_fault(
        self, parameter: str | None, deciding: Declaration | None = None
    ) -> tuple[Declaration, tuple[str, str]]:
        """The old callable that a change of a call belongs to, and its names.

        `deciding` is the function that a keyword reaches through `**kwargs`.
        """
        assert self.call
        declaration = self.call.old.declaration
        # A function of the project that hands its keywords on is not what has changed.
        if deciding and declaration.module.partition(".")[0] in self.project.modules:
            declaration = deciding
        if declaration.is_class and parameter:
            declaration = self._declaring_class(declaration, parameter)
        declaration = declaration._replace(name=declaration.name.removesuffix(".__init__"))
        route = self.route[:-1] if self.name == "__init__" else self.route
        if any(value.instance for value in self.old.values(route)):
            return declaration, (self.old.public_name(declaration), declaration.path)
        written, defined = self.names(declaration, route)
        owner = self.call.old.owner
        if owner and "." in declaration.name and self.old.supplier(owner.module):
            # A base class is often buried, where the object's own class is offered at the top.
            inherited = f"{self.old.public_name(owner)}.{self.name}"
            written = min(written, inherited, key=lambda name: name.count("."))
        return declaration, (written, defined)

    def _declaring_class(self, dataclass: Declaration, field: str) -> Declaration:
        """A field is the same change in every class that inherits it."""
        member = self.old.namespace.member(dataclass, field)
        if member is None or not member.module:
            return dataclass
        return self.old.namespace.lookup(member.module, member.name.partition(".")[0]) or dataclass
