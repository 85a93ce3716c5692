"""Which Pythons and platforms each version supports, by the names of its files."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from tracker.model import versions
from tracker.model.comparisons import Comparison, Fact
from tracker.model.releases import Listing, Wheel
from tracker.util.grouping import group_by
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
    return unique(chain.from_iterable(map(_platforms, _tags(filename))))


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
    if free_threaded:
        return f"3.{minor[1]}t"
    return f"3.{minor[1]}"


def _order(python: str) -> tuple[int, str]:
    return int(python[2:].rstrip("t")), python


def listings(files: Iterable[File]) -> list[Listing]:
    by_version = group_by(files, lambda file: file.version)
    return [_listing(version, by_version[version]) for version in sorted(by_version, key=versions.sort_key)]


def _listing(version: str, files: list[File]) -> Listing:
    live = [file for file in files if file.yanked is None]
    offered = live or files
    wheels = sorted((file.wheel for file in offered if _tags(file.wheel.filename)), key=_preference)
    sdists = (file.wheel for file in files if file.wheel.filename.endswith(".tar.gz"))
    by_platform: dict[str, Wheel] = {}
    pythons = set()
    for wheel in reversed(wheels):
        by_platform |= dict.fromkeys(platforms(wheel.filename), wheel)
        for tag in _tags(wheel.filename):
            if not tag.interpreter.startswith(("pp", "graalpy")):
                pythons.add(_python(tag))
    if None in pythons:
        pythons.clear()
    uploaded = min((f.uploaded_at for f in files if f.uploaded_at and f.uploaded_at.tzinfo), default=None)
    return Listing(
        version=version,
        uploaded_at=uploaded and uploaded.astimezone(UTC).replace(microsecond=0),
        yanked=not live,
        yanked_reason=offered[0].yanked or None,
        requires_python=next((file.requires_python for file in offered if file.requires_python), None),
        pythons=tuple(sorted(filter(None, pythons), key=_order)),
        wheels=by_platform,
        sdist=next(sdists, None),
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
    for old, new in pairwise(filter(_is_stable, found)):
        facts = []
        for python in _lost_pythons(old, new):
            oldest = next((other for other in _ALL_PYTHONS if supports(new, other)), python)
            is_raised = python in _ALL_PYTHONS and _order(oldest) > _order(python)
            facts.append(Fact(what="python-dropped", old=python, new=oldest if is_raised else None))
        if "any" not in new.wheels:
            for platform in sorted(old.wheels.keys() - {*new.wheels, "any"}):
                facts.append(Fact(what="platform-dropped", old=platform))
        yield Comparison(
            package=package, witness="index", since=old.version, version=new.version, facts=tuple(facts)
        )


def _is_stable(listing: Listing) -> bool:
    version = versions.parse(listing.version)
    return bool(version and not version.is_prerelease and listing.wheels and not listing.yanked)


def _lost_pythons(old: Listing, new: Listing) -> list[str]:
    if (old.pythons, old.requires_python) == (new.pythons, new.requires_python):
        return []
    if old.pythons:
        return [python for python in old.pythons if not supports(new, python)]
    if not old.requires_python:
        return []  # With no stated minimum, we cannot tell which Pythons a pure wheel served.
    # Only the oldest count: a new upper bound, or a first binary wheel, takes no existing Python away.
    return list(takewhile(lambda python: not supports(new, python), admitted(old.requires_python)))
