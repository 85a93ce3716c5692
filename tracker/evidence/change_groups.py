"""One change that the wheels show in many names, such as a member that goes from 300 classes.

Every row stays. One leads, and tells the whole; the others are `part_of` it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from os.path import commonprefix
from typing import NamedTuple

from tracker.classify import titles
from tracker.evidence import removals
from tracker.evidence.reach import Census
from tracker.model.changes import Change, Trigger
from tracker.model.comparisons import What
from tracker.util.text import unique

# Each is followed by the owners.
_TITLES: dict[What | None, str] = {
    "module-removed": "The module `{word}` is gone from",
    "name-removed": "`{word}` is gone from",
    "only-raises": "`{word}` now only raises an error in",
    "deprecated": "`{word}` is marked as deprecated in",
    "parameter-removed": "`{word}` is no longer taken by",
    "parameter-required": "`{word}` is now required by",
    "parameter-by-position": "`{word}` is no longer taken by name in",
    "parameter-moved": "Arguments are no longer taken in the same positions by",
    "default-changed": "The default of `{word}` changes from `{old}` to `{new}` in",
}
_FATES: dict[What | None, str] = {
    "module-removed": "are gone",
    "name-removed": "are gone",
    "only-raises": "now only raise an error",
    "deprecated": "are marked as deprecated",
}
_FEWEST = 3
# That names start or end alike says less than that they are the same.
_FEWEST_ALIKE = 5
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")


class Whole(NamedTuple):
    leader: Change
    parts: list[Change]
    # None where the leader's own title tells it.
    title: str | None = None


def fold(changes: Iterable[Change], census: Census) -> list[Change]:
    """The changes of one package, each with its reach, and with what is one change joined."""
    measured = {c.id: c.model_copy(update={"reach": census.share([c])}) for c in changes}
    releases = _grouped((c for c in measured.values() if c.kind in ("breaking", "deprecation")), _setting)
    for leader, parts, title in (whole for some in releases for whole in _wholes(some)):
        everything = [leader, *parts]
        measured[leader.id] = leader.model_copy(
            update={
                "title": titles.fit(title or leader.title),
                "symbols": unique(symbol for change in everything for symbol in change.symbols),
                "reach": census.share(everything),
                "undocumented": all(change.undocumented for change in everything),
            }
        )
        measured |= {part.id: part.model_copy(update={"part_of": leader.id}) for part in parts}
    return list(measured.values())


def joined(changes: Sequence[Change]) -> list[Change]:
    """Without the parts whose leader is there. Where that was filtered out or undone, they stand alone."""
    ids = {change.id for change in changes}
    return [_unled(change) for change in changes if change.part_of not in ids]


def apart(changes: Sequence[Change]) -> list[Change]:
    """Each row for its own names alone, as a check reports it."""
    ids = {change.id for change in changes}
    lent: dict[str, set[str]] = defaultdict(set)
    for change in changes:
        if change.part_of:
            lent[change.part_of].update(change.symbols)
    alone = (_without(change, lent[change.id]) if change.id in lent else change for change in changes)
    return [change if change.part_of in ids else _unled(change) for change in alone]


def _unled(change: Change) -> Change:
    return change.model_copy(update={"part_of": None}) if change.part_of else change


def _without(leader: Change, lent: set[str]) -> Change:
    lent = lent - {trigger.symbol for trigger in leader.triggers}
    symbols = tuple(symbol for symbol in leader.symbols if symbol not in lent)
    title = leader.title if _is_written(leader) else leader.body.removesuffix(".")
    return leader.model_copy(update={"symbols": symbols, "title": title})


def _setting(change: Change) -> Hashable:
    """What all the rows of one change share, so that no filter and no count puts them apart."""
    return change.version, change.group, change.private, change.confidence == "low"


def _wholes(changes: list[Change]) -> Iterator[Whole]:
    """A row is in one whole at most, except that a notes entry may lead several kinds of parts."""
    told = [change for change in changes if _is_written(change) or change.refs]
    free = sorted(filter(_may_follow, changes), key=_rank)
    led: dict[str, Whole] = {}
    for find in (_within, _same, _starting_alike, _framed_alike, _ending_alike):
        taken = set()
        for whole in find(free, told):
            taken |= {whole.leader.id, *(part.id for part in whole.parts)}
            earlier = led[whole.leader.id].parts if whole.leader.id in led else []
            led[whole.leader.id] = whole._replace(parts=earlier + whole.parts)
        free = [change for change in free if change.id not in taken]
    return iter(led.values())


def _is_written(change: Change) -> bool:
    return "notes" in change.evidence or "rule" in change.evidence


def _may_follow(change: Change) -> bool:
    """Not what has an item of its own in the feeds."""
    is_unnoted = change.evidence == ("wheel",) and not change.refs
    return is_unnoted and bool(change.triggers) and change.triggers[0].what in _TITLES


def _rank(change: Change) -> tuple[float, int, int, str, str]:
    """The most used first, and then the shortest, which is often a base class."""
    name = _subject(change).symbol
    return -(change.reach or 0), name.count("."), len(name), name, change.id


def _subject(change: Change) -> Trigger:
    return next((t for t in change.triggers if t.symbol == change.symbols[0]), change.triggers[0])


def _within(free: list[Change], told: list[Change]) -> Iterator[Whole]:
    """What lies in a module or a class to which the same has happened."""
    seen = {
        trigger.symbol: change
        for change in (*reversed(free), *told)
        for trigger in change.triggers
        if "wheel" in change.evidence and trigger.what in _FATES
        if trigger.what == "module-removed" or _is_class(trigger.symbol) or not _is_written(change)
    }

    def around(name: str) -> Change | None:
        return next(filter(None, map(seen.get, removals.holders(name))), None)

    inside = {
        change.id: holder
        for change in free
        if (holder := around(change.symbols[0])) and holder is not change and all(map(around, change.symbols))
    }
    parts = (change for change in free if change.id in inside and inside[change.id].id not in inside)
    for some in _grouped(parts, lambda change: inside[change.id].id):
        yield Whole(inside[some[0].id], some)


def _same(free: list[Change], told: list[Change]) -> Iterator[Whole]:
    """The same member or parameter of many owners."""
    for some in _grouped(free, lambda c: (_fate(_subject(c)), c.old_default, c.new_default)):
        teller = next((entry for entry in told if _tells(entry, some[0])), None) if some[1:] else None
        if teller and _is_written(teller):
            yield Whole(teller, some)
        elif _are_enough(everything := [teller, *some] if teller else some):
            yield Whole(everything[0], everything[1:], _title_of_same(some[0], everything))


def _are_enough(changes: list[Change]) -> bool:
    """Two are, where both the word and the owners speak for it, as with a class and its subclass."""
    if len(changes) != 2:
        return len(changes) >= _FEWEST
    first, second = map(_subject, changes)
    return _is_distinctive(_word(first)) and _kin(_owner(first)) == _kin(_owner(second))


def _fate(trigger: Trigger) -> tuple[What | None, str, str]:
    """What happened, to which word, and among which owners. A plain word may be anyone's by chance."""
    word = _word(trigger)
    return trigger.what, word, "" if _is_distinctive(word) else _kin(_owner(trigger))


