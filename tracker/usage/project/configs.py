"""Tells configuration from data, and one family of it from another."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from tracker.usage.project import kinds
from tracker.util import limits

Family = Literal["yaml", "json", "table", "docker", "make", "shell"]

# Past these, it is a data set, a log or an installer.
DOCUMENT_BYTES = 8 * limits.MB
DATA_BYTES = limits.MB
NUMBERED_FILES = 1000
# A file that is named so is never taken for data.
_SETTINGS = re.compile(r"(?i)conf|cfg|setting|param|args|argument|option|recipe")

# The first that matches a name decides.
_NAMES: dict[Family, str] = {
    "yaml": r".*\.ya?ml|.*\.tpl",
    "json": r".*\.json[c5]?",
    "table": r".*\.(?:toml|ini|cfg)",
    "docker": r"(?:.*[._-])?(?:docker|container)file(?:[._-](?!.*(?:md|ignore)$).*)?",
    "make": r"(?:gnu)?makefile|\.?justfile|.*\.(?:mk|make|just)",
    "shell": r".*\.(?:sh|bash|zsh|ksh|slurm|sbatch|slrm|sub|pbs|lsf|sge|job|bat|cmd|ps1|service|def)"
    r"|.*\.env(?:rc)?|\.env\..*|procfile|jenkinsfile",
}
_TEMPLATE = re.compile(r"\.(?:j2|jinja2?|tmpl|gotmpl|template|example|sample|in)$")
_LOCK = re.compile(r"[.-]lock\.\w+$")
# What a run leaves behind.
_OUTPUT = re.compile(r"checkpoint-\d+|(?:offline-)?run-\d{8}_\d{6}-\w+|\.hydra|lightning_logs|mlruns")
_SHELL = re.compile(rb"\A(?:\xef\xbb\xbf)?#!.*\b(?:ba|z|k|da)?sh\b|^#(?:SBATCH|PBS|BSUB) ", re.M)


def family(file: Path) -> Family | None:
    name = _TEMPLATE.sub("", file.name.lower())
    if _LOCK.search(name):
        return None
    for candidate, pattern in _NAMES.items():
        if re.fullmatch(pattern, name):
            return candidate
    if _SHELL.search(kinds.opening(file)):
        return "shell"
    return None


class SortedFiles(NamedTuple):
    readable: list[Path]
    too_large: list[Path]
    data: list[Path]


def sort(files: Iterable[Path], root: Path) -> SortedFiles:
    """What a run has left behind is in none of the lists."""
    files = [file for file in files if not any(map(_OUTPUT.fullmatch, file.parts[len(root.parts) : -1]))]
    series = Counter(map(_series, files))
    found = SortedFiles([], [], [])
    for file in sorted(files):
        size = 0
        with suppress(OSError):  # The reader names such a file.
            size = file.stat().st_size
        is_named_as_settings = _SETTINGS.search(file.stem) and size <= DOCUMENT_BYTES
        may_be_data = file.suffix in (".json", ".txt") and not is_named_as_settings
        if may_be_data and (size > DATA_BYTES or series[_series(file)] > NUMBERED_FILES):
            found.data.append(file)
        elif size > DOCUMENT_BYTES:
            found.too_large.append(file)
        else:
            found.readable.append(file)
    return found


def _series(file: Path) -> tuple[Path, str]:
    """Returns one key for the files of a folder whose names differ only in a number or a hash."""
    return file.parent, re.sub(r"[\da-f-]{8,}|\d+", "#", file.name)
