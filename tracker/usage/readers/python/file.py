"""From Python source to its references."""

import ast
import re
from pathlib import Path

from tracker.apidiff.api import bodies
from tracker.apidiff.api.reader import read_tree
from tracker.frameworks.torch import bounds
from tracker.model.references import Reference
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python import definitions, expressions, statements
from tracker.usage.readers.python.context import ScanFilter
from tracker.usage.readers.python.reader import Reader
from tracker.usage.readers.python.source import Source

_INLINE_IGNORE = re.compile(r"#\s*tracker:\s*ignore\b(?:\s*[\[(]([^\])]*)[\])]?)?[\s:-]*(.*)")
# In a longer statement, an ignore counts only on the reference's own line.
_MOST_LINES = 200


class _PythonReader(Reader):
    evaluate = expressions.evaluate
    run = statements.run


def read(path: Path, source: Source, scan_filter: ScanFilter) -> ScannedFile:
    file = ScannedFile(path, problems=source.problems)
    reader = _PythonReader(file, source.tree, module_name(path, *scan_filter.home), scan_filter)
    reader.run(source.tree.body)
    # A function runs after the code around it has bound its names, and a method after `__init__`.
    for function, position in reader.pending_functions:
        reader.position = position
        definitions.run_function(reader, function)
    if reader.bounded_calls:
        references, sites = zip(*reader.bounded_calls, strict=True)
        for reference, hint in zip(references, bounds.hints(source.tree, sites, reader.bases), strict=True):
            reference.bound_hint = hint
    for reference in file.references:
        locate(reference, source)
    if scan_filter.routed:
        file.definitions = read_tree(source.tree, source.code)
        file.blocks = _blocks(source.tree)
    return file


def _blocks(tree: ast.Module) -> dict[str, tuple[int, int]]:
    blocks, last = {}, 0
    for statement in tree.body:
        # It starts where the one before it ends, since a decorator stands above the statement's own line.
        first, last = last + 1, statement.end_lineno or 0
        for inner in bodies.flat([statement]):
            if isinstance(inner, bodies.DefinitionNode):
                blocks[inner.name] = first, last
    return blocks


def module_name(path: Path, folder: Path, prefix: str) -> str:
    """Returns a dotted name for a file, whatever it is called. It is empty for one outside the folder."""
    if not path.is_relative_to(folder):
        return ""
    parts = [re.sub(r"[.()^[]", "-", part.removesuffix(".py")) for part in path.relative_to(folder).parts]
    return ".".join(filter(None, [prefix, *parts]))


def locate(reference: Reference, source: Source) -> None:
    """Gives a reference its inline ignores, and in a notebook its real line and cell."""
    for line in _lines_for_ignores(reference, source.lines):
        if "#" in line and (ignore := _INLINE_IGNORE.search(line)):
            reference.ignores += ((ignore[1], ignore[2].strip()),)
    if source.places:
        reference.line, reference.cell = source.places[reference.line - 1]
        for keyword, number in reference.keyword_lines.items():
            reference.keyword_lines[keyword] = source.places[number - 1][0]


def _lines_for_ignores(reference: Reference, lines: list[str]) -> list[str]:
    """An ignore counts on any line of the statement, or alone on the line above it."""
    first, last = reference.span
    if last - first >= _MOST_LINES:
        return [lines[reference.line - 1]]
    if first > 1 and lines[first - 2].lstrip().startswith("#"):
        first -= 1
    return lines[first - 1 : last]
