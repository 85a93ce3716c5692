"""Reads many files, on several cores where that pays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tracker.check.readers.python import source
from tracker.check.readers.python.context import Interest
from tracker.check.readers.python.statements import Reader
from tracker.check.readers.python.values import Use
from tracker.errors import InputError
from tracker.util import parallel
from tracker.util.text import read_bytes

_INLINE_IGNORE = re.compile(r"#\s*tracker:\s*ignore\b(?:\s*[\[(]([^\])]*)[\])]?)?[\s:-]*(.*)")


@dataclass
class Scanned:
    path: Path
    uses: list[Use] = field(default_factory=list)
    imported: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)
    # The methods of its classes that derive from no tracked one.
    methods: set[str] = field(default_factory=set)


def scan(paths: Sequence[Path], interest: Interest, only_importers: bool = False) -> list[Scanned]:
    """`only_importers` passes over files that never mention a tracked package, without parsing them."""
    size = sum(path.stat().st_size for path in paths if path.is_file())
    return parallel.map_all(partial(scan_file, interest=interest, only_importers=only_importers), paths, size)


def scan_file(path: Path, interest: Interest, only_importers: bool = False) -> Scanned:
    result, reader = Scanned(path), Reader(interest)
    try:
        data = read_bytes(path)
        if only_importers and not any(
            name.encode() in data for name in (*interest.modules, *interest.spellings)
        ):
            return result
        parsed = source.notebook(data) if path.suffix == ".ipynb" else source.python(data)
        reader.read(parsed.tree)
    except InputError as error:
        result.problems.append(str(error).removeprefix(f"{path}: "))
    except Exception as error:  # Even a fault of our own costs only this file, and the report names it.
        result.problems.append(source.describe(error))
    else:
        result.uses, result.imported, result.problems = reader.uses, reader.imported, parsed.problems
        result.methods = reader.methods
        for use in reader.uses:
            _locate(use, parsed)
    return result


def _locate(use: Use, parsed: source.Source) -> None:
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
