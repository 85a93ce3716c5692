"""Finds where a folder or a script with pins of its own has gone since a revision."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from tracker.usage.project.revision import Revision


def find(
    revision: Revision, left: Collection[Path], present: Iterable[Path], arrived: Collection[Path]
) -> dict[Path, Path]:
    """From each new place to the one of `left` that it most resembles. `arrived` has pins for the first time.

    Git's own detection sees only files that it tracks, and takes a bumped file of one line for another file.
    """
    added = defaultdict(list)
    for file in present:
        if file not in revision.files:
            added[file.name].append(file)
    likeness: Counter[tuple[Path, Path]] = Counter()
    # Where no file has kept its name, a new folder with pins may still be the old one.
    for old in left:
        if not old.exists() and old not in revision.files:
            likeness.update((folder, old) for folder in arrived if folder not in revision.folders)
    for old in revision.deleted:
        if old in left:
            for script in filter(Path.is_file, arrived):
                likeness[script, old] += 1 + (script.name == old.name)
        for folder in (folder for folder in old.parents if folder in left):
            inside = old.relative_to(folder).parts
            for new in added[old.name]:
                if new.parts[-len(inside) :] == inside:
                    likeness[new.parents[len(inside) - 1], folder] += 1 + revision.has_same(old, new)
    origins: dict[Path, Path] = {}
    best: dict[Path, int] = {}
    for (new, old), score in likeness.most_common():
        if new not in origins and score == best.setdefault(old, score):
            origins[new] = old
    return origins
