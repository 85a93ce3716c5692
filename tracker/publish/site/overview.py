"""What a package's page shows."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from tracker import brief
from tracker.brief import Brief, weight
from tracker.model import versions
from tracker.model.changes import GROUPS, Change
from tracker.model.deprecations import Deprecation
from tracker.model.releases import Release
from tracker.model.updates import RepoStats
from tracker.publish import charts
from tracker.publish.catalog import Catalog
from tracker.publish.site.security import Security
from tracker.store import deprecations, releases, stats
from tracker.util.text import unique

_CHARTED_RELEASES = 16
_MOST_REMARKS = 3
_TOOLKITS = {"CUDA": "cuda", "ROCm": "rocm"}


class Toolkit(NamedTuple):
    """What the latest release supports of CUDA or ROCm."""

    name: str
    versions: tuple[str, ...]
    # Where the matrix does not reach it: its last line, and what the notes have said since.
    matrix_ends: str | None
    remarks: list[Change]


class Due(NamedTuple):
    """A deprecation, as far as its names have not gone yet."""

    change: Change
    overdue: bool
    due_in: str | None
    # Those of its remaining names that its title does not give.
    unsaid: list[str]


def _due(change: Change, rows: list[Deprecation]) -> Due:
    promised = min(filter(None, (row.due_in for row in rows)), key=versions.sort_key, default=None)
    names = unique(filter(None, (row.parameter or row.symbol for row in rows)))
    unsaid = [name for name in names if name.rpartition(".")[2] not in change.title]
    return Due(change, any(row.status == "overdue" for row in rows), promised, unsaid)


@dataclass
class Overview:
    catalog: Catalog

    @cached_property
    def line(self) -> list[Release]:
        """The latest release, and those before it in its line, since a patch release rarely tells much."""
        latest = self.catalog.latest
        if latest is None or self.catalog.package.tags == "any":
            return [latest] if latest else []
        earlier = self.catalog.releases[self.catalog.releases.index(latest) :]
        own = [r for r in earlier if versions.line(r.version) == versions.line(latest.version)]
        return [r for r in own if r in (latest, own[-1]) or self.catalog.notable(r.version)]

    @cached_property
    def brief(self) -> Brief:
        if len(self.line) == 1:
            return self.catalog.brief(self.line[0].version)
        found = (change for release in self.line[::-1] for change in self.catalog.news(release.version))
        return brief.of(change for change in found if not change.restored_in)

    @cached_property
    def security(self) -> Security:
        return Security(self.catalog)

    @cached_property
    def due(self) -> list[Due]:
        """The overdue first, then those with a promised version, and within each the weightiest."""
        rows: dict[str, list[Deprecation]] = defaultdict(list)
        told = {}
        for row, change in deprecations.of(self.catalog.db, self.catalog.name):
            if row.status != "removed":
                rows[change.id].append(row)
                told[change.id] = change
        found = [_due(told[id_], some) for id_, some in reversed(rows.items())]
        return sorted(found, key=lambda one: (not one.overdue, not one.due_in, -weight.of(one.change)))

    @property
    def toolkits(self) -> list[Toolkit]:
        latest, matrix = self.catalog.latest, releases.support(self.catalog.db, self.catalog.name)
        if not (latest and self.catalog.package.matrix):
            return []
        line = versions.line(latest.version)
        if line in matrix:
            return [Toolkit(name, getattr(matrix[line], key), None, []) for name, key in _TOOLKITS.items()]
        last = max(
            (one for one in matrix if versions.within(one, None, line)), key=versions.sort_key, default=None
        )
        return [Toolkit(name, (), last, self._remarks(name, last, line)) for name in _TOOLKITS]

    def _remarks(self, toolkit: str, after: str | None, upto: str) -> list[Change]:
        later = (r for r in self.catalog.releases if versions.within(versions.line(r.version), after, upto))
        found = (change for release in later for change in self.catalog.told(release.version))
        names_a_version = re.compile(rf"\b{toolkit}\W{{0,4}}\d", re.I).search
        remarks = [c for c in found if c.effect == "platform" and names_a_version(c.title)]
        return remarks[:_MOST_REMARKS]

    @property
    def bars(self) -> list[tuple[Release, list[tuple[str, float, float]]]]:
        notable = self.catalog.notable
        charted = [
            r
            for r in self.catalog.releases
            if notable(r.version) or r.version.endswith(".0") or r in self.line
        ][:_CHARTED_RELEASES]
        most = max((len(notable(release.version)) for release in charted), default=0)
        counts = (Counter(change.group for change in notable(release.version)) for release in charted)
        return [
            (release, charts.stack({group: count[group] for group in GROUPS}, most))
            for release, count in zip(charted, counts, strict=True)
        ]

    @cached_property
    def series(self) -> list[tuple[date, RepoStats]]:
        return stats.series(self.catalog.db, self.catalog.name)

    @property
    def curves(self) -> dict[str, charts.Line]:
        if not self.series:
            return {}
        return {
            "Stars": charts.line([(day, one.stars) for day, one in self.series]),
            "Open issues and pull requests": charts.line(
                [(day, one.open_issues) for day, one in self.series]
            ),
        }
