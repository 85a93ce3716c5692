"""Reads the project for what the upgrades may touch, and gives each file to the upgrades that govern it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tracker.check.detectors import stored
from tracker.check.opening import Opened
from tracker.check.planning.plan import Span, Step
from tracker.config.tracked import Config
from tracker.model import versions
from tracker.model.changes import Change
from tracker.usage.modules import PREFIX
from tracker.usage.project.project import Project
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.context import ScanFilter


def scan_filter(
    project: Project, config: Config, changes: Mapping[Span, Sequence[Change]], opened: Opened
) -> ScanFilter:
    targets: dict[str, tuple[str, ...]] = defaultdict(tuple)
    tensor_classes, spellings = {}, {}
    customary: dict[str, str] = {}
    words, bounded = set[str](), set[str]()
    for span, listed in changes.items():
        package, module = config.package(span.package), config.module(span.package)
        modules = {module}
        for old, new in opened.pairs.get(span, ()):
            modules.update(old.outline.modules)
            words |= old.methods - new.methods
        for name in modules:
            targets[name] += (span.new,)
        if package.tensor_class:
            tensor_classes[module] = package.tensor_class
        customary |= {**package.aliases, module: module}
        for distribution in package.pinned_as:
            if (spelling := distribution.replace("-", "_")) in package.aliases:
                spellings[spelling] = package.aliases[spelling]
        for word, _, trigger in stored.triggers(listed):
            words |= {word, stored.owner_of(trigger.symbol) or word}
            if trigger.bounds:
                bounded.add(word)
    return ScanFilter(
        modules=frozenset(targets),
        words=frozenset(words),
        bounded=frozenset(bounded),
        tensor_classes=tensor_classes,
        spellings=spellings,
        customary=customary,
        targets=dict(targets),
        routed=project.imports | {PREFIX} if opened.pairs else frozenset(),
        home=(project.tree.root, PREFIX),
        drafts=project.drafts,
    )


class Group(NamedTuple):
    """Upgrades that are made together, each of another package, and the place of the pins that stay."""

    spans: tuple[Span, ...]
    folder: Path


def group(
    project: Project, steps: Sequence[Step], scanned: Sequence[ScannedFile]
) -> dict[Group, list[ScannedFile]]:
    by_folder: dict[Path, list[ScannedFile]] = {step.directory: [] for step in steps}
    for file in scanned:
        by_folder.setdefault(project.scope(file.path), []).append(file)
    groups: dict[Group, list[ScannedFile]] = defaultdict(list)
    for folder, some in by_folder.items():
        scope = next((f for f in (folder, *folder.parents) if project.scopes.get(f)), project.tree.root)
        for spans in _rounds(sorted(set(_governing(project, steps, folder)))):
            groups[Group(spans, scope)] += some
    return groups


def _rounds(spans: list[Span]) -> Iterator[tuple[Span, ...]]:
    """A package that is pinned at two versions takes two rounds."""
    by_package = [list(same) for _, same in groupby(spans, key=lambda span: span.package)]
    for number in range(max(map(len, by_package), default=0)):
        yield tuple(same[min(number, len(same) - 1)] for same in by_package)


def _governing(project: Project, steps: Sequence[Step], folder: Path) -> Iterator[Span]:
    """For each package, the upgrades of the nearest directory that pins it; failing that, the widest."""
    for package in {step.package for step in steps}:
        own = [step for step in steps if step.package == package]
        pinning = {step.directory for step in own} | {
            f for f, pins in project.scopes.items() if package in pins
        }
        nearest = next((above for above in (folder, *folder.parents) if above in pinning), None)
        if nearest is None:
            yield min(own, key=lambda step: versions.sort_key(step.old)).span
            continue
        given = [step.span for step in own if step.pin is None]
        yield from given or (step.span for step in own if step.directory == nearest)
