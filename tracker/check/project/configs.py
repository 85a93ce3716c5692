"""Tells configuration from data, and one family of it from another."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from tracker.check.project import kinds
from tracker.util import limits

Family = Literal["yaml", "json", "table", "docker", "make", "shell"]

# Past these, it is a data set, a log or an installer.
DOCUMENT_BYTES = limits.MB
JSON_FILES_IN_A_FOLDER = 1000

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
_FAMILIES = {family: re.compile(pattern) for family, pattern in _NAMES.items()}
_TEMPLATE = re.compile(r"\.(?:j2|jinja2?|tmpl|gotmpl|template|example|sample|in)$")
_LOCK = re.compile(r"[.-]lock\.\w+$")
# What a run leaves behind.
_OUTPUT = re.compile(r"checkpoint-\d+|(?:offline-)?run-\d{8}_\d{6}-\w+|\.hydra|lightning_logs|mlruns")
_SHELL = re.compile(rb"\A(?:\xef\xbb\xbf)?#!.*\b(?:ba|z|k|da)?sh\b|^#(?:SBATCH|PBS|BSUB) ", re.M)


def family(file: Path) -> Family | None:
    name = _TEMPLATE.sub("", file.name.lower())
    if _LOCK.search(name):
        return None
    if named := next((family for family, pattern in _FAMILIES.items() if pattern.fullmatch(name)), None):
        return named
    if kinds.has_no_type(file):
        with suppress(OSError), file.open("rb") as opened:
            return "shell" if _SHELL.search(opened.read(1000)) else None
    return None


def without_data(files: Sequence[Path], root: Path) -> list[Path]:
    crowds = Counter(file.parent for file in files if file.suffix == ".json")

    def is_data(file: Path) -> bool:
        if file.suffix == ".json" and crowds[file.parent] > JSON_FILES_IN_A_FOLDER:
            return True
        if any(_OUTPUT.fullmatch(folder) for folder in file.parts[len(root.parts) : -1]):
            return True
        with suppress(OSError):  # The reader names such a file.
            return file.stat().st_size > DOCUMENT_BYTES
        return False

    return [file for file in files if not is_data(file)]
