"""pip's requirements and constraints files."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import cuda_pin, logical_lines, requirement

_INCLUDE = re.compile(r"(?:-r|-c|--requirement|--constraint)[\s=]*(.+)")


def read(file: PinFile) -> Iterator[Pin]:
    has_constraints = "constraints" in f"{file.path.parent.name}/{file.path.name}"
    for number, line in logical_lines(file.text):
        if line.startswith("<<<<<<<"):
            file.problems.append(f"{file.path}:{number}: a merge has left its conflict here")
        is_constraint = has_constraints or line.startswith(("-c", "--con"))
        for pin in read_line(file, line, number):
            yield replace(pin, passive=pin.passive or is_constraint)


def read_line(file: PinFile, line: str, number: int | None) -> Iterator[Pin]:
    if include := _INCLUDE.fullmatch(line):
        if included := file.include(include[1].strip("'\"").replace("\\", "/"), number):
            yield from read(included)
    elif line.startswith(("-e", "--editable")):
        yield from requirement(line.split(maxsplit=1)[-1], file.path, number)
    elif not line.startswith("-"):
        yield from requirement(re.split(r"\s--", line)[0], file.path, number)
    elif "://" in line:
        yield from cuda_pin(line, file.path, number)


READER = PinReader(
    r"(?:requirements|constraints|\breqs|freeze).*\.(?:txt|in|lock|pip)$",
    read,
    folders=("requirements", "constraints"),
    priority=-1,
)
