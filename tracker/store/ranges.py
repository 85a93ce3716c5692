"""What holds at the end of a range and did not at its start, and for which versions we cannot say."""

from collections.abc import Iterator

from tracker import brief
from tracker.config.tracked import Config
from tracker.evidence import change_groups, requirements, reverts, superseding, vulnerabilities
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import Change, ChangeList
from tracker.model.releases import Release
from tracker.store import advisories, changes, database, releases
from tracker.store.database import Database


def between(
    db: Database,
    config: Config,
    package: str,
    after: str | None,
    upto: str | None,
    private: bool = False,
    warnings_only: bool = False,
    apart: bool = False,
) -> ChangeList:
    """A change that shows in many names comes as one, or with `apart` as a row for each name."""
    settings = config.package(package)
    everything = releases.of(db, package)
    known = [r for r in everything if settings.prereleases or not r.prerelease or r.version == upto]
    found = changes.between(
        db, package, after, upto, settings.prereleases, private, warnings_only, parts=True
    )
    lacking = missing(known, after, upto)
    if settings.tags == "any" and after:
        for label in _labels_between(everything, after, upto):
            found += changes.of_release(db, package, label)
        if _can_match_by_date(everything, after):
            lacking = []
    lasting = superseding.holding(reverts.net(found, upto), upto)
    if apart:
        listed = sorted(change_groups.apart(lasting), key=Change.urgency)
    else:
        listed = brief.ordered(change_groups.joined(lasting))
    partly_read = [r for r in known if r.possibly_cut or (r.has_notes and r.has_unread_notes)]
    first, last = _ends(known, after, upto)
    newest = last.version if last else None
    needs = requirements.changes(first, last, releases.all_requirements(db, package), config.packages)
    in_range = {r.version for r in known if r.has_notes and versions.within(r.version, after, upto)}
    return ChangeList(
        changes=tuple(listed),
        missing=tuple(lacking),
        possibly_cut=tuple(r.version for r in partly_read if versions.within(r.version, after, upto)),
        baseline=database.get(db, f"baseline/{package}"),
        requirements=tuple(needs),
        advisories=tuple(_fixed(advisories.of(db, package), after, upto or newest)),
        releases=tuple(sorted(in_range.union(lacking), key=versions.sort_key)),
    )


def _ends(known: list[Release], after: str | None, upto: str | None) -> tuple[Release | None, Release | None]:
    by_version = {release.version: release for release in known}
    if upto:
        return by_version.get(after or ""), by_version.get(upto)
    live = (release for release in reversed(known) if release.exists and not release.is_yanked)
    return by_version.get(after or ""), next(live, None)


def _fixed(all_advisories: list[Advisory], old: str | None, new: str | None) -> Iterator[Advisory]:
    for advisory in all_advisories:
        affected = vulnerabilities.affects(advisory, old) if old else vulnerabilities.fixed_in(advisory)
        if affected and new and not vulnerabilities.affects(advisory, new):
            yield advisory


def missing(known: list[Release], after: str | None, upto: str | None) -> list[str]:
    """The versions in a range that have no notes. `known` is oldest first."""
    names = [release.version for release in known if release.exists and versions.parse(release.version)]
    names += filter(None, (after, upto))
    lacking = set(names)
    # Where the index has not told us which versions exist, their numbers have to.
    listed = [release.version for release in known if release.listing]
    for version in versions.implied_by(names):
        if not listed or not versions.within(version, listed[0], listed[-1]):
            lacking.add(version)
    lacking -= {release.version for release in known if release.has_notes}
    in_range = [version for version in lacking if versions.within(version, after, upto)]
    return sorted(in_range, key=versions.sort_key)


def _can_match_by_date(known: list[Release], after: str) -> bool:
    has_start = any(release.version == after and release.listing and release.date for release in known)
    return has_start and any(release.has_notes for release in known)


def _labels_between(known: list[Release], after: str, upto: str | None) -> Iterator[str]:
    """Releases whose tags name no version can be placed only by their dates."""
    dates = {release.version: release.date for release in known if release.listing}
    start, end = dates.get(after), dates.get(upto or "")
    for release in known:
        is_label = release.has_notes and not release.listing
        if is_label and start and release.date and start < release.date <= (end or release.date):
            yield release.version
