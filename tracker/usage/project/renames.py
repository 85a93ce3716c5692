"""Finds where a folder or a script with pins of its own has gone since a revision.

Git's own detection sees only files that it tracks, and takes a bumped file of one line for another file.
"""

from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

from tracker.usage.project.files import Tree
from tracker.usage.project.revision import Revision
from tracker.usage.project.scopes import Scopes


def follow(revision: Revision, tree: Tree, now: Scopes, before: Scopes) -> None:
    """Gives each new place, in `before`, the pins of the old place that it most resembles."""
    left = before.effective.keys() - now.effective.keys()
    arrived = now.effective.keys() - before.effective.keys()
    if not left:
        return
    likeness: Counter[tuple[Path, Path]] = Counter()
    for new, old in product(arrived, left):
        if old.exists():
            continue
        if old in revision.files and new.is_file():
            likeness[new, old] += 1 + (new.name == old.name)
        # Where no file has kept its name, a new folder with pins may still be the old one.
        elif old not in revision.files and new not in revision.folders:
            likeness[new, old] += 1
    added = defaultdict(list)
    for file in tree.code + now.files:
        if file not in revision.files:
            added[file.name].append(file)
    for old in revision.deleted:
        for new, folder in product(added[old.name], left.intersection(old.parents)):
            inside = old.relative_to(folder).parts
            if new.parts[-len(inside) :] == inside:
                likeness[new.parents[len(inside) - 1], folder] += 1 + revision.has_same(old, new)
    best: dict[Path, int] = {}
    matched = set()
    for (new, old), score in likeness.most_common():
        if new not in matched and score == best.setdefault(old, score):
            matched.add(new)
            before.effective.setdefault(new, before.effective[old])
