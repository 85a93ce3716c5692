"""Compares two texts word by word, apart from rounding, versions, and what differs from run to run."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

_FLOAT = r"[-+]?(?:\d+\.\d*(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)"
_WORD = re.compile(rf"\d+(?:\.\d+){{2,}}[\w+]*|{_FLOAT}|\w+|\S")
# Stands for a word that differs between two runs of one version.
_ANY = ""
# Numbers below this may be all rounding, as a residual is.
_TINY = 1e-6
_LEAST_DIGITS = 4


class Tolerance(NamedTuple):
    relative: float
    # The old and the new version of each package, which a program may well print.
    versions: Collection[tuple[str, str]] = ()


class TextDifference(NamedTuple):
    """The first line that differs. None stands for the end of a text."""

    old: str | None
    new: str | None
    lines: int
    # Whether all that differs is spacing, versions, or numbers by as little as rounding can make them.
    is_slight: bool


class SteadyText:
    """A text from one version's run, without the words that another run of that version has otherwise."""

    def __init__(self, text: str, again: str | None = None) -> None:
        self.lines = text.splitlines(keepends=True)
        self._again = self.lines if again is None else again.splitlines(keepends=True)
        self.is_noisy = self.lines != self._again
        self.has_steady_length = len(self.lines) == len(self._again)
        # A number that differs by chance in one line may be alike by chance in another of the same pattern.
        self.noisy_places: set[tuple[str, int]] = set()
        for index in filter(self.is_noisy_at, range(len(self.lines))):
            pattern = _pattern(self.lines[index])
            self.noisy_places.update(
                (pattern, at) for at, word in enumerate(self._words(index)) if word == _ANY
            )

    def words(self, index: int, noisy_places: Collection[tuple[str, int]]) -> list[str]:
        pattern = _pattern(self.lines[index])
        return [_ANY if (pattern, at) in noisy_places else word for at, word in enumerate(self._words(index))]

    def _words(self, index: int) -> list[str]:
        words = _WORD.findall(self.lines[index])
        others = _WORD.findall(self._again[index]) if index < len(self._again) else []
        steady = []
        for own, other in _aligned(words, others):
            steady += own if own == other else [_ANY]
        return steady

    def is_noisy_at(self, index: int) -> bool:
        return self.lines[index : index + 1] != self._again[index : index + 1]


def compare(old: SteadyText, new: SteadyText, tolerance: Tolerance, is_cut: bool) -> TextDifference | None:
    """If a run `is_cut` short, only what both texts have is compared."""
    slight, plain, noisy = [], [], old.noisy_places | new.noisy_places
    is_open_ended = is_cut or not (old.has_steady_length and new.has_steady_length)
    for index, (old_line, new_line) in enumerate(zip_longest(old.lines, new.lines)):
        if old_line == new_line:
            continue
        if old_line is None or new_line is None or (is_cut and not (old_line[-1] == new_line[-1] == "\n")):
            if not is_open_ended:
                plain.append((old_line, new_line))
            continue
        changed = list(_changed_words(old.words(index, noisy), new.words(index, noisy)))
        if not all(_is_slight(*pair, tolerance) for pair in changed):
            plain.append((old_line, new_line))
        elif changed or (_WORD.findall(old_line) == _WORD.findall(new_line) and not old.is_noisy_at(index)):
            slight.append((old_line, new_line))
    if not plain and not slight:
        return None
    return TextDifference(*(plain or slight)[0], lines=len(plain or slight), is_slight=not plain)


def _pattern(line: str) -> str:
    return re.sub(r"[\d.]+", "#", line)


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yields the runs of words that stand for each other."""
    if len(old) == len(new):
        yield from (([before], [after]) for before, after in zip(old, new, strict=True))
        return
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield old[old_start:old_end], new[new_start:new_end]


def _changed_words(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for before, after in _aligned(old, new):
        if before != after and _ANY not in (*before, *after):
            yield " ".join(before), " ".join(after)


def _is_slight(old: str, new: str, tolerance: Tolerance) -> bool:
    is_version = (old.partition("+")[0], new.partition("+")[0]) in tolerance.versions
    return is_version or _is_rounding(old, new, tolerance.relative)


def _is_rounding(old: str, new: str, relative: float) -> bool:
    if not re.fullmatch(_FLOAT, old) or not re.fullmatch(_FLOAT, new):
        return False
    gap, size = abs(float(old) - float(new)), max(abs(float(old)), abs(float(new)))
    if gap <= relative * size or size < _TINY:
        return True
    # Two numbers that are all but equal may lie on either side of where the last printed digit turns.
    _, digits, exponent = Decimal(old).as_tuple()
    return len(digits) >= _LEAST_DIGITS and gap <= 1.5 * float(f"1e{exponent}")
