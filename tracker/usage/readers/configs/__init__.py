"""From files to the settings and command lines in them. Each family of files has a module."""

from collections.abc import Callable
from pathlib import Path

from tracker.usage.project.configs import Family, family
from tracker.usage.readers.configs import cells, code, docker, documents, make, shell, tables
from tracker.usage.readers.configs.written import Written
from tracker.usage.readers.python.source import Source

_READERS: dict[Family, Callable[[Written, str, int], None]] = {
    "yaml": documents.read_yaml,
    "json": documents.read_json,
    "table": tables.read,
    "docker": docker.read,
    "make": make.read,
    "shell": shell.read,
}


def read(path: Path, text: str) -> Written:
    written = Written(path, text.split("\n"))
    _READERS[family(path) or "shell"](written, text, 1)
    return _with_embedded(written)


def read_code(path: Path, source: Source) -> Written:
    written = Written(path, source.lines, source.places)
    code.read(written, source.tree)
    if source.places:
        cells.read(written)
    return _with_embedded(written)


def _with_embedded(written: Written) -> Written:
    """Each is shorter than what holds it, so this ends."""
    while written.embedded:
        name, content = written.embedded.pop()
        if Path(name).suffix and (kind := family(Path(name))):
            _READERS[kind](written, *content)
    return written
