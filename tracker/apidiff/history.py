"""Asks the differ about every name of a package, and makes facts to store of its answers.

`symbol.reference` is None here. To stay quick, it skips a method whose fields are unchanged, reads the bodies
of changed top-level functions alone, and reads a class's docstrings and warnings only where its dated notes
or warnings differ. Six kinds need the user's code, and so are not in the history: `call-refused`,
`value-unknown`, `setup-required`, `field-unread`, `override-unused` and `override-refused`. The last three
are stored as a name that is gone.

A name that a module only imported from its own package is stored as private: a check meets it, and no feed
shows it.
"""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from tracker.apidiff.api import binding, constructors, exports, sources
from tracker.apidiff.api.definitions import Function, Import, Variable
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.routes import Steps
from tracker.apidiff.api.version import Api
from tracker.apidiff.diff import ApiDiff
from tracker.apidiff.kinds import KINDS, ApiChange
from tracker.model.comparisons import DIFFER_VERSION, Comparison, Fact
from tracker.util import parallel, progress

# A change to a base class shows under every subclass. The names that are likeliest to be written are kept.
_MOST_NAMES = 40
_without_names = attrgetter(*(field for field in Fact.model_fields if field != "names"))


class _Spelling(NamedTuple):
    """One way to write the subject of a change. The likeliest sorts first."""

    is_private: bool
    # How many classes lie between the class that it names and the one that changed.
    distance: int
    depth: int
    name: str


def compare(old: Distribution, new: Distribution, both_ways: bool = False) -> Comparison:
    """`both_ways` also finds what it undoes, which matters only beside other comparisons."""
    with parallel.collector_paused():
        old.read_with(new)
        before, after = Api.of(old), Api.of(new)
        facts = tuple(_Walk(ApiDiff(before, after)).facts())
        undoes = []
        if both_ways:
            reversible = [name for name, kind in KINDS.items() if kind.is_reversible]
            for fact in _Walk(ApiDiff(after, before, kinds=reversible)).facts():
                # A name that comes back only to raise is still gone.
                if fact.what != "name-removed" or after.works(fact.names[0]):
                    undoes.append(fact)
    causes = {path: version.why_unread(path) for version in (old, new) for path in version.unread}
    return Comparison(
        package=new.outline.name,
        witness="wheel",
        since=old.outline.version,
        version=new.outline.version,
        facts=facts,
        undoes=tuple(undoes),
        details={
            "wheels": [old.outline.filename, new.outline.filename],
            "unread": sorted(causes),
            "causes": causes,
            "reader": DIFFER_VERSION,
        },
    )


