"""Ranks changes by how much of an error message they hold, where none holds all of it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracker.evidence.clues import is_code
from tracker.store.database import Database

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


class _Holders(NamedTuple):
    rows: set[int]
    in_title: set[int]
    weight: float


def phrase(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


class Likeness:
    """Scores by row. A word counts by its rarity, and a run of words is a message that the notes quote."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._total = db.execute("SELECT count(*) FROM change_rows").fetchone()[0]
        self._removals = {row for (row,) in db.execute(_REMOVALS)}
        self._held: dict[str, _Holders] = {}

    def _rows(self, query: str) -> set[int]:
        sql = "SELECT rowid FROM change_search WHERE change_search MATCH ?"
        return {row for (row,) in self._db.execute(sql, [query])}

    def _holders(self, term: str) -> _Holders:
        if term not in self._held:
            rows = self._rows(phrase(term))
            in_title = self._rows(f"title : {phrase(term)}") if rows else set()
            # A small database counts as if the rest of a usual one held none of the words.
            weight = math.log(max(self._total, 10_000) / (len(rows) + 1))
            self._held[term] = _Holders(rows, in_title, weight)
        return self._held[term]

    def scores(self, text: str, suspects: set[int]) -> dict[int, float]:
        """Only of the rows that hold something of substance. `suspects` need hold nothing."""
        score: dict[int, float] = defaultdict(float)
        quoting: dict[int, float] = defaultdict(float)
        enough: set[int] = set()
        sentences = list(_sentences(text))
        for term in dict.fromkeys(term for sentence in sentences for term in _terms(sentence)):
            held = self._holders(term)
            for row in held.rows:
                score[row] += held.weight * (1 + 0.5 * (row in held.in_title))
            if len(held.rows) <= _RARE:
                enough |= held.rows if is_code(term) else self._dropping(held)
        for sentence in sentences:
            for run in _runs(sentence):
                held = self._holders(" ".join(run))
                for row in held.rows:
                    quoting[row] += held.weight * len(run) / _RUN
                if len(run) == _RUN and len(held.rows) <= _RARE:
                    enough |= held.rows
        enough |= self._covering(sentences[0]) if sentences else set()
        for row in suspects:
            score[row] += _SUSPICION
        enough |= suspects
        best = sorted(enough, key=lambda row: (-score[row] - quoting[row], row))[:_MOST_WEIGHED]
        return {row: score[row] * self._brevity(row) + quoting[row] for row in best}

    def _dropping(self, held: _Holders) -> set[int]:
        """A model or a format that was dropped goes by a plain word. Few rows make any word rare."""
        return held.in_title & self._removals if len(held.rows) * 10 <= self._total else set()

    def _covering(self, sentence: Sequence[str]) -> set[int]:
        """The rows that hold most of what a sentence says."""
        held = [self._holders(term) for term in _terms(sentence)]
        # A word that no entry has is the user's own, and says less against a match.
        whole = sum(one.weight if one.rows else one.weight / 2 for one in held)
        needed = max(_ENOUGH_SHARE * whole, _ENOUGH_WEIGHT)
        counts = Counter(row for one in held for row in one.rows)
        several = (row for row, count in counts.items() if count > 1)
        sums = {row: sum(one.weight for one in held if row in one.rows) for row in several}
        return {
            row for row, total in sums.items() if total >= needed and total * self._brevity(row) >= needed / 2
        }

    def _brevity(self, row: int) -> float:
        """A long entry holds many words by chance."""
        (length,) = self._db.execute(
            "SELECT length(body) FROM change_rows WHERE row_id = ?", [row]
        ).fetchone()
        return 1 / (1 + 0.4 * math.log(max(length / _USUAL_BODY, 1)))


def _sentences(text: str) -> Iterator[list[str]]:
    left = _MOST_WORDS
    for sentence in re.split(r"(?<=[.!?])\s+", _PARTICULAR.sub(" ", text)):
        words = re.findall(r"[^\W_]\w*(?:\.[^\W\d]\w*)*", sentence)[:left]
        left -= len(words)
        if words:
            yield words


def _is_telling(word: str) -> bool:
    return len(word) > 1 and word.lower() not in _FILLER_WORDS and not re.fullmatch(r"v?\d+", word)


def _terms(words: Sequence[str]) -> list[str]:
    """Notes often give only the end of a dotted name, or the family of a class such as `BertForMaskedLM`."""
    ends = (word.rpartition(".")[2] for word in words)
    families = (found[0] for word in words if (found := _FAMILY.match(word)))
    return list(dict.fromkeys(filter(_is_telling, (*words, *filter(is_code, ends), *families))))


def _runs(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """Short ones, so that a quoted message is found though its numbers and names differ."""
    for length, telling in ((2, 1), (_RUN, 2)):
        for start in range(len(words) - length + 1):
            run = words[start : start + length]
            if sum(map(_is_telling, run)) >= telling:
                yield run
