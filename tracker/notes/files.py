"""A file of notes, in Markdown or reStructuredText: one for all versions, or one of a series."""

import re
import threading
from collections.abc import Iterable
from fnmatch import fnmatchcase

from tracker.model import versions
from tracker.model.releases import Notes
from tracker.model.versions import Window
from tracker.notes import changelog
from tracker.util.text import unique

# A version in a file's name, such as `v1.7.rst` or `release_1_7_2.md`.
VERSION = re.compile(r"(?<!\d)\d+[._]\d+(?:[._]\d+)?(?!\d)")
# Parsing takes 25 times a file's size in memory, and threads that do it at once are no faster.
_PARSING = threading.Lock()


def is_pattern(path: str) -> bool:
    return "*" in path or "?" in path


def matches(path: str, pattern: str) -> bool:
    """As in a shell, a star stays within one folder."""
    parts, patterns = path.split("/"), pattern.lstrip("/").split("/")
    return len(parts) == len(patterns) and all(map(fnmatchcase, parts, patterns))


def version_in(path: str) -> str | None:
    """The version in a file's name, or in its folder's. It may be only a release line, such as 1.7."""
    found = VERSION.findall(path)
    return str(found[-1]).replace("_", ".") if found else None


def most_wanted_first(paths: Iterable[str]) -> list[str]:
    """The newest line, and then the older ones. Their patch releases, which rarely break code, come last."""
    named = {path: version_in(path) or "99999" for path in paths}
    ordered = sorted(named, key=lambda path: (versions.sort_key(named[path]), path), reverse=True)
    # The very newest line is often a draft.
    recent = unique(versions.line(named[path]) for path in ordered)[:2]
    return sorted(
        ordered, key=lambda path: _is_patch(named[path]) and versions.line(named[path]) not in recent
    )


def _is_patch(version: str) -> bool:
    return version.split(".")[2:] not in ([], ["0"])


def may_hold(path: str, window: Window | None) -> bool:
    """Whether a file may have notes of those versions. One that is named 3.0.0 may go on to 3.0.1."""
    version = version_in(path)
    if window is None or version is None:
        return True
    if versions.within(version, *window):
        return True
    return versions.line(version) == versions.line(window.after) and not _is_patch(version)


def as_markdown(path: str, text: str) -> str:
    if not path.lower().endswith((".rst", ".rst.txt")):
        return text
    from tracker.notes import restructured

    return restructured.to_markdown(text)


def split(path: str, text: str, package: str, names: tuple[str, ...] = ()) -> list[Notes]:
    """The released versions in a file. Where its headings name none, it is about the version in its name."""
    with _PARSING:
        markdown, named = as_markdown(path, text), version_in(path)
        sections = changelog.sections(markdown, package, names)
    if named is None or any(versions.line(notes.version) == versions.line(named) for notes, _ in sections):
        return changelog.released(sections)
    if changelog.opens_as_draft(markdown):
        return []
    return [Notes(version=versions.require(named), body=markdown)]
