"""What a package's page shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from tracker import brief
from tracker.brief import Brief, weight
from tracker.model import versions
from tracker.model.changes import Change
from tracker.model.deprecations import Deprecation
from tracker.model.releases import Release
from tracker.model.updates import RepoStats
from tracker.publish import charts
from tracker.publish.catalog import Catalog
from tracker.publish.site.security import Security
from tracker.store import deprecations, releases, stats
from tracker.util.dotted import last_part
from tracker.util.text import unique

_CHARTED_RELEASES = 16
_MOST_REMARKS = 3


class Toolkit(NamedTuple):
    """What the latest release supports of CUDA or ROCm."""

    name: str
    versions: tuple[str, ...]
    # Where the matrix does not reach it: its last line, and what the notes have said since.
    matrix_ends: str | None = None
    remarks: Sequence[Change] = ()


class Due(NamedTuple):
    """A deprecation, as far as its names have not gone yet."""

    change: Change
    overdue: bool
    due_in: str | None
    # Those of its remaining names that its title does not give.
    other_names: list[str]


def _due(change: Change, rows: list[Deprecation]) -> Due:
    promised = min(filter(None, (row.due_in for row in rows)), key=versions.sort_key, default=None)
    names = unique(filter(None, (row.parameter or row.symbol for row in rows)))
    other_names = [name for name in names if last_part(name) not in change.title]
    return Due(change, any(row.status == "overdue" for row in rows), promised, other_names)


@dataclass
class Overview:
    catalog: Catalog

    @cached_property
    def line(self) -> list[Release]:
        """The latest release, and those before it in its line, since a patch release rarely tells much."""
        latest = self.catalog.latest
        if latest is None:
            return []
        if self.catalog.package.tags == "any":
            return [latest]
        earlier = self.catalog.releases[self.catalog.releases.index(latest) :]
        own = [
            release for release in earlier if versions.line(release.version) == versions.line(latest.version)
        ]
        return [
            release
            for release in own
            if release in (latest, own[-1]) or self.catalog.notable(release.version)
        ]

    @cached_property
    def brief(self) -> Brief:
        if len(self.line) == 1:
            return self.catalog.brief(self.line[0].version)
        news = []
        for release in reversed(self.line):
            news += self.catalog.lasting_news(release.version)
        return brief.of(news)

    @cached_property
    def security(self) -> Security:
        return Security(self.catalog)

    @cached_property
    def due(self) -> list[Due]:
        """The overdue first, then those with a promised version, and within each the weightiest."""
        rows: dict[str, list[Deprecation]] = defaultdict(list)
        changes = {}
        for row, change in deprecations.of(self.catalog.db, self.catalog.name):
            if row.status != "removed":
                rows[change.id].append(row)
                changes[change.id] = change
        found = [_due(changes[id_], rows[id_]) for id_ in reversed(rows)]
        return sorted(found, key=lambda due: (not due.overdue, not due.due_in, -weight.of(due.change)))

    @property
    def toolkits(self) -> list[Toolkit]:
        if not (self.catalog.latest and self.catalog.package.matrix):
            return []
        matrix = releases.support(self.catalog.db, self.catalog.name)
        line = versions.line(self.catalog.latest.version)
        if support := matrix.get(line):
            return [Toolkit("CUDA", support.cuda), Toolkit("ROCm", support.rocm)]
        earlier = [other for other in matrix if versions.within(other, None, line)]
        last = max(earlier, key=versions.sort_key, default=None)
        return [Toolkit(name, (), last, self._remarks(name, last, line)) for name in ("CUDA", "ROCm")]

    def _remarks(self, toolkit: str, after: str | None, upto: str) -> list[Change]:
        remarks = []
        for release in self.catalog.releases:
            if versions.within(versions.line(release.version), after, upto):
                for change in self.catalog.standalone(release.version):
                    if change.effect == "platform" and re.search(
                        rf"(?i)\b{toolkit}\W{{0,4}}\d", change.title
                    ):
                        remarks.append(change)
        return remarks[:_MOST_REMARKS]

    @property
    def bars(self) -> list[tuple[Release, list[tuple[str, float, float]]]]:
        counted = []
        for release in self.catalog.releases:
            counts = Counter(change.group for change in self.catalog.notable(release.version))
            if counts or release.version.endswith(".0") or release in self.line:
                counted.append((release, counts))
            if len(counted) == _CHARTED_RELEASES:
                break
        most = max((counts.total() for _, counts in counted), default=0)
        return [(release, charts.stack(counts, most)) for release, counts in counted]

    @cached_property
    def series(self) -> list[tuple[date, RepoStats]]:
        return stats.series(self.catalog.db, self.catalog.name)

    @property
    def curves(self) -> dict[str, charts.Curve]:
        """Only for a package that has a series."""
        stars = {day: figures.stars for day, figures in self.series}
        issues = {day: figures.open_issues for day, figures in self.series}
        return {"Stars": charts.curve(stars), "Open issues and pull requests": charts.curve(issues)}
