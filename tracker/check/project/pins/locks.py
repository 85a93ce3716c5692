"""What is really installed: lock files, and environments."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from tracker.check.project.pins.manifests import dig, load_toml
from tracker.check.project.pins.pin import PYTHON, Pin, line_of, specifier
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.surface import archive
from tracker.util.text import read_bytes, read_text


def toml(path: Path) -> Iterator[Pin]:
    """uv.lock, poetry.lock, pdm.lock and pylock.toml."""
    data, text = load_toml(path)
    lines = {pair: n for n, pair in enumerate(pairwise(text.split("\n")), 1) if pair[0].startswith("name")}
    for entry in (*dig(data, "package", "*"), *dig(data, "packages", "*")):
        if isinstance(entry, dict) and "name" in entry and "version" in entry and not _is_own(entry):
            name, version = str(entry["name"]), entry["version"]
            line = lines.get((f'name = "{name}"', f'version = "{version}"'))
            yield Pin(canonical(name), specifier(f"=={version}"), path, line, True, marker=_marker(entry))


def _is_own(entry: dict[str, object]) -> bool:
    """The project itself, or a member of its workspace."""
    places = (place for key in ("editable", "virtual") for place in dig(entry, "source", key))
    return any(places)


def _marker(entry: dict[str, object]) -> str:
    stated = [*dig(entry, "marker"), *dig(entry, "markers"), *dig(entry, "markers", "*")]
    stated += dig(entry, "resolution-markers", "*")
    return " or ".join(f"({marker})" for marker in stated if isinstance(marker, str))


def pipfile(path: Path) -> Iterator[Pin]:
    text = read_text(path)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    for table in (*dig(data, "default"), *dig(data, "develop")):
        for name in table if isinstance(table, dict) else ():
            for version in dig(table, name, "version"):
                line, marker = line_of(text, name), _marker(table[name])
                yield Pin(canonical(name), specifier(str(version)), path, line, True, marker=marker)


def site_packages(environment: Path) -> Path:
    """Takes an environment's folder, its interpreter, or its site-packages."""
    if not environment.exists():
        raise InputError(f"{environment}: there is no such environment")
    start = environment.absolute()
    for folder in [start] if start.is_dir() else start.parents[:2]:
        for found in (
            *sorted(folder.glob("lib/python*/site-packages")),
            folder / "Lib/site-packages",
            folder,
        ):
            if any(found.glob("*.dist-info")):
                return found
    raise InputError(f"{environment}: no installed packages found. Give a virtual environment's folder.")


def installed(folder: Path) -> tuple[list[Pin], dict[tuple[str, str], list[str]]]:
    """The pins of an environment, and what each of its packages requires."""
    pins, requires = [], {}
    if python := re.fullmatch(r"python(3\.\d+)(t?)", folder.parent.name):
        pins.append(Pin(PYTHON, f"=={python[1]}+t" if python[2] else f"=={python[1]}.*", folder, locked=True))
    for info in sorted(folder.glob("*.dist-info")):
        content = read_bytes(info / "METADATA") if (info / "METADATA").is_file() else b""
        name, _, version = info.name.removesuffix(".dist-info").partition("-")
        version = archive.fields(content).get("version", version).strip()
        pins.append(pin := Pin(canonical(name), specifier(f"=={version}"), info, locked=True))
        requires[pin.name, pin.version or ""] = archive.requirements(content)
    return pins, requires
