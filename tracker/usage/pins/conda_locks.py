"""The lock files of conda's world: conda-lock.yml, pixi.lock, and what `conda list` writes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import yaml

from tracker.errors import InputError
from tracker.usage.pins import conda, requirements
from tracker.usage.pins.pin import Pin, requirement
from tracker.util import limits
from tracker.util.text import read_text

_ARCHIVE = re.compile(r"([\w.-]+)-(\d[\w.+!]*)-([\w.+]+)\.(?:conda|tar\.bz2)")
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def listed(path: Path) -> Iterator[Pin]:
    """One package a line, by its address or as `name=version=build`. conda-lock adds pip's as comments."""
    text = re.sub(r"(?m)^# pip ", "", read_text(path))
    for number, line in requirements.logical_lines(text):
        stated = _archive(line, path, number) or requirement(line, path, number)
        if "://" not in line:
            stated = list(conda.spec(line, path, number))
        yield from (replace(pin, locked=True) for pin in stated if pin.specifier)


def structured(path: Path) -> Iterator[Pin]:
    try:
        for line, entry in _entries(path):
            stated = _archive(entry.get("conda") or entry.get("url", ""), path, line)
            if not stated and {"name", "version"} <= entry.keys():
                named = requirement(f"{entry['name']}=={entry['version']}", path, line)
                stated = [replace(pin, conda=entry.get("manager") == "conda") for pin in named]
            yield from (replace(pin, locked=True) for pin in stated)
    except yaml.YAMLError as error:
        raise conda.invalid(path, error) from error


def _archive(address: str, path: Path, line: int) -> list[Pin]:
    found = _ARCHIVE.fullmatch(unquote(address.partition("#")[0].rpartition("/")[2]))
    return list(conda.spec(f"{found[1]}=={found[2]}={found[3]}", path, line)) if found else []


def _entries(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The plain fields of each mapping in a top-level list. Events give lines, and are quick on megabytes."""
    opened: list[type] = []
    items: list[str] = []
    line = 0
    entry = [yaml.MappingStartEvent, yaml.SequenceStartEvent, yaml.MappingStartEvent]
    for event in yaml.parse(read_text(path), _Loader):
        if isinstance(event, yaml.CollectionEndEvent):
            if opened == entry:
                yield line, dict(zip(items[::2], items[1::2], strict=True))
            opened.pop()
        elif opened == entry:
            items.append(getattr(event, "value", ""))
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append(type(event))
            if opened == entry:
                items, line = [], getattr(event.start_mark, "line", 0) + 1
            if len(opened) > limits.NESTING:
                raise InputError(f"{path}: nested deeper than the limit of {limits.NESTING} levels")
