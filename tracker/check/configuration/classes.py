"""The classes that hold a package's settings, and their fields."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from tracker.apidiff.api.definitions import Class, Function
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.modules import name_of
from tracker.apidiff.api.namespace import Declaration
from tracker.apidiff.api.version import Api
from tracker.check.version_pair import VersionPair

NAMED_FOR_SETTINGS = re.compile(r"[A-Z]\w*(?:Arguments|Args|Config|Configuration|Options|Settings|Params)")
_DECLARES_FIELDS = re.compile(rb"dataclass|BaseModel|BaseSettings|@config\b")
_ANY = re.compile(b"")


def fields(api: Api, owner: Declaration) -> dict[str, Declaration]:
    """Each with the class that declares it."""
    return {
        name: one
        for one in reversed(api.namespace.lineage(owner).classes)
        for name in _declared(one.definition)
    }


def keywords(api: Api, owner: Declaration) -> set[str]:
    """What a class is made with, be it a dataclass or not."""
    made = api.constructor(owner)
    return {one.name for signature in (made.function.signatures if made else ()) for one in signature} - {""}


def has_fields(owner: Declaration) -> bool:
    return bool(_declared(owner.definition))


def _declared(definition: object) -> list[str]:
    if not isinstance(definition, Class):
        return []
    return [one.name for one in definition.fields or definition.annotated if not one.name.startswith("_")]


def changed(apis: VersionPair) -> list[tuple[Distribution, Distribution]]:
    """The packages that move, and those that they have been seen to drag along."""
    pairs = ((old, apis.new.distributions[name]) for name, old in apis.old.distributions.items())
    return [(old, new) for old, new in pairs if old.outline.version != new.outline.version]


class Catalogue:
    """It looks at no base class, since that may mean fetching another package."""

    def __init__(self, apis: VersionPair) -> None:
        self._pairs = changed(apis)
        self._named: dict[str, list[Declaration]] = {}

    @cached_property
    def owners(self) -> dict[str, list[Declaration]]:
        """For each field, the classes of the old versions that declare it."""
        found = defaultdict(list)
        for old, _ in self._pairs:
            for name in filter(NAMED_FOR_SETTINGS.fullmatch, old.classes):
                for owner in _public(old, name, _DECLARES_FIELDS):
                    for field in _declared(owner.definition):
                        found[field].append(owner)
        return dict(found)

    def may_be_lost(self, field: str) -> bool:
        """Whether a class that declares it no longer does. A base class may have taken it over."""
        return field in self._lost

    @cached_property
    def _lost(self) -> set[str]:
        successors = {module: new for old, new in self._pairs for module in old.outline.modules}
        lost = set()
        for owner in {one[:2]: one for some in self.owners.values() for one in some}.values():
            for heir in _public(successors[owner.module.partition(".")[0]], owner.name, _ANY):
                lost |= set(_declared(owner.definition)) - set(_declared(heir.definition))
        return lost

    def named(self, heading: str) -> list[Declaration]:
        """The class that a key such as `trainer` or `lora_config` is named after."""
        if heading not in self._named:
            name = heading.title().replace("_", "").replace("-", "")
            self._named[heading] = [
                owner
                for old, _ in self._pairs
                for owner in _public(old, name, _ANY)
                if isinstance(getattr(owner.definition, "members", {}).get("__init__"), Function)
                or has_fields(owner)
            ]
        return self._named[heading]


def _public(distribution: Distribution, name: str, sign: re.Pattern[bytes]) -> Iterator[Declaration]:
    for path in distribution.classes.get(name, ()):
        is_hidden = re.search(r"/(?:_(?!_init__|src/)|tests?/|testing/)|\.pyi$", path)
        if not is_hidden and sign.search(distribution.content(path)):
            definition = distribution.definitions(path).names.get(name)
            if isinstance(definition, Class):
                yield Declaration(name_of(path), name, definition)
