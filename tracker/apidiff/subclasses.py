"""A class, and what it inherits from a package before an upgrade and after it."""

from dataclasses import dataclass
from functools import cached_property

from tracker.apidiff.api import bodies
from tracker.apidiff.api.definitions import Definition, Function, Variable
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.version import READS, Api
from tracker.model.references import Reference


@dataclass
class Subclass:
    """In one version."""

    api: Api
    declaration: Declaration
    # False for the history, where the package's class stands for an unknown subclass of it.
    is_given: bool

    @cached_property
    def bases(self) -> list[Declaration]:
        """Its ancestors in packages, past the classes of its own code."""
        home = self.api.supplier(self.declaration.module) if self.is_given else None
        ancestry = self.api.ancestry(self.declaration)
        return [base for base in ancestry if self.api.supplier(base.module) not in (home, None)]

    @property
    def own_members(self) -> dict[str, Definition]:
        return self.declaration.members if self.is_given else {}

    def inherited(self, name: str) -> Declaration | None:
        for base in self.bases:
            if name in base.members:
                return self.api.namespace.member(base, name)
        return None


@dataclass
class SubclassPair:
    old: Subclass
    new: Subclass
    # The method or field that is asked about. None for the class itself.
    member: str | None

    @classmethod
    def of(
        cls,
        old_api: Api,
        new_api: Api,
        old: Declaration,
        new: Declaration,
        member: str | None,
        reference: Reference | None,
    ) -> "SubclassPair":
        is_given = reference is not None
        return cls(Subclass(old_api, old, is_given), Subclass(new_api, new, is_given), member)

    @property
    def bases_differ(self) -> bool:
        for base in self.old.api.ancestry(self.old.declaration):
            if self.old.api.supplier(base.module) is not self.new.api.supplier(base.module):
                return True
        return False

    @cached_property
    def overridden(self) -> tuple[Declaration | None, Declaration | None]:
        """What the member overrides in the old base and in the new one."""
        if self.member is None or self.member.startswith("__"):
            return None, None
        was, now = self.old.inherited(self.member), self.new.inherited(self.member)
        if OPAQUE in (was, now):
            return None, None
        was_only_named = was is not None and was.definition == Variable(on_instance=True)
        if was_only_named and now and isinstance(now.definition, Function):
            return None, now  # The old base left the method to its subclasses.
        return was, now

    @cached_property
    def abandoned(self) -> Declaration | None:
        """The old base's member, if the package used to read it and no longer does."""
        was, now = self.overridden
        if was is None or self.member is None or not self.old.is_given:
            return None
        name, namespace = self.member, self.new.api.namespace
        if now and bodies.mentions(namespace, now.module, f".{name}"):
            return None
        before, after = self.old.api.supplier(was.module), self.new.api.supplier(was.module)
        if before is None or after is None or before is after or not before.mentions(name, READS):
            return None
        # A base may lose a member, and still look for it on its subclasses.
        is_looked_for = any(
            bodies.mentions(namespace, base.module, f"self.{name}") for base in self.new.bases
        )
        if (now is None and not is_looked_for) or not after.mentions(name, READS):
            return was
        return None
