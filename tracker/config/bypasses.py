"""The packages that a project gets without the index, where a namesake may be a stranger's."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from tracker.config import indexes
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.util.text import read_text

_NO_INDEX = re.compile(r"(?m)^[ \t]*--no-index\b")
_ARCHIVE = re.compile(r"(.+?)-\d.*\.(?:whl|tar\.gz|zip)")
_FIND_LINKS = re.compile(r"""(?m)^[ \t]*(?:-f|--find-links)[ =]+["']?([^\s"']+)""")


@dataclass
class Bypasses:
    # Why the index is asked for no package at all.
    everything: str | None = None
    # For each package that comes from another place, why.
    packages: dict[str, str] = field(default_factory=dict)


def find(project: Path | None) -> Bypasses:
    """Reads uv's settings, and the options in the project's requirements files."""
    bypasses = Bypasses()
    if indexes.uv_flags(project, ["no-index"]):
        bypasses.everything = "uv's settings have `no-index`"
    for package in indexes.not_from_an_index(project):
        bypasses.packages[package] = "[tool.uv.sources] takes it from another place"
    for flag in indexes.uv_flags(project, ["find-links"]):
        _add_folder(bypasses, flag.removeprefix("--find-links="), Path())
    for file in indexes.requirements_files(project):
        with suppress(InputError):  # The reader of pins names such a file.
            text = read_text(file)
            # Another file, such as one for a machine without a network, does not speak for the project.
            if file.name == "requirements.txt" and _NO_INDEX.search(text):
                bypasses.everything = f"{file.name} has `--no-index`"
            for link in _FIND_LINKS.findall(text):
                _add_folder(bypasses, link, file.parent)
    return bypasses


def _add_folder(bypasses: Bypasses, link: str, start: Path) -> None:
    if link.startswith("file:"):
        from urllib.request import url2pathname

        link = url2pathname(urlsplit(link).path)
    folder = start / link
    with suppress(OSError, ValueError):  # It is an address, or a folder that another machine has.
        for file in folder.iterdir():
            if archive := _ARCHIVE.fullmatch(file.name):
                bypasses.packages[canonical(archive[1])] = (
                    f"`find-links` takes it from the folder {folder.name}"
                )
