"""Guesses, from a package's metadata and the names of its files, where its notes are."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from pathlib import PurePosixPath
from typing import NamedTuple

from tracker.model import versions
from tracker.notes import changelog, files

_GITHUB = re.compile(
    r"(?<![\w./-])(?:https?://|git\+https://|git@)?(?:www\.)?"
    r"(?:github\.com[/:]([\w-]{1,40})|([\w-]{1,40})\.github\.io)/(\w[\w.-]{0,99})",
    re.I,
)
_NOT_OWNERS = {"sponsors", "orgs", "users", "features", "apps", "marketplace", "user-attachments"}
# The labels of a project's addresses, the most telling first.
_LABELS = ("source|repo|code|github", "change|release|news|history", "home|download", "issue|bug|track", "")
_NOTES = re.compile(r"change|release|whats.?new|news|history|relnotes", re.I)
_WHOLE_FILE = re.compile(
    r"(?:change[-_ ]?logs?|changes|news|history|releases?(?:[-_ ]?(?:notes?|history))?|whats[-_]?new)", re.I
)
_SUFFIXES = ("", ".md", ".markdown", ".mdx", ".rst", ".txt")
_ELSEWHERE = re.compile(
    r"(?:^|/)(?:tests?|examples?|vendor\w*|third.?party|extern\w*|node_modules|subprojects|locales?|\.\w+)/"
)
_GUIDE = re.compile(r"(?:upgrad|migrat)[a-z_/-]*?v?(\d+(?:[._]\d+){0,2})\.(?:md|rst)$", re.I)
# A smaller file only points to another.
_SMALLEST = 300
_MOST_OPENED, _MOST_CHOSEN, _MOST_GUIDES = 3, 2, 3


class _Candidate(NamedTuple):
    path: str
    # The versions of the index that it has notes of.
    covered: list[str]


def repository(package: str, addresses: Mapping[str, str], description: str) -> str | None:
    """`owner/name` on GitHub. A description links to much, so there the name has to be the package's."""
    for labels in _LABELS:
        for label, address in addresses.items():
            if re.search(labels, label, re.I) and not re.search(r"fund|donat|sponsor", label, re.I):
                for found in _repositories(address):
                    return found
    words = _words(package)
    return next((found for found in _repositories(description) if _words(found.split("/")[1]) == words), None)


def _repositories(text: str) -> Iterator[str]:
    for owner, pages_owner, name in _GITHUB.findall(text):
        if owner.lower() not in _NOT_OWNERS:
            yield f"{owner or pages_owner}/{name.rstrip('.').removesuffix('.git')}"


def _words(name: str) -> set[str]:
    return changelog.words_of(name) - {"py", "python"}


def module(package: str, modules: Sequence[str]) -> str | None:
    """The name to import, where that is not the package's own."""
    public = [name for name in modules if not re.match(r"_|(?:tests?|examples?|docs?|benchmarks?)$", name)]
    if len(public) == 1 and public[0] != package.replace("-", "_"):
        return public[0]
    return None


def may_be_notes(path: str) -> bool:
    suffix = PurePosixPath(files.VERSION.sub("", path)).suffix.lower()
    return suffix in _SUFFIXES and bool(_NOTES.search(path)) and not _ELSEWHERE.search(path)


def changelogs(
    package: str, sizes: Mapping[str, int], released: Sequence[str], versions_in: Callable[[str], list[str]]
) -> tuple[str, ...]:
    """The file or pattern that has the newest notes, and perhaps another with the older ones.

    `released` are the index's versions, oldest first. `versions_in` opens a file, which costs a request.
    """
    sizes = {path: size for path, size in sizes.items() if may_be_notes(path)}
    described = dict(_series(sizes))
    for path in _whole_files(package, sizes)[:_MOST_OPENED]:
        described[path] = versions_in(path)
        if released and released[-1] in described[path]:
            break
    candidates = [found for path, named in described.items() if (found := _judged(path, named, released))]
    candidates.sort(key=lambda candidate: _rank(candidate, released), reverse=True)
    chosen = candidates[:1]
    for other in candidates[1:]:
        # Deeper in the tree, a second one is likely that of another package in the same repository.
        if "/" not in other.path and len(set(other.covered) - set(chosen[0].covered)) >= 3:
            chosen.append(other)
    return tuple(candidate.path for candidate in chosen[:_MOST_CHOSEN])


def _series(paths: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """The patterns that files of one version each make, with those versions."""
    by_pattern = defaultdict(list)
    for path in filterfalse(_GUIDE.search, paths):
        folder, slash, name = path.rpartition("/")
        if (version := files.version_in(name)) and not files.VERSION.search(folder):
            by_pattern[folder + slash + files.VERSION.sub("*", name)].append(version)
    for pattern, named in by_pattern.items():
        if len(named) > 1:
            yield pattern, named


def _whole_files(package: str, sizes: Mapping[str, int]) -> list[str]:
    """The likeliest first: in a folder with the package's name, near the top, and large."""

    def rank(path: str) -> tuple[bool, int, int]:
        folder = path.rpartition("/")[0]
        is_own = bool(folder) and _words(folder.rpartition("/")[2]) == _words(package)
        depth = len(re.findall(r"(?:^|/)(?!docs?\b|source\b|src\b|py(?:thon)?\b)[^/]", folder))
        return not is_own, depth, -sizes[path]

    named = [path for path in sizes if _WHOLE_FILE.fullmatch(PurePosixPath(path).stem)]
    return sorted((path for path in named if sizes[path] >= _SMALLEST), key=rank)


def _judged(path: str, named: list[str], released: Sequence[str]) -> _Candidate | None:
    """None unless it speaks of the package's versions. In a repository of several, it may be another's."""
    if not named:
        return None
    lines = {versions.line(version) for version in named}
    first, *_, last = sorted([*lines, *lines], key=versions.sort_key)
    spanned = [
        v for v in released if versions.within(versions.line(v), None, last) and not _is_before(v, first)
    ]
    covered = [version for version in spanned if versions.line(version) in lines]
    if not spanned:
        return _Candidate(path, []) if len(released) < 5 else None  # A mirror with so few cannot tell.
    recent = spanned[-10:]
    if 2 * len(set(recent) & set(covered)) < len(recent):
        return None
    return _Candidate(path, covered)


def _is_before(version: str, other: str) -> bool:
    return versions.sort_key(version) < versions.sort_key(other)


def _rank(candidate: _Candidate, released: Sequence[str]) -> tuple[int, bool, int]:
    """Beside notes, a changelog is often only the list of commits."""
    newest = released.index(candidate.covered[-1]) if candidate.covered else -1
    is_series_of_notes = files.is_pattern(candidate.path) and "changelog" not in candidate.path.lower()
    return newest, is_series_of_notes, len(candidate.covered)


def guides(paths: Iterable[str], released: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The newest migration guides that have their version in their name, such as `upgrade/1.md`."""
    found: dict[str, tuple[str, ...]] = {}
    for path in sorted(paths, key=len):
        if (named := _GUIDE.search(path)) and not _ELSEWHERE.search(path):
            version = versions.require(named[1].replace("_", "."))
            if version in released:
                found.setdefault(version, (path,))
    newest = sorted(found, key=versions.sort_key)[-_MOST_GUIDES:]
    return {version: found[version] for version in newest}
