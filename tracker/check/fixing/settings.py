"""Edits to keys, flags and dotted names in configuration and command lines."""

import re
from collections.abc import Sequence
from pathlib import Path

from tracker.check.fixing.splices import Rename, Splice
from tracker.errors import InputError
from tracker.usage.project.project import Project
from tracker.usage.readers.python.source import Source
from tracker.util.text import decode, read_text

# The files and lines that are to be edited.
Places = set[tuple[Path, int]]
_KEY = re.compile(r"""( *)["']?([\w-]+)["']?:""")


def splice(
    project: Project, data: bytes, source: Source | None, rename: Rename, places: Places
) -> Splice | None:
    """Returns None where the line has the name more than once, or the project may still need the name."""
    lines = source.lines if source else decode(data).split("\n")
    numbers = [rename.detection.line]
    if source and source.places:
        numbers = [number for number, (row, _) in enumerate(source.places, 1) if row == rename.detection.line]
    is_key = rename.of == "keyword"
    pattern = _setting(rename.old) if is_key else re.compile(rf"(?<![\w.]){re.escape(rename.old)}\b")
    matches = []
    for number in numbers:
        for match in pattern.finditer(lines[number - 1].partition(" #")[0]):
            matches.append(Splice(number, match.start(), match[0], rename.new, rename))
    if len(matches) != 1:
        return None
    found = matches[0]
    if not is_key:
        return found
    if _setting(rename.new).search("\n".join(lines)) or _is_looked_up(project, rename.old):
        return None
    if _is_overridden(project, rename, _parent(lines, found.line), places):
        return None
    if "-" in found.old:
        return found._replace(new=rename.new.replace("_", "-"))
    return found


def _setting(name: str) -> re.Pattern[str]:
    """Matches a name as a key or a flag, and not as a variable of the shell or a part of a path."""
    word = name.replace("_", "[-_]")
    return re.compile(rf"""(?<=--){word}(?![\w-])|(?<![\w$/{{-]){word}(?=["']?\s*[:=])""")


def _is_looked_up(project: Project, name: str) -> bool:
    """Whether code has `cfg["name"]` or `cfg.name`, or a document has `${train.name}`."""
    in_code, in_document = rf"""["']{name}\\?["']|\.{name}\b""", rf"\$\{{[\w.]*\b{name}\b"
    return project.mentions(in_code) or project.mentions(in_document, project.tree.configs)


def _is_overridden(project: Project, rename: Rename, parent: str, places: Places) -> bool:
    """Whether a merge, another file or a command line sets the same key, and would be left behind."""
    key = _setting(rename.old)
    for path in project.tree.configs:
        try:
            text = read_text(path)
        except InputError:
            continue
        if not key.search(text):
            continue
        lines = text.split("\n")
        for number, line in enumerate(lines, 1):
            if (path, number) in places or not key.search(line.partition("#")[0]):
                continue
            if path == rename.detection.path and "<<:" in text:
                return True
            if parent and (_parent(lines, number) == parent or f"{parent}.{rename.old}" in line):
                return True
    return False


def _parent(lines: Sequence[str], number: int) -> str:
    """Returns the key that a line is indented under, or an empty string."""
    depth = len(lines[number - 1]) - len(lines[number - 1].lstrip())
    for line in reversed(lines[: number - 1]):
        key = _KEY.match(line)
        if key and len(key[1]) < depth:
            return key[2]
    return ""
