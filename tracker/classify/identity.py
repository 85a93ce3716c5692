"""Ids for changes. A subscriber sees each id once, so these rules can never change."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from tracker.model.changes import Change
from tracker.util.grouping import group_by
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
    for id_ in stems:
        seen[id_] += 1
        ids.append(id_ if seen[id_] == 1 else f"{id_}_{seen[id_]}")
    return ids


def follow(old: Sequence[Change], new: Sequence[Change]) -> list[Change]:
    """Gives each entry of an edited release the id that it had before."""
    ids: dict[int, str] = {}
    by_body = group_by(reversed(old), lambda change: change.body)
    for index, change in enumerate(new):
        if by_body.get(change.body):
            ids[index] = by_body[change.body].pop().id
    used = set(ids.values())
    lost = {change.id: change for change in old if change.id not in used}
    fresh = {index: change for index, change in enumerate(new) if index not in ids}
    for _, index, old_id in sorted(_similar_pairs(lost, fresh)):
        if index not in ids and old_id not in used:
            ids[index] = old_id
            used.add(old_id)
    taken = {change.id for change in old}
    for index, change in fresh.items():
        if index not in ids:
            ids[index] = _unused(change.id, taken)
            taken.add(ids[index])
    return [change.model_copy(update={"id": ids[index]}) for index, change in enumerate(new)]


def _similar_pairs(lost: dict[str, Change], fresh: dict[int, Change]) -> Iterator[tuple[float, int, str]]:
    """The negated likeness, the new entry's index and the old one's id, wherever the two may be one."""
    if not lost:
        return
    old_words = {id_: _words(change.body[:600]) for id_, change in lost.items()}
    for index, change in fresh.items():
        words = _words(change.body[:600])
        candidates = lost.keys() if len(lost) * len(fresh) <= _MOST_PAIRS else lost.keys() & {change.id}
        for old_id in candidates:
            if score := _likeness(lost[old_id], old_words[old_id], change, words):
                yield -score, index, old_id


def _likeness(old: Change, old_words: list[str], new: Change, new_words: list[str]) -> float:
    """Above 0 where the two are one entry, and the higher the surer."""
    shares_ref = not set(old.refs).isdisjoint(new.refs)
    if not shares_ref and len(set(old_words) & set(new_words)) * 3 < min(len(old_words), len(new_words)):
        return 0
    alike = max(
        SequenceMatcher(None, old_words, new_words, autojunk=False).ratio(),
        SequenceMatcher(None, old.title, new.title, autojunk=False).ratio() - 0.1,
    )
    has_other_symbols = old.is_about_other_symbols(new)
    # An entry about other names may cite the old one's pull request in passing.
    if shares_ref and (old.refs[0] == new.refs[0] or not has_other_symbols):
        return 1 + alike + (old.refs[0] == new.refs[0])
    if old.refs and new.refs:
        return alike if old.title == new.title else 0  # Only a mistyped number was mended.
    least = 0.45 if old.symbols and old.symbols == new.symbols else 0.65
    if alike >= least and not has_other_symbols:
        return alike
    return 0


def _unused(wanted: str, taken: set[str]) -> str:
    base, number = re.sub(r"_\d+$", "", wanted), 1
    while wanted in taken:
        number += 1
        wanted = f"{base}_{number}"
    return wanted


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub(r"https?://\S+", "", text.lower()))
