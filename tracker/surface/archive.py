"""A wheel as a zip file, read within limits and never extracted."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracker.errors import InputError
from tracker.util import limits
from tracker.util.text import decode

if TYPE_CHECKING:
    from packaging.metadata import RawMetadata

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
