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
    modules = {span.package: config.module(span.package) for span in changes}
    targets: dict[str, tuple[str, ...]] = {}
    for span in changes:
        in_wheel = (module for pair in opened.pairs.get(span, ()) for module in pair[0].outline.modules)
        for module in {modules[span.package], *in_wheel}:
            targets[module] = (*targets.get(module, ()), span.new)
    packages = {name: config.package(name) for name in modules}
    aliases = {short: full for package in packages.values() for short, full in package.aliases.items()}
    distributions = {other.replace("-", "_") for package in packages.values() for other in package.pinned_as}
    triggers = [(word, trigger) for some in changes.values() for word, _, trigger in stored.triggers(some)]
    owners = filter(None, (stored.owner_of(trigger.symbol) for _, trigger in triggers))
    lost = (
        name for pairs in opened.pairs.values() for old, new in pairs for name in old.methods - new.methods
    )
    return ScanFilter(
        modules=frozenset(targets),
        words=frozenset([*(word for word, _ in triggers), *owners, *lost]),
        bounded=frozenset(word for word, trigger in triggers if trigger.bounds),
        tensor_classes={modules[name]: p.tensor_class for name, p in packages.items() if p.tensor_class},
        spellings={short: full for short, full in aliases.items() if short in distributions},
        targets=targets,
        routed=project.imports | {PREFIX} if opened.pairs else None,
        drafts=project.drafts,
        home=(project.tree.root, PREFIX),
        customary=aliases | {module: module for module in modules.values()},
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
