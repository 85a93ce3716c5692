"""Reads the project for what the upgrades may touch, and gives each file to the upgrades that govern it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tracker.check.detectors import rare_keywords, stored, unnamed
from tracker.check.opening import Opened
from tracker.check.planning.plan import Span, Step
from tracker.config.tracked import Config
from tracker.model import versions
from tracker.model.changes import Change
from tracker.usage.modules import PREFIX
from tracker.usage.project.import_graph import ImportGraph
from tracker.usage.project.project import Project
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.context import ScanFilter
from tracker.util.dotted import owner_of


def scan_filter(
    project: Project, config: Config, changes: Mapping[Span, Sequence[Change]], opened: Opened
) -> ScanFilter:
    targets: dict[str, tuple[str, ...]] = defaultdict(tuple)
    tensor_classes, spellings = {}, {}
    customary: dict[str, str] = {}
    words, bounded, keywords, operators = set[str](), set[str](), set[str](), set[str]()
    for span, listed in changes.items():
        package, module = config.package(span.package), config.module(span.package)
        modules = {module}
        for old, new in opened.pairs.get(span, ()):
            modules.update(old.outline.modules)
            words |= old.methods - new.methods
            keywords.update(rare_keywords.telling(old, new))
            operators.update(operator for operator, _ in unnamed.operators(listed))
        for name in modules:
            targets[name] += (span.new,)
        if package.tensor_class:
            tensor_classes[module] = package.tensor_class
        customary |= {**package.aliases, module: module}
        for distribution in package.pinned_as:
            if (spelling := distribution.replace("-", "_")) in package.aliases:
                spellings[spelling] = package.aliases[spelling]
        for word, _, trigger in stored.triggers(listed):
            words |= {word, owner_of(trigger.symbol) or word}
            if trigger.bounds:
                bounded.add(word)
    return ScanFilter(
        modules=frozenset(targets),
        words=frozenset(words),
        bounded=frozenset(bounded),
        keywords=frozenset(keywords),
        operators=frozenset(operators),
        tensor_classes=tensor_classes,
        spellings=spellings,
        customary=customary,
        targets=dict(targets),
        routed=project.imports | {PREFIX} if opened.pairs else frozenset(),
        home=(project.tree.root, PREFIX),
        drafts=project.drafts,
    )


class Group(NamedTuple):
    """Upgrades that are made together, each of another package, and the files that run under them."""

    spans: tuple[Span, ...]
    # The place of the pins that stay.
    folder: Path
    files: list[ScannedFile]
    # The files that other pins govern, and that are here because the group's own import them.
    shared: set[Path]


def group(project: Project, steps: Sequence[Step], scanned: list[ScannedFile]) -> Iterator[Group]:
    # What is looked for in configuration depends on the wheels, so its detector reads it.
    unread = [ScannedFile(path) for path in project.tree.configs]
    by_folder: dict[Path, list[ScannedFile]] = {step.directory: [] for step in steps}
    for file in scanned + unread:
        by_folder.setdefault(project.scope(file.path), []).append(file)
    governed: dict[tuple[tuple[Span, ...], Path], list[ScannedFile]] = defaultdict(list)
    for folder, files in by_folder.items():
        pinning = (above for above in (folder, *folder.parents) if project.scopes.get(above))
        scope = next(pinning, project.tree.root)
        for spans in _rounds(sorted(set(_governing(project, steps, folder)))):
            governed[spans, scope] += files
    graph = ImportGraph(project)
    for (spans, scope), files in governed.items():
        shared = graph.reached({file.path for file in files})
        yield Group(spans, scope, files + [file for file in scanned if file.path in shared], shared)


def _rounds(spans: list[Span]) -> Iterator[tuple[Span, ...]]:
    """A package that is pinned at two versions takes two rounds."""
    by_package = [list(same) for _, same in groupby(spans, key=lambda span: span.package)]
    for number in range(max(map(len, by_package), default=0)):
        yield tuple(same[min(number, len(same) - 1)] for same in by_package)


def _governing(project: Project, steps: Sequence[Step], folder: Path) -> Iterator[Span]:
    """Yields each package's upgrades in the nearest directory that pins it; failing that, its widest."""
    for package in {step.package for step in steps}:
        its_steps = [step for step in steps if step.package == package]
        pinning = {step.directory for step in its_steps}
        pinning.update(scope for scope, pins in project.scopes.items() if package in pins)
        nearest = next((above for above in (folder, *folder.parents) if above in pinning), None)
        if nearest is None:
            yield min(its_steps, key=lambda step: versions.sort_key(step.old)).span
        elif given := [step.span for step in its_steps if step.pin is None]:
            yield from given
        else:
            yield from (step.span for step in its_steps if step.directory == nearest)
