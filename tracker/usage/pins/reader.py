"""What a reader of pins declares, and the file that it is given."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tracker.errors import InputError
from tracker.usage.pins.pin import Pin
from tracker.util.text import decode, read_bytes

# Returns a file's content, in the work tree or at a revision. None where the revision lacks the file.
Load = Callable[[Path], bytes | None]


@dataclass
class PinFile:
    """A reader never opens a file itself, so that with `--base` it can be given an earlier revision."""

    path: Path
    text: str
    load: Load = read_bytes
    # What could not be read, though the rest could. Each makes the check incomplete.
    problems: list[str] = field(default_factory=list)
    _included: set[Path] = field(default_factory=set)

    def include(self, name: str, line: int | None) -> "PinFile | None":
        """Returns a file that this one names, or None if it was read before or cannot be read."""
        path = Path(os.path.normpath(self.path.parent / name))
        self._included.add(self.path.resolve())
        try:
            if path.resolve() in self._included:
                return None
            content = self.load(path)
        except (InputError, ValueError, OSError, RuntimeError):
            content = None
        if content is None:
            self.problems.append(f"{self.path}:{line}: cannot read {name}, which it includes")
            return None
        self._included.add(path.resolve())
        return replace(self, path=path, text=decode(content))

    def toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{self.path}: not valid TOML: {error}") from error

    def line_of(self, *words: str) -> int | None:
        """Returns the line of the last word, looking for each, whole, from the place of the one before."""
        position = 0
        for word in words:
            found = re.compile(rf"(?<![\w.-]){re.escape(word)}(?![\w-])").search(self.text, position)
            if found is None:
                return None
            position = found.start()
        return self.text.count("\n", 0, position) + 1

    def line_of_key(self, key: str) -> int | None:
        """Returns the first line that starts with `key =`."""
        if found := re.search(rf'(?m)^"?{re.escape(key)}"?[ \t]*=', self.text):
            return self.text.count("\n", 0, found.start()) + 1
        return None


@dataclass(frozen=True)
class PinReader:
    # A regular expression, searched for in `/name`, in lower case.
    files: str
    # Yields the pins. It raises InputError, with the path, where the file is not valid.
    read: Callable[[PinFile], Iterable[Pin]]
    # In a folder with one of these names, `files` is searched for in `folder/name`.
    folders: tuple[str, ...] = ()
    # Where several readers match a name, the highest reads it. A pattern that only guesses is below 0.
    priority: int = 0
    # Whether its files record what is really installed.
    locked: bool = False
    # Whether it is given the project's code, and finds pins that hold for that file alone.
    inline: bool = False
