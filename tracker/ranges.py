"""What changes between two versions, and for which versions we cannot say."""

from tracker import versions
from tracker.config import Config
from tracker.model import ChangeList
from tracker.store import changes, releases
from tracker.store.database import Database


def between(db: Database, config: Config, package: str, after: str | None, upto: str | None) -> ChangeList:
    previews = config.packages[package].prereleases
    known = [r for r in releases.of(db, package) if previews or not r.prerelease or r.version == upto]
    noted = {release.version for release in known if release.has_notes}
    names = [release.version for release in known if versions.parse(release.version)]
    ends = [end for end in (after, upto) if end]
    low, high = versions.sort_key(after) if after else "", versions.sort_key(upto) if upto else "~"
    expected = {*names, *ends, *versions.implied_by(names + ends)}
    inside = sorted((v for v in expected if low < versions.sort_key(v) <= high), key=versions.sort_key)
    found = changes.between(db, package, after, upto, previews)
    return ChangeList(
        changes=tuple(sorted(found, key=lambda change: change.urgency())),
        missing=tuple(version for version in inside if version not in noted),
        possibly_cut=tuple(r.version for r in known if r.possibly_cut and r.version in inside),
    )
