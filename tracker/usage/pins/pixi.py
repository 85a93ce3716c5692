"""Pixi's manifest, `pixi.toml`."""

from collections.abc import Iterator
from dataclasses import replace

from tracker.model import machines
from tracker.usage.pins import tables
from tracker.usage.pins.pin import PLATFORM, Option, Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import conda_spec, dig, entries


def read(file: PinFile) -> Iterator[Pin]:
    return declared(file, file.toml())


def declared(file: PinFile, manifest: object) -> Iterator[Pin]:
    for name in dig(manifest, "workspace.platforms.*", "project.platforms.*"):
        if platform := machines.named(str(name)):
            yield Pin(PLATFORM, "", file.path, file.line_of_key("platforms"), address=platform)
    for section in dig(manifest, "", "package", "workspace"):
        yield from _section(file, section)
    defaults = dig(manifest, "environments.default.*", "environments.default.features.*")
    for name, feature in entries(manifest, "feature"):
        for pin in _section(file, feature):
            yield pin if name in defaults else replace(pin, option=Option(file.path, name))


def _section(file: PinFile, section: object) -> Iterator[Pin]:
    yield from _dependencies(file, section)
    for name, target in entries(section, "target"):
        for pin in _dependencies(file, target):
            yield replace(pin, marker=machines.marker(name))


def _dependencies(file: PinFile, section: object) -> Iterator[Pin]:
    yield from tables.read(file, section, "pypi-dependencies")
    for name, version in entries(section, "dependencies", "host-dependencies", "run-dependencies"):
        if isinstance(version, dict):
            version = version.get("version", "")
        yield from conda_spec(f"{name} {version}", file.path, file.line_of_key(name))


READER = PinReader(r"/pixi\.toml$", read)
