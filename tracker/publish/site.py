"""The site's pages."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tracker.check.project.plan import candidates
from tracker.config.feeds import FEEDS
from tracker.evidence import flaws
from tracker.model import versions
from tracker.model.advisories import Advisory
from tracker.model.changes import GROUPS, Change, tally
from tracker.model.releases import Release
from tracker.model.updates import SourceStatus
from tracker.publish import charts, markdown
from tracker.publish.catalog import Catalog, stands_alone
from tracker.publish.links import Links, release_path
from tracker.publish.output import Files
from tracker.publish.templating import render
from tracker.store import ranges, releases, stats

_EFFECTS = ("silent", "error", "platform")
_CHARTED_RELEASES = 16


@dataclass(frozen=True)
class Site:
    links: Links
    now: datetime

    def _page(self, path: str, template: str, package: str | None = None, **values: object) -> Files:
        shared = {
            "root": "../" * path.count("/"),
            "links": self.links,
            "config": self.links.config,
            "FEEDS": FEEDS,
        }
        return {path: render(f"site/{template}.html", package=package, **shared, **values).encode()}

    def fixed(self) -> Files:
        static = {
            f"static/{file.name}": file.read_bytes()
            for file in sorted(Path(__file__).with_name("static").iterdir())
        }
        return static | self._page("upgrade.html", "upgrade")

    def front(self, catalogs: Sequence[Catalog], statuses: Sequence[SourceStatus]) -> Files:
        rows = []
        for catalog in catalogs:
            latest = catalog.latest
            # A patch release rarely breaks anything, so the counts are those of its whole line.
            line = [r for r in catalog.releases if latest and (r is latest or _same_line(r, latest))]
            own = [status for status in statuses if status.package == catalog.name]
            rows.append(
                {
                    "name": catalog.name,
                    "latest": latest,
                    "counts": Counter(
                        change.effect for release in line for change in catalog.told(release.version)
                    ),
                    "incomplete": any(not release.has_notes for release in line),
                    "open": _open(catalog) if _has_advisories(own) else None,
                    **self.freshness(own),
                }
            )
        silent = [
            (change, date)
            for catalog in catalogs
            for release in catalog.releases[:12]
            for change in catalog.told(release.version)
            if change.effect == "silent" and change.confidence == "high" and (date := catalog.date(change))
        ]
        recent = sorted(silent, key=lambda pair: (pair[0].urgency(), -pair[1].timestamp()))[:6]
        baseline = next((catalog.baseline for catalog in catalogs if catalog.baseline), None)
        return self._page("index.html", "front", rows=rows, recent=recent, baseline=baseline)

    def freshness(self, statuses: Sequence[SourceStatus]) -> dict[str, object]:
        """To the day, so that a run with nothing new changes no page."""
        fetched = [
            status.last_success.date()
            for status in statuses
            if status.last_success and status.source != "wheels"
        ]
        after = self.links.config.stale_after
        troubled = [s.source for s in statuses if s.error or (s.last_success and s.stale(self.now, after))]
        return {
            "fetched": min(fetched, default=None),
            "troubled": troubled,
            "has_advisories": _has_advisories(statuses),
        }

    def overview(self, catalog: Catalog, statuses: Sequence[SourceStatus]) -> Files:
        latest, series = catalog.latest, stats.series(catalog.db, catalog.name)
        charted = [r for r in catalog.releases if catalog.told(r.version) or r.version.endswith(".0")][
            :_CHARTED_RELEASES
        ]
        counts = {
            r.version: {e: sum(c.effect == e for c in catalog.told(r.version)) for e in _EFFECTS}
            for r in charted
        }
        most = max((sum(count.values()) for count in counts.values()), default=0) or 1
        known = candidates(catalog.releases[::-1])
        return self._page(
            f"packages/{catalog.name}/index.html",
            "package",
            catalog.name,
            catalog=catalog,
            latest=latest,
            opening=next((r for r in reversed(catalog.releases) if latest and _same_line(r, latest)), None),
            matrix=max(
                releases.support(catalog.db, catalog.name).values(),
                key=lambda row: (
                    latest is not None and row.line == versions.line(latest.version),
                    versions.sort_key(row.line),
                ),
                default=None,
            ),
            figures=series[-1][1] if series else None,
            lines={
                "Stars": charts.line([(day, one.stars) for day, one in series]),
                "Open issues and pull requests": charts.line([(day, one.open_issues) for day, one in series]),
            }
            if series
            else {},
            bars=[
                (
                    r,
                    tally(c for c in catalog.told(r.version) if c.effect),
                    charts.stack(counts[r.version], most),
                )
                for r in charted
            ],
            still_open=_open(catalog),
            fixes={advisory.id: flaws.fixed_in(advisory) for advisory in catalog.advisories},
            oldest=flaws.oldest_without_serious(catalog.advisories, known),
            due=_due(catalog),
            **self.freshness(statuses),
        )

    def releases(self, catalog: Catalog) -> Iterator[Files]:
        yield {f"packages/{catalog.name}/changes.js": _upgrade_data(catalog, self.links)}
        edits = releases.edit_times(catalog.db, catalog.name)
        neighbours = [None, *catalog.releases, None]
        for newer, release, older in zip(neighbours, catalog.releases, neighbours[2:], strict=False):
            yield self._page(
                release_path(catalog.name, release.version),
                "release",
                catalog.name,
                catalog=catalog,
                release=release,
                newer=newer,
                older=older,
                unnoted=[change for change in catalog.notable(release.version) if not stands_alone(change)],
                edited=edits.get(release.version, []),
            )


def _same_line(release: Release, other: Release) -> bool:
    return versions.parse(release.version) is not None and versions.line(release.version) == versions.line(
        other.version
    )


def _has_advisories(statuses: Sequence[SourceStatus]) -> bool:
    return any(status.source == "advisories" and status.last_success for status in statuses)


def _open(catalog: Catalog) -> list[Advisory]:
    latest = catalog.latest
    return [advisory for advisory in catalog.advisories if latest and flaws.affects(advisory, latest.version)]


def _due(catalog: Catalog) -> list[Change]:
    """Deprecations whose names we have not seen go: those with a promised version first, then the recent."""
    everything = [change for release in catalog.releases for change in catalog.notable(release.version)]
    gone = {
        t.symbol
        for change in everything
        if change.kind == "breaking"
        for t in change.triggers
        if t.when == "used"
    }
    recent = list(dict.fromkeys(versions.line(release.version) for release in catalog.releases))[:4]
    latest = catalog.latest.version if catalog.latest else None
    due = [
        change
        for change in everything
        if change.kind == "deprecation"
        and stands_alone(change)
        and gone.isdisjoint(change.symbols)
        and (
            versions.line(change.version) in recent
            or (change.removal_version and versions.within(change.removal_version, latest, None))
        )
    ]
    return sorted(due, key=lambda change: change.removal_version is None)


def _upgrade_data(catalog: Catalog, links: Links) -> bytes:
    """A script, not JSON, because a page that is opened from a folder may load no other kind of file."""
    ordered = [release.version for release in reversed(catalog.releases)]
    missing = ranges.missing(catalog.releases[::-1], None, None)
    ordered = (
        sorted({*ordered, *missing}, key=versions.sort_key) if catalog.package.tags != "any" else ordered
    )
    place = {version: number for number, version in enumerate(ordered)}
    found = sorted(
        (change for version in ordered for change in catalog.notable(version)),
        key=lambda change: change.urgency(),
    )
    data = {
        "groups": GROUPS,
        "versions": ordered,
        "missing": [place[version] for version in missing if version in place],
        "changes": [
            {
                "at": place[change.version],
                "back": place.get(change.restored_in or ""),
                "group": change.group,
                "title": str(markdown.inline(change.title)),
                "href": f"{release_path(catalog.name, change.version)}#{change.id}",
                "symbols": [*change.symbols[: 40 if stands_alone(change) else 3], *change.parameters],
                "evidence": change.evidence,
                "told": stands_alone(change),
            }
            for change in found
        ],
    }
    return f"trackerLoaded({json.dumps(catalog.name)}, {json.dumps(data, separators=(',', ':'))});\n".encode()
