"""The differences between two surfaces, under the names that users write."""

from collections import defaultdict
from collections.abc import Iterator

from tracker.frameworks.torch import operators
from tracker.model.comparisons import Comparison, Fact
from tracker.surface import signatures
from tracker.surface.definitions import Class, Function, Surface, Variable
from tracker.surface.namespace import OPAQUE, Found, Namespace
from tracker.surface.signatures import Difference
from tracker.util import parallel

# A change to a base class shows under every heir. The names that are likeliest to be written are kept.
_MOST_NAMES = 40

_Key = tuple[str, str, Difference]  # Where the old definition is, and what became of it.


def compare(old: Surface, new: Surface) -> Comparison:
    with parallel.collector_paused():
        facts = tuple(_Diff(old, new).facts())
    unread = sorted({path for one in (old, new) for path, (_, module) in one.files.items() if module.problem})
    details = {"wheels": [old.filename, new.filename], "unread": unread}
    return Comparison(
        package=new.package,
        witness="wheel",
        since=old.version,
        version=new.version,
        facts=facts,
        details=details,
    )


class _Diff:
    def __init__(self, old: Surface, new: Surface) -> None:
        self.surfaces = old, new
        self.old, self.new = Namespace.of(old), Namespace.of(new)
        self._classes: dict[tuple[str, ...], list[tuple[str, _Key]]] = {}

    def facts(self) -> Iterator[Fact]:
        names: dict[_Key, dict[str, tuple[bool, int]]] = defaultdict(dict)
        for module in sorted(self.old.modules):
            if module in self.new.modules:
                for name, before, public in self.old.offers(module):
                    for suffix, key in self._differences(module, name, before):
                        private = not public or suffix.startswith("._")
                        names[key][f"{module}.{name}{suffix}"] = private, self._distance(before, key)
            elif self._is_gone(module):
                yield Fact(what="module-removed", names=(module,), private=self.old.is_hidden(module))
        for (_, _, difference), spelled in names.items():
            order = sorted(spelled, key=lambda name: (*spelled[name], name.count("."), name))
            yield Fact(**difference._asdict(), names=tuple(order[:_MOST_NAMES]), private=spelled[order[0]][0])
        yield from operators.compare(
            self.surfaces[0].operators, self.surfaces[1].operators, self._existed, self._works
        )

    def _distance(self, found: Found, key: _Key) -> int:
        """How many classes lie between an heir and the class whose definition changed."""
        lineage = self.old.lineage(found)[0] if isinstance(found.definition, Class) else []
        return next(
            (n for n, c in enumerate(lineage) if (c.module, c.name) == (key[0], key[1].partition(".")[0])), 0
        )

    def _existed(self, path: str) -> bool:
        return self.old.at(path) not in (None, OPAQUE)

    def _works(self, path: str) -> bool:
        found = self.new.at(path)
        return found is not None and not getattr(self.new.in_effect(found), "raises", None)

    def _is_gone(self, module: str) -> bool:
        """Only the outermost of the modules that went, and only if its parent cannot stand in for it."""
        parent, _, name = module.rpartition(".")
        if module in self.old.stubs or name == "__main__":
            return False
        return not parent or (parent in self.new.modules and self.new.lookup(parent, name) is None)

    def _differences(self, module: str, name: str, before: Found) -> Iterator[tuple[str, _Key]]:
        """Each with the part to add to the name: empty, or a member's."""
        after = self.new.lookup(module, name)
        if after is None:
            origin = (module, name) if before is OPAQUE else before[:2]
            yield "", (*origin, Difference("name-removed"))
        elif isinstance(before.definition, Class) and isinstance(after.definition, Class):
            key = (*before[:2], *after[:2])
            if key not in self._classes:
                self._classes[key] = list(self._class(before, after))
            yield from self._classes[key]
        else:
            yield from (("", (*before[:2], difference)) for difference in self._callable(before, after))

    def _callable(self, before: Found, after: Found) -> Iterator[Difference]:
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

    def _class(self, before: Found, after: Found) -> Iterator[tuple[str, _Key]]:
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
            yield from (("", (*maker[:2], difference)) for difference in found)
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
                    yield f".{name}", (*member[:2], Difference("name-removed"))
            else:
                yield from (
                    (f".{name}", (*member[:2], difference)) for difference in self._callable(member, heir)
                )
