"""A script's PEP 723 header."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tracker.errors import InputError
from tracker.usage.pins import pyproject
from tracker.usage.pins.pin import Pin
from tracker.usage.pins.reader import PinFile, PinReader

_HEADER = re.compile(r"(?m)^# /// script[ \t]*$((?:\n#.*)*)")


def read(file: PinFile, first_line: int = 1) -> Iterator[Pin]:
    # The plain search is much quicker, and most files have no header.
    if "# /// script" not in file.text or not (header := _HEADER.search(file.text)):
        return
    line = first_line + file.text.count("\n", 0, header.start())
    toml, *rest = re.split(r"(?m)^///[ \t]*$", re.sub(r"(?m)^# ?", "", header[1]))
    if not rest:
        raise InputError(f"{file.path}:{line}: its script header has no closing `# ///`")
    # Blank lines stand for what comes before, so that every line keeps its number.
    file = replace(file, text="\n" * (line - 1) + toml)
    data = file.toml()
    yield from pyproject.declared(file, {"project": data, "tool": data.get("tool")})


READER = PinReader(r"(?<!\.ipynb)$", read, inline=True)
