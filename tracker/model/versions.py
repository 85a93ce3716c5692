"""Versions and tags: how they are spelled, and how they sort."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from packaging.version import Version

from tracker.errors import InputError

_SEPARATOR = "(?:==|[-_/@ ])"


class Tagged(NamedTuple):
    version: str
    prerelease: bool


@lru_cache(maxsize=8192)
def parse(text: str) -> Version | None:
    try:
        return Version(text)
    except ValueError:
        return None


def normalise(version: Version) -> str:
    """One spelling for equal versions: `5.21` is `5.21.0`. A local tag is dropped."""
    release = list(version.release) + [0] * (3 - len(version.release))
    while len(release) > 3 and release[-1] == 0:
        release.pop()
    epoch = f"{version.epoch}!" if version.epoch else ""
    return epoch + ".".join(map(str, release)) + version.public.removeprefix(version.base_version)


def require(text: str) -> str:
    if (version := parse(text.strip())) is None:
        raise InputError(f"'{text}' is not a version. Write it like 2.14.0.")
    return normalise(version)


def parse_range(text: str) -> tuple[str | None, str | None]:
    """`A..B`, where either end may be left open."""
    first, dots, last = text.partition("..")
    if not dots:
        raise InputError(f"'{text}' is not a range. Write it like 2.13.0..2.14.1.")
    last = last.removeprefix(".")
    old = require(first) if first else None
    new = require(last) if last else None
    if old and new and sort_key(old) > sort_key(new):
        raise InputError(f"The range {text} runs backwards. Did you mean {new}..{old}?")
    return old, new


def from_tag(tag: str, package: str, form: str | None = None) -> Tagged | None:
    """The version of `package` that a tag names, if any. `form` is such as `py-{version}`.

    `v4.49.0-Gemma-3` is a preview cut from a release. It keeps its suffix, so that it never
    replaces the release itself.
    """
    tag = tag.strip()
    if form:
        before, _, after = form.partition("{version}")
        if not (tag.startswith(before) and tag.endswith(after)):
            return None
        rest = tag.removeprefix(before).removesuffix(after)
    else:
        prefix = rf"^(?:(?:{_spelled(package)}|release|rel|version){_SEPARATOR})?v?\.?"
        rest = re.sub(prefix, "", tag, flags=re.I)
    if not re.match(r"\d+\.\d|\d+$", rest) or (rest.isdigit() and rest == tag):
        return None
    if (version := parse(rest)) and not version.local:
        return Tagged(normalise(version), version.is_prerelease)
    return Tagged(rest, True)


def tag_names(tag: str, package: str) -> bool:
    """Whether it starts with the package's name, as `clash-v0.6.2` does."""
    return re.match(rf"{_spelled(package)}{_SEPARATOR}v?\d", tag, re.I) is not None


def form_of(tag: str) -> str | None:
    """`py-{version}` for `py-1.0.0`. None for a tag with no version."""
    if found := re.match(r"(.*?)(?<![\d.])\d+\.\d", tag):
        return found[1] + "{version}"
    return None


def _spelled(package: str) -> str:
    return re.sub(r"[-_.]+", "[-_.]", package)


@lru_cache(maxsize=8192)
def sort_key(text: str) -> str:
    """Text that sorts as versions do, so that plain SQL can order by it.

    A tag that is no version sorts before every version, and so falls into no range.
    """
    version = parse(text)
    if version is None:
        return f"!{text}"
    release = (*version.release, 0, 0, 0, 0)[: max(4, len(version.release))]
    if version.pre:
        phase = f"{version.pre[0][0]}{version.pre[1]:04}"
    elif version.dev is not None and version.post is None:
        phase = "_0000"
    else:
        phase = "z0000"
    post = 0 if version.post is None else version.post + 1
    dev = "z" if version.dev is None else f"{version.dev:08}"
    return f"{version.epoch:02}.{'.'.join(f'{n:08}' for n in release)}-{phase}-{post:04}-{dev}"


def implied_by(known: list[str]) -> list[str]:
    """Versions that must lie between known ones: 2.10.0 and 2.12.1 imply 2.11.0 and 2.12.0."""
    ordered = sorted({version.release[:3] for version in map(parse, known) if version})
    found = []
    for low, high in pairwise(ordered):
        major, minor, patch = high
        first_minor = low[1] + 1 if low[0] == major else 0
        first_patch = low[2] + 1 if low[:2] == high[:2] else 0
        # A long jump means that the numbers are dates or build counters, not a sequence.
        if minor - first_minor < 50 and patch - first_patch < 20:
            found += [f"{major}.{n}.0" for n in range(first_minor, minor)]
            found += [f"{major}.{minor}.{n}" for n in range(first_patch, patch)]
    return found


def is_early(version: str) -> bool:
    parsed = parse(version)
    return parsed is not None and parsed.is_prerelease


def line(version: str) -> str:
    """The release line: 2.14 for 2.14.1."""
    return ".".join(version.split(".")[:2])


def within(version: str, after: str | None, upto: str | None) -> bool:
    key = sort_key(version)
    return (after is None or sort_key(after) < key) and (upto is None or key <= sort_key(upto))


def first_after(after: str | None, candidates: Iterable[str]) -> str | None:
    """The oldest of the candidates that are newer than `after`."""
    later = (version for version in candidates if within(version, after, None))
    return min(later, key=sort_key, default=None)


class Window(NamedTuple):
    """The versions after one, up to and including another, or to the newest."""

    after: str
    upto: str | None


def as_ranges(chosen: Collection[str], among: Sequence[str] = ()) -> str:
    """Such as "2.1.1 to 2.4.1, 2.7.1". A range skips no version of `among`."""
    ordered = sorted({*chosen, *among}, key=sort_key)
    parts = []
    for is_chosen, group in groupby(ordered, lambda version: version in chosen):
        run = list(group)
        if is_chosen and len(run) > 2:
            parts.append(f"{run[0]} to {run[-1]}")
        elif is_chosen:
            parts += run
    return ", ".join(parts)
