"""The new name of a module, a function, a class, a variable or a member."""

import ast
import re
import sys
from collections.abc import Iterator

from tracker.apidiff.api import bodies, routes
from tracker.apidiff.api.definitions import Alias, Class, Import, Variable
from tracker.apidiff.api.expressions import dotted
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.routes import Steps
from tracker.apidiff.kinds import ApiChange
from tracker.check.successors import forwarding, homes, likeness, messages
from tracker.check.successors.base import Successor, Told
from tracker.check.version_pair import VersionPair

# How much of its code a definition of the same name has to share, to be the same one or worth a mention.
_SAME, _ALIKE = 0.5, 0.2
# Folders and names that say without a leading underscore that they are not for users.
_INNER = re.compile(r"\.(?:src|impl|internals?|private)\.|_(?:impl|internal|private)$")


def successors(
    apis: VersionPair, api_change: ApiChange, route: Steps, told: list[Told]
) -> Iterator[Successor]:
    """The best founded first."""
    written, found = api_change.fact.names[0], api_change.declaration
    if found.name or found.module not in apis.old.namespace.modules:
        yield from _Name(apis, written, found, told).successors()
        return
    module, inside = homes.of_a_module(apis, found.module), routes.written(route).removeprefix(f"{written}.")
    name = inside.partition(".")[0] if inside != routes.written(route) else None
    if module and (name is None or apis.new.namespace.has(module, name)):
        yield Successor(written, module, "the module has moved", _is_fit(apis, written, module))
    # What the code takes from the module may have gone elsewhere alone.
    while name and (member := apis.old.namespace.at(written := f"{written}.{name}")):
        if member.name or member is OPAQUE:
            yield from _Name(apis, written, member, told).successors()
            return
        inside = inside.partition(".")[2]
        name = inside.partition(".")[0]


def _is_fit(apis: VersionPair, old: str, new: str) -> bool:
    """An edit never leads from a public name to a private one."""
    was, now = (apis.new.namespace.is_hidden(name) or _INNER.search(name) for name in (old, new))
    return bool(was or not now)


