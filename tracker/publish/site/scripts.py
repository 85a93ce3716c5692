"""The data of `upgrade.html` and `search.html`.

It comes as scripts, not JSON, because a page that is opened from a folder may load no other kind of file.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from tracker.brief import lines, weight
from tracker.model import versions
from tracker.model.changes import GROUPS, LABELS, NOUNS, Change
from tracker.model.releases import Release
from tracker.publish.catalog import Catalog, stands_alone
from tracker.publish.site.origins import Origins
from tracker.store import changes, ranges
from tracker.util.text import slug

_MOST_TEXT = 4000
_NOT_WORDS = re.compile(r"https?://\S+|[^\w.]+")


def _script(path: str, data: object) -> bytes:
    return f"trackerLoaded({json.dumps(path)}, {json.dumps(data, separators=(',', ':'))});\n".encode()


def notable(catalog: Catalog, origins: Origins) -> bytes:
    ordered = [release.version for release in reversed(catalog.releases)]
    missing, gaps = ranges.missing(catalog.releases[::-1], None, None), []
    if catalog.package.tags == "any":
        # Labels are no sequence, so they imply no further releases.
        missing = [version for version in missing if version in ordered]
    else:
        ordered = sorted({*ordered, *missing}, key=versions.sort_key)
        gaps = [version for version in versions.implied_by(ordered) if version not in ordered]
    rows = _Rows(catalog, origins, {version: number for number, version in enumerate(ordered)})
    data = {
        "groups": {group: [GROUPS[group], LABELS[group], *nouns] for group, nouns in NOUNS.items()},
        "brief": {"most": lines.MOST_LINES, "again": lines.AGAIN},
        "aliases": catalog.package.aliases,
        "versions": ordered,
        "pages": {version: slug(version) for version in ordered if slug(version) != version},
        "latest": catalog.latest and catalog.latest.version,
        "missing": missing,
        "cut": [release.version for release in catalog.releases if release.possibly_cut],
        "gaps": gaps,
        "changes": rows.all(),
        "origins": list(rows.origins),
    }
    return _script(f"{catalog.name}/changes", data)


class _Rows:
    """Versions and links are given by their place in a list, and what is empty is left out."""

    def __init__(self, catalog: Catalog, origins: Origins, place: dict[str, int]) -> None:
        self._catalog, self._origins, self._place = catalog, origins, place
        self.origins: dict[tuple[str, str], int] = {}
        self._undoings = self._find_undoings()

    def all(self) -> list[dict[str, object]]:
        """The weightiest first."""
        catalog = self._catalog
        found = [change for version in self._place for change in catalog.notable(version)]
        # Where a range undoes a change that tells others, they stand alone.
        leaders = [change.id for change in found if self._undone(change)]
        parts = [c for c in changes.parts_of(catalog.db, catalog.name, leaders) if c.version in self._place]
        more: dict[str, dict[str, object]] = defaultdict(dict)
        for version in self._place:
            for change in catalog.spanning(version):
                more[change.id]["since"] = change.since
            for line in catalog.brief(version).lines if catalog.news(version) else ():
                more[line.change.id]["leads"] = line.title if line.size > 1 else True
        weighed = sorted(((weight.of(change), change) for change in found + parts), key=lambda pair: -pair[0])
        return [self._row(change, heft) | more.get(change.id, {}) for heft, change in weighed]

    def _row(self, change: Change, heft: float) -> dict[str, object]:
        optional = {
            "symbols": change.symbols,
            "parameters": change.parameters,
            "told": stands_alone(change),
            "gone": change.kind == "breaking" and change.aspect == "name",
            "text": _text(change),
            "undone": self._undone(change),
            "partOf": change.part_of,
        }
        return {
            "id": change.id,
            "at": self._place[change.version],
            "group": change.group,
            "title": change.title,
            "evidence": " + ".join(change.evidence),
            "weight": round(heft, 3),
            "origin": self.origins.setdefault(self._origins.of(change), len(self.origins)),
        } | {name: value for name, value in optional.items() if value}

    def _find_undoings(self) -> dict[tuple[object, ...], set[tuple[int, int]]]:
        found: dict[tuple[object, ...], set[tuple[int, int]]] = defaultdict(set)
        for change in changes.undone(self._catalog.db, self._catalog.name):
            for one in change.triggers:
                if one.restored_in in self._place and change.version in self._place:
                    for version in (change.version, one.restored_in):
                        key = one.what, one.symbol, one.parameter, version
                        found[key].add((self._place[change.version], self._place[one.restored_in]))
        return dict(found)

    def _undone(self, change: Change) -> list[tuple[tuple[int, int], ...]]:
        """`hindsight.net` for any range: the change drops out if that holds a pair of each of these lists."""
        keys = ((one.what, one.symbol, one.parameter, change.version) for one in change.triggers)
        pairs = {tuple(sorted(self._undoings.get(key, ()))) for key in keys}
        return sorted(pairs) if all(pairs) else []


def _text(change: Change) -> str:
    """What the search reads beside the title. Error messages are often quoted here."""
    if not change.is_written:
        return ""
    title, body = (
        _NOT_WORDS.sub(" ", text).strip() for text in (change.title, change.body[: 3 * _MOST_TEXT])
    )
    rest = body.removeprefix(title).strip(" .")[:_MOST_TEXT]
    return rest if re.search(r"[^\W\d]", rest) else ""


def entries_of(release: Release, others: Sequence[changes.Brief]) -> list[object]:
    page, start = slug(release.version), f"{release.package}-{release.version}"
    # Most ids begin alike, and a leading dash stands for that.
    found = [[one.id.removeprefix(start), one.kind, one.title] for one in others]
    return [release.version, page, release.url, found]


def entries(catalog: Catalog, releases: list[list[object]]) -> bytes:
    """Fixes, features and doubts, which the search loads only when it is asked to."""
    return _script(f"{catalog.name}/entries", releases)


def advisories(catalogs: Sequence[Catalog]) -> bytes:
    found = [
        [one.package, one.id, one.aliases, one.severity, one.summary, one.url]
        for catalog in catalogs
        for one in catalog.advisories
    ]
    return _script("advisories", found)
