"""The classes in which the packages that change hold their settings."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tracker.apidiff import fields
from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.modules import name_of
from tracker.apidiff.api.namespace import Declaration
from tracker.check.version_pair import VersionPair

NAMED_FOR_SETTINGS = re.compile(r"[A-Z]\w*(?:Arguments|Args|Config|Configuration|Options|Settings|Params)")
_DECLARES_FIELDS = rb"dataclass|BaseModel|BaseSettings|@config\b"
_HIDDEN = re.compile(r"/(?:_(?!_init__|src/)|tests?/|testing/)|\.pyi$")


class Catalogue:
    """It looks at no base class, since that may mean fetching another package."""

    def __init__(self, apis: VersionPair) -> None:
        # For each field, the classes of the old versions that declare it.
        self.owners: dict[str, list[Declaration]] = defaultdict(list)
        # The fields that such a class no longer declares. A base class may have taken them over.
        self.lost: set[str] = set()
        self._packages: list[Distribution] = []
        for name, old in apis.old.distributions.items():
            new = apis.new.distributions[name]
            if old.outline.version != new.outline.version:
                self._add(old, new)

    def _add(self, old: Distribution, new: Distribution) -> None:
        self._packages.append(old)
        for name in filter(NAMED_FOR_SETTINGS.fullmatch, old.classes):
            for owner in _public(old, name, _DECLARES_FIELDS):
                declared = set(fields.declared(owner))
                for field in declared:
                    self.owners[field].append(owner)
                for successor in _public(new, name):
                    self.lost |= declared.difference(fields.declared(successor))

    def named(self, heading: str) -> Iterator[Declaration]:
        """Yields the classes that a key such as `trainer` or `lora_config` is named after."""
        name = heading.title().replace("_", "").replace("-", "")
        for package in self._packages:
            for owner in _public(package, name):
                if "__init__" in owner.members or fields.declared(owner):
                    yield owner


def _public(package: Distribution, name: str, sign: bytes = b"") -> Iterator[Declaration]:
    """Yields the public classes of that name, in files that match `sign`."""
    for path in package.classes.get(name, ()):
        if not _HIDDEN.search(path) and re.search(sign, package.content(path)):
            found = Declaration(name_of(path), name, package.definitions(path).names.get(name))
            if found.is_class:
                yield found
