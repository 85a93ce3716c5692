"""`conda-lock.yml` and `pixi.lock`."""

from collections.abc import Iterator
from dataclasses import replace

import yaml

from tracker.errors import InputError
from tracker.usage.pins.conda_environment import invalid_yaml
from tracker.usage.pins.conda_list import archive
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader
from tracker.usage.pins.syntax import requirement
from tracker.util import limits

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# An entry is a mapping in a list under a top-level key.
_ENTRY = [yaml.MappingStartEvent, yaml.SequenceStartEvent, yaml.MappingStartEvent]


def read(file: PinFile) -> Iterator[Pin]:
    try:
        for line, entry in _entries(file):
            if pins := archive(file, entry.get("conda") or entry.get("url", ""), line):
                yield from pins
            elif "name" in entry and "version" in entry:
                for pin in requirement(f"{entry['name']}=={entry['version']}", file.path, line):
                    yield replace(pin, conda=entry.get("manager") == "conda")
    except yaml.YAMLError as error:
        raise invalid_yaml(file, error) from error


def _entries(file: PinFile) -> Iterator[tuple[int, dict[str, str]]]:
    """Yields the line and the plain fields of each entry. Events give lines, and are quick on megabytes."""
    opened: list[type] = []
    items: list[str] = []
    line = 0
    for event in yaml.parse(file.text, _Loader):
        if isinstance(event, yaml.CollectionEndEvent):
            if opened == _ENTRY:
                yield line, dict(zip(items[::2], items[1::2], strict=True))
            opened.pop()
        elif opened == _ENTRY:
            items.append(event.value if isinstance(event, yaml.ScalarEvent) else "")
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append(type(event))
            if opened == _ENTRY and event.start_mark:
                items, line = [], event.start_mark.line + 1
            if len(opened) > limits.NESTING:
                raise InputError(f"{file.path}: nested deeper than the limit of {limits.NESTING} levels")


READER = PinReader(r"/pixi\.lock$|conda-lock(?:[.-][\w.-]+)?\.ya?ml$", read, locked=True)
