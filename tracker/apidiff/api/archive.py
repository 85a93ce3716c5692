"""Reads the files of a wheel or a source archive within limits, without extracting them."""

import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracker.errors import InputError
from tracker.frameworks.torch import operators
from tracker.util import limits
from tracker.util.text import decode, printable

if TYPE_CHECKING:
    from packaging.metadata import RawMetadata

# A file's path with its content, which is None where it is over the limit.
Member = tuple[str, bytes | None]

# Every part of a module's path is an identifier, so none that matches can lead out of a folder.
_SOURCE = re.compile(r"(?:[^/]+\.data/(?:pure|plat)lib/)?((?:[^\W\d]\w*/)*[^\W\d]\w*\.pyi?)")
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def open_wheel(file: Path | Any, name: str) -> zipfile.ZipFile:
    try:
        wheel = zipfile.ZipFile(file)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    except _BROKEN as error:
        raise InputError(f"{name} is not a wheel, or is cut short: {error}") from error
    if len(wheel.infolist()) > limits.WHEEL_MEMBERS:
        wheel.close()
        raise InputError(f"{name} has more members than the limit of {limits.WHEEL_MEMBERS:,}")
    return wheel


def read(wheel: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > limits.MEMBER_BYTES:
        megabytes = limits.MEMBER_BYTES // limits.MB
        raise InputError(f"{member.filename} is larger than the limit of {megabytes} MB for a member")
    try:
        # A header may understate the size, so no more than the stated size is inflated.
        with wheel.open(member) as file:
            return file.read(member.file_size + 1)
    except _BROKEN as error:
        raise InputError(f"{member.filename} is damaged: {error}") from error


def source_path(member: str) -> str | None:
    """The path at which a member is installed, if it is a module or a stub."""
    match = _SOURCE.fullmatch(member)
    return match[1] if match else None


def unpacked_path(member: str) -> str | None:
    """The path under which we keep a member. None for a member that says nothing about the API."""
    if member in operators.TABLES:
        return member
    return source_path(member)


def wheel_sources(wheel: zipfile.ZipFile) -> Iterator[Member]:
    for member in wheel.infolist():
        path = unpacked_path(member.filename)
        if path and member.file_size > limits.MEMBER_BYTES:
            yield path, None
        elif path:
            yield path, read(wheel, member)


def sdist_files(content: bytes, label: str, is_wanted: Callable[[str], bool]) -> Iterator[Member]:
    """The files of a source archive, with paths that start below its top folder. Only the wanted are read."""
    size = 0
    try:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r|gz") as sdist:
            for number, member in enumerate(sdist):
                size += member.size
                if number > limits.WHEEL_MEMBERS or size > limits.WHEEL_BYTES:
                    raise InputError(f"the source archive of {label} is larger than the limits for a wheel")
                path, file = member.name.partition("/")[2], None
                if member.isfile() and is_wanted(path) and member.size <= limits.MEMBER_BYTES:
                    file = sdist.extractfile(member)
                yield path, file.read() if file else None
    except (tarfile.TarError, zlib.error, EOFError, OSError) as error:
        raise InputError(f"the source archive of {label} is damaged: {error}") from error


def dist_info_name(member: str) -> str:
    """The name of a file in the `.dist-info` folder, such as `METADATA`. Empty for any other member."""
    folder, _, name = member.partition("/")
    return name if folder.endswith(".dist-info") else ""


def metadata(wheel: zipfile.ZipFile, name: str) -> bytes:
    for member in wheel.infolist():
        if dist_info_name(member.filename) == "METADATA":
            return read(wheel, member)
    raise InputError(f"{name} is not a wheel: it has no METADATA")


def fields(content: bytes) -> "RawMetadata":
    """The fields of a METADATA file, unvalidated, since installers accept much that the standard forbids."""
    from packaging.metadata import parse_email

    # Given bytes, the parser would drop a whole field for one bad byte.
    return parse_email(decode(content))[0]


def requirements(content: bytes) -> list[str]:
    """The requirements in a METADATA file that a plain install has."""
    return needed(fields(content).get("requires_dist", []))


def needed(lines: Iterable[str]) -> list[str]:
    """Without those of extras. Other markers stay, since only the caller knows the platform."""
    return [" ".join(printable(line).split()) for line in lines if not re.search(r"\bextra\s*==", line)]
