"""Which top-level modules a project imports."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tracker.errors import InputError
from tracker.util.text import decode, read_bytes

# At the start of a line, also of one inside a notebook's JSON.
_IMPORT = re.compile(
    r"""(?:^|[;:"]|\\n)[ \t]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))|import_module\(\\?["'](\w+)"""
)


def roots(files: Iterable[Path]) -> frozenset[str]:
    """It comes before the code is parsed, and so errs toward too many."""
    found: set[str] = set()
    for file in files:
        with suppress(InputError):  # The reader names such a file.
            lines = (line for line in decode(read_bytes(file)).split("\n") if "import" in line)
            for names in ("".join(groups) for line in lines for groups in _IMPORT.findall(line)):
                found.update(re.findall(r"(?:^|,) *(\w+)", names))
    return frozenset(found - sys.stdlib_module_names)


def guesses(package: str) -> set[str]:
    """The names under which a package is likely to be imported: `pyyaml` as `yaml`, and so on."""
    module = package.replace("-", "_")
    return {module, module.removeprefix("python_"), module.removeprefix("py"), module.partition("_")[0]}
