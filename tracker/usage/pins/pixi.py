"""Pixi's manifest, in pixi.toml or under `[tool.pixi]`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracker.model import machines
from tracker.usage.pins import conda, manifests
from tracker.usage.pins.manifests import dig
from tracker.usage.pins.pin import PLATFORM, Pin

_SECTIONS = [(), ("feature", "*"), ("package",), ("workspace",)]
_CONDA_TABLES = ("dependencies", "host-dependencies", "run-dependencies")


def read(path: Path) -> Iterator[Pin]:
    data, text = manifests.load_toml(path)
    yield from _manifest(data, path, text)


def pyproject(path: Path) -> Iterator[Pin]:
    data, text = manifests.load_toml(path)
    yield from manifests.declared(data, path, text)
    for manifest in dig(data, "tool", "pixi"):
        yield from _manifest(manifest, path, text)


def _manifest(data: object, path: Path, text: str) -> Iterator[Pin]:
    for name in (*dig(data, "workspace", "platforms", "*"), *dig(data, "project", "platforms", "*")):
        if platform := machines.named(str(name)):
            yield Pin(PLATFORM, "", path, manifests.line_of_key(text, "platforms"), address=platform)
    for section in (section for keys in _SECTIONS for section in dig(data, *keys)):
        yield from _section(section, path, text)
        for targets in dig(section, "target"):
            for name, target in targets.items() if isinstance(targets, dict) else ():
                marker = machines.marker(name)
                yield from (replace(pin, marker=marker) for pin in _section(target, path, text))


def _section(section: object, path: Path, text: str) -> Iterator[Pin]:
    for table in dig(section, "pypi-dependencies"):
        yield from manifests.table(table, path, text)
    for table in (table for name in _CONDA_TABLES for table in dig(section, name)):
        for name, stated in table.items() if isinstance(table, dict) else ():
            fields = stated if isinstance(stated, dict) else {"version": stated}
            spec = f"{name} {fields.get('version', '')}"
            yield from conda.spec(spec, path, manifests.line_of_key(text, name))
