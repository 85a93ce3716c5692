"""The new name of a module, a function, a class, a variable or a member."""

import ast
import re
import sys
from collections.abc import Iterator

from tracker.apidiff.api import routes
from tracker.apidiff.api.definitions import Alias, Import, Variable
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.version import Api
from tracker.apidiff.kinds import ApiChange
from tracker.apidiff.symbol import Symbol
from tracker.check.successors import forwarding, homes, likeness, messages
from tracker.check.successors.base import Recommendation, Successor
from tracker.model.references import Reference

# How much of its code a definition of the same name has to share, to be the same one or worth a mention.
_SAME, _ALIKE = 0.5, 0.2
# Folders and names that say without a leading underscore that they are not for users.
_INTERNAL = re.compile(r"\.(?:src|impl|internals?|private)\.|_(?:impl|internal|private)$")
_STOOD_FOR_IT = "the old name was only an alias of it"

# New full names, each with its evidence and whether that is proof.
_Candidates = Iterator[tuple[str, str, bool]]


def successors(
    change: ApiChange, reference: Reference, recommendations: list[Recommendation]
) -> Iterator[Successor]:
    """Yields the best founded first."""
    symbol, written, declaration = change.symbol, change.names[0], change.declaration
    if declaration.name or declaration.module not in symbol.old.namespace.modules:
        yield from _NameSearch(symbol, written, declaration, recommendations).successors()
        return
    path, inside = routes.written(routes.steps(reference.route)), []
    if path.startswith(f"{written}."):
        inside = path.removeprefix(f"{written}.").split(".")
    module = homes.moved_module(symbol.old, symbol.new, declaration.module)
    if module and (not inside or symbol.new.namespace.has(module, inside[0])):
        yield Successor(
            written, module, "the module has moved", not _turns_private(symbol.new, written, module)
        )
    # What the code takes from the module may have gone elsewhere alone.
    for name in inside:
        written += f".{name}"
        member = symbol.old.namespace.at(written)
        if member and (member.name or member is OPAQUE):
            yield from _NameSearch(symbol, written, member, recommendations).successors()
            return


def _turns_private(api: Api, old: str, new: str) -> bool:
    was_private, is_private = (api.namespace.is_hidden(name) or _INTERNAL.search(name) for name in (old, new))
    return bool(is_private and not was_private)


