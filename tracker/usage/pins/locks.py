"""What is really installed: lock files, and environments."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from tracker.apidiff.api import archive
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.usage.pins.manifests import dig, load_toml
from tracker.usage.pins.pin import PYTHON, Pin, line_of, specifier
from tracker.util.text import read_bytes, read_text


def toml(path: Path) -> Iterator[Pin]:
    """uv.lock, poetry.lock, pdm.lock and pylock.toml."""
    data, text = load_toml(path)
    lines = {pair: n for n, pair in enumerate(pairwise(text.split("\n")), 1) if pair[0].startswith("name")}
    for entry in (*dig(data, "package", "*"), *dig(data, "packages", "*")):
        if not isinstance(entry, dict) or "name" not in entry or _is_own(entry):
            continue
        name, version, commit = str(entry["name"]), entry.get("version"), _commit(entry)
        if version or commit:
            line = lines.get((f'name = "{name}"', f'version = "{version}"'))
            stated = specifier(f"=={version}") if version else ""
            yield Pin(canonical(name), stated, path, line, True, marker=_marker(entry), address=commit)


def _is_own(entry: dict[str, object]) -> bool:
    """The project itself, a member of its workspace, or a folder beside it."""
    places = (place for key in ("editable", "virtual", "directory") for place in dig(entry, "source", key))
    return any(places) or "directory" in dig(entry, "source", "type")


def _commit(entry: object) -> str:
    """As uv, Poetry, PDM, PEP 751 and Pipenv record it."""
    places = ("source.git", "source.resolved_reference", "revision", "vcs.commit-id", "ref")
    stated = (str(value) for keys in places for value in dig(entry, *keys.split(".")))
    return next(stated, "").rpartition("#")[2]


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
    for category, table in data.items() if isinstance(data, dict) else ():
        if category == "_meta" or not isinstance(table, dict):
            continue
        for name, entry in table.items():
            stated, commit = specifier(str(next(dig(entry, "version"), ""))), _commit(entry)
            if stated or commit:
                line = line_of(text, category, name)
                yield Pin(canonical(name), stated, path, line, True, marker=_marker(entry), address=commit)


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
