"""Merges the changes that several sources give for one version. Pure.

Entries are one change if they cite one pull request, or without one have the same words or do the same to one
symbol. They stay two if they warn of different names. The change has the best-informed kind (a declared
break, then an inferred one, then the rest), with the words and link of the first source that gives it.

Its id comes from its first pull request, so it seldom depends on the order in which the sources arrive. Where
entries share a pull request or cite none, the source that was read first decides.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

from tracker.classify import identity
from tracker.config.tracked import kind_of
from tracker.model.changes import Change
from tracker.util.dotted import may_be_short_for

# Shares of the pairs of adjacent words that two entries have in common.
_SAME_WORDS, _ALIKE = 0.75, 0.5
# An entry with fewer pairs than this may stand inside another by chance.
_QUOTABLE = 6
# A reference or a pair of words that more entries have tells none of them apart.
_COMMON = 60
_CITATION = re.compile(r"https?://[^\s)]+|#\d+|\bby @[\w-]+(?: in\b)?")


@dataclass(frozen=True, eq=False)
class SourceEntry:
    """One source's entry for a change."""

    source: str
    change: Change

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        words = re.findall(r"\w+", _CITATION.sub("", self.change.body or self.change.title).lower())
        return set(pairwise(["", *words]))

    @cached_property
    def subjects(self) -> set[str]:
        """The names and numbers in its title, which tell apart entries that are worded alike."""
        title = _CITATION.sub("", self.change.title)
        code = " ".join(re.findall(r"`([^`]+)`", title))
        return set(re.findall(r"\b[^\W\d]\w*\b(?!\.\w)", code)) | _numbers(title)

    @cached_property
    def mentions(self) -> set[str]:
        text = _CITATION.sub("", f"{self.change.title} {self.change.body}")
        return set(re.findall(r"\w+", text)) | _numbers(text)

    @property
    def keys(self) -> set[object]:
        return {*self.change.refs, *self.change.symbols, *self.pairs}

    @property
    def warns(self) -> bool:
        return self.change.warns and self.change.notable


# The entries for one change, with that of the most trusted source first.
Cluster = list[SourceEntry]


def merge(
    by_source: Mapping[str, Sequence[Change]], old: Sequence[Change] = ()
) -> list[tuple[Change, set[str]]]:
    """Each change with the sources that describe it.

    `by_source` has the most trusted source first, and a change takes its id from the first that has it.
    `old` are the release's stored entries, whose ids come before that.
    """
    clusters: list[Cluster] = []
    for source, changes in by_source.items():
        unmatched = _attach(clusters, [SourceEntry(source, change) for change in changes])
        clusters += [[entry] for entry in unmatched]
    places = {change.body: place for place, change in reversed(list(enumerate(old)))}
    # We may have known a change by another source's entry than the one that we now show.
    as_stored = [
        min(cluster, key=lambda e: places.get(e.change.body, len(old))).change for cluster in clusters
    ]
    merged = []
    for cluster, known in zip(clusters, identity.follow(old, as_stored), strict=True):
        change = _combined(cluster).model_copy(update={"id": known.id})
        merged.append((change, {entry.source for entry in cluster}))
    return merged


def _attach(clusters: list[Cluster], entries: list[SourceEntry]) -> list[SourceEntry]:
    """Adds one source's entries to the clusters that they match. Returns those that match none."""
    if not clusters:
        return entries
    matches = [(index, clusters[number]) for _, index, number in sorted(_matches(clusters, entries))]
    left = dict(enumerate(entries))
    # First one to one, so that entries that share a pull request each find their own counterpart.
    for index, cluster in matches:
        if index in left and cluster[-1].source != left[index].source:
            cluster.append(left.pop(index))
    # What remains may be a highlight of an entry that the same source also lists.
    for index, cluster in matches:
        entry = left.get(index)
        if entry is None or not _adds_nothing(entry, cluster):
            continue
        has_rival = any(other.source == entry.source and other.change.declared for other in cluster)
        if not (entry.change.declared and has_rival):
            cluster.append(left.pop(index))
        elif entry.warns and any(_repeats(entry, other) for other in cluster):
            # Two declared entries of one source are never merged, but a reader need not meet both.
            update = {"confidence": "low", "reason": "repeats a change that the maintainers declared"}
            left[index] = SourceEntry(entry.source, entry.change.model_copy(update=update))
    return list(left.values())


def _matches(clusters: list[Cluster], entries: list[SourceEntry]) -> Iterator[tuple[float, int, int]]:
    """The negated likeness, an entry's index and a cluster's, wherever the two may be one change."""
    by_key: dict[object, set[int]] = defaultdict(set)
    for number, cluster in enumerate(clusters):
        for entry in cluster:
            for key in entry.keys:
                by_key[key].add(number)
    for index, entry in enumerate(entries):
        candidates: set[int] = set()
        for key in entry.keys:
            if len(by_key[key]) <= _COMMON:
                candidates |= by_key[key]
        for number in candidates:
            if score := max(_likeness(other, entry) for other in clusters[number]):
                yield -score, index, number


