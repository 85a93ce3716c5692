"""`pyproject.toml`: PEP 621, dependency groups, and the tables of uv, PDM, Hatch, Poetry and Pixi."""

from collections.abc import Iterator
from dataclasses import replace

from tracker.config.tracked import canonical
from tracker.model import machines
from tracker.usage.pins import pixi, tables
from tracker.usage.pins.pin import PLATFORM, PYTHON, Option, Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import dig, entries, requirement, specifier

_OVERRIDES, _CONSTRAINTS = "tool.uv.override-dependencies", "tool.uv.constraint-dependencies"
_EXTRAS, _GROUPS, _HATCH = "project.optional-dependencies", "dependency-groups", "tool.hatch.envs"
_LISTS = (
    "project.dependencies",
    "tool.uv.dev-dependencies",
    _CONSTRAINTS,
    _OVERRIDES,
    "tool.pdm.dev-dependencies.*",
)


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
    for route, texts, option in _lists(file, data):
        for text in dig(texts, "*"):
            if not isinstance(text, str):
                continue
            for pin in requirement(text, file.path, file.line_of(f'"{text}') or file.line_of(text)):
                pin = replace(pin, group=groups.get(text, ""), option=option)
                yield replace(pin, overrides=route == _OVERRIDES, passive=route == _CONSTRAINTS)
    yield from _poetry(file, data)
    for manifest in dig(data, "tool.pixi"):
        yield from pixi.declared(file, manifest)


def _lists(file: PinFile, data: object) -> Iterator[tuple[str, object, Option | None]]:
    """Yields each list of requirements, after its route and before the option that it makes."""
    for route in _LISTS:
        for texts in dig(data, route):
            yield route, texts, None
    for name, texts in entries(data, _EXTRAS):
        yield _EXTRAS, texts, Option(file.path, name)
    # uv installs these unasked.
    (defaults,) = dig(data, "tool.uv.default-groups") or [["dev"]]
    for name, texts in entries(data, _GROUPS):
        is_default = defaults == "all" or name in dig(defaults, "*")
        yield _GROUPS, texts, None if is_default else Option(file.path, name)
    for name, environment in entries(data, _HATCH):
        for texts in dig(environment, "dependencies"):
            yield _HATCH, texts, None if name == "default" else Option(file.path, name)


def _poetry(file: PinFile, data: object) -> Iterator[Pin]:
    extras = {}
    for extra, names in entries(data, "tool.poetry.extras"):
        for name in dig(names, "*"):
            if any(dig(data, f"tool.poetry.dependencies.{name}.optional")):
                extras[canonical(str(name))] = Option(file.path, extra)
    for pin in tables.read(file, data, "tool.poetry.dependencies", "tool.poetry.dev-dependencies"):
        yield replace(pin, option=extras.get(pin.name))
    for name, group in entries(data, "tool.poetry.group"):
        option = Option(file.path, name) if any(dig(group, "optional")) else None
        for pin in tables.read(file, group, "dependencies"):
            yield replace(pin, option=option)


def _exclusive_groups(data: object) -> dict[str, str]:
    """Maps each requirement of an extra or a group that uv keeps apart from others to that one's name."""
    groups = {}
    for kind, route in (("extra", _EXTRAS), ("group", _GROUPS)):
        exclusive = dig(data, f"tool.uv.conflicts.*.*.{kind}")
        for name, texts in entries(data, route):
            if name in exclusive:
                groups.update(dict.fromkeys(map(str, dig(texts, "*")), name))
    return groups


READER = PinReader(r"/pyproject\.toml$", read)
