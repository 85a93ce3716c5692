"""What `conda list` writes: one package a line, by its address or as `name=version=build`."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from tracker.usage.pins.pin import Pin, versioned
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import conda_spec, logical_lines, requirement

_ARCHIVE = re.compile(r"([\w.-]+)-(\d[\w.+!]*)-([\w.+]+)\.(?:conda|tar\.bz2)")


def read(file: PinFile) -> Iterator[Pin]:
    # conda-lock adds pip's packages as comments.
    for number, line in logical_lines(re.sub(r"(?m)^# pip ", "", file.text)):
        if "://" in line:
            yield from versioned(archive(file, line, number) or requirement(line, file.path, number))
        else:
            yield from versioned(conda_spec(line, file.path, number))


def archive(file: PinFile, address: str, line: int) -> list[Pin]:
    """Returns the pins in the name of a conda package's file."""
    if found := _ARCHIVE.fullmatch(unquote(address.partition("#")[0].rpartition("/")[2])):
        return list(conda_spec(found.expand(r"\1==\2=\3"), file.path, line))
    return []


READER = PinReader(
    r"(?:conda|explicit|spec-file|spec-list|package-list)[^/]{0,80}\.(?:lock|txt)$",
    read,
    priority=-2,
    locked=True,
)
