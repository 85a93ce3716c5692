"""`pyproject.toml`: PEP 621, dependency groups, and the tables of uv, PDM, Hatch, Poetry and Pixi."""

from collections.abc import Iterator
from dataclasses import replace

from tracker.model import machines
from tracker.usage.pins import pixi, tables
from tracker.usage.pins.pin import PLATFORM, PYTHON, Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import dig, entries, requirement, specifier

_OVERRIDES, _CONSTRAINTS = "tool.uv.override-dependencies", "tool.uv.constraint-dependencies"
_LISTS = (
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "tool.uv.dev-dependencies",
    _CONSTRAINTS,
    _OVERRIDES,
    "tool.pdm.dev-dependencies.*",
    "tool.hatch.envs.*.dependencies",
)
_POETRY = ("tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies")


def read(file: PinFile) -> Iterator[Pin]:
    return declared(file, file.toml())


def declared(file: PinFile, data: object) -> Iterator[Pin]:
    for python in dig(data, "project.requires-python"):
        yield Pin(PYTHON, specifier(str(python)), file.path, file.line_of("requires-python"))
    for key in ("environments", "required-environments"):
        for marker in dig(data, f"tool.uv.{key}.*"):
            if platform := machines.first_for(str(marker)):
                yield Pin(PLATFORM, "", file.path, file.line_of(key), address=platform)
    groups = _exclusive_groups(data)
    for route in _LISTS:
        for text in dig(data, f"{route}.*"):
            if not isinstance(text, str):
                continue
            for pin in requirement(text, file.path, file.line_of(f'"{text}') or file.line_of(text)):
                group = groups.get(text, "")
                yield replace(pin, overrides=route == _OVERRIDES, passive=route == _CONSTRAINTS, group=group)
    yield from tables.read(file, data, *_POETRY)
    for manifest in dig(data, "tool.pixi"):
        yield from pixi.declared(file, manifest)


def _exclusive_groups(data: object) -> dict[str, str]:
    """Maps each requirement of an extra or a group that uv keeps apart from others to that one's name."""
    groups = {}
    for kind, route in (("extra", "project.optional-dependencies"), ("group", "dependency-groups")):
        exclusive = dig(data, f"tool.uv.conflicts.*.*.{kind}")
        for name, texts in entries(data, route):
            if name in exclusive:
                groups.update(dict.fromkeys(map(str, dig(texts, "*")), name))
    return groups


READER = PinReader(r"/pyproject\.toml$", read)
