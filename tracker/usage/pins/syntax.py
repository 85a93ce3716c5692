"""The ways of writing a version that several kinds of file share."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tracker.config.tracked import canonical
from tracker.usage.pins.pin import CUDA, PYTHON, Pin, cuda_in

_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*+)\s*(\[[^\]]*\])?\s*([<>=!~@(].*)?", re.S)
_ARCHIVE = re.compile(
    r"(?:^|[/\\])([A-Za-z][\w.]*)-(\d[\w.+!]*?)(?:-[^/\\]*\.whl|\.tar\.gz|\.zip)(?:[#?]|\s|$)"
)
_CONDA_CUDA = ("pytorch-cuda", "cudatoolkit", "cuda-version", "cuda-toolkit")


def specifier(text: str) -> str:
    """Returns the text without spaces, or "" if PEP 440 does not allow it."""
    text = re.sub(r"\s+", "", text).strip("()")
    try:
        SpecifierSet(text)
    except InvalidSpecifier:
        return ""
    return text


def requirement(text: str, path: Path, line: int | None) -> list[Pin]:
    """Reads a requirement as pip does: a name with versions or an address, or a wheel alone."""
    text, _, marker = re.sub(r"""^(['"])(.*)\1$""", r"\2", text.strip()).partition(";")
    pin = Pin("", "", path, line, marker=marker.strip())
    if archive := _ARCHIVE.search(unquote(text)):
        return [replace(pin, name=canonical(archive[1]), specifier=specifier(f"=={archive[2]}"))]
    if "://" in text.partition("@")[0]:
        if egg := re.search(r"#egg=([\w.-]+)", text):
            return [replace(pin, name=canonical(egg[1]), address=text)]
        return []
    found = _REQUIREMENT.fullmatch(text.strip("'\""))
    if not found:
        return []
    name, extras, rest = found.groups("")
    pin = replace(pin, name=canonical(name), extras=extras)
    if not rest.startswith("@"):
        return [replace(pin, specifier=specifier(re.sub(r"^=(?!=)", "==", rest)))]
    if tag := re.search(r"\.git@v?(\d+\.\d+\.\d+)\b", rest):
        pin = replace(pin, specifier=f"=={tag[1]}")
    return [replace(pin, address=rest)]


def conda_spec(text: str, path: Path, line: int | None) -> Iterator[Pin]:
    """Reads the likes of `pytorch::pytorch=2.1.0=py3.10_cuda12.1_0`."""
    found = re.fullmatch(r"(?:\S+::)?([A-Za-z0-9][\w.-]*)\s*(.*)", text.strip())
    if not found:
        return
    name, constraint = canonical(found[1]), found[2]
    build = ""
    if plain := re.fullmatch(r"(==?)?\s*(\d[\w.+]*?)\.?(\*?)(?:[= ]+(\S+))?", constraint):
        sign, version, star, build = plain.groups("")
        constraint = f"=={version}"
        # One equals sign makes a prefix: `=2.1` is any 2.1.x.
        if star or (sign != "==" and version.count(".") < 2):
            constraint += ".*"
        yield from cuda_pin(build, path, line)
    if name in _CONDA_CUDA:
        name = CUDA
    if "*" in build:
        build = ""
    yield Pin(name, specifier(constraint), path, line, conda=True, build=build)


def cuda_pin(text: str, path: Path, line: int | None) -> Iterator[Pin]:
    """Yields the CUDA version that a tag, a build or an address names, if it names one."""
    if cuda := cuda_in(text):
        yield Pin(CUDA, f"=={cuda}", path, line)


def interpreter(text: str, path: Path, line: int | None) -> Iterator[Pin]:
    """Yields the Python in use, as `==3.12.*`, from the first line with the likes of `3.12.1` or `3.13t`."""
    if found := re.search(r"(?m)^[^#\n]*?(?<![\d.])(3\.\d+)(?:\.\d+)?(t?)", text):
        # A free-threaded build is written as a local version, since PEP 440 has no place for it.
        suffix = "+t" if found[2] else ".*"
        yield Pin(PYTHON, f"=={found[1]}{suffix}", path, line, locked=True)


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields lines joined at backslashes and without comments, each with the number of its first."""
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


def dig(data: object, *routes: str) -> list[Any]:
    """Returns the values at dotted routes, where `*` is any key or item. Other shapes are passed over."""
    found: list[Any] = []
    for route in routes:
        key, _, rest = route.partition(".")
        if not key:
            found.append(data)
        elif key == "*" and isinstance(data, dict):
            found += dig(list(data.values()), route)
        elif key == "*" and isinstance(data, list):
            for item in data:
                found += dig(item, rest)
        elif isinstance(data, dict) and key in data:
            found += dig(data[key], rest)
    return found


def entries(data: object, *routes: str) -> Iterator[tuple[str, Any]]:
    """Yields the keys and values of the tables at dotted routes."""
    for table in dig(data, *routes):
        if isinstance(table, dict):
            yield from table.items()
