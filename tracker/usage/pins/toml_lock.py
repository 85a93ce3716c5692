"""The lock files of uv, Poetry and PDM, and `pylock.toml`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from tracker.config.tracked import canonical
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import dig, specifier

# Where uv, Poetry, PDM, PEP 751 and Pipenv record a commit.
_COMMITS = ("source.git", "source.resolved_reference", "revision", "vcs.commit-id", "ref")
_MARKERS = ("marker", "markers", "markers.*", "resolution-markers.*")


def read(file: PinFile) -> Iterator[Pin]:
    lines = {pair: number for number, pair in enumerate(pairwise(file.text.split("\n")), 1)}
    for entry in dig(file.toml(), "package.*", "packages.*"):
        if isinstance(entry, dict) and "name" in entry and not _is_local(entry):
            name = str(entry["name"])
            line = lines.get((f'name = "{name}"', f'version = "{entry.get("version")}"'))
            yield from locked(file, name, entry, line)


def locked(file: PinFile, name: str, entry: dict[str, Any], line: int | None) -> Iterator[Pin]:
    """Yields the pin of a lock's entry, if that has a version or a commit."""
    exact = specifier("==" + str(entry.get("version", "")).lstrip("="))
    commit = str(next(iter(dig(entry, *_COMMITS)), "")).rpartition("#")[2]
    marker = " or ".join(f"({marker})" for marker in dig(entry, *_MARKERS) if isinstance(marker, str))
    if exact or commit:
        yield Pin(canonical(name), exact, file.path, line, marker=marker, address=commit)


def _is_local(entry: object) -> bool:
    """Whether the entry is the project itself, a member of its workspace, or a folder beside it."""
    folders = dig(entry, "source.editable", "source.virtual", "source.directory")
    return any(folders) or "directory" in dig(entry, "source.type")


READER = PinReader(r"/(?:uv|poetry|pdm)\.lock$|/pylock(?:\.[\w-]+)?\.toml$|\.py\.lock$", read, locked=True)