def _likeness(first: SourceEntry, second: SourceEntry) -> float:
    """Above 0 where the two describe one change, and the higher the surer."""
    overlap, both_warn = _overlap(first, second), first.warns and second.warns
    if _share_a_reference(first.change, second.change):
        if both_warn and _name_other_things(first, second):
            return 0  # One pull request may make several breaks.
        return 1 + overlap + (first.change.title == second.change.title)
    if _name_other_things(first, second):
        return 0
    is_alike = first.subjects and first.subjects == second.subjects and overlap >= _ALIKE
    if first.change.refs and second.change.refs:
        # One cites the issue and the other the pull request, or a number is mistyped.
        if is_alike and both_warn:
            return overlap
        return 0
    if is_alike or overlap >= _SAME_WORDS:
        return overlap
    if _quotes(first, second) or (both_warn and _do_the_same(first.change, second.change)):
        return 0.1 + overlap / 2
    return 0


def _overlap(first: SourceEntry, second: SourceEntry) -> float:
    return 2 * len(first.pairs & second.pairs) / (len(first.pairs) + len(second.pairs) or 1)


def _quotes(*entries: SourceEntry) -> bool:
    """Whether the longer holds the shorter, as where two sources divide one text otherwise."""
    short, long = sorted(entries, key=lambda entry: len(entry.pairs))
    # The longer may warn of something else, and the shorter's warning would be lost in it.
    if short.warns and long.warns and short.change.kind != long.change.kind:
        return False
    return len(short.pairs) >= _QUOTABLE and len(short.pairs & long.pairs) >= _SAME_WORDS * len(short.pairs)


def _share_a_reference(first: Change, second: Change) -> bool:
    """A later reference of both is often one that they only cite in passing."""
    return bool(first.refs and second.refs) and (first.refs[0] in second.refs or second.refs[0] in first.refs)


def _name_other_things(first: SourceEntry, second: SourceEntry) -> bool:
    if not (first.subjects <= second.mentions or second.subjects <= first.mentions):
        return True
    if not first.change.symbols or not second.change.symbols:
        return False
    pairs = product(first.change.symbols, second.change.symbols)
    return not any(may_be_short_for(a, b) or may_be_short_for(b, a) for a, b in pairs)


def _do_the_same(first: Change, second: Change) -> bool:
    """A symbol alone is not enough, since a release may change one function in several ways."""
    if not (first.symbols and second.symbols):
        return False
    if (first.kind, first.aspect, {*first.parameters}) != (second.kind, second.aspect, {*second.parameters}):
        return False
    return first.kind == "deprecation" or first.aspect in ("name", "parameter", "default", "required")


def _adds_nothing(entry: SourceEntry, cluster: Cluster) -> bool:
    if not entry.change.notable:
        return True
    if entry.subjects.difference(*(other.mentions for other in cluster)):
        return False
    return entry.change.declared or any(other.change.notable for other in cluster)


def _repeats(entry: SourceEntry, other: SourceEntry) -> bool:
    """Whether `entry` is a copy of the other's warning, or a section that explains it at length."""
    if not other.warns or other.change.kind != entry.change.kind:
        return False
    if _overlap(entry, other) >= _SAME_WORDS or entry.change.title == other.change.title:
        return True
    if entry.subjects and entry.subjects == other.subjects:
        return True
    explains = "\n\n" in entry.change.body and other.source != entry.source
    return explains and _share_a_reference(entry.change, other.change)


def _certainty(entry: SourceEntry) -> tuple[bool, ...]:
    change = entry.change
    return change.notable, change.declared, change.kind != "other"


def _best_informed(cluster: Cluster) -> SourceEntry:
    first, best = cluster[0], max(cluster, key=_certainty)
    if not best.change.notable:
        if first.change.kind == "other" and _overlap(first, best) >= _ALIKE:
            return best
        return first
    # A guess from the same words knows less than the heading above them.
    is_guess = first.change.declared and not best.change.declared and _overlap(first, best) >= _SAME_WORDS
    if is_guess:
        return first
    return best


def _combined(cluster: Cluster) -> Change:
    """The best-informed kind, in the words of the first source that gives it."""
    if len(cluster) == 1:
        return cluster[0].change
    best = _best_informed(cluster)
    combined, *others = (entry.change for entry in cluster if entry.change.kind == best.change.kind)
    update = best.change.model_dump(include={"declared", "confidence"})
    if best.change is not combined:
        update["reason"] = f"{best.change.reason} (in the {kind_of(best.source)})"
    for other in others:
        for field in ("refs", "symbols", "parameters", "triggers", "replacements"):
            update[field] = tuple(dict.fromkeys(getattr(combined, field) + getattr(other, field)))
        update["wrong_results"] = combined.wrong_results or other.wrong_results
        update["removal_version"] = combined.removal_version or other.removal_version
        combined = combined.model_copy(update=update)
    return combined.model_copy(update=update)


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\b\d+(?:\.\d+)*", text))
