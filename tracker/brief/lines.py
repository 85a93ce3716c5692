"""Chooses the lines of a brief, and with them the order of everything else."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tracker.brief import phrasing, weight
from tracker.model.changes import Change

MOST_LINES = 8
# The share of its kind's harm that a change has to keep for a line, and for being the only one of its kind.
_WORTH_A_LINE, _WORTH_ITS_KIND = 0.72, 0.25
_TELLING = 3.6
# A release that has little else is its fixes: those that sound serious, or else a few of any.
_FEW_ENTRIES, _SERIOUS_FIX, _ANY_FIX, _ANY_ENTRY = 25, 2.2, 1.6, 1.2
_MOST_FIXES, _FEWEST_LINES = 4, 3
# Each further line of one kind counts for less, so that a long list of errors leaves room.
AGAIN = 0.82
_SECOND_IN_TITLE = 0.7
_MOST_NAMED = 8


@dataclass(frozen=True)
class Line:
    """One change, or several names of one module that share a fate. The weightiest comes first."""

    changes: tuple[Change, ...]
    weight: float

    @property
    def change(self) -> Change:
        return self.changes[0]

    @property
    def group(self) -> str:
        """A guess that is too weak for the feeds gives no label."""
        return "other" if self.change.confidence == "low" else self.change.group

    @property
    def size(self) -> int:
        return len(self.changes)

    @property
    def named(self) -> tuple[Change, ...]:
        return self.changes if self.change.is_written else self.changes[: max(self.title.count("`") // 2, 1)]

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
        return bool(self.change.measurements) or self.worth >= (
            _WORTH_A_LINE if is_inferred else _WORTH_ITS_KIND
        )

    @property
    def is_telling(self) -> bool:
        """False for a name that only a comparison shows, and that hardly anyone uses."""
        return self.change.is_written or self.weight >= _TELLING

    @cached_property
    def title(self) -> str:
        return phrasing.together(self.changes) if self.changes[1:] else phrasing.in_a_line(self.change)

    @cached_property
    def _words(self) -> set[str]:
        return {word[:5] for word in re.findall(r"[a-z]{4,}|\d[\d.]*\d", self.title.lower())}

    def retells(self, other: "Line") -> bool:
        """Notes often tell a thing twice: among the highlights, and in its place."""
        mine, theirs = self.change, other.change
        if (mine.package, mine.version) != (theirs.package, theirs.version) or "notes" not in mine.evidence:
            return False
        if mine.refs and mine.refs == theirs.refs and not (mine.declared and theirs.declared):
            return True
        if mine.symbols and theirs.symbols and set(mine.symbols).isdisjoint(theirs.symbols):
            return False
        if phrasing.differ_in_a_name(self.title, other.title):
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
        return [change for line in (*self.lines, *self.rest) for change in line.changes]

    def by_name(self, group: str) -> list[Line]:
        """The next changes of a kind that a name can tell."""
        named = [line for line in self.rest if line.group == group and line.names]
        has_a_line = any(line.group == group for line in self.lines)
        return [line for line in named if line.is_telling][:_MOST_NAMED] or ([] if has_a_line else named[:1])

    def further(self, room: int) -> list[Line]:
        """The next of those that need their words."""
        told = {line.group for line in (*self.lines, *self.by_name("error"), *self.by_name("deprecation"))}
        unnamed = (line for line in self.rest if not line.names)
        return [line for line in unnamed if line.is_telling or line.group not in told][:room]

    def headline(self, room: int) -> str:
        """The one or two things that matter, in at most `room` characters."""
        worthy = [line for line in self.lines if line.change.notable or line.weight >= _SERIOUS_FIX]
        if not worthy:
            return ""
        first, *others = worthy
        both = [first, *(line for line in others[:1] if line.weight >= _SECOND_IN_TITLE * first.weight)]
        return phrasing.headline([line.title for line in both], room)


def of(changes: Iterable[Change]) -> Brief:
    """Takes the changes in the order of their notes, which settles ties."""
    everything = sorted(_lines(changes), key=lambda line: -line.weight)
    notable = [line for line in everything if line.change.notable]
    chosen = _one_of_each_kind([line for line in notable if line.can_stand_for_its_kind] or notable[:1])
    _fill(chosen, [line for line in notable if line.worth >= _WORTH_A_LINE], MOST_LINES)
    _fill(
        chosen,
        [line for line in notable if line.change.declared and line.can_stand_for_its_kind],
        _FEWEST_LINES,
    )
    lesser = [line for line in everything if not line.change.notable and line.change.is_written]
    least = _SERIOUS_FIX if len(lesser) <= _FEW_ENTRIES else _TELLING
    room = min(len(chosen) + (_MOST_FIXES // 2 if chosen else _MOST_FIXES), MOST_LINES)
    _fill(chosen, [line for line in lesser if line.weight >= least], room)
    if not notable:
        _fill(chosen, [line for line in lesser if line.weight >= _ANY_FIX], _FEWEST_LINES)
        _fill(chosen, [line for line in lesser if line.weight >= _ANY_ENTRY], 1)
    chosen.sort(key=lambda line: (not line.change.notable, -line.weight))
    taken = {id(line) for line in chosen}
    return Brief(tuple(chosen), tuple(line for line in notable if id(line) not in taken))


def shortlist(made: Brief, lesser: Sequence[Change]) -> list[Change]:
    """The few lesser entries from which the same brief comes again."""
    kept = {change.id for change in made.changes}
    # How many there are counts, up to a point.
    lines = sorted(_lines(lesser), key=lambda line: -line.weight)[: _FEW_ENTRIES + 1]
    kept.update(change.id for line in lines for change in line.changes)
    return [change for change in lesser if change.id in kept]


def ordered(changes: Iterable[Change]) -> list[Change]:
    """The brief's changes, the other notable ones, and then the rest by kind."""
    everything = list(changes)
    first = of(change for change in everything if change.notable).changes
    return [*first, *sorted((change for change in everything if not change.notable), key=Change.urgency)]


def _lines(changes: Iterable[Change]) -> Iterator[Line]:
    siblings: dict[object, list[tuple[float, Change]]] = defaultdict(list)
    for change in changes:
        if not change.private:
            siblings[phrasing.family(change) or change.id].append((weight.of(change), change))
    for some in siblings.values():
        some.sort(key=lambda pair: -pair[0])
        yield Line(tuple(change for _, change in some), some[0][0])


def _one_of_each_kind(notable: list[Line]) -> list[Line]:
    chosen: dict[str, Line] = {}
    for line in notable:
        if line.group not in chosen and not any(line.retells(other) for other in chosen.values()):
            chosen[line.group] = line
    return list(chosen.values())


def _fill(chosen: list[Line], candidates: list[Line], room: int) -> None:
    left = [line for line in candidates[: 20 * MOST_LINES] if all(line is not other for other in chosen)]
    while left and len(chosen) < room:
        told = Counter((line.change.package, line.group) for line in chosen)
        weights = [line.weight * AGAIN ** told[line.change.package, line.group] for line in left]
        best = left.pop(weights.index(max(weights)))
        if not any(best.retells(line) for line in chosen):
            chosen.append(best)
