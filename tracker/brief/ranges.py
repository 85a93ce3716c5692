"""The short list of a range of releases. `static/upgrade.js` chooses in the same way, from the same lines."""

from collections import Counter
from collections.abc import Iterable

from tracker.brief.lines import Line, as_lines
from tracker.model.changes import Change
from tracker.util.dotted import last_part

MOST_LINES = 14
# What each earlier line leaves of another's weight: one of the same kind, and one on the same subject.
SAME_KIND, SAME_SUBJECT = 0.92, 0.7
# Whoever upgrades has nothing to do about a fix, and can put off a deprecation.
_URGENCY = {"wrong-results": 0.5, "security": 0.5, "regression": 0.7}


def worth(line: Line) -> float:
    return round(line.weight * _URGENCY.get(line.group, 1), 3)


def subject(change: Change) -> str:
    """The function that it concerns. A class may hold many settings, and each is a subject of its own."""
    if not change.symbols:
        return change.id
    if last_part(change.symbols[0]).islower():
        return change.symbols[0]
    return " ".join((change.symbols[0], *change.parameters[:1]))


def short_list(changes: Iterable[Change]) -> list[Line]:
    """The weightiest first."""
    lines = as_lines(change for change in changes if change.notable)
    left = sorted(filter(lambda line: line.is_telling, lines), key=_order) or sorted(lines, key=_order)
    del left[20 * MOST_LINES :]
    chosen: list[Line] = []
    kinds: Counter[str] = Counter()
    subjects: Counter[str] = Counter()
    while left and len(chosen) < MOST_LINES:
        worths = [
            worth(line) * SAME_KIND ** kinds[line.group] * SAME_SUBJECT ** subjects[subject(line.change)]
            for line in left
        ]
        chosen.append(left.pop(worths.index(max(worths))))
        kinds[chosen[-1].group] += 1
        subjects[subject(chosen[-1].change)] += 1
    return chosen


def _order(line: Line) -> tuple[float, str]:
    return -worth(line), line.change.id