class _Walk:
    def __init__(self, diff: ApiDiff) -> None:
        self.old, self.new, self.diff = diff.old, diff.new, diff
        # A definition is compared once, however many names and subclasses lead to it.
        self._known: dict[object, list[ApiChange]] = {}
        self._members: dict[object, list[tuple[str, ApiChange]]] = {}
        self._reworded: dict[tuple[str, str], bool] = {}
        # By all that a change says but its names.
        self._spellings: dict[tuple[object, ...], set[_Spelling]] = defaultdict(set)
        self._facts: dict[tuple[object, ...], Fact] = {}

    def facts(self) -> Iterator[Fact]:
        for module in progress.counting("Comparing the modules", sorted(self.old.namespace.modules)):
            for change in self.diff.of((module,)):
                self._note(change, module, self.old.namespace.is_hidden(module), change.declaration)
            if module in self.new.namespace.modules:
                self._module(module)
        for key, spellings in self._spellings.items():
            likeliest = sorted(spellings)[:_MOST_NAMES]
            names = tuple(dict.fromkeys(spelling.name for spelling in likeliest))
            yield self._facts[key].model_copy(update={"names": names, "private": likeliest[0].is_private})
        for kind in self.diff.kinds:
            yield from kind.find_in_package(self.old, self.new)

    def _module(self, module: str) -> None:
        offered = set()
        for name, before, is_public in exports.of(self.old.namespace, module):
            offered.add(name)
            route, after = (module, name), self.new.namespace.lookup(module, name)
            for change in self._changes(route, before, after):
                self._note(change, f"{module}.{name}", not is_public, before)
            if after and before.is_class and after.is_class:
                for member, change in self._member_changes(route, before, after):
                    is_private = not is_public or member.startswith("_")
                    self._note(change, f"{module}.{name}.{member}", is_private, before)
        for name, definition in self.old.namespace.modules[module].names.items():
            if isinstance(definition, Import) and name not in offered:
                self._imported(module, name)

    def _imported(self, module: str, name: str) -> None:
        """What a module merely imported from its own package. Code takes it from there all the same."""
        if self.new.namespace.lookup(module, name) is not None:
            return
        before = self.old.namespace.lookup(module, name)
        if before and before is not OPAQUE and before.definition is not None:
            for change in self._changes((module, name), before, None):
                self._note(change, f"{module}.{name}", True, before, is_borrowed=True)

    def _member_changes(
        self, route: Steps, old: Declaration, new: Declaration
    ) -> list[tuple[str, ApiChange]]:
        key = old.place, new.place
        if key in self._members:
            return self._members[key]
        changes = self._members[key] = []
        if self.old.ancestry(old) == self.new.ancestry(new) and not self._is_reworded(old, new):
            return changes
        for name, before in self.old.namespace.members(old):
            after = self.new.namespace.member(new, name)
            if name.startswith("__") or (after in (None, OPAQUE) and self._is_a_parameter(old, new, before)):
                continue
            for change in self._changes((*route, name), before, after, owner=new):
                changes.append((name, change))
        return changes

    def _is_a_parameter(self, old: Declaration, new: Declaration, member: Declaration) -> bool:
        """A dataclass's field is told as a parameter of its class, unless the class now takes any keyword."""
        was = constructors.declared(self.old.namespace, old)
        now = constructors.declared(self.new.namespace, new)
        if was is None or not isinstance(member.definition, Variable):
            return False
        if not binding.takes_by_name(was.function.parameters, member.name.rpartition(".")[2]):
            return False
        takes_any = now is not None and binding.has_star(now.function.parameters, "**")
        return not (takes_any and self.old.namespace.is_dataclass(old))

    def _changes(
        self, route: Steps, before: Declaration, after: Declaration | None, owner: Declaration | None = None
    ) -> list[ApiChange]:
        # A base class that we cannot see may supply any member.
        if after is None or (after is OPAQUE and owner and all(b.is_class for b in self.new.ancestry(owner))):
            # What could still supply it depends on where it is looked up.
            return self.diff.of(route)
        if OPAQUE in (before, after):
            return []
        key = before.place, after.place
        if key not in self._known:
            self._known[key] = [] if self._is_unchanged(before, after) else self.diff.of(route)
        return self._known[key]

    def _is_unchanged(self, before: Declaration, after: Declaration) -> bool:
        """A quick test, which spares most definitions the differ."""
        if self._is_reworded(before, after):
            return False
        if before.is_class:
            # An exception's base may keep its name, and come from another package.
            ancestry = self.old.ancestry(before)
            is_exception = any(base.name.endswith(("Error", "Exception")) for base in ancestry)
            return not is_exception and ancestry == self.new.ancestry(after)
        if self.old.namespace.in_effect(before) != self.new.namespace.in_effect(after):
            return False
        if "." in before.name or not isinstance(before.definition, Function):
            return True
        if self.old.namespace.is_hidden(self.old.public_name(before)):
            return True
        return sources.around(self.old, before) == sources.around(self.new, after)

    def _is_reworded(self, before: Declaration, after: Declaration) -> bool:
        """Whether a top-level definition, or the one around a member, has other dated notes or warnings."""
        key = before.module, before.name.partition(".")[0]
        if key not in self._reworded:
            self._reworded[key] = sources.is_reworded(self.old, before, self.new, after)
        return self._reworded[key]

    def _note(
        self, change: ApiChange, name: str, is_private: bool, named: Declaration, is_borrowed: bool = False
    ) -> None:
        """`named` is what `name` stands for, or the class of which it is a member."""
        if not change.is_stored:
            return
        if not change.is_named_by_its_symbol:
            name = change.names[0]
        home = change.declaration.module, change.declaration.name.partition(".")[0]
        ancestors = [ancestor.place for ancestor in self.old.ancestry(named)]
        distance = ancestors.index(home) if home in ancestors and not is_borrowed else 0
        key = change.declaration.place, is_borrowed, _without_names(change.fact)
        self._facts[key] = change.fact
        self._spellings[key].add(_Spelling(is_private, distance, name.count("."), name))
