"""A wheel as a zip file, read within limits and never extracted."""

import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracker.errors import InputError
from tracker.util import limits
from tracker.util.text import decode

if TYPE_CHECKING:
    from packaging.metadata import RawMetadata

# Every part of a module's path is an identifier, so none that matches can lead out of a folder.
_SOURCE = re.compile(r"(?:[^/]+\.data/(?:pure|plat)lib/)?((?:[^\W\d]\w*/)*[^\W\d]\w*\.pyi?)")
_COMPILED = re.compile(r"(?:[^/]+\.data/(?:pure|plat)lib/)?((?:\w+/)*\w+)(?:\.[\w-]+)?\.(?:so|pyd)")
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def open_wheel(file: Path | Any, name: str) -> zipfile.ZipFile:
    try:
        opened = zipfile.ZipFile(file)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    except _BROKEN as error:
        raise InputError(f"{name} is not a wheel, or is cut short: {error}") from error
    if len(opened.infolist()) > limits.WHEEL_MEMBERS:
        opened.close()
        raise InputError(f"{name} has more members than the limit of {limits.WHEEL_MEMBERS:,}")
    return opened


def read(wheel: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > limits.MEMBER_BYTES:
        raise InputError(
            f"{member.filename} is larger than the limit of {limits.MEMBER_BYTES // limits.MB} MB for a "
            "member"
        )
    try:
        # A header may understate the size, so no more than the stated size is inflated.
        with wheel.open(member) as file:
            return file.read(member.file_size + 1)
    except _BROKEN as error:
        raise InputError(f"{member.filename} is damaged: {error}") from error


def source_path(member: str) -> str | None:
    """Where a member is installed, if it is a module or a stub."""
    found = _SOURCE.fullmatch(member)
    return found[1] if found else None


def compiled(members: Iterable[str]) -> list[str]:
    """The names of the compiled modules."""
    return [found[1].replace("/", ".") for member in members if (found := _COMPILED.fullmatch(member))]


def is_metadata(path: str) -> bool:
    return re.fullmatch(r"[^/]+\.dist-info/METADATA", path) is not None


def metadata(wheel: zipfile.ZipFile, name: str) -> bytes:
    for member in wheel.infolist():
        if is_metadata(member.filename):
            return read(wheel, member)
    raise InputError(f"{name} is not a wheel: it has no METADATA")


def fields(content: bytes) -> "RawMetadata":
    """Unvalidated, since installers accept much that the standard forbids."""
    from packaging.metadata import parse_email

    # Given bytes, it would drop a whole field for one bad byte.
    return parse_email(decode(content))[0]


def requirements(content: bytes) -> list[str]:
    """Without those of extras, which a plain install does not bring in."""
    lines = fields(content).get("requires_dist", [])
    # Markers are not evaluated here: the platform and the Python are only known to the caller.
    return [" ".join(line.split()) for line in lines if not re.search(r"\bextra\s*==", line)]
