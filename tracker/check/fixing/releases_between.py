"""The last release that still has a name often forwards it, though neither end of the upgrade does."""

from bisect import bisect_left
from dataclasses import replace

from tracker.apidiff.kinds import ApiChange
from tracker.check import successors
from tracker.check.detectors.base import Detection
from tracker.check.planning.plan import candidates
from tracker.check.successors import homes, keywords
from tracker.check.successors.base import Successor
from tracker.check.version_pair import Pair, VersionPair
from tracker.errors import InputError, SourceError
from tracker.model import versions


def find_successor(apis: VersionPair, detection: Detection, change: ApiChange) -> Successor | None:
    """Returns a successor that the release which made the change proves, and that the target still has."""
    if change.kind not in (*successors.NAME_KINDS, *successors.KEYWORD_KINDS) or not change.effect:
        return None
    supplier = apis.old.supplier(change.declaration.module)
    pair = next((pair for pair in apis.moving if pair[0] is supplier), None)
    if pair is None:
        return None
    try:
        successor = _bisect(apis, pair, detection, change.parameter)
    except (SourceError, InputError):
        return None
    if successor is None:
        return None
    if change.parameter:
        still_works = keywords.is_taken(change.symbol.call, successor.new)
    else:
        still_works = homes.works(apis.new, apis.new.namespace.at(successor.new))
    return successor if still_works else None


def _bisect(apis: VersionPair, pair: Pair, detection: Detection, keyword: str | None) -> Successor | None:
    span, index, reference = apis.moving[pair], apis.lookups.index, detection.reference
    releases = [span.old]
    for version in candidates(apis.lookups.fetch_releases(span.package)):
        if versions.within(version, span.old, span.new) and version != span.new:
            releases.append(version)
    if len(releases) == 1:
        return None
    releases.append(span.new)
    if keyword:
        reference = replace(reference, called=True, keywords={keyword: None})
    others = {other: apis.moving[other] for other in apis.moving if other is not pair}

    def change_between(old: str, new: str) -> ApiChange | None:
        name = pair[0].outline.name
        moving = {(index.distribution(name, old), index.distribution(name, new)): span, **others}
        for change, _ in VersionPair(apis.lookups, moving, apis.pins, apis.own).affecting(reference):
            if change.effect and change.parameter == keyword:
                return change
        return None

    first_broken = bisect_left(
        releases, True, 1, len(releases) - 1, key=lambda version: bool(change_between(span.old, version))
    )
    last_working = releases[first_broken - 1]
    change = change_between(last_working, releases[first_broken])
    if change is None:
        return None
    successor, _ = successors.find(change, reference, detection.change)
    if successor is None or not successor.proven:
        return None
    return successor._replace(evidence=f"{successor.evidence}, up to {last_working}")
