"""Ids for changes. A subscriber sees each id once, so these rules can never change."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from tracker.model.changes import Change
from tracker.util.text import digest, slug

# Entries that an edit leaves unmatched are compared in pairs. Past this many, only equal ones match.
_MOST_PAIRS = 250_000


def stem(package: str, version: str, refs: Sequence[int], title: str) -> str:
    """The id of an entry, before any tiebreak."""
    key = str(refs[0]) if refs else "t" + digest(*_words(title), length=10)
    return f"{package}-{slug(version)}-{key}"


def distinct(stems: Iterable[str]) -> list[str]:
    """Entries that share a stem are numbered in the order given."""
    seen: Counter[str] = Counter()
    ids = []
    for one in stems:
        seen[one] += 1
        ids.append(one if seen[one] == 1 else f"{one}_{seen[one]}")
    return ids


def follow(old: Sequence[Change], new: Sequence[Change]) -> list[Change]:
    """Gives each entry of an edited release the id that it had before."""
    kept: dict[int, str] = {}
    by_text = defaultdict(list)
    for change in reversed(old):
        by_text[change.body].append(change.id)
    for index, change in enumerate(new):
        if by_text[change.body]:
            kept[index] = by_text[change.body].pop()
    used = set(kept.values())
    lost = [(change, _words(change.body[:600])) for change in old if change.id not in used]
    fresh = [(index, _words(change.body[:600])) for index, change in enumerate(new) if index not in kept]
    by_id = {change.id: (change, words) for change, words in lost}
    scored = []
    for index, words in fresh:
        same_id = [by_id[new[index].id]] if new[index].id in by_id else []
        for change, old_words in lost if len(lost) * len(fresh) <= _MOST_PAIRS else same_id:
            if (score := _likeness(change, old_words, new[index], words)) > 0:
                scored.append((-score, index, change.id))
    for _, index, old_id in sorted(scored):
        if index not in kept and old_id not in used:
            kept[index] = old_id
            used.add(old_id)
    taken = {change.id for change in old}
    for index, change in enumerate(new):
        if index not in kept:
            kept[index] = _unused(change.id, taken)
            taken.add(kept[index])
    return [c if c.id == kept[i] else c.model_copy(update={"id": kept[i]}) for i, c in enumerate(new)]


def _likeness(old: Change, old_words: list[str], new: Change, new_words: list[str]) -> float:
    """Above 0 where the two are one entry, and the higher the surer."""
    shares_ref = not set(old.refs).isdisjoint(new.refs)
    if not shares_ref and len(set(old_words) & set(new_words)) * 3 < min(len(old_words), len(new_words)):
        return 0
    alike = max(
        SequenceMatcher(None, old_words, new_words, autojunk=False).ratio(),
        SequenceMatcher(None, old.title, new.title, autojunk=False).ratio() - 0.1,
    )
    others = bool(old.symbols and new.symbols) and set(old.symbols).isdisjoint(new.symbols)
    # An entry about other names may cite the old one's pull request in passing.
    if shares_ref and (old.refs[0] == new.refs[0] or not others):
        return 1 + alike + (old.refs[0] == new.refs[0])
    if old.refs and new.refs:
        return alike if old.title == new.title else 0  # Only a mistyped number was mended.
    if others:
        return 0
    return alike if alike >= (0.45 if old.symbols and old.symbols == new.symbols else 0.65) else 0


def _unused(wanted: str, taken: set[str]) -> str:
    base, number = re.sub(r"_\d+$", "", wanted), 1
    while wanted in taken:
        number += 1
        wanted = f"{base}_{number}"
    return wanted


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub(r"https?://\S+", "", text.lower()))
