"""What a file of configuration says, whatever its syntax is."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tracker.apidiff.commands.parsers import option_name
from tracker.model.references import COMMAND_HEAD, VARIABLE_HEAD, VARIABLE_NAME, Reference
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.file import locate
from tracker.usage.readers.python.source import Source

# Stands for what a template or an expression supplies.
UNKNOWN = "$_"


class Word(NamedTuple):
    text: str
    line: int


CommandLine = tuple[Word, ...]


class Setting(NamedTuple):
    """A key or a flag, as it is written. Its value is None unless that is one piece of text."""

    written: str
    line: int
    value: str | None = None

    @property
    def name(self) -> str:
        return option_name(self.written)

    @property
    def is_flag(self) -> bool:
        return self.written.startswith("--")

    @property
    def literal(self) -> str | None:
        """The value as Python writes it, where it is a word. Anything else may be converted first."""
        return repr(self.value) if re.fullmatch(r"\d*[A-Za-z][\w.-]*", self.value or "") else None

    def passed_to(self, route: str, keyword: str) -> Reference:
        """Returns a call of a class or a command with this setting."""
        reference = Reference(route, self.line, called=True, more_keywords=True, setting=self.written)
        reference.keywords[keyword] = self.literal
        if route.startswith(COMMAND_HEAD):
            reference.role = "shell"
        return reference


@dataclass
class Section:
    """Settings that stand side by side, and the key above them."""

    settings: Sequence[Setting]
    heading: str = ""

    @cached_property
    def names(self) -> set[str]:
        return {setting.name for setting in self.settings}


@dataclass
class ConfigFile:
    path: Path
    lines: list[str]
    # For a notebook: each line's real line and cell.
    places: list[tuple[int, int]] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    # These become references once it is known which command or class they are for.
    commands: list[CommandLine] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    # The files that it holds, each under its name.
    embedded: list[tuple[str, Word]] = field(default_factory=list)
    # The lines that do not parse.
    skipped: list[int] = field(default_factory=list)

    def add_variable(self, name: str, line: int) -> None:
        """Notes that a name is set, if it looks like a variable of the environment."""
        if re.fullmatch(VARIABLE_NAME, name):
            self.references.append(Reference(VARIABLE_HEAD + name, line, role="shell", dotted_names=(name,)))

    def add_call(self, name: Word, settings: Sequence[Setting]) -> None:
        """For a dotted name that is to be called. Whatever makes the call may add arguments of its own."""
        call = Reference(
            *name, dotted_names=(name.text,), called=True, more_keywords=True, more_positional=True
        )
        for setting in settings:
            if not setting.written.startswith("_"):
                is_text = re.match(r"[a-z]", setting.value or "")
                call.keywords[setting.written] = setting.literal if is_text else None
                call.keyword_lines[setting.written] = setting.line
        self.references.append(call)

    def settings(self) -> Iterator[Setting]:
        for words in self.commands:
            yield from flags(words)
        for section in self.sections:
            yield from section.settings

    def scanned(self) -> ScannedFile:
        """Gives the references their inline ignores, and their places in a notebook. Call it once, last."""
        source = Source(ast.Module([], []), self.lines, "", self.places)
        for reference in self.references:
            lines = [reference.line, *reference.keyword_lines.values()]
            first, last = min(lines), max(lines)
            # A continued line cannot hold a comment, so an ignore counts for the whole of its command.
            while self._is_continued(first - 1):
                first -= 1
            while self._is_continued(last):
                last += 1
            reference.span = first, last
            locate(reference, source)
        return ScannedFile(self.path, self.references)

    def _is_continued(self, number: int) -> bool:
        return 0 < number < len(self.lines) and self.lines[number - 1].rstrip().endswith("\\")


def is_flag(word: Word) -> bool:
    return re.match(r"--[A-Za-z]", word.text) is not None


def flags(words: CommandLine) -> list[Setting]:
    found = []
    for word, following in zip(words, (*words[1:], Word("-", 0)), strict=False):
        if not is_flag(word):
            continue
        name, equals, value = word.text.partition("=")
        if equals:
            found.append(Setting(name, word.line, value))
        elif following.text.startswith("-"):
            found.append(Setting(name, word.line))
        else:
            found.append(Setting(name, word.line, following.text))
    return found
