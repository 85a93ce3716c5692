"""What a check could not know or read."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tracker.check.lookups import Lookups
from tracker.check.planning.plan import Span
from tracker.config.tracked import Config
from tracker.errors import InputError, SourceError
from tracker.frameworks.torch.headers import HEADER_FOLDERS
from tracker.model import versions
from tracker.model.changes import ChangeList
from tracker.model.report import Unchecked
from tracker.usage.project.files import Tree
from tracker.util.text import age, read_text

# C's `#include <torch/...>`, and Cython's imports.
_USES = re.compile(r"""(?m)^[ \t]*(?:#[ \t]*(?:include|import)[ \t]*[<"](\w+)/|(?:from|c?import) +(\w+))""")
_NAMED_FILES = 3


def uncompared(gaps: Iterable[Unchecked]) -> list[Unchecked]:
    """Those that a gate does not pass: some code was not compared under the two versions."""
    return [gap for gap in gaps if _is_about_code(gap)]


def _is_about_code(gap: Unchecked) -> bool:
    if gap.uncompared is not None:
        return gap.uncompared
    return gap.incomplete and gap.kind not in ("notes", "source", "requirements", "cuda")


def missing_notes(package: str, listed: ChangeList) -> Iterator[Unchecked]:
    for which, how in (
        (listed.missing, "which are missing"),
        (listed.possibly_cut, "which may be cut short"),
    ):
        if which:
            yield Unchecked(
                kind="notes",
                package=package,
                versions=which,
                message=f"notes of {package} {', '.join(which)}, {how}",
            )


def stale(lookups: Lookups, name: str) -> Iterator[Unchecked]:
    """Sources that are too old, or that failed when last asked: either may have news that we lack."""
    notes = lookups.config.packages[name].notes_sources
    matter = dict.fromkeys(notes, "notes") | {"index": "versions", "advisories": "advisories"}
    for status in lookups.history.statuses(name):
        last = status.last_success
        # An error at the time of a success is about one release, whose notes are named as missing.
        failed = status.error and status.last_attempt != last
        old = not last or lookups.now - last > lookups.config.stale_after
        if status.source not in matter or not (failed or (old and status.source not in notes[1:])):
            continue
        when = f"last fetched {age(lookups.now - last)}" if last else "never fetched"
        cause = f" ({status.error})" if status.error else ""
        yield Unchecked(kind="source", package=name, message=f"{name} {matter[status.source]}, {when}{cause}")


def compiled(tree: Tree, config: Config, spans: Iterable[Span]) -> Iterator[Unchecked]:
    """Sources that are built against an upgraded package. We read Python only."""
    uses: dict[Path, set[str]] = {}
    for path in tree.compiled:
        try:
            uses[path] = {header or module for header, module in _USES.findall(read_text(path))}
        except InputError as error:
            yield Unchecked(kind="file", path=tree.relative(path), message=str(error))
    for package in dict.fromkeys(span.package for span in spans if span.old != span.new):
        folders = {config.module(package), *HEADER_FOLDERS.get(package, ())}
        paths = [tree.relative(path) for path, used in uses.items() if used & folders]
        if not paths:
            continue
        more = f" and {len(paths) - _NAMED_FILES:,} more" if len(paths) > _NAMED_FILES else ""
        message = f"compiled sources that use {package}: {', '.join(paths[:_NAMED_FILES])}{more}"
        yield Unchecked(kind="file", package=package, path=paths[0], message=message)


def beyond_the_index(lookups: Lookups, name: str, asked: str | None) -> Iterator[Unchecked]:
    """An index for one CUDA build, or a mirror, may end long before the releases do."""
    try:
        listed = [] if lookups.offline else lookups.index.listings(name)
    except SourceError:
        return  # The source's own gap tells of that.
    held = [one.version for one in listed if not versions.is_early(one.version)]
    released = (
        one for one in lookups.fetch_releases(name) if not one.prerelease and (one.has_notes or one.listing)
    )
    known = [one.version for one in released if versions.parse(one.version)]
    if newer := [version for version in known if held and versions.within(version, held[-1], asked)]:
        named = ", ".join(newer if len(newer) <= 6 else [*newer[:3], "…", *newer[-2:]])
        message = f"{name} {named} against the index {lookups.index.describe()}, which ends at {held[-1]}"
        yield Unchecked(kind="source", package=name, versions=tuple(newer), message=message)
