"""What a file of configuration says, whatever its syntax is."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

VARIABLE = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"
# Stands for what a template or an expression supplies.
UNKNOWN = "$_"


class Word(NamedTuple):
    text: str
    line: int


class Setting(NamedTuple):
    """A key or a flag, as it is written. Its value is None unless that is one piece of text."""

    written: str
    line: int
    value: str | None = None

    @property
    def name(self) -> str:
        return plain(self.written)

    @property
    def is_flag(self) -> bool:
        return self.written.startswith("--")


class Section(NamedTuple):
    """Settings that stand side by side, and the key above them."""

    settings: tuple[Setting, ...]
    heading: str = ""


class Target(NamedTuple):
    """A dotted name that is to be called with these keywords."""

    name: Word
    keywords: tuple[Setting, ...]


Command = tuple[Word, ...]


@dataclass
class Written:
    path: Path
    lines: list[str]
    # For a notebook: each line's real line and cell.
    places: list[tuple[int, int]] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    # Those of the environment that it sets.
    variables: list[Word] = field(default_factory=list)
    # The files that it holds, each under its name.
    embedded: list[tuple[str, Word]] = field(default_factory=list)
    # The lines that do not parse.
    skipped: list[int] = field(default_factory=list)


def plain(name: str) -> str:
    """Most parsers take `-` for `_`."""
    return name.lstrip("-").replace("-", "_")


def is_flag(word: Word) -> bool:
    return re.match(r"--[A-Za-z]", word.text) is not None


def flags(words: Command) -> tuple[Setting, ...]:
    found = []
    for word, following in zip(words, (*words[1:], Word("-", 0)), strict=False):
        if is_flag(word):
            name, equals, value = word.text.partition("=")
            given = None if following.text.startswith("-") else following.text
            found.append(Setting(name, word.line, value if equals else given))
    return tuple(found)
