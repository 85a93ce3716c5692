"""The two sides of an upgrade: what is installed before it, and what after.

Packages that the code builds on are read at their pins. One that is not pinned is taken at its newest version
when the old release came out, and moves only if the target needs that.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property

from packaging.specifiers import SpecifierSet

from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.modules import Modules
from tracker.apidiff.api.outline import Outline
from tracker.apidiff.api.tracking import InputLog
from tracker.apidiff.api.version import Api
from tracker.apidiff.diff import ApiDiff
from tracker.apidiff.symbol import ProjectNames
from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Span, requirements
from tracker.config.tracked import canonical
from tracker.errors import InputError, SourceError
from tracker.model import versions
from tracker.model.releases import Listing
from tracker.model.report import Unchecked
from tracker.usage.modules import ProjectModules
from tracker.usage.pins.pin import Pin
from tracker.util import limits
from tracker.util.text import digest

# One package's sources before an upgrade and after it.
Pair = tuple[Distribution, Distribution]


class VersionPair(ApiDiff):
    """The packages that move are there from the start. Others are fetched when a name leads into them."""

    def __init__(
        self, lookups: Lookups, moving: Mapping[Pair, Span], pins: Mapping[str, Pin], own: ProjectModules
    ) -> None:
        log = InputLog()
        super().__init__(Api(Modules(self._supply, log)), Api(Modules(self._supply, log)))
        self.lookups, self.moving, self.pins, self.own = lookups, moving, pins, own
        # For each top-level module that could not be had: what it is, and why.
        self._lacking: dict[str, Unchecked] = {}
        # The upgrade of each top-level module of the packages that move.
        self.spans: dict[str, Span] = {}
        for (old, new), span in moving.items():
            self.old.add(old)
            self.new.add(new)
            self.spans |= dict.fromkeys((*old.outline.modules, *new.outline.modules), span)
        # The outline of each pinned package that stays, and the reason for each that cannot be had.
        self.pinned: dict[str, Outline] = {}
        self.unavailable: dict[str, str] = {}
        upgraded = {span.package for span in moving.values()}
        staying = [(name, pin.version or "") for name, pin in pins.items() if name not in upgraded]
        for (name, _), outline in lookups.index.outlines(staying).items():
            if isinstance(outline, Outline):
                self.pinned[name] = outline
            else:
                self.unavailable[name] = outline
        # The project's own top-level modules.
        self.local: set[str] = set()
        self._add_project()

    def _add_project(self) -> None:
        """A folder of data or scripts called `datasets` is not that package, and is left out."""
        installed = set(self.spans).union(*(outline.modules for outline in self.pinned.values()))
        paths = []
        for path in self.own.paths:
            root = path.partition("/")[0].removesuffix(".py")
            if root not in installed:
                self.local.add(root)
                paths.append(path)
        self.project = ProjectNames(self.local, self.own.read, self.own.written)
        for api in (self.old, self.new):
            api.namespace.modules.add_editable(self.own, paths)

    @cached_property
    def dependents(self) -> set[str]:
        """The top-level modules of the pinned packages that need one that moves, however indirectly."""
        needs = {name: _needs(outline) for name, outline in self.pinned.items()}
        reached = set()
        for (old, _), span in self.moving.items():
            reached |= {span.package, old.outline.name}
        # A package that is named for another needs it, though some do not say so.
        reached |= {name for name in needs if name.partition("-")[0] in reached}
        while more := {name for name in needs if name not in reached and needs[name] & reached}:
            reached |= more
        return set().union(*(self.pinned[name].modules for name in reached & self.pinned.keys()))

    def fingerprint(self) -> str:
        packages = [(old.content_digest, new.content_digest) for old, new in self.moving]
        return digest(packages, sorted(self.local), sorted(self.dependents))

    def concerns(self, root: str) -> bool:
        """Whether the upgrade can change what a top-level module offers."""
        return root in self.spans or root in self.local or root in self.dependents

    def blame(self, *modules: str) -> Span:
        """Returns the upgrade of the first module that moves, or else one that drags these along."""
        packages = set()
        for module in modules:
            if span := self.spans.get(module.partition(".")[0]):
                return span
            if supplier := self.old.supplier(module):
                packages.add(supplier.outline.name)
        for (_, new), span in self.moving.items():
            if packages & _needs(new.outline):
                return span
        return next(iter(self.moving.values()))

    def gaps(self) -> Iterator[Unchecked]:
        """Yields what the check has needed so far and could not read, so ask it last."""
        unseen = self.old.namespace.unseen | self.new.namespace.unseen
        # What only the project's own classes derive from is no part of this upgrade.
        needed = {root for root, subclass_root in unseen if subclass_root not in self.local}
        yield from (gap for root, gap in self._lacking.items() if root in needed or root in self.dependents)
        for package in dict.fromkeys([*self.old.distributions.values(), *self.new.distributions.values()]):
            for path in sorted(package.unread):
                problem = "does not parse"
                if package.is_too_large(path):
                    problem = f"is larger than the limit of {limits.MEMBER_BYTES // limits.MB} MB"
                message = f"{path} in {package}, which {problem}"
                yield Unchecked(kind="wheels", package=package.outline.name, message=message)

    def _supply(self, root: str) -> None:
        """Fetches the package that has a top-level module, for both sides."""
        if self.old.supplier(root) or self.new.supplier(root) or root in self._lacking:
            return
        owners = (name for name, outline in self.pinned.items() if root in outline.modules)
        name = next(owners, canonical(root))
        try:
            if chosen := self._versions(name):
                old, new = (self.lookups.index.distribution(name, version) for version in chosen)
                self.old.add(old)
                self.new.add(new)
        except (SourceError, InputError) as error:
            message = f"the sources of {name}, which the code builds on ({error})"
            self._lacking[root] = Unchecked(kind="wheels", package=name, message=message)

    def _versions(self, name: str) -> tuple[str, str] | None:
        """Returns a package's version on each side, or None where nothing asks for the package."""
        if name in self.pins and (pinned := self.pins[name].version):
            return pinned, pinned
        before, old_date = self._required(self.old, name)
        after, new_date = self._required(self.new, name)
        if before is None and after is None:
            return None
        before, after = before or SpecifierSet(), after or SpecifierSet()
        listings = self.lookups.index.listings(name)
        # Without dates, we cannot tell what was installed, and assume that it need not move.
        likely = before if old_date else before & after
        old = _newest(listings, likely, old_date) or _newest(listings, before)
        # An installer keeps what still fits.
        if old and after.contains(old):
            return old, old
        new = _newest(listings, after, new_date) or _newest(listings, after)
        if not old or not new:
            raise SourceError(f"the package index has no {name}{before if new else after}")
        return old, new

    def _required(self, api: Api, name: str) -> tuple[SpecifierSet | None, datetime | None]:
        """Returns what one side's packages ask of another, and when the first that asks was released."""
        for package in api.distributions.values():
            outline = package.outline
            # Extras come last. They may contradict each other, so one of them has to do.
            for needed, wanted in (
                *requirements(outline.requires),
                *requirements(outline.requires, optional=True),
            ):
                if needed == name:
                    listings = self.lookups.index.listings(outline.name)
                    dates = {listing.version: listing.uploaded_at for listing in listings}
                    return wanted.specifier, dates.get(outline.version)
        return None, None


def _needs(outline: Outline) -> set[str]:
    return {name for name, _ in requirements(outline.requires, optional=True)}


def _newest(listings: Sequence[Listing], allowed: SpecifierSet, until: datetime | None = None) -> str | None:
    newest = None
    for listing in reversed(listings):
        if listing.yanked or versions.is_early(listing.version) or not allowed.contains(listing.version):
            continue
        if until and listing.uploaded_at and listing.uploaded_at > until:
            continue
        # A mirror that lists more than it holds serves the metadata of what it does hold.
        if any(wheel.has_metadata for wheel in listing.wheels.values()):
            return listing.version
        if listing.wheels or listing.sdist:
            newest = newest or listing.version
    return newest
