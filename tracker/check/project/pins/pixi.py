"""Pixi's manifest, in pixi.toml or under `[tool.pixi]`."""

from collections.abc import Iterator
from pathlib import Path

from tracker.check.project.pins import conda, manifests
from tracker.check.project.pins.manifests import dig
from tracker.check.project.pins.pin import Pin

_SECTIONS = [
    (),
    ("target", "*"),
    ("feature", "*"),
    ("feature", "*", "target", "*"),
    ("package",),
    ("workspace",),
]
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
    for section in (section for keys in _SECTIONS for section in dig(data, *keys)):
        for table in dig(section, "pypi-dependencies"):
            yield from manifests.table(table, path, text)
        for table in (table for name in _CONDA_TABLES for table in dig(section, name)):
            for name, stated in table.items() if isinstance(table, dict) else ():
                fields = stated if isinstance(stated, dict) else {"version": stated}
                spec = f"{name} {fields.get('version', '')}"
                yield from conda.spec(spec, path, manifests.line_of_key(text, name))