class _Name:
    def __init__(self, apis: VersionPair, written: str, found: Declaration, told: list[Told]) -> None:
        self.apis, self.written, self.found, self.told = apis, written, found, told
        self.old, self.new = apis.old.namespace, apis.new.namespace
        self.owner, _, self.word = written.rpartition(".")
        self.is_member = "." in found.name

    def successors(self) -> Iterator[Successor]:
        ways = (self._member,) if self.is_member else (self._foreign, self._same, self._alias, self._moved)
        for way in (*ways, self._renamed, self._recommended):
            for new, evidence, proven in way():
                is_fit = _is_fit(self.apis, self.written, new) and not self._is_undocumented(new)
                # A helper that the old name called is not even worth a mention.
                if new != self.written and (is_fit or new.endswith(f".{self.word}")):
                    yield Successor(self.written, new, evidence, proven and is_fit)

    def _is_undocumented(self, new: str) -> bool:
        """Whether it leads from a name that the package exports to one that only its own code uses."""
        home, _, name = new.rpartition(".")
        if self.owner not in self.old.modules or self.owner not in self.new.modules:
            return False
        if home == self.owner or home not in self.new.modules or homes.offers(self.apis.new, home, name):
            return False
        if not homes.offers(self.apis.old, self.owner, self.word):
            return False
        if any(new in told.recommended for told in self.told):
            return False
        # The package picks what it exports from that module, and has left this out.
        beside = self.new.modules[home].names.keys() & self.new.visible(self.owner).keys()
        exported = (self.new.lookup(self.owner, other) for other in beside if not other.startswith("_"))
        return name != self.word or any(found and found.module == home for found in exported)

    def _spelled(self, found: Declaration) -> str:
        recommended = tuple(name for one in self.told for name in one.recommended)
        return homes.spelling(self.apis.new, found, self.owner, recommended)

    def _beside(self, name: str) -> str | None:
        """The full name of what the new version's owner has under another name."""
        written = f"{self.owner}.{name}"
        found = self.new.at(written)
        is_compiled = found is OPAQUE and self.owner in self.new.modules and self.new.has(self.owner, name)
        return written if name.isidentifier() and (is_compiled or homes.works(self.apis.new, found)) else None

    def _foreign(self) -> Iterator[tuple[str, str, bool]]:
        """A name that the module only imported from another package."""
        module, name, seen, own = self.owner, self.word, set(), self.owner.partition(".")[0]
        while module.partition(".")[0] == own and module in self.old.modules and module not in seen:
            seen.add(module)
            held = self.old.modules[module].names.get(name)
            if source := self.old.visible(module).get(name):
                module = source
            elif isinstance(held, Import) and held.name:
                module, name = self.old.absolute(module, held.module), held.name
        root = module.partition(".")[0]
        if seen and root != own:
            yield f"{module}.{name}", f"`{self.owner}` only imported it", root in sys.stdlib_module_names

    def _same(self) -> Iterator[tuple[str, str, bool]]:
        """The definition is where it was, and only this way to it is gone."""
        found = self.new.lookup(*self.found[:2]) if self.found.module in self.new.modules else None
        if found and homes.works(self.apis.new, found):
            yield self._spelled(found), "it is the same definition", True

    def _alias(self) -> Iterator[tuple[str, str, bool]]:
        evidence = "the old name only stood for it"
        for api in (self.apis.old, self.apis.new):
            found = self.found if api is self.apis.old else self.new.at(self.written)
            node = bodies.node(api.namespace, found) if found else None
            named = [(found.module, forwarding.target(node))] if found and node else []
            entries = messages.table_entries(api, self.owner, self.word)
            named += [(self.owner, dotted(one.elts[-1])) for one in entries if isinstance(one, ast.Tuple)]
            for module, target in named:
                meant = api.namespace.resolve(module, target) if target else None
                if meant and meant is not OPAQUE and meant[:2] != self.found[:2]:
                    inner = _Name(self.apis, self.written, meant, self.told)
                    alike = not found or likeness.has_same_defaults(found, meant)
                    told = evidence if alike else "the old name called it, but with other defaults"
                    yield from (
                        (new, told, sure and alike) for new, _, sure in (*inner._same(), *inner._moved())
                    )
        yield from ((new, evidence, True) for name in self._namesakes() if (new := self._beside(name)))

    def _namesakes(self) -> Iterator[str]:
        if self.found is not OPAQUE and not isinstance(self.found.definition, Variable | Alias):
            return
        for module in dict.fromkeys((self.found.module, self.owner)):
            for owner, path in bodies.files(self.old, module):
                yield from forwarding.namesakes(owner.tree(path), self.word)

    def _moved(self) -> Iterator[tuple[str, str, bool]]:
        """A definition of its name has appeared somewhere else."""
        name = self.found.name or self.word
        ours = likeness.words(likeness.statement(self.apis.old, self.found), name)
        shares = {}
        for found in homes.definitions(self.apis.new, self.written, name):
            theirs = likeness.words(likeness.statement(self.apis.new, found), name)
            earlier = self.old.lookup(*found[:2]) if found.module in self.old.modules else None
            # A namesake that was there all along is another thing, unless it is a copy.
            is_new = earlier is None or earlier[:2] == self.found[:2] or likeness.is_same(ours, theirs)
            if is_new and type(found.definition) is type(self.found.definition):
                shares[found[:2]] = max(likeness.share(ours, theirs), self._members_kept(found)), found
        ranked = sorted(shares.values(), key=lambda pair: (-pair[0], pair[1].module))
        for share, found in ranked[:1]:
            is_alone = all(other < share - _ALIKE for other, _ in ranked[1:])
            if share >= _ALIKE and (is_alone or share == 1):
                yield self._spelled(found), "its definition has moved", share >= _SAME and is_alone

    def _members_kept(self, found: Declaration) -> float:
        """A class may have been written anew over many releases, and still offer what it did."""
        was, now = self.found.definition, found.definition
        if not isinstance(was, Class) or not isinstance(now, Class):
            return 0
        own = {name for name in was.members if not name.startswith("__")}
        return len(own & now.members.keys()) / len(own) if len(own) > 3 else 0

    def _member(self) -> Iterator[tuple[str, str, bool]]:
        for api in (self.apis.old, self.apis.new):
            found = api.namespace.at(self.written)
            node = bodies.node(api.namespace, found) if found else None
            receiver, _, name = ((forwarding.target(node) if node else None) or "").partition(".")
            if isinstance(held := found and found.definition, Alias):
                receiver, name = "self", held.target
            if receiver in ("self", "cls") and name.isidentifier() and (new := self._beside(name)):
                meant = api.namespace.at(new)
                if not found or not meant or likeness.has_same_defaults(found, meant):
                    yield new, "the old name only stood for it", True

    def _renamed(self) -> Iterator[tuple[str, str, bool]]:
        """A name has appeared beside it, with the same code or all but the same spelling."""
        own_name = self.found.name.rpartition(".")[2]
        ours = likeness.words(likeness.statement(self.apis.old, self.found), own_name)
        twins = []
        for name, found in self._appeared():
            if type(found.definition) is not type(self.found.definition):
                continue
            if likeness.spelling(name) == likeness.spelling(self.word) and name[0] != "_":
                twins.append((name, found, "only its spelling has changed"))
            elif likeness.is_same(ours, likeness.words(likeness.statement(self.apis.new, found), name)):
                twins.append((name, found, "it has the same code"))
        for name, found, evidence in twins:
            new = self._beside(name) or (None if self.is_member else self._spelled(found))
            # A constant may equal another by chance.
            is_named_alike = evidence.startswith("only") or not isinstance(found.definition, Variable)
            if new:
                yield new, evidence, len(twins) == 1 and is_named_alike

    def _appeared(self) -> Iterator[tuple[str, Declaration]]:
        if self.is_member:
            before, after = self.old.at(self.owner), self.new.at(self.owner)
            if before and after and all(isinstance(one.definition, Class) for one in (before, after)):
                had = dict(self.old.members(before))
                yield from ((name, found) for name, found in self.new.members(after) if name not in had)
            return
        told: set[str] = set()
        for module in dict.fromkeys((self.owner, self.found.module)):
            if module not in self.new.modules or module not in self.old.modules:
                continue
            for name in self.new.visible(module).keys() - self.old.visible(module).keys() - told:
                # Reading all that a large package offers would take seconds.
                is_close = likeness.spelling(name) == likeness.spelling(self.word)
                if (is_close or module == self.found.module) and (found := self.new.lookup(module, name)):
                    told.add(name)
                    yield name, found

    def _recommended(self) -> Iterator[tuple[str, str, bool]]:
        root = self.owner.partition(".")[0]
        for told in self.told:
            for name in told.recommended:
                rest = name.partition(".")[2]
                full = (one for one in (name, f"{root}.{rest or name}") if "." in one)
                known = (one for one in full if homes.works(self.apis.new, self.new.at(one)))
                new = self._beside(name) or next(known, None) or self._beside(name.rpartition(".")[2])
                if new and (found := self.new.at(new)) and not found.name and found is not OPAQUE:
                    new = f"{new}.{self.word}" if self.new.has(found.module, self.word) else None
                if new:
                    yield new, f"{told.source} says so", told.says_renamed
