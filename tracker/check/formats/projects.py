"""What the terminal's table of projects and the site's share."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import get_args

from tracker.model.projects import PackageStatus, ProjectStatus
from tracker.model.report import Verdict
from tracker.util.text import plural

_WORST_FIRST: tuple[Verdict, ...] = get_args(Verdict)


def worst_first(statuses: Sequence[ProjectStatus]) -> list[ProjectStatus]:
    return sorted(statuses, key=lambda status: (_WORST_FIRST.index(status.verdict), status.name))


def columns(statuses: Sequence[ProjectStatus], wanted: Collection[str]) -> list[str]:
    """Returns those of the wanted packages that some project uses, the most used first."""
    used = Counter(each.package for status in statuses for each in status.packages if each.package in wanted)
    return sorted(used, key=lambda package: (-used[package], package))


def others(status: ProjectStatus, shown: Collection[str]) -> list[PackageStatus]:
    """Returns the packages that have no column, and whose upgrade needs attention."""
    rest = [each for each in status.packages if each.package not in shown]
    troubled = [each for each in rest if each.verdict in ("blocked", "breaks", "review")]
    return sorted(troubled, key=lambda each: _WORST_FIRST.index(each.verdict))


def summary(statuses: Sequence[ProjectStatus]) -> str:
    counts = Counter(status.verdict for status in statuses)
    parts = [f"{counts[verdict]} {verdict}" for verdict in _WORST_FIRST if counts[verdict]]
    return f"{plural(len(statuses), 'project')}: {', '.join(parts)}"