def _word(trigger: Trigger) -> str:
    if trigger.what == "parameter-moved":
        return ""
    return trigger.parameter or _last(trigger.symbol)


def _owner(trigger: Trigger) -> str:
    return trigger.symbol if trigger.parameter else _home(trigger.symbol)


def _is_distinctive(word: str) -> bool:
    return len(_WORD.findall(word)) > 1 and not word.startswith("__")


def _kin(owner: str) -> str:
    """Classes are akin by the last word of their names, functions by their module and their first word."""
    home, _, last = owner.rpartition(".")
    if _is_class(owner):
        return "".join(_WORD.findall(last)[-1:])
    if _is_class(home):
        return f"{_kin(home)}.{last}"
    return f"{home}.{''.join(_WORD.findall(last)[:1])}"


def _tells(entry: Change, change: Change) -> bool:
    fate = _fate(_subject(change))
    if change.new_default and entry.new_default not in (None, change.new_default):
        return False
    if "wheel" in entry.evidence and any(_fate(trigger) == fate for trigger in entry.triggers):
        return True
    word = fate[1]
    return _is_written(entry) and _is_distinctive(word) and word in re.findall(r"\w+", entry.title)


def _title_of_same(first: Change, changes: list[Change]) -> str:
    subject = _subject(first)
    owners = unique(_owner(_subject(change)) for change in changes)
    start = _TITLES[subject.what].format(word=_word(subject), old=first.old_default, new=first.new_default)
    if len(owners) < _FEWEST:
        return f"{start} `{'` and `'.join(owners)}`"
    noun = _noun(owners, "functions" if subject.parameter else "modules", "places")
    return f"{start} {len(owners):,} {noun}, such as {_examples(owners)}"


