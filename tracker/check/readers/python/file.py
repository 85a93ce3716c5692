"""A Python file's uses of the packages of interest."""

import re
from pathlib import Path

from tracker.check.readers.base import Scanned
from tracker.check.readers.python import source
from tracker.check.readers.python.context import Interest
from tracker.check.readers.python.statements import Reader
from tracker.check.readers.python.values import Use
from tracker.surface.reader import read_tree

_INLINE_IGNORE = re.compile(r"#\s*tracker:\s*ignore\b(?:\s*[\[(]([^\])]*)[\])]?)?[\s:-]*(.*)")


def accepts(path: Path) -> bool:
    return path.suffix in (".py", ".pyw", "")


def read(path: Path, data: bytes, interest: Interest) -> Scanned:
    return follow(path, source.python(data), interest)


def follow(path: Path, parsed: source.Source, interest: Interest) -> Scanned:
    reader = Reader(interest, module_name(path, *interest.home))
    reader.hints = interest.hints.get(path, {})
    reader.read(parsed.tree)
    for use in (*reader.uses, *reader.references):
        locate(use, parsed)
    scanned = Scanned(path, reader.uses, reader.imported, parsed.problems, reader.methods)
    if interest.routed is not None:
        scanned.references, scanned.attributes, scanned.code = (
            reader.references,
            reader.attributes,
            parsed.code,
        )
        scanned.definitions = read_tree(parsed.tree, parsed.code)
    return scanned


def module_name(path: Path, folder: Path, prefix: str) -> str:
    """Any file has one, whatever its name is. It is empty for a file outside the folder."""
    if not path.is_relative_to(folder):
        return ""
    parts = path.relative_to(folder).parts
    return ".".join(
        filter(None, [prefix, *(re.sub(r"[.()^[]", "-", part.removesuffix(".py")) for part in parts)])
    )


def locate(use: Use, parsed: source.Source) -> None:
    """An ignore counts on any line of the statement, or alone on the line above it."""
    first, last = use.span
    above = [line for line in parsed.lines[max(first - 2, 0) : first - 1] if line.lstrip().startswith("#")]
    lines = above + parsed.lines[first - 1 : last] if last - first < 200 else [parsed.lines[use.line - 1]]
    use.ignores = tuple(
        (found[1], found[2].strip())
        for line in lines
        if "#" in line and (found := _INLINE_IGNORE.search(line))
    )
    if parsed.places:
        use.line, use.cell = parsed.places[use.line - 1]
        use.keyword_lines = {name: parsed.places[line - 1][0] for name, line in use.keyword_lines.items()}
