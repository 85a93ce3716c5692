"""Which Pythons and platforms each version supports, by the names of its files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from tracker.model import versions
from tracker.model.comparisons import Comparison, Fact
from tracker.model.releases import Listing, Wheel
from tracker.util.text import unique

_ALL_PYTHONS = [f"3.{minor}" for minor in range(4, 30)]
_SYSTEMS = {
    "manylinux": "linux",
    "linux": "linux",
    "musllinux": "musllinux",
    "macosx": "macos",
    "win": "windows",
}
_MACHINES = {"universal2": ["arm64", "x86_64"], "intel": ["x86_64"], "amd64": ["x86_64"], "32": ["x86"]}


class File(NamedTuple):
    version: str
    wheel: Wheel
    uploaded_at: datetime | None = None
    requires_python: str | None = None
    yanked: str | None = None  # The reason, which may be empty.


@lru_cache(maxsize=256)
def _tags(filename: str) -> tuple[Tag, ...]:
    """Empty for a file that an installer would not take for a wheel."""
    try:
        return tuple(sorted(parse_wheel_filename(filename)[3], key=str))
    except InvalidWheelFilename:
        return ()


def platforms(filename: str) -> tuple[str, ...]:
    return unique(platform for tag in _tags(filename) for platform in _platforms(tag))


def _platforms(tag: Tag) -> list[str]:
    """A system and a machine, whatever version of the system the tag asks for."""
    parts = re.fullmatch(rf"({'|'.join(_SYSTEMS)})(?:_\d+_\d+|\d+(?=_))?_?(\w+)", tag.platform)
    if not parts:
        return [tag.platform]
    system, machine = parts.groups()
    return [f"{_SYSTEMS[system]}-{name}" for name in _MACHINES.get(machine, [machine])]


def _python(tag: Tag) -> str | None:
    """None for a tag that is not tied to one CPython."""
    minor = re.fullmatch(r"cp3(\d+)", tag.interpreter)
    if not minor or tag.abi.startswith("abi3"):
        return None
    free_threaded = "t" in tag.abi
    return f"3.{minor[1]}t" if free_threaded else f"3.{minor[1]}"


def _order(python: str) -> tuple[int, str]:
    return int(python[2:].rstrip("t")), python


def listings(files: Iterable[File]) -> list[Listing]:
    by_version = defaultdict(list)
    for file in files:
        by_version[file.version].append(file)
    return [_listing(version, by_version[version]) for version in sorted(by_version, key=versions.sort_key)]


def _listing(version: str, files: list[File]) -> Listing:
    live = [file for file in files if file.yanked is None]
    wheels = sorted((f.wheel for f in live or files if _tags(f.wheel.filename)), key=_preference)
    tags = [tag for wheel in wheels for tag in _tags(wheel.filename)]
    tied = {_python(tag) for tag in tags if not tag.interpreter.startswith(("pp", "graalpy"))}
    uploaded = min((f.uploaded_at for f in files if f.uploaded_at and f.uploaded_at.tzinfo), default=None)
    return Listing(
        version=version,
        uploaded_at=uploaded and uploaded.astimezone(UTC).replace(microsecond=0),
        yanked=not live,
        yanked_reason=None if live else files[0].yanked or None,
        requires_python=next((file.requires_python for file in live or files if file.requires_python), None),
        pythons=() if None in tied else tuple(sorted(filter(None, tied), key=_order)),
        wheels={platform: wheel for wheel in reversed(wheels) for platform in platforms(wheel.filename)},
        sdist=None
        if wheels
        else next((f.wheel for f in files if f.wheel.filename.endswith(".tar.gz")), None),
    )


def _preference(wheel: Wheel) -> tuple[bool, str]:
    """Any build has the same Python files. A fixed choice lets two versions' builds agree."""
    return "3.11" not in map(_python, _tags(wheel.filename)), wheel.filename


def admits(specifier: str | None, python: str) -> bool:
    """Whether `requires-python` admits some patch release of `python`."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        allowed = SpecifierSet(specifier or "")
    except InvalidSpecifier:
        return True
    line = python.rstrip("t")
    named = [
        spec.version for spec in allowed if spec.version.startswith(f"{line}.") and "*" not in spec.version
    ]
    return any(candidate in allowed for candidate in (f"{line}.0", f"{line}.99", *named))


def supports(listing: Listing, python: str) -> bool:
    return admits(listing.requires_python, python) and (not listing.pythons or python in listing.pythons)


def admitted(specifier: str | None) -> list[str]:
    return [python for python in _ALL_PYTHONS if admits(specifier, python)]


def drops(package: str, found: list[Listing]) -> Iterator[Comparison]:
    """What each release stops supporting, beside the release before it."""
    stable = [
        one
        for one in found
        if not one.yanked and one.wheels and (v := versions.parse(one.version)) and not v.is_prerelease
    ]
    for old, new in pairwise(stable):
        facts = []
        if (old.pythons, old.requires_python) != (new.pythons, new.requires_python):
            # With no stated minimum, we cannot tell which Pythons a pure wheel served.
            before = old.pythons or (admitted(old.requires_python) if old.requires_python else ())
            lost = [python for python in before if not supports(new, python)]
            # A new upper bound, or a first binary wheel, takes no existing Python away.
            lost = lost if old.pythons else list(_leading(lost, list(before)))
            facts += [Fact(what="python-dropped", old=python) for python in lost]
        if "any" not in new.wheels:
            facts += [
                Fact(what="platform-dropped", old=p)
                for p in sorted(old.wheels)
                if p not in (*new.wheels, "any")
            ]
        yield Comparison(
            package=package, witness="index", since=old.version, version=new.version, facts=tuple(facts)
        )


def _leading(lost: list[str], before: list[str]) -> Iterator[str]:
    return (python for python, first in zip(lost, before, strict=False) if python == first)
