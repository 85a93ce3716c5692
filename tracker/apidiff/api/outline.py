"""What one version of a package holds and needs, from the listing and the metadata of its archive."""

import configparser
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date

from tracker.apidiff.api import archive
from tracker.errors import InputError
from tracker.frameworks.torch import operators
from tracker.model.record import Record
from tracker.util import limits
from tracker.util.text import decode, printable, unique

# A module's path with its content, which is None where it is over the limit.
Member = tuple[str, bytes | None]


class Outline(Record):
    name: str
    version: str
    filename: str = ""
    # With their markers, those of extras too.
    requires: tuple[str, ...] = ()
    # From each command to its `module:function`.
    scripts: dict[str, str]
    # The names under which it is imported.
    modules: tuple[str, ...]
    compiled: tuple[str, ...] = ()
    # The day on which its compiled modules were packed, where the archive tells.
    built: date | None = None


def describes(member: zipfile.ZipInfo) -> bool:
    return re.fullmatch(r"[^/]+\.dist-info/(?:METADATA|entry_points\.txt)", member.filename) is not None


def of_wheel(wheel: zipfile.ZipFile, filename: str, name: str, version: str) -> Outline:
    points = (m for m in wheel.infolist() if describes(m) and not archive.is_metadata(m.filename))
    scripts = _scripts(b"".join(archive.read(wheel, member) for member in points))
    programs = (re.fullmatch(r"[^/]+\.data/scripts/([^/]+)", member) for member in wheel.namelist())
    compiled = archive.compiled(wheel.namelist())
    return Outline(
        name=name,
        version=version,
        filename=filename,
        requires=_requires(archive.metadata(wheel, filename)),
        scripts={printable(found[1]): "" for found in programs if found} | scripts,
        modules=_roots([*filter(None, map(archive.source_path, wheel.namelist())), *compiled]),
        compiled=tuple(compiled),
        built=max(filter(None, map(_packed, wheel.infolist())), default=None) if compiled else None,
    )


def kept_as(member: zipfile.ZipInfo) -> str | None:
    """The path under which a member is unpacked. None for one that tells nothing of the API."""
    if member.filename in operators.TABLES:
        return member.filename
    return archive.source_path(member.filename)


def members_of_wheel(wheel: zipfile.ZipFile) -> Iterator[Member]:
    for member in wheel.infolist():
        if path := kept_as(member):
            yield path, archive.read(wheel, member) if member.file_size <= limits.MEMBER_BYTES else None


def of_sdist(content: bytes, name: str, version: str) -> tuple[Outline, list[Member]]:
    """Nothing is built, so its packages are taken to be those at its top or under `src`."""
    held = dict(_files_of_sdist(content, f"{name} {version}"))
    paths = {path.removeprefix("src/"): data for path, data in held.items()}
    packages = {path.partition("/")[0] for path in paths if re.fullmatch(r"\w+/__init__\.py", path)}
    packages -= {"test", "tests", "examples", "benchmarks", "docs"}
    members = [
        (p, data) for p, data in paths.items() if archive.source_path(p) and p.split("/")[0] in packages
    ]
    needs = next((data for path, data in held.items() if path.endswith("/requires.txt")), None)
    # Older tools left the requirements out of the metadata. A section after the first is an extra's.
    listed = tuple(decode(needs or b"").partition("\n[")[0].split())
    outline = Outline(
        name=name,
        version=version,
        requires=_requires(held.get("PKG-INFO") or b"") or listed,
        scripts={},
        modules=tuple(sorted(packages)),
    )
    return outline, members


def _files_of_sdist(content: bytes, label: str) -> Iterator[Member]:
    size = 0
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r|gz") as opened:
            for number, member in enumerate(opened):
                size += member.size
                if number > limits.WHEEL_MEMBERS or size > limits.WHEEL_BYTES:
                    raise InputError(f"the source archive of {label} is larger than the limits for a wheel")
                path = member.name.partition("/")[2]
                wanted = path.endswith((".py", ".pyi", "PKG-INFO", ".egg-info/requires.txt"))
                file = opened.extractfile(member) if member.isfile() and wanted else None
                yield path, file.read() if file and member.size <= limits.MEMBER_BYTES else None
    except (tarfile.TarError, zlib.error, EOFError, OSError) as error:
        raise InputError(f"the source archive of {label} is damaged: {error}") from error


def _packed(member: zipfile.ZipInfo) -> date | None:
    """A reproducible build writes a fixed day, of 2020 or before."""
    with suppress(ValueError):
        return date(*member.date_time[:3]) if member.date_time[0] > 2020 else None
    return None


def _roots(paths: Iterable[str]) -> tuple[str, ...]:
    return unique(sorted(re.split(r"[/.]", path)[0] for path in paths))


def _requires(metadata: bytes) -> tuple[str, ...]:
    return tuple(printable(line) for line in archive.fields(metadata).get("requires_dist", []))


def _scripts(content: bytes) -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False, delimiters=("=",))
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    with suppress(configparser.Error):
        parser.read_string(printable(decode(content)))
    return dict(parser["console_scripts"]) if parser.has_section("console_scripts") else {}
