"""Decides which executions of a statement are recorded, so that the trace of a long run stays short.

It goes by counts and sizes and never by time, so that two runs record the same executions.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple


class Budget(NamedTuple):
    """Past these, only the executions whose number is a power of two are recorded."""

    # Calls of one function.
    calls: int
    # For one statement. Each value counts as 1, and 1 more for every 1,000 elements.
    work: int
    # The operations of a framework, in all. Past this or the steps, only statements are recorded.
    operations: float
    steps: int


SCRIPT = Budget(calls=2000, work=3000, operations=float("inf"), steps=20)
TEST = Budget(calls=24, work=24, operations=2000, steps=3)
# For a test that is known to differ.
EXAMINED_TEST = TEST._replace(calls=200, work=400)


@dataclass
class Site:
    """A statement within one scope."""

    visits: int = 0
    work: int = 0
    # The number of its last record.
    last_number: int = 0


@dataclass
class Scope:
    """A script, or else one test, one shared fixture or the import of one test file."""

    name: str
    budget: Budget
    # Whether all the user's code is watched. Otherwise only a test's own code is, and these files.
    is_deep: bool = True
    files: Collection[str] = ()
    sites: dict[object, Site] = field(default_factory=lambda: defaultdict(Site))
    counts: Counter[object] = field(default_factory=Counter)
    operations: int = 0
    steps: int = 0

    def takes_call(self, function: object) -> bool:
        count = self.counts[function] = self.counts[function] + 1
        return count <= self.budget.calls or _is_power_of_two(count)

    def takes_visit(self, site: Site) -> bool:
        site.visits += 1
        if site.work < self.budget.work or _is_power_of_two(site.visits):
            site.work += 1
            return True
        return False

    def takes_operations(self) -> bool:
        return self.operations < self.budget.operations and self.steps < self.budget.steps


def _is_power_of_two(number: int) -> bool:
    return not number & (number - 1)
