"""Where each watched project stands on the latest versions, for the view `projects`."""

import json
from collections.abc import Iterator, Sequence

from tracker.model.projects import ProjectStatus
from tracker.store.database import Database


def save(db: Database, statuses: Sequence[ProjectStatus]) -> None:
    """Replaces all rows."""
    rows = [row for status in statuses for row in _rows(status)]
    if rows != db.execute("SELECT * FROM project_rows ORDER BY rowid").fetchall():
        with db.atomic():
            db.execute("DELETE FROM project_rows")
            db.conn.executemany("INSERT INTO project_rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _rows(status: ProjectStatus) -> Iterator[tuple[object, ...]]:
    start = status.name, status.verdict, status.error
    if not status.packages:
        yield *start, *[None] * 8
    for each in status.packages:
        findings = sum(finding.change.package == each.package for finding in status.findings)
        advisories = None
        if each.advisories is not None:
            advisories = json.dumps([advisory.id for advisory in each.advisories])
        used = each.package, each.version, each.assumed, each.behind
        yield *start, *used, each.target, each.verdict, findings, advisories
