"""Which top-level modules a project imports."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from tracker.usage.project.kinds import text_of

# At the start of a line, also of one inside a notebook's JSON.
_IMPORT = re.compile(
    r"""(?:^|[;:"]|\\n)[ \t]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))|import_module\(\\?["'](\w+)"""
)


def roots(files: Iterable[Path]) -> frozenset[str]:
    """Returns the imported names. This comes before the code is parsed, and so errs toward too many."""
    found: set[str] = set()
    for file in files:
        for line in text_of(file).split("\n"):
            if "import" in line:
                for groups in _IMPORT.findall(line):
                    found.update(re.findall(r"(?:^|,) *(\w+)", "".join(groups)))
    return frozenset(found - sys.stdlib_module_names)


def guesses(package: str) -> set[str]:
    """Returns the names under which a package is likely to be imported, such as `yaml` for `pyyaml`."""
    module = package.replace("-", "_")
    return {module, module.removeprefix("python_"), module.removeprefix("py"), module.partition("_")[0]}
