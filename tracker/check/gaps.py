"""What a check could not know or read."""

import re
from collections.abc import Iterable, Iterator, Mapping

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Plan, Span
from tracker.config.tracked import Config
from tracker.errors import InputError, SourceError
from tracker.frameworks.torch.headers import HEADER_FOLDERS
from tracker.model import versions
from tracker.model.changes import ChangeList
from tracker.model.report import Unchecked
from tracker.usage.project.files import Tree
from tracker.usage.project.project import Project
from tracker.util.text import age, first_few, read_text, unique

# C's `#include <torch/...>`, and Cython's imports.
_USES = re.compile(r"""(?m)^[ \t]*(?:#[ \t]*(?:include|import)[ \t]*[<"](\w+)/|(?:from|c?import) +(\w+))""")


def fails_the_gate(gap: Unchecked) -> bool:
    """Whether some code was not compared under the two versions."""
    if gap.uncompared is not None:
        return gap.uncompared
    return gap.incomplete and gap.kind not in ("notes", "source", "requirements", "cuda")


def in_history(project: Project, lookups: Lookups, lists: Mapping[Span, ChangeList]) -> Iterator[Unchecked]:
    """Yields what is not known of the releases in these upgrades."""
    for (package, _, _), listed in lists.items():
        for which, how in ((listed.missing, "are missing"), (listed.possibly_cut, "may be cut short")):
            if which:
                ranges = versions.as_ranges(which, listed.releases)
                message = f"the release notes of {package} {ranges}, which {how}"
                # Nobody has confirmed where the notes of another package are, or that each release has some.
                is_tracked = package in lookups.config.packages
                yield Unchecked(
                    kind="notes", package=package, versions=which, message=message, incomplete=is_tracked
                )
    untracked = []
    for package, old, new in lists:
        if package not in lookups.config.packages:
            if not lookups.history.reads_notes(package):
                untracked.append(package)
            continue
        yield from stale_sources(lookups, package)
        if lookups.config.packages[package].tags == "any" and old != new:
            message = (
                f"which version each note of {package} is for: its tags name none, so we matched by date"
            )
            yield Unchecked(kind="notes", package=package, message=message, incomplete=False)
        if project.options.assume_oldest or (old == new and project.given.new):
            continue
        if project.base or project.given.new.get(package):
            yield from _beyond_the_index(lookups, package, new)
        else:
            yield from _beyond_the_index(lookups, package, None)
    if untracked:
        message = f"the release notes of {first_few(unique(untracked), 6)}, which we did not find"
        yield Unchecked(kind="notes", message=message, incomplete=False)


def stale_sources(lookups: Lookups, name: str) -> Iterator[Unchecked]:
    """A source that is too old, or that failed when last asked, may have news that we lack."""
    notes = lookups.config.packages[name].notes_sources
    subjects = dict.fromkeys(notes, "notes") | {
        "discovery": "notes",
        "index": "versions",
        "advisories": "advisories",
    }
    for status in lookups.history.statuses(name):
        last = status.last_success
        # An error at the time of a success is about one release, whose notes are named as missing.
        has_failed = status.error and status.last_attempt != last
        is_old = not last or lookups.now - last > lookups.config.stale_after
        if status.source in subjects and (has_failed or (is_old and status.source not in notes[1:])):
            when = f"last fetched {age(lookups.now - last)}" if last else "never fetched"
            message = f"{name} {subjects[status.source]}, {when}"
            if status.error:
                message += f" ({status.error})"
            yield Unchecked(kind="source", package=name, message=message)


def _beyond_the_index(lookups: Lookups, name: str, target: str | None) -> Iterator[Unchecked]:
    """An index for one CUDA build, or a mirror, may end long before the releases do."""
    try:
        listings = lookups.index.listings(name)
    except SourceError:
        return  # Another gap tells of that.
    listed = [listing.version for listing in listings if not versions.is_early(listing.version)]
    newer = []
    for release in lookups.history.stored_releases(name):
        is_real = not release.prerelease and (release.has_notes or release.listing)
        if is_real and listed and versions.within(release.version, listed[-1], target):
            newer.append(release.version)
    if newer:
        index = lookups.index.describe()
        message = f"{name} {versions.as_ranges(newer)}, since the index {index} ends at {listed[-1]}"
        yield Unchecked(kind="source", package=name, versions=tuple(newer), message=message)


def unpinned(config: Config, plan: Plan, imported: set[str]) -> Iterator[Unchecked]:
    covered = plan.packages | {gap.package for gap in plan.unchecked}
    for name in config.packages:
        if name not in covered and config.module(name) in imported:
            message = f"{name}, which is imported but not pinned; use --from {name}==VERSION"
            yield Unchecked(kind="pin", package=name, message=message)


def compiled(tree: Tree, config: Config, spans: Iterable[Span]) -> Iterator[Unchecked]:
    """Yields the sources that are built against an upgraded package. We read Python only."""
    uses = {}
    for path in tree.compiled:
        try:
            uses[tree.relative(path)] = set(map("".join, _USES.findall(read_text(path))))
        except InputError as error:
            yield Unchecked(kind="file", path=tree.relative(path), message=str(error))
    for package, old, new in spans:
        folders = {config.module(package), *HEADER_FOLDERS.get(package, ())}
        if old != new and (paths := [path for path in uses if uses[path] & folders]):
            message = f"compiled sources that use {package}: {first_few(paths, 3)}"
            yield Unchecked(kind="file", package=package, path=paths[0], message=message)
