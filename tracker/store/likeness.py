"""Ranks changes by how much of an error message they hold, where none holds all of it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from tracker.evidence.clues import is_code
from tracker.store.database import Database
from tracker.util.dotted import last_part
from tracker.util.text import unique

# They are in any message, and so tell none from another.
_FILLER = """
    a about after all also an and any are argument as at attribute be because been before but by can
    cannot could deprecated did do does error exception failed for found from future get got had has
    have here how i if import in instead into is it its keyword longer may module more must my name
    named no nonetype not object of on one only or please release removed see should so supported than
    that the then there these this those to try unexpected use used using version was we were what when which
    while why will with would you your
"""
_FILLER_WORDS = frozenset(_FILLER.split())
_PARTICULAR = re.compile(r"https?://\S+|(?<![\w.])(?:[A-Za-z]:)?[/\\]\S+|\b0x[\da-f]+")
_FAMILY = re.compile(r"[A-Z]\w+?(?=For[A-Z]|Model$|Config$)")
_REMOVALS = """
    SELECT row_id FROM change_rows WHERE notable AND from_notes AND kind = 'breaking'
    AND row_id IN
    (SELECT rowid FROM change_search WHERE change_search MATCH 'title : (remove OR drop OR delete)')
"""
_MOST_WORDS = 60
_RUN = 4
# A name or a run of words that more changes hold is no evidence by itself.
_RARE = 25
_ENOUGH_SHARE = 0.6
_ENOUGH_WEIGHT = 8
_SUSPICION = 4
_USUAL_BODY = 600
_MOST_WEIGHED = 400


class _Matches(NamedTuple):
    rows: set[int]
    in_title: set[int]
    weight: float


def phrase(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


class Likeness:
    """Scores by row. A word counts by its rarity, and a run of words is a message that the notes quote."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._total = db.value("SELECT count(*) FROM change_rows")
        self._removals = {row for (row,) in db.execute(_REMOVALS)}
        self._cache: dict[str, _Matches] = {}

    def _rows(self, query: str) -> set[int]:
        sql = "SELECT rowid FROM change_search WHERE change_search MATCH ?"
        return {row for (row,) in self._db.execute(sql, [query])}

    def _matches(self, term: str) -> _Matches:
        if term not in self._cache:
            rows = self._rows(phrase(term))
            in_title = self._rows(f"title : {phrase(term)}")
            # A small database counts as if the rest of a usual one held none of the words.
            weight = math.log(max(self._total, 10_000) / (len(rows) + 1))
            self._cache[term] = _Matches(rows, in_title, weight)
        return self._cache[term]

    def scores(self, text: str, suspects: set[int]) -> dict[int, float]:
        """The scores of the rows that hold something of substance. `suspects` need hold nothing."""
        by_words: dict[int, float] = defaultdict(float)
        by_quotes: dict[int, float] = defaultdict(float)
        candidates = set(suspects)
        sentences = list(_sentences(text))
        for term in unique(chain.from_iterable(map(_terms, sentences))):
            matches = self._matches(term)
            for row in matches.rows:
                by_words[row] += matches.weight
            for row in matches.in_title:
                by_words[row] += matches.weight / 2
            candidates |= self._named_by(term, matches)
        for run in chain.from_iterable(map(_runs, sentences)):
            matches = self._matches(" ".join(run))
            for row in matches.rows:
                by_quotes[row] += matches.weight * len(run) / _RUN
            if len(run) == _RUN and len(matches.rows) <= _RARE:
                candidates |= matches.rows
        if sentences:
            candidates.update(self._covering(sentences[0]))
        for row in suspects:
            by_words[row] += _SUSPICION
        best = sorted(candidates, key=lambda row: (-by_words[row] - by_quotes[row], row))[:_MOST_WEIGHED]
        return {row: by_words[row] * self._brevity(row) + by_quotes[row] for row in best}

    def _named_by(self, term: str, matches: _Matches) -> set[int]:
        """The rows for which this one term is evidence enough."""
        if len(matches.rows) > _RARE:
            return set()
        if is_code(term):
            return matches.rows
        # A model or a format that was dropped goes by a plain word. But few rows make any word rare.
        if len(matches.rows) * 10 <= self._total:
            return matches.in_title & self._removals
        return set()

    def _covering(self, sentence: Sequence[str]) -> Iterator[int]:
        """The rows that hold most of what a sentence says."""
        weights = defaultdict(list)
        whole = 0.0
        for matches in map(self._matches, _terms(sentence)):
            # A word that no entry has is the user's own, and says less against a match.
            whole += matches.weight if matches.rows else matches.weight / 2
            for row in matches.rows:
                weights[row].append(matches.weight)
        needed = max(_ENOUGH_SHARE * whole, _ENOUGH_WEIGHT)
        for row, found in weights.items():
            if len(found) > 1 and sum(found) >= needed and sum(found) * self._brevity(row) >= needed / 2:
                yield row

    def _brevity(self, row: int) -> float:
        """A long entry holds many words by chance."""
        length = self._db.value("SELECT length(body) FROM change_rows WHERE row_id = ?", row)
        return 1 / (1 + 0.4 * math.log(max(length / _USUAL_BODY, 1)))


def _sentences(text: str) -> Iterator[list[str]]:
    left = _MOST_WORDS
    for sentence in re.split(r"(?<=[.!?])\s+", _PARTICULAR.sub(" ", text)):
        words = re.findall(r"[^\W_]\w*(?:\.[^\W\d]\w*)*", sentence)[:left]
        left -= len(words)
        if words:
            yield words


def _is_significant(word: str) -> bool:
    return len(word) > 1 and word.lower() not in _FILLER_WORDS and not re.fullmatch(r"v?\d+", word)


def _terms(words: Sequence[str]) -> Sequence[str]:
    """Notes often give only the end of a dotted name, or the family of a class such as `BertForMaskedLM`."""
    terms = list(words)
    for word in words:
        if is_code(end := last_part(word)):
            terms.append(end)
        if family := _FAMILY.match(word):
            terms.append(family[0])
    return unique(filter(_is_significant, terms))


def _runs(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """Short runs of words, so that a quoted message is found though its numbers and names differ."""
    for length, needed in ((2, 1), (_RUN, 2)):
        for start in range(len(words) - length + 1):
            run = words[start : start + length]
            if sum(map(_is_significant, run)) >= needed:
                yield run
