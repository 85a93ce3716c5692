"""The data of `upgrade.html`, `search.html` and `symbol.html`.

It comes as scripts, not JSON, because a page that is opened from a folder may load no other kind of file.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from tracker.brief import ranges as short
from tracker.brief import weight
from tracker.brief.lines import as_lines
from tracker.evidence import removals, requirements, vulnerabilities
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import GROUPS, LABELS, NOUNS, Change
from tracker.publish.catalog import Catalog, stands_alone
from tracker.publish.output import Files
from tracker.publish.site.origins import Origins, UpstreamLink
from tracker.store import changes, ranges
from tracker.util.text import slug, unique

_MOST_TEXT = 4000
_NOT_WORDS = re.compile(r"https?://\S+|[^\w.]+")


def _script(path: str, data: object) -> bytes:
    return f"trackerLoaded({json.dumps(path)}, {json.dumps(data, separators=(',', ':'))});\n".encode()


def of_package(catalog: Catalog) -> Files:
    return {
        f"packages/{catalog.name}/changes.js": _script(f"{catalog.name}/changes", _changes(catalog)),
        f"packages/{catalog.name}/entries.js": _script(f"{catalog.name}/entries", _entries(catalog)),
    }


def _changes(catalog: Catalog) -> dict[str, object]:
    ordered = [release.version for release in reversed(catalog.releases)]
    missing = ranges.missing(catalog.releases[::-1], None, None)
    gaps = []
    if catalog.package.tags == "any":
        # Labels are no sequence, so they imply no further releases.
        missing = [version for version in missing if version in ordered]
    else:
        ordered = sorted({*ordered, *missing}, key=versions.sort_key)
        gaps = [version for version in versions.implied_by(ordered) if version not in ordered]
    table = _ChangeTable(catalog, ordered)
    return {
        "groups": {group: [GROUPS[group], LABELS[group], *nouns] for group, nouns in NOUNS.items()},
        "brief": {"most": short.MOST_LINES, "kind": short.SAME_KIND, "subject": short.SAME_SUBJECT},
        "aliases": catalog.package.aliases,
        "versions": ordered,
        "pages": {version: slug(version) for version in ordered if slug(version) != version},
        "latest": catalog.latest and catalog.latest.version,
        "missing": missing,
        "cut": [release.version for release in catalog.releases if release.possibly_cut],
        "gaps": gaps,
        "unlisted": [version for version in missing if catalog.release(version) is None],
        "keys": {version: versions.sort_key(version) for version in ordered + gaps},
        "changes": table.rows(),
        "origins": list(table.links),
        "doubts": changes.doubts(catalog.db, catalog.name),
        "requirements": _requirements(catalog),
        "advisories": [_advisory(advisory, ordered) for advisory in catalog.advisories],
    }


def _requirements(catalog: Catalog) -> dict[str, object]:
    """By version: its Python, and its place in a list of what packages are asked for, where that is known."""
    distinct: list[requirements.Needs] = []
    by_version: dict[str, object] = {}
    for release in catalog.releases:
        place = None
        if release.version in catalog.requirements:
            needs = requirements.specifiers(catalog.requirements[release.version])
            if needs not in distinct:
                distinct.append(needs)
            place = distinct.index(needs)
        by_version[release.version] = requirements.python_of(release), place
    return {"of": by_version, "lists": distinct}


def _advisory(advisory: Advisory, ordered: list[str]) -> dict[str, object]:
    """`affects` has a digit for each version."""
    affects = "".join(str(int(bool(vulnerabilities.affects(advisory, version)))) for version in ordered)
    return advisory.model_dump(include={"id", "severity", "summary"}) | {
        "url": advisory.url,
        "affects": affects,
    }


class _ChangeTable:
    """Versions and links are given by their position in a list, and what is empty is left out."""

    def __init__(self, catalog: Catalog, ordered: list[str]) -> None:
        self.links: dict[UpstreamLink, int] = {}
        self._catalog = catalog
        self._origins = Origins(catalog)
        self._position = {version: number for number, version in enumerate(ordered)}
        # For a trigger in a version: the positions at which it was changed and changed back.
        self._reverts: dict[tuple[object, ...], set[tuple[int, int]]] = defaultdict(set)
        for change in changes.undone(catalog.db, catalog.name):
            for trigger in change.triggers:
                if trigger.restored_in in self._position and change.version in self._position:
                    span = self._position[change.version], self._position[trigger.restored_in]
                    for version in (change.version, trigger.restored_in):
                        self._reverts[trigger.what, trigger.symbol, trigger.parameter, version].add(span)

    def rows(self) -> list[dict[str, object]]:
        """The weightiest first."""
        catalog = self._catalog
        found = []
        extras: dict[str, dict[str, object]] = defaultdict(dict)
        for version in self._position:
            found += catalog.notable(version)
            for change in catalog.spanning(version):
                extras[change.id]["since"] = change.since
            for line in filter(attrgetter("is_telling"), as_lines(catalog.notable(version))):
                title = {"title": line.title} if line.title != line.change.title else {}
                extras[line.change.id]["line"] = {
                    "worth": short.worth(line),
                    "on": short.subject(line.change),
                    **title,
                }
        # Where a range leaves out a change that leads others, they stand alone.
        leaders = [change.id for change in found if change.replaced_in or self._undone(change)]
        for part in changes.parts_of(catalog.db, catalog.name, leaders):
            if part.version in self._position:
                found.append(part)
        found.sort(key=weight.of, reverse=True)
        return [self._row(change) | extras[change.id] for change in found]

    def _row(self, change: Change) -> dict[str, object]:
        optional = {
            "symbols": change.symbols,
            "parameters": change.parameters,
            "told": stands_alone(change),
            "gone": change.kind == "breaking" and change.aspect == "name",
            "text": _text(change),
            "undone": self._undone(change),
            "partOf": change.part_of,
            "replaced": self._position.get(change.replaced_in or ""),
            "back": change.restored_in,
            "fate": _fate(change),
            "due": change.removal_version,
            "remedy": removals.remedy(change),
        }
        return {
            "id": change.id,
            "at": self._position[change.version],
            "group": change.group,
            "title": change.title,
            "evidence": " + ".join(change.evidence),
            "weight": round(weight.of(change), 3),
            "origin": self.links.setdefault(self._origins.of(change), len(self.links)),
        } | {name: value for name, value in optional.items() if value}

    def _undone(self, change: Change) -> list[tuple[tuple[int, int], ...]]:
        """`reverts.net` for any range: the change drops out if that holds a span of each of these lists."""
        lists = set()
        for trigger in change.triggers:
            spans = self._reverts.get((trigger.what, trigger.symbol, trigger.parameter, change.version))
            if not spans:
                return []
            lists.add(tuple(sorted(spans)))
        return sorted(lists)


def _fate(change: Change) -> list[object] | None:
    """What it does to names, and then those names, unless they are all of its own."""
    label, subjects = "deprecated", removals.deprecated(change)
    if removed := [removal.subject for removal in removals.removals(change)]:
        label, subjects = "removed", removed
    if not subjects:
        return None
    if not change.is_written:
        return [label]
    return [
        label,
        unique(".".join(filter(None, (subject.symbol, subject.parameter))) for subject in subjects),
    ]


def _text(change: Change) -> str:
    """What the search reads beside the title. Error messages are often quoted here."""
    if not change.is_written:
        return ""
    title = _NOT_WORDS.sub(" ", change.title).strip()
    body = _NOT_WORDS.sub(" ", change.body[: 3 * _MOST_TEXT]).strip()
    rest = body.removeprefix(title).strip(" .")[:_MOST_TEXT]
    return rest if re.search(r"[^\W\d]", rest) else ""


def _entries(catalog: Catalog) -> list[object]:
    """Fixes, features and doubts, which the search loads only when it is asked to."""
    found: list[object] = []
    for release in catalog.releases:
        # Most ids begin alike, and a leading dash stands for that.
        start = f"{release.package}-{release.version}"
        others = catalog.others(release.version)
        entries = [[entry.id.removeprefix(start), entry.kind, entry.title] for entry in others]
        found.append([release.version, slug(release.version), release.url, entries])
    return found


def advisories(catalogs: Sequence[Catalog]) -> bytes:
    columns = attrgetter("package", "id", "aliases", "severity", "summary", "url")
    rows: list[object] = []
    for catalog in catalogs:
        rows += map(columns, catalog.advisories)
    return _script("advisories", rows)
