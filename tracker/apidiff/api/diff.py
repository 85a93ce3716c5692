"""The differences between two surfaces, under the names that users write."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from tracker.apidiff.api import exceptions, signatures
from tracker.apidiff.api.definitions import Class, Function, Import, Surface, Variable
from tracker.apidiff.api.namespace import OPAQUE, Declaration, Namespace
from tracker.apidiff.api.signatures import Difference
from tracker.frameworks.torch import operators
from tracker.model.comparisons import READER, Comparison, Fact
from tracker.util import parallel

# A change to a base class shows under every heir. The names that are likeliest to be written are kept.
_MOST_NAMES = 40

_Key = tuple[str, str, Difference]  # Where the old definition is, and what became of it.
_GONE = Difference("name-removed")
# A member that raises this is abstract, or is filled in by compiled code.
_ABSTRACT = Difference("only-raises", new="NotImplementedError")


def compare(old: Surface, new: Surface, both_ways: bool = False) -> Comparison:
    """`both_ways` also finds what it undoes, which matters only beside other comparisons."""
    with parallel.collector_paused():
        before, after = Namespace.of(old), Namespace.of(new)
        facts = tuple(_Diff(before, after).facts(old, new))
        undoes = tuple(_Diff(after, before).undone(new, old)) if both_ways else ()
    unread = {
        path: module.problem
        for one in (old, new)
        for path, (_, module) in one.files.items()
        if module.problem
    }
    return Comparison(
        package=new.package,
        witness="wheel",
        since=old.version,
        version=new.version,
        facts=facts,
        undoes=undoes,
        details={
            "wheels": [old.filename, new.filename],
            "unread": sorted(unread),
            "causes": unread,
            "reader": READER,
        },
    )


def works(namespace: Namespace, path: str) -> bool:
    found = namespace.at(path)
    return found is not None and not getattr(namespace.in_effect(found), "raises", None)


class _Diff:
    def __init__(self, old: Namespace, new: Namespace) -> None:
        self.old, self.new = old, new
        self._classes: dict[tuple[str, ...], list[tuple[str, _Key]]] = {}
        self._members: dict[tuple[str, ...], list[Difference]] = {}

    def facts(self, old: Surface, new: Surface) -> Iterator[Fact]:
        names: dict[_Key, dict[str, tuple[bool, int]]] = defaultdict(dict)
        borrowed: dict[tuple[str, str], list[str]] = defaultdict(list)
        for module in sorted(self.old.modules):
            if module in self.new.modules:
                offered = set()
                for name, before, public in self.old.offers(module):
                    offered.add(name)
                    for suffix, key in self._differences(module, name, before):
                        private = not public or suffix.startswith("._")
                        names[key][f"{module}.{name}{suffix}"] = private, self._distance(before, key)
                for name, before in self._imports_gone(module, offered):
                    borrowed[before[:2]].append(f"{module}.{name}")
            elif self._is_gone(module):
                yield Fact(what="module-removed", names=(module,), private=self.old.is_hidden(module))
        for (_, _, difference), spelled in names.items():
            order = sorted(spelled, key=lambda name: (*spelled[name], name.count("."), name))
            yield Fact(**difference._asdict(), names=tuple(order[:_MOST_NAMES]), private=spelled[order[0]][0])
        for paths in borrowed.values():
            order = sorted(paths, key=lambda name: (name.count("."), name))
            yield Fact(what="name-removed", names=tuple(order[:_MOST_NAMES]), private=True)
        yield from operators.compare(old.operators, new.operators, self._existed, partial(works, self.new))

    def undone(self, old: Surface, new: Surface) -> Iterator[Fact]:
        """For a diff that runs backwards. A name that comes back only to raise is still gone."""
        return (f for f in self.facts(old, new) if f.what != "name-removed" or works(self.old, f.names[0]))

    def _imports_gone(self, module: str, offered: set[str]) -> Iterator[tuple[str, Declaration]]:
        """What a module merely imported from its own package. Code takes it from there all the same."""
        for name, own in self.old.modules[module].names.items():
            if isinstance(own, Import) and name not in offered and self.new.lookup(module, name) is None:
                before = self.old.lookup(module, name)
                if before and before is not OPAQUE and before.definition is not None:
                    yield name, before

    def _distance(self, found: Declaration, key: _Key) -> int:
        """How many classes lie between an heir and the class whose definition changed."""
        lineage = self.old.lineage(found)[0] if isinstance(found.definition, Class) else []
        return next(
            (n for n, c in enumerate(lineage) if (c.module, c.name) == (key[0], key[1].partition(".")[0])), 0
        )

    def _existed(self, path: str) -> bool:
        return self.old.at(path) not in (None, OPAQUE)

    def _is_gone(self, module: str) -> bool:
        """Only the outermost of the modules that went, and only if its parent cannot stand in for it."""
        parent, _, name = module.rpartition(".")
        top = self.new.modules.get(module.partition(".")[0])
        if module in self.old.stubs or name == "__main__" or (top and name.endswith(top.made_up)):
            return False
        return not parent or (parent in self.new.modules and self.new.lookup(parent, name) is None)

    def _differences(self, module: str, name: str, before: Declaration) -> Iterator[tuple[str, _Key]]:
        """Each with the part to add to the name: empty, or a member's."""
        after = self.new.lookup(module, name)
        if after is None:
            origin = (module, name) if before is OPAQUE else before[:2]
            yield "", (*origin, _GONE)
        elif isinstance(before.definition, Class) and isinstance(after.definition, Class):
            key = (*before[:2], *after[:2])
            if key not in self._classes:
                self._classes[key] = list(self._class(before, after))
            yield from self._classes[key]
        else:
            yield from (("", (*before[:2], difference)) for difference in self._callable(before, after))

    def _callable(self, before: Declaration, after: Declaration) -> Iterator[Difference]:
        old, new = self.old.in_effect(before), self.new.in_effect(after)
        if isinstance(new, Function) and old is not new:
            if isinstance(old, Function):
                found = signatures.compare(old, new)
                # A stub's signatures are a description, and often only that description is mended.
                from_stub = (
                    old.stub or new.stub or before.module in self.old.stubs or after.module in self.new.stubs
                )
                yield from (
                    d
                    for d in found
                    if not from_stub
                    or d.what not in ("parameter-moved", "parameter-required", "parameter-by-position")
                )
            elif new.raises and before is not OPAQUE:
                yield Difference("only-raises", new=new.raises)

    def _class(self, before: Declaration, after: Declaration) -> Iterator[tuple[str, _Key]]:
        for base in exceptions.lost_bases(self.old, before, self.new, after):
            yield "", (*self._first_to_lose(before, base)[:2], Difference("base-removed", old=base))
        lineages = self.old.lineage(before)[0], self.new.lineage(after)[0]
        if len(lineages[0]) == len(lineages[1]) and all(
            a.definition is b.definition or a == b for a, b in zip(*lineages, strict=True)
        ):
            return
        if getattr(after.definition, "deprecated", False) and not getattr(
            before.definition, "deprecated", False
        ):
            yield "", (*before[:2], Difference("deprecated"))
        old, new = self.old.constructor(before), self.new.constructor(after)
        if old and new:
            maker = next(
                (
                    c
                    for c in lineages[0]
                    if isinstance(c.definition, Class)
                    and ("__init__" in c.definition.members or c.definition.fields is not None)
                ),
                before,
            )
            found = self._callable(maker._replace(definition=old), after._replace(definition=new))
            yield from (("", (*maker[:2], difference)) for difference in found if difference != _ABSTRACT)
        for name, member in self.old.members(before):
            if name.startswith("__"):
                continue
            heir = self.new.member(after, name)
            if heir is None:
                # A dataclass's field is told as a parameter of its class.
                is_field = (
                    isinstance(member.definition, Variable)
                    and old
                    and any(p.name == name for s in old.signatures for p in s)
                )
                # Unless the class takes any keyword, so that the parameter does not seem to be gone.
                takes_any = new and any(p.kind == "**" for s in new.signatures for p in s)
                if not is_field or (takes_any and self.old.is_dataclass(before)):
                    yield f".{name}", (*member[:2], _GONE)
            else:
                for difference in self._member(member, heir):
                    yield f".{name}", (*member[:2], difference)

    def _first_to_lose(self, exception: Declaration, base: str) -> Declaration:
        """Its subclasses lose the base with it, and that is one change."""
        for ancestor in reversed(self.old.lineage(exception)[0]):
            after = self.new.lookup(*ancestor[:2])
            if after is None or not isinstance(after.definition, Class):
                continue
            if base in exceptions.lost_bases(self.old, ancestor, self.new, after):
                return ancestor
        return exception

    def _member(self, before: Declaration, after: Declaration) -> list[Difference]:
        """Remembered, since thousands of classes may inherit one."""
        key = (*before[:2], *after[:2])
        if key not in self._members:
            self._members[key] = [found for found in self._callable(before, after) if found != _ABSTRACT]
        return self._members[key]
