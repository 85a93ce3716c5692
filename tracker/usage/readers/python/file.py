"""A Python file's uses of the packages of interest."""

import re
from pathlib import Path

from tracker.apidiff.api.reader import read_tree
from tracker.model.references import Reference
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python import source
from tracker.usage.readers.python.context import ScanFilter
from tracker.usage.readers.python.statements import Reader

_INLINE_IGNORE = re.compile(r"#\s*tracker:\s*ignore\b(?:\s*[\[(]([^\])]*)[\])]?)?[\s:-]*(.*)")


def accepts(path: Path) -> bool:
    return path.suffix in (".py", ".pyw", "")


def read(path: Path, data: bytes, scan_filter: ScanFilter) -> ScannedFile:
    return follow(path, source.python(data), scan_filter)


def follow(path: Path, parsed: source.Source, scan_filter: ScanFilter) -> ScannedFile:
    reader = Reader(scan_filter, module_name(path, *scan_filter.home))
    reader.hints = scan_filter.hints.get(path, {})
    reader.read(parsed.tree)
    for reference in (*reader.uses, *reader.references):
        locate(reference, parsed)
    scanned = ScannedFile(path, reader.uses, reader.imported, parsed.problems, reader.methods)
    if scan_filter.routed is not None:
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


def locate(reference: Reference, parsed: source.Source) -> None:
    """An ignore counts on any line of the statement, or alone on the line above it."""
    first, last = reference.span
    above = [line for line in parsed.lines[max(first - 2, 0) : first - 1] if line.lstrip().startswith("#")]
    lines = (
        above + parsed.lines[first - 1 : last] if last - first < 200 else [parsed.lines[reference.line - 1]]
    )
    reference.ignores = tuple(
        (found[1], found[2].strip())
        for line in lines
        if "#" in line and (found := _INLINE_IGNORE.search(line))
    )
    if parsed.places:
        reference.line, reference.cell = parsed.places[reference.line - 1]
        reference.keyword_lines = {
            name: parsed.places[line - 1][0] for name, line in reference.keyword_lines.items()
        }