class _NameSearch:
    """Each way of finding a successor is a method that yields candidates."""

    def __init__(
        self, symbol: Symbol, written: str, declaration: Declaration, recommendations: list[Recommendation]
    ) -> None:
        self.old, self.new = symbol.old, symbol.new
        self.before, self.after = symbol.old.namespace, symbol.new.namespace
        self.written, self.declaration, self.recommendations = written, declaration, recommendations
        self.owner, _, self.name = written.rpartition(".")
        self.is_member = "." in declaration.name
        self.recommended: list[str] = []
        for recommendation in recommendations:
            self.recommended += recommendation.names

    def successors(self) -> Iterator[Successor]:
        for new, evidence, proven in self._candidates():
            is_for_users = not _turns_private(self.new, self.written, new) and not self._is_unexported(new)
            # A helper that the old name called is not even worth a mention.
            if new != self.written and (is_for_users or new.endswith(f".{self.name}")):
                yield Successor(self.written, new, evidence, proven and is_for_users)

    def _candidates(self) -> _Candidates:
        if self.is_member:
            yield from self._forwarded_member()
        else:
            yield from self._foreign()
            yield from self._unmoved(self.declaration)
            yield from self._forwarded()
            yield from self._synonyms()
            yield from self._moved(self.declaration)
        yield from self._respelled()
        yield from self._recommended()

    def _is_unexported(self, new: str) -> bool:
        """Whether `new` leads from a name that the package exports to one that only its own code uses."""
        home, _, name = new.rpartition(".")
        owner, modules = self.owner, self.after.modules
        if owner not in self.before.modules or owner not in modules or home not in modules:
            return False
        if home == owner or new in self.recommended or homes.exports(self.new, home, name):
            return False
        if not homes.exports(self.old, owner, self.name):
            return False
        if name != self.name:
            return True
        # The package picks what it exports from that module, and has left this out.
        for other in modules[home].names.keys() & self.after.visible(owner).keys():
            exported = self.after.lookup(owner, other)
            if exported and exported.module == home and not other.startswith("_"):
                return True
        return False

    def _best_name(self, declaration: Declaration) -> str:
        return homes.best_name(self.new, declaration, [*self.recommended, f"{self.owner}.{declaration.name}"])

    def _sibling(self, name: str) -> str | None:
        """Returns the full name of what the old name's owner has under `name` in the new version."""
        path = f"{self.owner}.{name}"
        found = self.after.at(path)
        is_compiled = (
            found is OPAQUE and self.owner in self.after.modules and self.after.has(self.owner, name)
        )
        if name.isidentifier() and (is_compiled or homes.works(self.new, found)):
            return path
        return None

    def _foreign(self) -> _Candidates:
        """The module only imported the name from another package."""
        module, name, package = self.owner, self.name, self.owner.partition(".")[0]
        seen = set()
        while module.partition(".")[0] == package and module in self.before.modules and module not in seen:
            seen.add(module)
            definition = self.before.modules[module].names.get(name)
            if starred := self.before.visible(module).get(name):
                module = starred
            elif isinstance(definition, Import) and definition.name:
                module, name = self.before.absolute(module, definition.module), definition.name
        root = module.partition(".")[0]
        if root != package:
            yield f"{module}.{name}", f"`{self.owner}` only imported it", root in sys.stdlib_module_names

    def _unmoved(self, declaration: Declaration) -> _Candidates:
        """The definition is where it was, and only this way to it is gone."""
        found = self.after.lookup(*declaration.place)
        if found and homes.works(self.new, found):
            yield self._best_name(found), "it is the same definition", True

    def _moved(self, declaration: Declaration) -> _Candidates:
        """A definition of the same name has appeared somewhere else."""
        code = likeness.tokens(self.old, declaration)
        scored = {}
        for found in homes.definitions(self.new, self.written, declaration.name or self.name):
            found_code = likeness.tokens(self.new, found)
            earlier = self.before.lookup(*found.place) if found.module in self.before.modules else None
            # A namesake that was there all along is another thing, unless it is a copy.
            is_new = (
                earlier is None or earlier.place == declaration.place or likeness.is_copy(code, found_code)
            )
            if is_new and type(found.definition) is type(declaration.definition):
                scored[found.place] = likeness.similarity(code, found_code), found
        if not scored:
            return
        (similarity, best), *others = sorted(scored.values(), key=lambda pair: (-pair[0], pair[1].module))
        is_alone = not others or others[0][0] < similarity - _ALIKE
        if similarity == 1 or (is_alone and similarity >= _ALIKE):
            yield self._best_name(best), "its definition has moved", is_alone and similarity >= _SAME

    def _forwarded(self) -> _Candidates:
        """In either version, the old name only calls another, or a table of deprecations gives one."""
        for api, alias in ((self.old, self.declaration), (self.new, self.after.at(self.written))):
            for target in self._targets(api, alias):
                if target is None or target is OPAQUE or target.place == self.declaration.place:
                    continue
                is_alike = alias is None or likeness.has_same_defaults(alias, target)
                evidence = _STOOD_FOR_IT if is_alike else "the old name called it, but with other defaults"
                for new, _, proven in (*self._unmoved(target), *self._moved(target)):
                    yield new, evidence, proven and is_alike

    def _targets(self, api: Api, alias: Declaration | None) -> Iterator[Declaration | None]:
        if alias and (target := forwarding.target(api, alias)):
            yield api.namespace.resolve(alias.module, target)
        for entry in messages.table_entries(api, self.owner, self.name):
            if isinstance(entry, ast.Tuple) and entry.elts and (target := dotted(entry.elts[-1])):
                yield api.namespace.resolve(self.owner, target)

    def _synonyms(self) -> _Candidates:
        """The old version bound the name and another to one object."""
        if not isinstance(self.declaration.definition, Variable | Alias):
            return
        modules = [self.declaration.module, self.owner]
        # A stub may declare what the code takes from a star import.
        if self.declaration.module in self.before.modules:
            for star, _ in self.before.modules[self.declaration.module].stars:
                source = self.before.absolute(self.declaration.module, star)
                if starred := self.before.lookup(source, self.name):
                    modules.append(starred.module)
        for module in dict.fromkeys(modules):
            for name in forwarding.synonyms(self.old, module, self.name):
                if new := self._sibling(name):
                    yield new, _STOOD_FOR_IT, True

    def _forwarded_member(self) -> _Candidates:
        for api in (self.old, self.new):
            member = api.namespace.at(self.written)
            if member is None:
                continue
            receiver, _, name = (forwarding.target(api, member) or "").partition(".")
            if isinstance(member.definition, Alias):
                receiver, name = "self", member.definition.target
            if receiver in ("self", "cls") and (new := self._sibling(name)):
                target = api.namespace.at(new)
                if target is None or likeness.has_same_defaults(member, target):
                    yield new, _STOOD_FOR_IT, True

    def _respelled(self) -> _Candidates:
        """A name has appeared beside the old one that differs only in case and underscores."""
        respellings = []
        for name in self._names(self.new) - self._names(self.old):
            if likeness.is_respelling(self.name, name) and not name.startswith("_"):
                found = self.after.at(f"{self.owner}.{name}")
                if (
                    found
                    and type(found.definition) is type(self.declaration.definition)
                    and self._sibling(name)
                ):
                    respellings.append(f"{self.owner}.{name}")
        for new in sorted(respellings):
            yield new, "only its spelling has changed", len(respellings) == 1

    def _names(self, api: Api) -> set[str]:
        """Returns the names that the old name's module or class has in one version."""
        owner = api.namespace.at(self.owner)
        if owner and owner.is_class:
            return {name for name, _ in api.namespace.members(owner)}
        if owner and owner.definition is None:
            return set(api.namespace.visible(owner.module))
        return set()

    def _recommended(self) -> _Candidates:
        for recommendation in self.recommendations:
            for name in recommendation.names:
                if new := self._expand(name):
                    yield new, f"{recommendation.source} says so", recommendation.says_renamed

    def _expand(self, name: str) -> str | None:
        """Returns the full name that a recommendation means, which may be short, or start with `np.`."""
        package = self.owner.partition(".")[0]
        new = self._sibling(name)
        for path in (name, f"{package}.{name.partition('.')[2] or name}"):
            if not new and "." in path and homes.works(self.new, self.after.at(path)):
                new = path
        new = new or self._sibling(name.rpartition(".")[2])
        found = self.after.at(new or "")
        if found is None or found.definition is not None:
            return new
        # A module is recommended for the name that it has.
        return f"{new}.{self.name}" if self.after.has(found.module, self.name) else None
