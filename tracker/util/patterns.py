"""Regular expressions that first look for the words without which they cannot match.

Python tries each alternative at each place of a text. Most of ours match few texts, and finding that a word
is absent is many times as quick.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from re import _parser  # type: ignore[attr-defined]
from typing import Any

# One of these is in every match. None where nothing is known.
Words = frozenset[str] | None
_MOST_SPELLINGS = 24
_COMMON = frozenset("etaoinsrl ")


class Pattern:
    def __init__(self, source: str, flags: int = 0) -> None:
        self.source, self._flags = source, flags

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.source, self._flags)

    @cached_property
    def _words(self) -> tuple[str, ...]:
        needed = _needed(_parser.parse(self.source, self._flags)) or {""}
        folded = {word.lower() for word in needed} if self._folds else needed
        return tuple(sorted(w for w in folded if not any(other in w for other in folded if other != w)))

    @cached_property
    def _folds(self) -> bool:
        return bool(self._flags & re.IGNORECASE) or "(?i" in self.source

    def may_match(self, text: str) -> bool:
        if not self._folds:
            return any(map(text.__contains__, self._words))
        # Beyond ASCII, `re` has its own idea of which letters are one.
        return not text.isascii() or any(map(text.lower().__contains__, self._words))

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text) if self.may_match(text) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.compiled.finditer(text) if self.may_match(text) else iter(())

    def sub(self, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
        return self.compiled.sub(replacement, text) if self.may_match(text) else text


def _needed(sequence: Any) -> Words:
    """The rarest of what its parts need. Parts that are only a few spellings join into longer words."""
    found: list[Words] = []
    run = frozenset([""])
    for kind, value in sequence:
        spellings = _spellings(kind.name, value)
        if spellings and len(run) * len(spellings) <= _MOST_SPELLINGS:
            run = frozenset(start + end for start in run for end in spellings)
            found.append(run)
            continue
        found.append(spellings or _within(kind.name, value))
        run = spellings or frozenset([""])
    return min((words for words in found if words and "" not in words), key=_cost, default=None)


def _spellings(kind: str, value: Any) -> Words:
    """All that a part can match, where that is few."""
    if kind == "LITERAL":
        return frozenset([chr(value)])
    if kind in ("AT", "ASSERT", "ASSERT_NOT"):
        return frozenset([""])
    if kind == "IN" and all(item.name == "LITERAL" for item, _ in value):
        return frozenset(chr(code) for _, code in value)
    if kind == "SUBPATTERN":
        return _all_of(value[3])
    if kind == "BRANCH":
        return _either([_all_of(branch) for branch in value[1]])
    if kind == "MAX_REPEAT" and value[:2] == (0, 1):
        return _either([frozenset([""]), _all_of(value[2])])
    return None


def _all_of(sequence: Any) -> Words:
    run = frozenset([""])
    for kind, value in sequence:
        spellings = _spellings(kind.name, value)
        if not spellings or len(run) * len(spellings) > _MOST_SPELLINGS:
            return None
        run = frozenset(start + end for start in run for end in spellings)
    return run


def _within(kind: str, value: Any) -> Words:
    if kind == "SUBPATTERN":
        return _needed(value[3])
    if kind == "BRANCH":
        return _either([_needed(branch) for branch in value[1]])
    return _needed(value[2]) if kind in ("MAX_REPEAT", "MIN_REPEAT") and value[0] else None


def _either(options: list[Words]) -> Words:
    return frozenset().union(*filter(None, options)) if all(options) else None


def _cost(words: frozenset[str]) -> float:
    """A guess at how often a text has one of them, and a little for each look."""
    return sum(0.003 + 60 * 0.25 ** sum(1.3 if letter in _COMMON else 2 for letter in word) for word in words)
