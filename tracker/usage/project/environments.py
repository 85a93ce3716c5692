"""A Python environment: its packages, and where the code of its editable installs lies."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from tracker.apidiff.api import archive
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.syntax import dig, interpreter, specifier
from tracker.util.text import read_bytes, read_text


def site_packages(environment: Path) -> Path:
    """Takes an environment's folder, its interpreter, or its site-packages."""
    if not environment.exists():
        raise InputError(f"{environment}: there is no such environment")
    start = environment.absolute()
    folders = [start] if start.is_dir() else start.parents[:2]
    for folder in folders:
        on_unix = sorted(folder.glob("lib/python*/site-packages"))
        for candidate in (*on_unix, folder / "Lib/site-packages", folder):
            if any(candidate.glob("*.dist-info")):
                return candidate
    raise InputError(f"{environment}: no installed packages found. Give a virtual environment's folder.")


def installed(folder: Path) -> tuple[list[Pin], dict[tuple[str, str], list[str]]]:
    """Returns the pins of a site-packages folder, and what each of its packages requires."""
    pins: list[Pin] = []
    if folder.parent.name.startswith("python"):
        pins += interpreter(folder.parent.name, folder, None)
    requires = {}
    for info in sorted(folder.glob("*.dist-info")):
        metadata = read_bytes(info / "METADATA") if (info / "METADATA").is_file() else b""
        name, _, version = info.stem.partition("-")
        version = archive.fields(metadata).get("version", version)
        pin = Pin(canonical(name), specifier(f"=={version}"), info, locked=True)
        pins.append(pin)
        requires[pin.name, pin.version or ""] = archive.requirements(metadata)
    return pins, requires


def editable_roots(folder: Path) -> list[Path]:
    """Returns the folders and single modules outside site-packages. They need not exist any more."""
    exact = [*_search_paths(folder), *_mapped_paths(folder)]
    roots = list(exact)
    # Other build backends install an import hook, and only the record of the install says for what.
    for checkout in _checkouts(folder):
        if not any(path.is_relative_to(checkout) for path in exact):
            roots.append(checkout)
    return [root for root in dict.fromkeys(roots) if not root.is_relative_to(folder.resolve())]


def _search_paths(folder: Path) -> Iterator[Path]:
    for file in sorted([*folder.glob("*.pth"), *folder.glob("*.egg-link")]):
        for line in read_text(file).split("\n"):
            if line.strip("./ ") and not line.startswith(("#", "import ", "import\t")):
                yield (folder / line.strip()).resolve()


def _mapped_paths(folder: Path) -> Iterator[Path]:
    """Setuptools writes a module with a table of packages and their places."""
    for file in sorted(folder.glob("__editable__*finder.py")):
        for table in re.findall(r"(?m)^MAPPING\b[^=\n]*= *(\{[^}]*\})", read_text(file)):
            try:
                places = list(map(Path, ast.literal_eval(table).values()))
            except (SyntaxError, ValueError, TypeError, AttributeError) as error:
                raise InputError(f"{file}: its MAPPING cannot be read") from error
            for place in places:
                if (module := place.with_name(f"{place.name}.py")).is_file():
                    place = module
                yield place.resolve()


def _checkouts(folder: Path) -> Iterator[Path]:
    from urllib.request import url2pathname

    for file in sorted(folder.glob("*.dist-info/direct_url.json")):
        try:
            record = json.loads(read_text(file))
        except ValueError as error:
            raise InputError(f"{file}: not valid JSON: {error}") from error
        if any(dig(record, "dir_info.editable")) and "url" in record:
            yield Path(url2pathname(urlsplit(str(record["url"])).path)).resolve()
