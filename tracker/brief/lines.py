"""Chooses the lines of a brief, and with them the order of everything else."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from tracker.brief import phrasing, weight
from tracker.classify import titles
from tracker.model.changes import Change
from tracker.util.grouping import group_by

MOST_LINES = 8
# The share of its kind's harm that a change has to keep for a line, and for being the only one of its kind.
_WORTH_A_LINE, _WORTH_ITS_KIND = 0.72, 0.25
_TELLING = 3.6
# A release that has little else is its fixes: those that sound serious, or else a few of any.
_FEW_ENTRIES, _SERIOUS_FIX, _ANY_FIX, _ANY_ENTRY = 25, 2.2, 1.6, 1.2
_MOST_FIXES, _FEWEST_LINES = 4, 3
# Each further line of one kind counts for less, so that a long list of errors leaves room.
_AGAIN = 0.82
_SECOND_IN_TITLE = 0.7
_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class Line:
    """One change, or several names of one module to which the same happened. The weightiest comes first."""

    changes: tuple[Change, ...]
    weight: float

    @property
    def change(self) -> Change:
        return self.changes[0]

    @property
    def group(self) -> str:
        """A guess that is too weak for the feeds gives no label."""
        if self.change.confidence == "low":
            return "other"
        return self.change.group

    @property
    def size(self) -> int:
        return len(self.changes)

    @property
    def named(self) -> tuple[Change, ...]:
        """The changes whose names the title shows."""
        if self.change.is_written:
            return self.changes
        return self.changes[: max(self.title.count("`") // 2, 1)]

    @cached_property
    def names(self) -> list[str]:
        """What can stand for it where there is no room for its title."""
        return phrasing.names(self.change)

    @property
    def worth(self) -> float:
        """1 for an ordinary change of its kind."""
        return self.weight / weight.HARM[self.change.group]

    @property
    def can_stand_for_its_kind(self) -> bool:
        """A kind that we only inferred from weak words, or that concerns nobody, is left to the counts."""
        is_inferred = self.change.confidence != "high" and self.change.effect == "error"
        least = _WORTH_A_LINE if is_inferred else _WORTH_ITS_KIND
        return bool(self.change.measurements) or self.worth >= least

    @property
    def is_telling(self) -> bool:
        """False for a name that only a comparison shows, and that hardly anyone uses."""
        return self.change.is_written or self.weight >= _TELLING

    @cached_property
    def title(self) -> str:
        if self.changes[1:]:
            return phrasing.together(self.changes)
        return phrasing.in_a_line(self.change)

    @cached_property
    def _words(self) -> set[str]:
        return {word[:5] for word in re.findall(r"[a-z]{4,}|\d[\d.]*\d", self.title.lower())}

    def repeats(self, other: "Line") -> bool:
        """Notes often tell a thing twice: among the highlights, and in its place."""
        mine, theirs = self.change, other.change
        if (mine.package, mine.version) != (theirs.package, theirs.version) or "notes" not in mine.evidence:
            return False
        if (
            mine.parameters
            and mine.parameters == theirs.parameters
            and set(mine.symbols) & set(theirs.symbols)
        ):
            return True
        if mine.refs and mine.refs == theirs.refs and not (mine.declared and theirs.declared):
            return True
        if mine.is_about_other_symbols(theirs) or phrasing.differ_in_a_name(self.title, other.title):
            return False
        shared = len(self._words & other._words)
        return shared >= 2 and shared >= 0.7 * min(len(self._words), len(other._words))


@dataclass(frozen=True)
class Brief:
    lines: tuple[Line, ...]
    # The notable changes that found no room.
    rest: tuple[Line, ...]

    @property
    def changes(self) -> list[Change]:
        return _changes_of(self.lines + self.rest)

    def by_name(self, group: str) -> list[Line]:
        """The next changes of a kind that a name can tell."""
        by_names = group_by(
            (line for line in self.rest if line.group == group), lambda line: tuple(line.names)
        )
        named = [first for first, *_ in by_names.values() if first.names]
        telling = [line for line in named if line.is_telling]
        if telling or any(line.group == group for line in self.lines):
            return telling[:_MOST_NAMED]
        return named[:1]

    def further(self, room: int) -> list[Line]:
        """The next of those that need their words."""
        shown = {line.group for line in (*self.lines, *self.by_name("error"), *self.by_name("deprecation"))}
        unnamed = (line for line in self.rest if not line.names and not titles.says_nothing(line.title))
        return [line for line in unnamed if line.is_telling or line.group not in shown][:room]

    def headline(self, room: int) -> str:
        """The one or two things that matter, in at most `room` characters."""
        worthy = [line for line in self.lines if line.change.notable or line.weight >= _SERIOUS_FIX]
        if not worthy:
            return ""
        least = _SECOND_IN_TITLE * worthy[0].weight
        return phrasing.headline([line.title for line in worthy[:2] if line.weight >= least], room)


def of(changes: Iterable[Change]) -> Brief:
    """Takes the changes in the order of their notes, which settles ties."""
    everything = as_lines(changes)
    notable = [line for line in everything if line.change.notable]
    lesser = [line for line in everything if not line.change.notable and line.change.is_written]
    typical = [line for line in notable if line.can_stand_for_its_kind]
    chosen = _one_of_each_kind(typical or notable[:1])
    _fill(chosen, [line for line in notable if line.worth >= _WORTH_A_LINE], MOST_LINES)
    _fill(chosen, [line for line in typical if line.change.declared], _FEWEST_LINES)

    # What hardly anyone meets has its line, and takes no room from the fixes.
    obscure = sum(not line.is_telling for line in chosen)
    has_little_else = obscure == len(chosen)

    def add_lesser(least: float, room: int) -> None:
        _fill(chosen, [line for line in lesser if line.weight >= least], min(room, MOST_LINES))

    room = len(chosen) + (_MOST_FIXES if has_little_else else _MOST_FIXES // 2)
    add_lesser(_SERIOUS_FIX if len(lesser) <= _FEW_ENTRIES else _TELLING, room)
    if has_little_else:
        add_lesser(_ANY_FIX, obscure + _FEWEST_LINES)
        add_lesser(_ANY_ENTRY, obscure + 1)
    chosen.sort(key=lambda line: (not line.change.notable, -line.weight))
    return Brief(tuple(chosen), tuple(line for line in notable if line not in chosen))


def shortlist(brief: Brief, lesser: Sequence[Change]) -> list[Change]:
    """The few lesser entries from which the same brief comes again."""
    # How many there are counts, up to a point.
    kept = {change.id for change in brief.changes + _changes_of(as_lines(lesser)[: _FEW_ENTRIES + 1])}
    return [change for change in lesser if change.id in kept]


def ordered(changes: Iterable[Change]) -> list[Change]:
    """The brief's changes, the other notable ones, and then the rest by kind."""
    everything = list(changes)
    first = of(change for change in everything if change.notable).changes
    return [*first, *sorted((change for change in everything if not change.notable), key=Change.urgency)]


