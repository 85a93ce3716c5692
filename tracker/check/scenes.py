"""Reads the project for what the upgrades may touch, and gives each file to the upgrades that govern it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tracker.check.detectors import stored
from tracker.check.project.plan import Span, Step
from tracker.check.project.project import Project
from tracker.check.readers.base import Scanned
from tracker.check.readers.python.context import Interest
from tracker.config.tracked import Config
from tracker.model import versions
from tracker.model.changes import Change


def interest(config: Config, changes: Mapping[Span, Sequence[Change]]) -> Interest:
    modules = {span.package: config.module(span.package) for span in changes}
    packages = {name: config.packages[name] for name in modules}
    aliases = {short: full for package in packages.values() for short, full in package.aliases.items()}
    distributions = {other.replace("-", "_") for package in packages.values() for other in package.pinned_as}
    triggers = [(word, trigger) for some in changes.values() for word, _, trigger in stored.triggers(some)]
    owners = filter(None, (stored.owner_of(trigger.symbol) for _, trigger in triggers))
    return Interest(
        modules=frozenset(modules.values()),
        words=frozenset([*(word for word, _ in triggers), *owners]),
        bounded=frozenset(word for word, trigger in triggers if trigger.bounds),
        tensor_classes={modules[name]: p.tensor_class for name, p in packages.items() if p.tensor_class},
        spellings={short: full for short, full in aliases.items() if short in distributions},
        targets={
            module: tuple(span.new for span in changes if span.package == name)
            for name, module in modules.items()
        },
        customary=aliases | {module: module for module in modules.values()},
    )


def group(
    project: Project, steps: Sequence[Step], scanned: Sequence[Scanned]
) -> dict[tuple[Span, ...], list[Scanned]]:
    by_folder = defaultdict(list)
    for file in scanned:
        by_folder[file.path.parent].append(file)
    groups: dict[tuple[Span, ...], list[Scanned]] = defaultdict(list)
    for folder, some in by_folder.items():
        groups[tuple(sorted(set(_governing(project, steps, folder))))] += some
    return groups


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
