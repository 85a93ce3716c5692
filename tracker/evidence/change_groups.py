"""One change that the wheels show in many names, such as a member that goes from 300 classes.

Every row stays. One leads, and its title covers the group; the others are `part_of` it.

The leader is the entry of the notes that describes the change, or else the row of most reach. Within one
release, these are one change:

- The same member or parameter with the same fate, in three owners. A plain word such as `forward` needs
  owners that are akin, such as all `*Config` classes. Two akin owners will do for a name of several words.
- Arguments that move to other positions, in three akin owners.
- A family of five names, such as `TF*`.
- Whatever lies in a module or a class that went.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from os.path import commonprefix
from typing import NamedTuple

from tracker.classify import titles
from tracker.evidence import wording
from tracker.evidence.reach import Census
from tracker.model.changes import Change, Trigger
from tracker.util.dotted import holders, last_part, parent, without_package
from tracker.util.grouping import group_by
from tracker.util.text import unique

_FEWEST_OWNERS = 3
# That names start or end alike says less than that they are the same.
_FEWEST_IN_FAMILY = 5
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")


class ChangeGroup(NamedTuple):
    leader: Change
    parts: list[Change]
    title: str


def fold(changes: Iterable[Change], census: Census) -> list[Change]:
    """The changes of one package, each with its reach, and with what is one change joined."""
    measured = {c.id: c.model_copy(update={"reach": census.share([c])}) for c in changes}
    warnings = (change for change in measured.values() if change.warns)
    for alike in group_by(warnings, _shared_fields).values():
        for leader, parts, title in _groups(alike):
            members = [leader, *parts]
            measured[leader.id] = leader.model_copy(
                update={
                    "title": titles.fit(title),
                    "symbols": unique(chain.from_iterable(change.symbols for change in members)),
                    "reach": census.share(members),
                    "undocumented": all(change.undocumented for change in members),
                }
            )
            for part in parts:
                measured[part.id] = part.model_copy(update={"part_of": leader.id})
    return list(measured.values())


def joined(changes: Sequence[Change]) -> list[Change]:
    """Without the parts whose leader is there. Where that was filtered out or undone, they stand alone."""
    ids = {change.id for change in changes}
    return [_detached(change) for change in changes if change.part_of not in ids]


def apart(changes: Sequence[Change]) -> list[Change]:
    """Each row for its own names alone, as a check reports it."""
    ids = {change.id for change in changes}
    symbols_of_parts: dict[str | None, set[str]] = defaultdict(set)
    for change in changes:
        symbols_of_parts[change.part_of].update(change.symbols)
    rows = []
    for change in changes:
        if change.id in symbols_of_parts:
            change = _without_symbols(change, symbols_of_parts[change.id])
        rows.append(change if change.part_of in ids else _detached(change))
    return rows


def _detached(change: Change) -> Change:
    if change.part_of:
        return change.model_copy(update={"part_of": None})
    return change


def _without_symbols(leader: Change, borrowed: set[str]) -> Change:
    borrowed = borrowed - {trigger.symbol for trigger in leader.triggers}
    symbols = tuple(symbol for symbol in leader.symbols if symbol not in borrowed)
    title = leader.title if leader.is_written else leader.body.removesuffix(".")
    return leader.model_copy(update={"symbols": symbols, "title": title})


def _shared_fields(change: Change) -> tuple[object, ...]:
    """What all the rows of a group share, so that no filter and no count puts them apart."""
    return change.version, change.group, change.private, change.confidence == "low"


def _groups(changes: list[Change]) -> Iterable[ChangeGroup]:
    """A row is in one group at most, except that a notes entry may lead several kinds of parts."""
    entries = [change for change in changes if change.is_written or change.refs]
    ungrouped = sorted(filter(_may_be_a_part, changes), key=_rank)
    by_leader: dict[str, ChangeGroup] = {}
    for find in (
        partial(_by_holder, entries),
        partial(_by_word, entries),
        partial(_by_family, _start_pattern),
        partial(_by_family, _frame_pattern),
        partial(_by_family, _end_pattern),
    ):
        grouped = set()
        for group in find(ungrouped):
            grouped |= {change.id for change in (group.leader, *group.parts)}
            if earlier := by_leader.get(group.leader.id):
                group = group._replace(parts=earlier.parts + group.parts)
            by_leader[group.leader.id] = group
        ungrouped = [change for change in ungrouped if change.id not in grouped]
    return by_leader.values()


def _may_be_a_part(change: Change) -> bool:
    """False for what has an item of its own in the feeds, and for a kind that has no wording for a group."""
    if change.evidence != ("wheel",) or change.refs or not change.triggers:
        return False
    return _subject(change).what in wording.BY_KIND


def _rank(change: Change) -> tuple[float, int, int, str, str]:
    """The most used first, and then the shortest, which is often a base class."""
    name = _subject(change).symbol
    return -(change.reach or 0), name.count("."), len(name), name, change.id


def _subject(change: Change) -> Trigger:
    """The trigger for the name in the change's title."""
    return next((t for t in change.triggers if t.symbol in change.symbols[:1]), change.triggers[0])


def _by_holder(entries: list[Change], ungrouped: list[Change]) -> Iterator[ChangeGroup]:
    """What lies in a module or a class to which the same has happened."""
    by_symbol = {}
    for change in (*reversed(ungrouped), *entries):
        for trigger in change.triggers:
            can_hold = trigger.what == "module-removed" or _is_class(trigger.symbol) or not change.is_written
            if can_hold and "wheel" in change.evidence and wording.for_many_names(trigger.what):
                by_symbol[trigger.symbol] = change
    leaders = {}
    for change in ungrouped:
        around = [by_symbol[name] for name in holders(_subject(change).symbol) if name in by_symbol]
        if around and all(by_symbol.keys() & holders(symbol) for symbol in change.symbols):
            leaders[change.id] = around[0]
    parts = (change for change in ungrouped if change.id in leaders and leaders[change.id].id not in leaders)
    for members in group_by(parts, lambda change: leaders[change.id].id).values():
        leader = leaders[members[0].id]
        yield ChangeGroup(leader, members, leader.title)


