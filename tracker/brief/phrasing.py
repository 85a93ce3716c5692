"""Few words for a line or a title."""

import re
from collections.abc import Sequence

from tracker.classify import titles
from tracker.evidence import wording
from tracker.model.changes import Change
from tracker.notes import markup
from tracker.util.dotted import last_part, parent
from tracker.util.text import shorten, unique

_NUMBER = re.compile(r"\b\d+(?:\.\d+)+\b")
_NAME = re.compile(r"`[^`]+`|\d[\d.]*\d|\b[A-Z]+\d*[A-Z]\w*")
_MOST_NAMES, _NAMES_WIDTH = 5, 75
_SHORTEST_GIST, _LINE_WIDTH = 25, 160
# Where a sentence turns from what happened to why, or to what follows. Never inside a code span.
_TURN = re.compile(
    r"(?:; | [-–—] | \((?![^()]*\) \w)"
    r"|, (?:so|which|per|as|similar|meaning|requiring|but|since|instead|and now)\b"
    r"| (?:in favou?r of|so that|to (?:avoid|fix|align|match)) )"
    r"(?=[^`]*(?:`[^`]*`[^`]*)*$)"
)


def family(change: Change) -> tuple[str, ...] | None:
    """What changes that can share a line have in common. None for one that has words of its own."""
    if change.effect == "platform" and change.notable and _NUMBER.search(change.title):
        return change.package, change.version, _NUMBER.sub("#", change.title, count=1)
    if change.is_written or not change.notable or not change.triggers or not change.symbols:
        return None
    name, predicate = change.symbols[0], wording.for_many_names(change.triggers[0].what)
    if predicate and markup.code_spans(change.title) == [name]:
        return change.package, change.version, parent(name), predicate
    return None


def in_a_line(change: Change) -> str:
    """A line has room for some of what a title loses, which matters where that is cut or names nothing."""
    whole = titles.in_full(change).rstrip(" .:")
    lost = whole.removeprefix(change.title)
    if lost.startswith((", including", ", such as")) and (examples := markup.code_spans(lost)[:3]):
        return f"{change.title}, such as `{'`, `'.join(examples)}`"
    if lost.startswith(", so ") and len(whole) <= _LINE_WIDTH:
        return whole
    if change.title.endswith("…"):
        is_its_source = whole[:10] == change.title[:10] or titles.fit(whole) == change.title
        if is_its_source:
            return titles.fit(whole, _LINE_WIDTH)
        return change.title
    has_preamble = whole.lower().endswith(change.title.lower()) and ";" not in whole
    if has_preamble and "`" not in change.title and len(whole) <= _LINE_WIDTH + 40:
        return whole
    return change.title


def names(change: Change) -> list[str]:
    """What its title names of the things that it takes away. Empty where a name alone would not do."""
    if change.group not in ("error", "deprecation") or change.aspect not in ("name", "parameter"):
        return []
    if change.symbols and change.parameters:
        return [f"{_short(min(change.symbols, key=len))}({'=, '.join(change.parameters[:3])}=)"]
    guessed = {trigger.symbol for trigger in change.triggers if not trigger.exact}
    by_last_part = {last_part(name): name for name in reversed(change.parameters + change.symbols)}
    by_last_part |= {last_part(name): last_part(name) for name in guessed}
    found = []
    for span in markup.code_spans(change.title):
        span = span.removesuffix("()")
        if last_part(span) not in by_last_part or span in change.replacements:
            continue
        # A plain word, such as `set`, needs its owner.
        found.append(by_last_part[span] if span.isalpha() and span.islower() else span)
    return [name for name in unique(found) if not (name.isalpha() and name.islower())][:3]


def _short(symbol: str) -> str:
    """A class needs no module, and a function only the nearest."""
    return re.sub(r"^(?:[a-z_]\w*\.)+(?=[A-Z]|[a-z_]\w*\.[a-z_]\w*$)", "", symbol)


def together(changes: Sequence[Change]) -> str:
    """Such as "`a.b`, `c` and 4 more names are gone", or "Drop support for 3.9 and 3.10"."""
    if changes[0].effect == "platform":
        *numbers, last = (_NUMBER.findall(change.title)[0] for change in changes)
        return _NUMBER.sub(f"{', '.join(numbers)} and {last}", changes[0].title, count=1)
    first, *others = (change.symbols[0] for change in changes)
    shown = [f"`{first}`"]
    for other in others[: _MOST_NAMES - 1]:
        name = f"`{last_part(other)}`"
        if len(shown) > 1 and len(", ".join([*shown, name])) > _NAMES_WIDTH:
            break
        shown.append(name)
    if unnamed := len(changes) - len(shown):
        shown.append(f"{unnamed:,} more")
    return f"{', '.join(shown[:-1])} and {shown[-1]} {wording.for_many_names(changes[0].triggers[0].what)}"


def within(change: Change, title: str, room: int) -> str:
    """A title of ours as plain text. Where it is too long, a new default keeps its name and both values."""
    text = title.replace("`", "")
    if len(text) > room and change.aspect == "default" and change.symbols and change.parameters:
        values = " → ".join(
            shorten(value or "none", room // 4) for value in (change.old_default, change.new_default)
        )
        ending = f"({change.parameters[0]}=) default: {values}"
        owners = (_short(change.symbols[0]), last_part(change.symbols[0]), "…")
        text = next((owner for owner in owners if len(owner + ending) <= room), "") + ending
    return shorten(titles.fit(text, room), room)


def differ_in_a_name(title: str, other_title: str) -> bool:
    """Whether each has a name or a number that the other lacks, as "Drop 0.14" and "Drop 0.15" do."""
    first, second = set(_NAME.findall(title)), set(_NAME.findall(other_title))
    return bool(first - second and second - first)


def gist(title: str) -> str:
    turn = _TURN.search(title, _SHORTEST_GIST)
    if turn:
        return title[: turn.start()].rstrip(",")
    return title


def headline(lines: Sequence[str], room: int) -> str:
    """The second is left out rather than cut."""
    gists = list(map(gist, lines))
    for choice in ("; ".join(lines), "; ".join(gists), lines[0], gists[0]):
        text = choice.replace("`", "")
        if len(text) <= room:
            break
    return shorten(text, room)
