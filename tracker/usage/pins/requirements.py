"""pip's requirements files, and its command line."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracker.errors import InputError
from tracker.usage.pins.pin import CUDA, Pin, cuda_in, requirement
from tracker.util.text import read_text

_INCLUDE = re.compile(r"(?:-r|-c|--requirement|--constraint)[\s=]*(.+)")
_TAKES_A_VALUE = re.compile(
    r"-[ift]|--(?:(?:extra-)?index(?:-url)?|find-links|target|prefix|python|trusted-host|channel|name)|-n"
)

Read = Iterator[Pin | InputError]


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines joined at backslashes and without comments, each with the number of its first."""
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if parts and line.lstrip().startswith("#"):
            parts.append("")
            continue
        line = re.sub(r"(?:^|\s)#.*", "", line).rstrip()
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if joined := " ".join(parts).strip():
                yield number - len(parts) + 1, joined
            parts = []


def read(path: Path, visited: set[Path] | None = None) -> Read:
    visited = set() if visited is None else visited
    if path.resolve() not in visited:
        visited.add(path.resolve())
        for number, line in logical_lines(read_text(path)):
            found = one_line(line, path, number, visited)
            is_constraint = "constraints" in f"{path.parent.name}/{path.name}" or line.startswith(
                ("-c", "--con")
            )
            yield from _passive(found) if is_constraint else found
            if line.startswith("<<<<<<<"):
                yield InputError(f"{path}:{number}: a merge has left its conflict here")


def _passive(found: Read) -> Read:
    return (replace(one, passive=True) if isinstance(one, Pin) else one for one in found)


def includes(text: str) -> list[str]:
    """The files that a text names with `-r` or `-c`, also in a list of conda's."""
    lines = (_INCLUDE.fullmatch(re.sub(r"^- +", "", line)) for _, line in logical_lines(text))
    return [_file(included) for included in lines if included]


def _file(included: re.Match[str]) -> str:
    return included[1].strip("'\"").replace("\\", "/")


def one_line(line: str, path: Path, number: int | None, visited: set[Path]) -> Read:
    if included := _INCLUDE.fullmatch(line):
        try:
            yield from read(path.parent / _file(included), visited)
        except (InputError, ValueError, OSError, RecursionError):
            yield InputError(f"{path}:{number}: cannot read {included[1]}, which it includes")
    elif line.startswith(("-e", "--editable")):
        yield from requirement(line.split(maxsplit=1)[-1], path, number)
    elif line.startswith("-"):
        yield from _cuda(line, path, number)
    else:
        yield from requirement(re.split(r"\s--", line)[0], path, number)


def _cuda(text: str, path: Path, number: int | None) -> Read:
    if "://" in text and (cuda := cuda_in(text)):
        yield Pin(CUDA, f"=={cuda}", path, number)


def arguments(words: list[str], path: Path, number: int) -> Read:
    """What follows `pip install`. A file that it names is left to be found where it lies."""
    for before, word in zip(["", *words], words, strict=False):
        if word.startswith("-") or _TAKES_A_VALUE.fullmatch(before):
            yield from _cuda(word, path, number)
        elif before not in ("-r", "-c", "--requirement", "--constraint"):
            yield from (replace(pin, passive="--no-deps" in words) for pin in requirement(word, path, number))