def _by_word(entries: list[Change], ungrouped: list[Change]) -> Iterator[ChangeGroup]:
    """The same member or parameter of many owners."""
    alike = group_by(ungrouped, lambda c: (_word_key(_subject(c)), c.old_default, c.new_default))
    for members in alike.values():
        if len(members) == 1:
            continue
        first = members[0]
        entry = next((entry for entry in entries if _describes(entry, first)), None)
        if entry and entry.is_written:
            yield ChangeGroup(entry, members, entry.title)
            continue
        if entry:
            members = [entry, *members]
        if len(members) >= _FEWEST_OWNERS or _are_close(*members):
            yield ChangeGroup(members[0], members[1:], _title_for_word(first, members))


def _are_close(first: Change, second: Change) -> bool:
    """Two are a group where both the word and the owners speak for it, as with a class and its subclass."""
    trigger = _subject(first)
    return _is_distinctive(_word(trigger)) and _kin(_owner(trigger)) == _kin(_owner(_subject(second)))


def _word_key(trigger: Trigger) -> tuple[str | None, str, str]:
    """What happened, to which word, and among which owners. A plain word may be anyone's by chance."""
    word = _word(trigger)
    if _is_distinctive(word):
        return trigger.what, word, ""
    return trigger.what, word, _kin(_owner(trigger))


def _word(trigger: Trigger) -> str:
    if trigger.what == "parameter-moved":
        return ""
    return trigger.parameter or last_part(trigger.symbol)


def _owner(trigger: Trigger) -> str:
    if trigger.parameter:
        return trigger.symbol
    return parent(trigger.symbol)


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


def _describes(entry: Change, change: Change) -> bool:
    subject = _subject(change)
    if change.new_default and entry.new_default not in (None, change.new_default):
        return False
    if "wheel" in entry.evidence and _word_key(subject) in map(_word_key, entry.triggers):
        return True
    word = _word(subject)
    return entry.is_written and _is_distinctive(word) and word in re.findall(r"\w+", entry.title)


def _title_for_word(first: Change, members: list[Change]) -> str:
    subject = _subject(first)
    owners = unique(_owner(_subject(change)) for change in members)
    template = wording.BY_KIND[subject.what].one_word
    start = template.format(word=_word(subject), old=first.old_default, new=first.new_default)
    if len(owners) < _FEWEST_OWNERS:
        return f"{start} `{'` and `'.join(owners)}`"
    noun = _noun(owners, "functions" if subject.parameter else "modules", "places")
    return f"{start} {len(owners):,} {noun}, such as {_examples(owners)}"


def _start_pattern(name: str) -> str:
    """Such as `TF*`, for the classes of one model or of one backend."""
    first, second, *_ = _WORD.finditer(name)
    if not _is_class(name):
        return f"{name[: second.end()]}*"
    if first[0].isupper():
        return f"{name[:2]}*"  # Nothing shows where one abbreviation ends, as in `TFXLMModel`.
    return f"{first[0]}*"


def _frame_pattern(name: str) -> str | None:
    """Such as `tokenization_*_fast`."""
    first, *others = name.split("_")
    if len(others) > 1:
        return f"{first}_*_{others[-1]}"
    return None


def _end_pattern(name: str) -> str:
    """Such as `*OnnxConfig`."""
    return "*" + name[list(_WORD.finditer(name))[-2].start() :]


def _by_family(pattern_of: Callable[[str], str | None], ungrouped: list[Change]) -> Iterator[ChangeGroup]:
    """Modules, or names of one module, that fit one pattern."""
    families = defaultdict(list)
    for change in ungrouped:
        subject = _subject(change)
        home, _, last = subject.symbol.rpartition(".")
        if not wording.for_many_names(subject.what) or len(_WORD.findall(last)) < 2 or _is_class(home):
            continue
        if subject.what == "module-removed":
            home = ""
        families[subject.what, home, pattern_of(last)].append(change)
    for (what, _, pattern), members in families.items():
        if pattern is None or len(members) < _FEWEST_IN_FAMILY:
            continue
        names = [_subject(change).symbol for change in members]
        if pattern.endswith("*"):
            pattern = commonprefix(list(map(last_part, names))) + "*"  # noqa: RUF071
        noun = _noun(names, "modules" if what == "module-removed" else "names", "names")
        title = (
            f"{len(names):,} `{pattern}` {noun} {wording.for_many_names(what)}, such as {_examples(names)}"
        )
        yield ChangeGroup(members[0], members[1:], title)


def _noun(names: Sequence[str], plain: str, mixed: str) -> str:
    """`plain` is for names that are neither a class nor in one."""
    nouns = set()
    for name in names:
        if _is_class(name):
            nouns.add("classes")
        elif _is_class(parent(name)):
            nouns.add("methods")
        else:
            nouns.add(plain)
    if len(nouns) == 1:
        return nouns.pop()
    return mixed


def _examples(names: Sequence[str]) -> str:
    """The first name in full, and the second where there is room."""
    first, second = names[0], without_package(names[1])
    if len(first + second) < 58:
        return f"`{first}` and `{second}`"
    return f"`{first}`"


def _is_class(name: str) -> bool:
    last = last_part(name).lstrip("_")
    return last[:1].isupper() and not (last.isupper() and "_" in last)