def as_lines(changes: Iterable[Change]) -> list[Line]:
    """The weightiest first."""
    public = (change for change in changes if not change.private)
    lines = []
    for family in group_by(public, lambda change: phrasing.family(change) or change.id).values():
        family.sort(key=weight.of, reverse=True)
        lines.append(Line(tuple(family), weight.of(family[0])))
    return sorted(lines, key=lambda line: -line.weight)


def _changes_of(lines: Iterable[Line]) -> list[Change]:
    return list(chain.from_iterable(line.changes for line in lines))


def _one_of_each_kind(notable: list[Line]) -> list[Line]:
    chosen: dict[str, Line] = {}
    for line in notable:
        if line.group not in chosen and not any(map(line.repeats, chosen.values())):
            chosen[line.group] = line
    return list(chosen.values())


def _fill(chosen: list[Line], candidates: list[Line], room: int) -> None:
    left = [line for line in candidates[: 20 * MOST_LINES] if line not in chosen]
    while left and len(chosen) < room:
        shown = Counter((line.change.package, line.group) for line in chosen)
        weights = [line.weight * _AGAIN ** shown[line.change.package, line.group] for line in left]
        best = left.pop(weights.index(max(weights)))
        if not any(map(best.repeats, chosen)):
            chosen.append(best)