def _framed_alike(free: list[Change], _: list[Change]) -> Iterator[Whole]:
    """Such as `tokenization_*_fast`."""
    plain = [c for c in free if _last(_subject(c).symbol).count("_") > 1]
    return _alike(plain, lambda name, _: f"{name.partition('_')[0]}_*_{name.rpartition('_')[2]}")


def _starting_alike(free: list[Change], _: list[Change]) -> Iterator[Whole]:
    """A family of names, such as the classes of one model or of one backend."""

    def start(name: str, words: list[re.Match[str]]) -> str:
        if not _is_class(name):
            return f"{name[: words[1].end()]}*"
        # Nothing shows where one abbreviation ends and the next begins, as in `TFXLMModel`.
        return f"{name[:2] if words[0][0].isupper() else words[0][0]}*"

    return _alike(free, start)


def _ending_alike(free: list[Change], _: list[Change]) -> Iterator[Whole]:
    return _alike(free, lambda name, words: "*" + name[words[-2].start() :])


def _alike(free: list[Change], pattern: Callable[[str, list[re.Match[str]]], str]) -> Iterator[Whole]:
    def family(change: Change) -> tuple[What | None, str, str] | None:
        what, (home, _, last) = _subject(change).what, _subject(change).symbol.rpartition(".")
        words = list(_WORD.finditer(last))
        if what not in _FATES or len(words) < 2 or _is_class(home):
            return None
        return what, "" if what == "module-removed" else home, pattern(last, words)

    for some in _grouped(free, family):
        if len(some) >= _FEWEST_ALIKE and (found := family(some[0])):
            what, _, spelled = found
            names = [_subject(change).symbol for change in some]
            if spelled.endswith("*"):
                spelled = commonprefix([_last(name) for name in names]) + "*"  # noqa: RUF071
            noun = _noun(names, "modules" if what == "module-removed" else "names", "names")
            title = f"{len(names):,} `{spelled}` {noun} {_FATES[what]}, such as {_examples(names)}"
            yield Whole(some[0], some[1:], title)


def _noun(names: Sequence[str], plain: str, mixed: str) -> str:
    """`plain` is for those that are neither a class nor in one."""

    def of(name: str) -> str:
        if _is_class(name):
            return "classes"
        return "methods" if _is_class(_home(name)) else plain

    nouns = set(map(of, names))
    return nouns.pop() if len(nouns) == 1 else mixed


def _examples(names: Sequence[str]) -> str:
    """The first in full, and a second where there is room."""
    first, others = f"`{names[0]}`", [name.partition(".")[2] for name in names[1:2]]
    return f"{first} and `{others[0]}`" if others and len(first + others[0]) < 60 else first


def _is_class(name: str) -> bool:
    last = _last(name).lstrip("_")
    return last[:1].isupper() and not (last.isupper() and "_" in last)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _home(name: str) -> str:
    return name.rpartition(".")[0]


def _grouped(changes: Iterable[Change], key: Callable[[Change], Hashable]) -> list[list[Change]]:
    groups: dict[Hashable, list[Change]] = defaultdict(list)
    for change in changes:
        groups[key(change)].append(change)
    return list(groups.values())
