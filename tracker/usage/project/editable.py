"""Where the code of an environment's editable installs lies, which is outside the environment."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from tracker.errors import InputError
from tracker.usage.pins.manifests import dig
from tracker.util.text import read_text


def roots(site_packages: Path) -> list[Path]:
    """Folders and single modules. They need not exist any more."""
    exact = [*_search_paths(site_packages), *_mapped(site_packages)]
    # Other build backends install an import hook, and only the record of the install says for what.
    whole = [root for root in _checkouts(site_packages) if not any(p.is_relative_to(root) for p in exact)]
    return [root for root in dict.fromkeys(exact + whole) if not root.is_relative_to(site_packages.resolve())]


def _search_paths(folder: Path) -> Iterator[Path]:
    for file in sorted([*folder.glob("*.pth"), *folder.glob("*.egg-link")]):
        for line in read_text(file).split("\n"):
            if line.strip("./ ") and not line.startswith(("#", "import ", "import\t")):
                yield (folder / line.strip()).resolve()


def _mapped(folder: Path) -> Iterator[Path]:
    """Setuptools writes a module with a table of packages and their places."""
    for file in sorted(folder.glob("__editable__*finder.py")):
        table = re.search(r"(?m)^MAPPING\b[^=\n]*= *(\{[^}]*\})", read_text(file))
        try:
            places = [Path(place) for place in ast.literal_eval(table[1] if table else "{}").values()]
        except (SyntaxError, ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{file}: its MAPPING cannot be read") from error
        for place in places:
            module = place.with_name(f"{place.name}.py")
            yield (module if module.is_file() else place).resolve()


def _checkouts(folder: Path) -> Iterator[Path]:
    from urllib.request import url2pathname

    for file in sorted(folder.glob("*.dist-info/direct_url.json")):
        try:
            record = json.loads(read_text(file))
        except ValueError as error:
            raise InputError(f"{file}: not valid JSON: {error}") from error
        if any(dig(record, "dir_info", "editable")):
            yield from (Path(url2pathname(urlsplit(str(url)).path)).resolve() for url in dig(record, "url"))
