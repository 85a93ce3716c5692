"""What one version of a package contains and requires, from the listing and the metadata of its archive."""

import configparser
import re
import zipfile
from contextlib import suppress
from datetime import date

from tracker.apidiff.api import archive
from tracker.model.record import Record
from tracker.util.text import decode, printable

# The files of `.dist-info` that an outline is made from.
DIST_INFO_FILES = ("METADATA", "entry_points.txt")

_COMPILED = re.compile(r"(?:[^/]+\.data/(?:pure|plat)lib/)?((?:\w+/)*\w+)(?:\.[\w-]+)?\.(?:so|pyd)")
_NOT_INSTALLED = {"test", "tests", "examples", "benchmarks", "docs"}
# A reproducible build gives its files a fixed day, in this year or before.
_LAST_FIXED_YEAR = 2020


class Outline(Record):
    name: str
    version: str
    filename: str = ""
    # With their markers, those of extras too.
    requires: tuple[str, ...] = ()
    # From each command to its `module:function`.
    scripts: dict[str, str]
    # The top-level names under which the package is imported.
    modules: tuple[str, ...]
    compiled: tuple[str, ...] = ()
    # The day on which its compiled modules were packed, where the archive records it.
    built: date | None = None


def of_wheel(wheel: zipfile.ZipFile, filename: str, name: str, version: str) -> Outline:
    compiled, paths = [], []
    for member in wheel.namelist():
        if path := archive.source_path(member):
            paths.append(path)
        elif extension := _COMPILED.fullmatch(member):
            compiled.append(extension[1].replace("/", "."))
    roots = {re.split(r"[/.]", path)[0] for path in paths + compiled}
    return Outline(
        name=name,
        version=version,
        filename=filename,
        requires=_requires(archive.metadata(wheel, filename)),
        scripts=_scripts(wheel),
        modules=tuple(sorted(roots)),
        compiled=tuple(compiled),
        built=_build_day(wheel) if compiled else None,
    )


def of_sdist(content: bytes, name: str, version: str) -> tuple[Outline, list[archive.Member]]:
    """The outline and the sources. Nothing is built, so we take the packages at the top or under `src`."""
    files, listed = {}, b""
    for path, data in archive.sdist_files(content, f"{name} {version}", _is_read_from_sdists):
        files[path.removeprefix("src/")] = data
        if data and not listed and path.endswith("/requires.txt"):
            listed = data
    packages = {path.partition("/")[0] for path in files if re.fullmatch(r"\w+/__init__\.py", path)}
    packages -= _NOT_INSTALLED
    sources = []
    for path, data in files.items():
        if archive.source_path(path) and path.partition("/")[0] in packages:
            sources.append((path, data))
    requires = _requires(files.get("PKG-INFO") or b"")
    if not requires:
        # Older tools left the requirements out of the metadata. A section after the first is an extra's.
        requires = tuple(decode(listed).partition("\n[")[0].split())
    modules = tuple(sorted(packages))
    return Outline(name=name, version=version, requires=requires, scripts={}, modules=modules), sources


def _is_read_from_sdists(path: str) -> bool:
    return path.endswith((".py", ".pyi", "PKG-INFO", ".egg-info/requires.txt"))


def _build_day(wheel: zipfile.ZipFile) -> date | None:
    days = []
    for member in wheel.infolist():
        if member.date_time[0] > _LAST_FIXED_YEAR:
            with suppress(ValueError):
                days.append(date(*member.date_time[:3]))
    return max(days, default=None)


def _requires(metadata: bytes) -> tuple[str, ...]:
    return tuple(map(printable, archive.fields(metadata).get("requires_dist", [])))


def _scripts(wheel: zipfile.ZipFile) -> dict[str, str]:
    """The commands that a wheel installs. One that is a file of its own has no `module:function`."""
    scripts = {}
    parser = configparser.RawConfigParser(strict=False, delimiters=("=",))
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    for member in wheel.infolist():
        if program := re.fullmatch(r"[^/]+\.data/scripts/([^/]+)", member.filename):
            scripts[printable(program[1])] = ""
        elif archive.dist_info_name(member.filename) == "entry_points.txt":
            with suppress(configparser.Error):
                parser.read_string(printable(decode(archive.read(wheel, member))))
    if parser.has_section("console_scripts"):
        scripts.update(parser["console_scripts"])
    return scripts
