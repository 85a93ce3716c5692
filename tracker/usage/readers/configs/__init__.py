"""From files to the settings and command lines in them. Each family of files has a module."""

from collections.abc import Callable
from pathlib import Path

from tracker.usage.project.configs import Family, family
from tracker.usage.readers.configs import cells, code, docker, documents, make, shell, tables
from tracker.usage.readers.configs.config_file import ConfigFile
from tracker.usage.readers.python.source import Source

_READERS: dict[Family, Callable[[ConfigFile, str, int], None]] = {
    "yaml": documents.read_yaml,
    "json": documents.read_json,
    "table": tables.read,
    "docker": docker.read,
    "make": make.read,
    "shell": shell.read_shell,
}


def read(path: Path, text: str) -> ConfigFile:
    file = ConfigFile(path, text.split("\n"))
    _READERS[family(path) or "shell"](file, text, 1)
    return _with_embedded(file)


def read_code(path: Path, source: Source) -> ConfigFile:
    file = ConfigFile(path, source.lines, source.places)
    code.read(file, source.tree)
    if source.places:
        cells.read(file)
    return _with_embedded(file)


def _with_embedded(file: ConfigFile) -> ConfigFile:
    """Each is shorter than what holds it, so this ends."""
    while file.embedded:
        name, content = file.embedded.pop()
        if Path(name).suffix and (kind := family(Path(name))):
            _READERS[kind](file, *content)
    return file
