"""The two sides of an upgrade: what is installed before it, and what after."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property

from packaging.specifiers import SpecifierSet

from tracker.apidiff.api.distribution import Distribution
from tracker.apidiff.api.modules import Modules
from tracker.apidiff.api.outline import Outline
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

Pair = tuple[Distribution, Distribution]


class VersionPair(ApiDiff):
    """The packages that move are there from the start. Others are fetched when a name leads into them."""

    def __init__(
        self, lookups: Lookups, moving: Mapping[Pair, Span], pins: Mapping[str, Pin], own: ProjectModules
    ) -> None:
        self.lookups, self.moving, self.pins, self.own = lookups, moving, pins, own
        super().__init__(Api(Modules(self._supply)), Api(Modules(self._supply)))
        # For each top-level module that could not be had: what it is, and why.
        self._lacking: dict[str, Unchecked] = {}
        for pair in moving:
            self._add(pair)
        taken = {*self.spans, *(module for outline in self.pinned.values() for module in outline.modules)}
        # A folder of data or scripts called `datasets` is not that package.
        paths = [path for path in own.paths if path.partition("/")[0].removesuffix(".py") not in taken]
        self.local = {path.partition("/")[0].removesuffix(".py") for path in paths}
        self.project = ProjectNames(self.local, own.read, own.written)
        for api in (self.old, self.new):
            api.namespace.modules.add(own, paths)

    @cached_property
    def spans(self) -> dict[str, Span]:
        """For each top-level module of the packages that move."""
        return {
            module: span
            for pair, span in self.moving.items()
            for one in pair
            for module in one.outline.modules
        }

    @cached_property
    def outlines(self) -> dict[str, Outline | str]:
        """Of each pinned package that stays, or why it cannot be had."""
        moving = {span.package for span in self.moving.values()}
        staying = ((name, pin.version or "") for name, pin in self.pins.items() if name not in moving)
        return {name: outline for (name, _), outline in self.lookups.index.outlines(staying).items()}

    @cached_property
    def pinned(self) -> dict[str, Outline]:
        return {name: outline for name, outline in self.outlines.items() if isinstance(outline, Outline)}

    @cached_property
    def dependents(self) -> dict[str, Outline]:
        """For each top-level module of the pinned packages that need one that moves, however indirectly."""
        needs = {
            name: {n for n, _ in requirements(one.requires, optional=True)}
            for name, one in self.pinned.items()
        }
        reached = {
            name for pair, span in self.moving.items() for name in (span.package, pair[0].outline.name)
        }
        # A package that is named for another needs it, though some do not say so.
        reached |= {name for name in needs if name.partition("-")[0] in reached}
        while more := {name for name in needs if name not in reached and needs[name] & reached}:
            reached |= more
        return {module: one for name, one in self.pinned.items() if name in reached for module in one.modules}

    def concerns(self, root: str) -> bool:
        return root in self.spans or root in self.local or root in self.dependents

    def blame(self, *modules: str) -> Span:
        """The upgrade of the first of these modules that moves, or else one that drags theirs along."""
        roots = [module.partition(".")[0] for module in modules]
        direct = (self.spans[root] for root in roots if root in self.spans)
        names = {one.outline.name for root in roots if (one := self.old.supplier(root))}
        dragging = (
            span
            for pair, span in self.moving.items()
            if any(name in names for name, _ in requirements(pair[1].outline.requires, optional=True))
        )
        return next(direct, None) or next(dragging, None) or next(iter(self.moving.values()))

    def gaps(self) -> Iterator[Unchecked]:
        """Ask last: it tells only of what the check has needed."""
        unseen = self.old.namespace.unseen | self.new.namespace.unseen
        # What only the project's own classes derive from is no part of this upgrade.
        needed = {root for root, heir in unseen if heir not in self.local}
        yield from (gap for root, gap in self._lacking.items() if root in needed or root in self.dependents)
        for one in dict.fromkeys([*self.old.distributions.values(), *self.new.distributions.values()]):
            for path in sorted(one.unread):
                limit = f"is larger than the limit of {limits.MEMBER_BYTES // limits.MB} MB"
                message = (
                    f"{path} in {one}, which {'does not parse' if (one.root / path).exists() else limit}"
                )
                yield Unchecked(kind="wheels", package=one.outline.name, message=message)

    def _add(self, pair: Pair) -> None:
        self.old.add(pair[0])
        self.new.add(pair[1])

    def _supply(self, root: str) -> None:
        if self.old.supplier(root) or self.new.supplier(root) or root in self._lacking:
            return
        name = next((name for name, one in self.pinned.items() if root in one.modules), canonical(root))
        try:
            if chosen := self._versions(name):
                old, new = (self.lookups.index.distribution(name, version) for version in chosen)
                self._add((old, new))
        except (SourceError, InputError) as error:
            message = f"the sources of {name}, which the code builds on ({error})"
            self._lacking[root] = Unchecked(kind="wheels", package=name, message=message)

    def _versions(self, name: str) -> tuple[str, str] | None:
        """An installer keeps what still fits. None for a package that nothing asks for."""
        (before, then), (after, now) = (self._wanted(api, name) for api in (self.old, self.new))
        if pinned := self.pins[name].version if name in self.pins else None:
            return pinned, pinned
        if before is None and after is None:
            return None
        listed = self.lookups.index.listings(name)
        before, after = before or SpecifierSet(), after or SpecifierSet()
        # Without dates, we cannot tell what was installed, and assume that it need not move.
        old = _newest(listed, before, then) if then else _newest(listed, before & after, None)
        old = old or _newest(listed, before, None)
        new = (
            old
            if old and after.contains(old)
            else _newest(listed, after, now) or _newest(listed, after, None)
        )
        if not old or not new:
            raise SourceError(f"the package index has no {name}{before if new else after}")
        return old, new

    def _wanted(self, api: Api, name: str) -> tuple[SpecifierSet | None, datetime | None]:
        """What one side's packages ask of another, and when the first that asks was released."""
        for one in api.distributions.values():
            lines = one.outline.requires
            asked = [r for n, r in requirements(lines) if n == name]
            # Extras may contradict each other, so one of them has to do.
            asked = asked or [r for n, r in requirements(lines, optional=True) if n == name][:1]
            if asked:
                listed = self.lookups.index.listings(one.outline.name)
                date = next((it.uploaded_at for it in listed if it.version == one.outline.version), None)
                return asked[0].specifier, date
        return None, None


def _newest(listed: Sequence[Listing], allowed: SpecifierSet, until: datetime | None) -> str | None:
    fitting = [
        one
        for one in listed
        if (one.wheels or one.sdist) and not one.yanked and not versions.is_early(one.version)
        if allowed.contains(one.version) and not (until and one.uploaded_at and one.uploaded_at > until)
    ]
    # A mirror that lists more than it holds serves the metadata of what it does hold.
    held = [one for one in fitting if any(wheel.has_metadata for wheel in one.wheels.values())]
    return (held or fitting)[-1].version if fitting else None
